"""The files that describe a whole cohort, and that a decision changes."""

from pathlib import Path

from greencheck_grader.appeals.gradebook import Gradebook
from greencheck_grader.cohort.sheet import write_sheet
from greencheck_grader.files import write_atomically
from greencheck_grader.ledger import Row, write_ledger
from greencheck_grader.reports.index import index_page
from greencheck_grader.reports.saving import save_feedback


def write_outputs(out: Path, rows: list[Row]) -> Gradebook:
    book = Gradebook(out, rows)
    _write_feedback(book)
    write_sheet(book)
    write_atomically(out / "index.html", index_page(book).encode())
    write_ledger(out, rows)  # last: the next run tells what moved by it
    return book


def show_decisions(folder: Path) -> None:
    """For a student graded alone into a cohort's folder, whose feedback would otherwise lose them."""
    _write_feedback(Gradebook.of_student(folder))


def _write_feedback(book: Gradebook) -> None:
    for standing in book.standings:
        if standing.is_saved:
            save_feedback(
                book.out / standing.row.folder, standing.grade, standing.row.folder, standing.ruling
            )
