"""Canvas's gradebook export, filled in for import."""

import re
from pathlib import Path

from greencheck_grader.appeals.gradebook import Gradebook, Standing
from greencheck_grader.errors import GraderError
from greencheck_grader.grade import rounded
from greencheck_grader.platforms.filling import (
    Cells,
    Choices,
    Filled,
    find_column,
    maximum,
    pair_up,
    read_rows,
    scaled,
)
from greencheck_grader.sheets import column_key, csv_bytes

_NAMES = ("Student", "LastName", "FirstName")
_IDS = ("ID", "SIS User ID", "SIS Login ID", "Integration ID")
_IDENTITY = (*_NAMES, *_IDS, "Root Account", "Section")  # in the order that Canvas requires
_TOTALS = re.compile(r"(?i)(Current|Final|Override) (Score|Points|Grade)")


def _name(row: Cells) -> str:
    return ", ".join(filter(None, map(row.get, _NAMES)))


def fill(book: Gradebook, sheet: Path, choices: Choices) -> Filled:
    """Other assignments are left out, so that an old download cannot undo newer grades."""
    rows = read_rows(sheet, _IDENTITY)
    if "ID" not in rows[0] or rows[0].keys().isdisjoint(_NAMES):
        hint = "Download it from the gradebook, with Export."
        raise GraderError(f"{sheet.name} lacks Canvas's columns Student and ID.", hint)
    assignments = [header for header in rows[0] if header not in _IDENTITY and not _TOTALS.search(header)]
    column = find_column(assignments, choices.column, book.lab)
    points = [row for row in rows if column_key(_name(row)) == "pointspossible"][:1]
    out_of = maximum(points[0][column] if points else "", choices, f"Points Possible for {column}")
    students = [row for row in rows if row not in points and any(map(row.get, _IDS))]
    numbers = {row["ID"]: number for number, row in enumerate(students)}
    if twice := [
        row["ID"] for number, row in enumerate(students) if row["ID"] and numbers[row["ID"]] != number
    ]:
        raise GraderError(f"{sheet.name} has two rows with the ID {twice[0]}.", "Remove one of them.")

    def by_id(standing: Standing) -> list[int] | None:
        if user := standing.row.ids.get("canvas_id"):
            return [numbers[user]] if user in numbers else []
        return None

    people = [(_name(row), [row.get(key, "") for key in _IDS]) for row in students]
    rulings, unlisted = pair_up(book, people, by_id)
    left = []
    # An empty cell would clear a grade in Canvas, so a row without a score keeps what it has.
    for number, row in enumerate(students):
        if row[column].upper() == "EX" or number not in rulings:
            left.append(f"{_name(row)}: {'excused' if number in rulings else 'no score'}")
        else:
            row[column] = str(scaled(rulings[number], out_of, choices.with_bonus))
    for row in points:  # on import, this row sets the assignment's points
        row |= {next(key for key in _NAMES if key in row): "Points Possible", column: str(rounded(out_of))}
    header = [*(key for key in _IDENTITY if key in rows[0] or key == "Section"), column]
    data = csv_bytes([header, *([row.get(key, "") for key in header] for row in [*points, *students])])
    return Filled(data, column, len(students) - len(left), left, unlisted)
