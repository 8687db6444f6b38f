"""The files that describe a whole cohort."""

from pathlib import Path

from greencheck_grader.cohort.ledger import Row, write_ledger
from greencheck_grader.cohort.sheet import write_sheet


def write_outputs(out: Path, rows: list[Row]) -> None:
    write_sheet(out, rows)
    write_ledger(out, rows)  # last: the next run tells what moved by it
