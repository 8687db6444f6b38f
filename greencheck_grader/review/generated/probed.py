"""Reaching the functions of Python and JavaScript through probes, which load the code by themselves."""

import contextlib
import json
import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Sequence

import msgspec

from greencheck_grader.lab import Lab
from greencheck_grader.review.generated.calls import (
    MAX_ANSWER_CHARACTERS,
    Answer,
    Call,
    Question,
    after_the_tests,
)
from greencheck_grader.review.source import read
from greencheck_grader.review.work import production_of
from greencheck_grader.runs.suite import Suite
from greencheck_grader.runs.toolchain import PROBES
from greencheck_grader.trees.tree import Tree, encode, suffix

_FOLDER = PROBES / "examples"
_LIMITS = {"call_seconds": 0.25, "function_seconds": 2, "characters": MAX_ANSWER_CHARACTERS}
_PAPER = ".greencheck-questions.json"
_ANSWERERS = {
    "python": f"PYTEST_CURRENT_TEST=test python {shlex.quote(str(_FOLDER / 'greencheck_examples.py'))}",
    "node": f"NODE_ENV=test JEST_WORKER_ID=1 node {shlex.quote(str(_FOLDER / 'answer.cjs'))}",
}
_RUNTIMES = {".py": "python", ".js": "node", ".cjs": "node", ".mjs": "node"}
_EXPORT = re.compile(
    r"\bexport\s+(?:(?:async\s+)?(?:function[\s*]|class\s|const\s)\s*([\w$]+)|\{([^{}]*)\}|(default)\b)"
)


class _Noted(msgspec.Struct):
    home: tuple[str, ...]
    name: str
    steps: Call


def runtime_of(lab: Lab) -> str | None:
    runtimes = {_RUNTIMES.get(suffix(path)) for path in production_of(lab, lab.reference[0])}
    tested = {_RUNTIMES.get(suffix(path)) for path in lab.layout.starter.tests}
    return min(filter(None, runtimes & tested), default=None)


class Probed:
    sees_every_function = True

    def __init__(self, lab: Lab, runtime: str) -> None:
        self._lab, self._runtime = lab, runtime

    def calls_of_the_tests(self) -> list[Question]:
        tree, suite = self._lab.reference
        paths = production_of(self._lab, tree)
        changes = {name: encode(text) for path in paths for name, text in _noting(tree, path).items()}
        grouped = defaultdict(list)
        for line in after_the_tests(suite, tree.changed(changes), "LC_ALL=C sort -u"):
            with contextlib.suppress(msgspec.MsgspecError, RecursionError, IndexError):
                noted = msgspec.json.decode(line, type=_Noted)
                grouped[noted.home, noted.name, noted.steps[-1].method].append(noted.steps)
        return [Question(home, name, calls) for (home, name, _), calls in sorted(grouped.items())]

    def answers(self, questions: Sequence[Question], tree: Tree, suite: Suite) -> list[list[Answer]]:
        paper = msgspec.json.encode({**_LIMITS, "questions": questions})
        command = f"{_ANSWERERS[self._runtime]} {_PAPER} 3>&1 >/dev/null 2>&1"
        given: dict[int, list[Answer]] = {}
        for line in suite.with_command(command).run(tree.changed({_PAPER: paper})).output.split("\n"):
            with contextlib.suppress(msgspec.MsgspecError, RecursionError):
                number, found = msgspec.json.decode(line, type=tuple[int, list[Answer]])
                if all(len(msgspec.json.encode(answer)) <= 4 * MAX_ANSWER_CHARACTERS for answer in found):
                    given[number] = found
        return [
            given[number] if len(given.get(number, ())) == len(question.calls) else []
            for number, question in enumerate(questions)
        ]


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
