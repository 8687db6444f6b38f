"""One row for each student: the record that the sheet, the summary and the next run are made from."""

import re
from pathlib import Path

import msgspec

from greencheck_grader.errors import GraderError
from greencheck_grader.files import write_atomically
from greencheck_grader.grade import FORMAT, Grade, Points
from greencheck_grader.text import printable

LEDGER = "ledger.jsonl"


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


def folder_name(student: str) -> str:
    """A name that stays one folder, and cannot be taken for one of our own files."""
    name = re.sub(r"[/\n\t]|^\.", "_", printable(student)).encode()[:200].decode(errors="ignore")
    return f"{name}_" if re.search(r"(?i)\.(csv|jsonl?|html|toml|xml)$", name) else name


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


def read_ledger(out: Path) -> list[Row]:
    try:
        return msgspec.json.Decoder(Row).decode_lines((out / LEDGER).read_bytes())
    except (OSError, msgspec.MsgspecError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        hint = "Name the output folder of `greencheck-grade cohort`, or run that again."
        raise GraderError(f"{out / LEDGER} cannot be read: {cause}.", hint) from None
