"""grades.csv, for a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from greencheck_grader.cohort.ledger import Row
from greencheck_grader.files import write_atomically
from greencheck_grader.text import printable


def cell(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue().encode()


def write_sheet(out: Path, rows: list[Row]) -> None:
    ids = list(dict.fromkeys(column for row in rows for column in row.ids))
    gates = list(dict.fromkeys(name for row in rows for name in row.gates))
    header = ["student", "status", "score", "max_score", "bonus", "zeros", "review", "note", *ids, *gates]
    lines = (
        [
            *(row.student, row.status, row.score, row.max_score, row.bonus),
            *(" ".join(row.zeros), " ".join(row.review), row.note),
            *map(row.ids.get, ids),
            *map(row.gates.get, gates),
        ]
        for row in rows
    )
    write_atomically(out / "grades.csv", csv_bytes([header, *lines]))
