"""The grades that may go into a gradebook."""

from pathlib import Path

from greencheck_grader.appeals.gradebook import Gradebook
from greencheck_grader.errors import GraderError
from greencheck_grader.files import write_atomically
from greencheck_grader.ledger import LEDGER, current_rows
from greencheck_grader.text import one_line


def open_grades(out: Path) -> Gradebook:
    """`out` is a cohort's output folder, or one student's."""
    alone = (out / "grade.json").is_file() and not (out / LEDGER).exists()
    book = Gradebook.of_student(out) if alone else Gradebook(out, current_rows(out))
    if own := [standing.row.student for standing in book.standings if standing.grade.mode == "self-check"]:
        reason = f"A self-check is not a grade, and cannot be exported: {one_line(', '.join(own))}."
        raise GraderError(
            reason, "Grade the work with your own copy of the rubric, kept outside the submission."
        )
    if len(labs := {standing.grade.lab for standing in book.standings if standing.grade.lab}) > 1:
        reason = f"{out} holds grades of several labs: {one_line(', '.join(sorted(labs)))}."
        raise GraderError(reason, "Give each lab an output folder of its own.")
    return book


def write_export(path: Path, data: bytes, sheet: Path | None = None) -> None:
    if sheet and path.exists() and path.samefile(sheet):
        raise GraderError(
            f"That would replace {sheet}, which you downloaded.", "Name another file with --out."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, data)
