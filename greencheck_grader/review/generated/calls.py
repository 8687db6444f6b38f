"""Learning which calls the tests make, and making calls, both in the sandbox."""

import contextlib
import json
import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec

from greencheck_grader.lab import Lab
from greencheck_grader.review.source import read
from greencheck_grader.review.work import production_of
from greencheck_grader.runs.suite import Suite
from greencheck_grader.runs.toolchain import PROBES
from greencheck_grader.trees.tree import Tree, encode, suffix

_FOLDER = PROBES / "examples"
_LIMITS = {"call_seconds": 0.25, "function_seconds": 2, "characters": 600}
_PAPER = ".greencheck-questions.json"
_ANSWERERS = {
    "python": f"PYTEST_CURRENT_TEST=test python {shlex.quote(str(_FOLDER / 'greencheck_examples.py'))}",
    "node": f"NODE_ENV=test JEST_WORKER_ID=1 node {shlex.quote(str(_FOLDER / 'answer.cjs'))}",
}
_RUNTIMES = {".py": "python", ".js": "node", ".cjs": "node", ".mjs": "node"}
_EXPORT = re.compile(
    r"\bexport\s+(?:(?:async\s+)?(?:function[\s*]|class\s|const\s)\s*([\w$]+)|\{([^{}]*)\}|(default)\b)"
)


class Step(msgspec.Struct, omit_defaults=True):
    method: str  # of the first step, "" or "new"
    args: list[Any] | None  # None reads a property
    named: dict[str, Any] = {}


Call = list[Step]  # of a function, or of a constructor and then methods. Only the last result counts


class Question(msgspec.Struct):
    home: tuple[str, ...]  # a JavaScript file, or a Python module and the folders to look for it in
    name: str
    calls: list[Call]


class _Noted(msgspec.Struct):
    home: tuple[str, ...]
    name: str
    steps: Call


class Answer(msgspec.Struct):
    """With neither field, the call was too slow or its result is not plain data."""

    value: Any = msgspec.UNSET
    error: str = ""


def runtime_of(lab: Lab) -> str | None:
    runtimes = {_RUNTIMES.get(suffix(path)) for path in production_of(lab, lab.reference[0])}
    tested = {_RUNTIMES.get(suffix(path)) for path in lab.layout.starter.tests}
    return min(filter(None, runtimes & tested), default=None)


def calls_of_the_tests(lab: Lab) -> list[Question]:
    """One question for each function or method, from a run of the starter's tests on the solution."""
    tree, suite = lab.reference
    changes = {
        name: encode(text) for path in production_of(lab, tree) for name, text in _noting(tree, path).items()
    }
    listing = 'LC_ALL=C sort -u "$GREENCHECK_ROOT/../tmp/calls" | head -c 120000'
    noting = tree.changed(changes)
    shortcut = suite.launcher.shortcut(noting) if suite.fast else None
    test = shortcut.command if shortcut else suite.command.test
    run = suite.with_command(f"(\n{test}\n) >/dev/null 2>&1; {listing}").run(noting)
    grouped = defaultdict(list)
    for line in run.output.split("\n"):
        with contextlib.suppress(msgspec.MsgspecError, RecursionError, IndexError):
            noted = msgspec.json.decode(line, type=_Noted)
            grouped[noted.home, noted.name, noted.steps[-1].method].append(noted.steps)
    return [Question(home, name, calls) for (home, name, _), calls in sorted(grouped.items())]


def _noting(tree: Tree, path: str) -> dict[str, str]:
    """The files that take this module's place, so that calls to it are noted."""
    text, recorder = tree.text(path), json.dumps(str(_FOLDER / "record.cjs"))
    if suffix(path) == ".py":
        find = f"__import__('sys').path.append({str(_FOLDER)!r})"
        return {path: f"{text}\n{find}\n__import__('greencheck_examples').record(globals())\n"}
    if suffix(path) not in _RUNTIMES:
        return {}
    code, home = read(path, text).text, json.dumps(path)
    listed = (part.split() for found in _EXPORT.findall(code) for part in "".join(found).split(","))
    names = sorted({words[-1] for words in listed if words})
    if not names:
        wrapping = f"module.exports = require({recorder})(module.exports, {home}, '')"
        return {path: f"{text}\n;if (typeof module === 'object') {wrapping};\n"}
    # An ES module's exports cannot be replaced, so another module stands in front of it.
    moved = f"{posixpath.splitext(path)[0]}.original{suffix(path)}"
    original = json.dumps(f"./{posixpath.basename(moved)}")
    front = [
        f"import wrap from {recorder};",
        f"import * as all from {original};",
        f"export * from {original};",
    ]
    front += [
        f"const _{at} = wrap(all.{name}, {home}, '{name}'); export {{ _{at} as {name} }};"
        for at, name in enumerate(names)
    ]
    return {moved: text, path: "\n".join(front)}


def answers(runtime: str, questions: Sequence[Question], tree: Tree, suite: Suite) -> list[list[Answer]]:
    """For each question, an answer to every call, or none at all."""
    paper = msgspec.json.encode({**_LIMITS, "questions": questions})
    command = f"{_ANSWERERS[runtime]} {_PAPER} 3>&1 >/dev/null 2>&1"
    given: dict[int, list[Answer]] = {}
    for line in suite.with_command(command).run(tree.changed({_PAPER: paper})).output.split("\n"):
        with contextlib.suppress(msgspec.MsgspecError, RecursionError):
            number, found = msgspec.json.decode(line, type=tuple[int, list[Answer]])
            if all(len(msgspec.json.encode(answer)) <= 4 * _LIMITS["characters"] for answer in found):
                given[number] = found
    return [
        given[number] if len(given.get(number, ())) == len(question.calls) else []
        for number, question in enumerate(questions)
    ]
