"""One row for each student: what the grader said, before any decision of the instructor's."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from greencheck_grader.errors import GraderError
from greencheck_grader.files import write_atomically
from greencheck_grader.grade import FORMAT, Grade, Points
from greencheck_grader.text import printable

LEDGER = "ledger.jsonl"
LOCK = ".lock"  # held by whoever writes the ledger
STAMP = ".graded"  # beside a grade that a cohort run made
APPEALS = "appeals"  # the folder that the instructor collects them in


class Row(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    student: str
    folder: str  # under the output folder
    status: str  # a grade's, or "missing"
    score: Points | None = None
    max_score: Points | None = None
    bonus: Points = 0
    zeros: list[str] = []
    review: list[str] = []
    gates: dict[str, str] = {}
    tests_run: int | None = None
    failed_tests: list[str] = []
    note: str = ""
    ids: dict[str, str] = {}
    inputs: dict[str, str] = {}


class _Versioned(msgspec.Struct):
    format: int


def folder_name(student: str) -> str:
    """A name that stays one folder, and cannot be taken for one of our own files."""
    name = re.sub(r"[/\n\t]|^\.", "_", printable(student)).encode()[:200].decode(errors="ignore")
    return f"{name}_" if re.search(rf"(?i)\.(csv|jsonl?|html|toml|xml)$|^{APPEALS}$", name) else name


def row_of(student: str, ids: dict[str, str], grade: Grade) -> Row:
    return Row(
        student=printable(student),
        folder=folder_name(student),
        status=grade.status,
        score=grade.score,
        max_score=grade.max_score,
        bonus=grade.bonus,
        zeros=grade.zeros,
        review=list(dict.fromkeys(flag.code for flag in grade.review)),
        gates={name: gate.outcome for name, gate in grade.gates.items()},
        tests_run=grade.tests_run,
        failed_tests=grade.failed_tests,
        note=" ".join(grade.error.values()).strip() if grade.error else "",
        ids=ids,
        inputs={**grade.inputs, "grader": grade.grader},
    )


def write_ledger(out: Path, rows: list[Row]) -> None:
    write_atomically(out / LEDGER, msgspec.json.Encoder().encode_lines(rows))


def read_grade(path: Path) -> Grade:
    try:
        text = path.read_text(encoding="utf-8-sig")
        version = msgspec.json.decode(text, type=_Versioned).format
        if version != FORMAT:
            reason = f"{path} has format {version}, and this version reads format {FORMAT}."
            raise GraderError(reason, "Upgrade greencheck-grade.")
        return msgspec.json.decode(text, type=Grade)
    except (OSError, ValueError, msgspec.MsgspecError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise GraderError(
            f"{path} cannot be read: {cause}.", "Name a grade.json as the grader wrote it."
        ) from None


def current_rows(out: Path) -> list[Row]:
    """The ledger, brought up to date with any student who has since been graded alone into `out`."""
    saved = {path.parent.name: path for path in sorted(out.glob("*/grade.json"))}
    if not (out / LEDGER).exists() and saved:
        return [row_of(folder, {}, read_grade(path)) for folder, path in saved.items()]
    rows = {row.folder: row for row in read_ledger(out)}
    written = (out / LEDGER).stat().st_mtime_ns
    for folder, path in saved.items():
        row = rows.get(folder)
        graded_alone = path.stat().st_mtime_ns > written and not path.with_name(STAMP).exists()
        if graded_alone or (row and row.score is not None):
            rows[folder] = row_of(row.student if row else folder, row.ids if row else {}, read_grade(path))
    return list(rows.values())


@contextlib.contextmanager
def locked_rows(out: Path) -> Iterator[list[Row]]:
    """The current rows, once no other command is writing to `out`."""
    from filelock import FileLock

    current_rows(out)  # a wrong folder gets its error, and no lock file
    with FileLock(out / LOCK):
        yield current_rows(out)


def read_ledger(out: Path) -> list[Row]:
    try:
        return msgspec.json.Decoder(Row).decode_lines((out / LEDGER).read_bytes())
    except (OSError, msgspec.MsgspecError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        hint = "Name the output folder of `greencheck-grade cohort` before any student, or run that again."
        raise GraderError(f"{out / LEDGER} cannot be read: {cause}.", hint) from None
