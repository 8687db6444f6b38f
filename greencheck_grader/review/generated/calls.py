"""The calls that are put to the solution and to a submission, and their answers."""

from collections.abc import Sequence
from typing import Any, Protocol

import msgspec

from greencheck_grader.runs.suite import Suite
from greencheck_grader.trees.tree import Tree

MAX_ANSWER_CHARACTERS = 600
MAX_LISTED_BYTES = 120_000  # below the cap on a run's output


class Step(msgspec.Struct, omit_defaults=True):
    method: str  # of the first step, "" or "new"
    args: list[Any] | None  # None reads a property
    named: dict[str, Any] = {}


Call = list[Step]  # of a function, or of a constructor and then methods. Only the last result counts


class Question(msgspec.Struct):
    home: tuple[str, ...]  # a file, or a Python module and the folders to look for it in
    name: str
    calls: list[Call]


class Answer(msgspec.Struct):
    """With neither field, the call was too slow or its result is not plain data."""

    value: Any = msgspec.UNSET
    error: str = ""


class Caller(Protocol):
    """A way to reach the functions of one lab, in the sandbox."""

    sees_every_function: bool

    def calls_of_the_tests(self) -> list[Question]:
        """One question for each function or method, from a run of the starter's tests on the solution."""

    def answers(self, questions: Sequence[Question], tree: Tree, suite: Suite) -> list[list[Answer]]:
        """For each question, an answer to every call, or none at all."""


def after_the_tests(suite: Suite, tree: Tree, listing: str, **changes: Any) -> list[str]:
    """The lines that `listing` prints of the file $GREENCHECK_CALLS, once the suite has run."""
    shortcut = suite.launcher.shortcut(tree) if suite.fast else None
    test = shortcut.command if shortcut else suite.command.test
    command = (
        f'export GREENCHECK_CALLS="$GREENCHECK_ROOT/../tmp/calls"; (\n{test}\n) >/dev/null 2>&1; '
        f'{listing} "$GREENCHECK_CALLS" | head -c {MAX_LISTED_BYTES}'
    )
    return suite.with_command(command, **changes).run(tree).output.split("\n")[:-1]
