"""Grading a checkout on GitHub Actions, with a step summary and annotations."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.grade import Evidence, Grade
from greencheck_grader.grading.grader import Grader, Report, failed
from greencheck_grader.platforms.bundles import is_ours, unjudged
from greencheck_grader.platforms.packed import unpack
from greencheck_grader.reports.document import as_markdown
from greencheck_grader.reports.feedback import feedback
from greencheck_grader.reports.wording import explanation
from greencheck_grader.runs.bench import Bench
from greencheck_grader.text import one_line
from greencheck_grader.trees.submission import Submission

MAX_ANNOTATIONS = 10  # of each kind, in one step
MAX_SUMMARY_CHARACTERS = 100_000  # a release's text may have 125,000, and a step's summary 1 MiB
_IN_MESSAGE = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_IN_PROPERTY = {**_IN_MESSAGE, ord(":"): "%3A", ord(","): "%2C"}


def grade_checkout(packed: Path, checkout: Path, self_check: bool) -> Report:
    try:
        material = unpack(packed, self_check)
        if gates := unjudged(material):
            note = f"Your instructor's grading also has {', '.join(gates)}, so its score may differ."
            material = replace(material, notes=[note])
        with Bench(use_cache=False) as bench:
            bench.confine("auto", not self_check, [*material.private_paths, checkout])
            tree = Submission(checkout, bench.scratch).read(material.starters["starter"])
            return Grader(material, bench).grade(tree.only(lambda path: not is_ours(path)), bench.jobs)
    except GraderError as error:
        return failed(error, mode="self-check" if self_check else "instructor")


def summary(grade: Grade, student: str) -> str:
    """Whole blocks are dropped from the end, since a cut could open a code fence."""
    blocks = feedback(grade, student)
    while len(text := as_markdown(blocks)) > MAX_SUMMARY_CHARACTERS:
        blocks = blocks[: len(blocks) * 3 // 4]
    return text


def add_step_summary(text: str) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with contextlib.suppress(OSError), open(path, "a", encoding="utf-8") as file:
            file.write(text)


def fenced(text: str) -> str:
    """The runner obeys nothing in it."""
    token = secrets.token_hex(16)
    return f"::stop-commands::{token}\n{text}\n::{token}::"


def annotations(grade: Grade) -> Iterator[str]:
    found: dict[str, dict[Evidence | str, str]] = {"error": {}, "warning": {}}
    for name, gate in grade.gates.items():
        kind = "warning" if gate.role == "stretch" else "error"
        items: list[Evidence | None] = [*gate.evidence] or [None]
        for item in items if gate.outcome == "fail" else ():
            place = {"file": item.file, "line": item.line} if item and item.file else {}
            properties = (
                f"{key}={one_line(str(value), 1000).translate(_IN_PROPERTY)}"
                for key, value in {**place, "title": name}.items()
                if value
            )
            message = explanation(gate.reason, [item] if item else [], gate.hint).translate(_IN_MESSAGE)
            found[kind].setdefault(item or name, f"::{kind} {','.join(properties)}::{message}")
    if grade.error:
        yield f"::error title=No score::{one_line(' '.join(grade.error.values()), 1000).translate(_IN_MESSAGE)}"
    for commands in found.values():
        yield from list(commands.values())[:MAX_ANNOTATIONS]
