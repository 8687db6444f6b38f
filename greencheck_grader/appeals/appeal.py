"""An appeal: a small file that a student writes and the instructor collects."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from greencheck_grader.appeals import stored
from greencheck_grader.appeals.ruling import NO_SUBMISSION, ContentId, Text
from greencheck_grader.errors import GraderError
from greencheck_grader.grade import Points
from greencheck_grader.ledger import APPEALS, read_grade
from greencheck_grader.text import one_line
from greencheck_grader.trees.litter import is_litter


class Appeal(msgspec.Struct, kw_only=True):
    format: int
    student: Text
    lab: str | None = None
    submission: ContentId
    mode: str = "instructor"
    score: Points | None = None
    gate: Text | None = None  # None where the grader gave no score
    reason: Text


def write_appeal(source: Path, student: str, gate: str | None, reason: str, path: Path | None) -> Path:
    source = source / "grade.json" if source.is_dir() else source
    grade = read_grade(source)
    named = next((name for name in grade.gates if name.casefold() == (gate or "").casefold()), None)
    if grade.gates and not named:
        failed = [name for name, result in grade.gates.items() if result.outcome == "fail"]
        problem = f'This grade has no gate "{one_line(gate)}".' if gate else "An appeal names a gate."
        raise GraderError(problem, f"Pass --gate with one of: {', '.join(failed or grade.gates)}.")
    if not student.strip() or not reason.strip():
        raise GraderError("An appeal needs your name and a reason.", "Fill in --name and --reason.")
    submission = grade.inputs.get("submission", NO_SUBMISSION)
    appeal = Appeal(
        format=stored.FORMAT,
        student=student,
        lab=grade.lab,
        submission=submission,
        mode=grade.mode,
        score=grade.score,
        gate=named,
        reason=reason,
    )
    stem = re.sub(r"\W+", "-", f"appeal {student[:40]} {submission[:7]} {named or 'grade'}")
    path = path or source.with_name(f"{stem}.toml")
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(stored.as_toml(appeal))
    except FileExistsError:
        raise GraderError(f"{path} is already there.", "Edit it, or name another file with --out.") from None
    return path


def read_appeals(out: Path) -> Iterator[Appeal | GraderError]:
    """Those in OUT/appeals, or beside a grade. One that cannot be read does not hide the others."""
    for path in sorted({*(out / APPEALS).rglob("*"), *out.glob("*/appeal-*.toml")}):
        if not path.is_dir() and not is_litter(path.name):
            try:
                hint = "Ask for the file that `greencheck-grade appeal` writes."
                yield stored.parse(stored.read_text(path), Appeal, path.relative_to(out), hint)
            except GraderError as error:
                yield error
