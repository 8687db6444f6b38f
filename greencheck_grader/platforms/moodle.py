"""Moodle's grading worksheet, or its gradebook export, filled in for import."""

import re
from collections import defaultdict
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

_NAMES = ("Full name", "First name", "Last name", "Surname")
_IDS = ("Email address", "ID number", "Username")
_MODIFIED = "Last modified (grade)"
_WORKSHEET = ("Identifier", "Group", "Grade", "Maximum grade", "Scale", _MODIFIED)
_PARTICIPANT = re.compile(r"\D+(\d+)")


def _name(row: Cells) -> str:
    return " ".join(filter(None, map(row.get, _NAMES))) or next(iter(row.values()))


def fill(book: Gradebook, sheet: Path, choices: Choices) -> Filled:
    """Feedback and other grades are left out, so that an old download cannot undo newer ones."""
    rows = read_rows(sheet, (*_NAMES, *_IDS, *_WORKSHEET))
    headers = list(rows[0])
    identifier = "Identifier" if "Identifier" in headers else headers[0]
    people = [header for header in (*_NAMES, *_IDS) if header in headers]
    if identifier == "Identifier" or (
        identifier not in people and all(_PARTICIPANT.fullmatch(row[identifier]) for row in rows)
    ):
        column, limit, kept = _worksheet_columns(headers, choices, sheet)
        kept = [identifier, *people, *kept]
    elif set(people) & set(_IDS):
        column = find_column([header for header in headers if header not in people], choices.column, book.lab)
        identifier, limit, kept = "", "", [*people, column]
    else:
        hint = 'Download it from the assignment, with "Download grading worksheet".'
        raise GraderError(f"{sheet.name} lacks Moodle's column Identifier or Email address.", hint)

    def is_somebody(row: Cells) -> bool:
        is_note = sum(map(bool, row.values())) == 1  # such as "Total: 24", which is not participant 24
        is_participant = bool(re.search(r"\d", row.get(identifier, ""))) and not is_note
        return is_participant or any(map(row.get, _IDS))

    rows = list(filter(is_somebody, rows))  # one row that is nobody's would abort the whole import
    participants, teams = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for number, row in enumerate(rows):
        participants[re.sub(r"\D", "", row.get(identifier, ""))].append(number)
        teams[column_key(row.get("Group", ""))].append(number)

    def by_participant(standing: Standing) -> list[int] | None:
        # A team's download has the group's id, which may be some participant's too.
        if identifier and (participant := standing.row.ids.get("moodle_id")):
            return teams.get(column_key(standing.row.student)) or participants.get(participant, [])
        return None

    known = [(_name(row), [row.get(key, "") for key in _IDS]) for row in rows]
    rulings, unlisted = pair_up(book, known, by_participant)
    for number, ruling in rulings.items():
        out_of = maximum(rows[number].get(limit, ""), choices, "The maximum grade")
        # Moodle passes over a grade above the maximum without a word.
        rows[number][column] = str(min(rounded(out_of), scaled(ruling, out_of, choices.with_bonus)))
    left = [f"{_name(row)}: no score" for number, row in enumerate(rows) if number not in rulings]
    return Filled(
        csv_bytes([kept, *([row[key] for key in kept] for row in rows)]), column, len(rulings), left, unlisted
    )


def _worksheet_columns(headers: list[str], choices: Choices, sheet: Path) -> tuple[str, str, list[str]]:
    """The grade's column, its maximum's, and those that the import needs."""
    if "Scale" in headers:
        raise GraderError(
            "This assignment is graded on a scale.", "Set its grade type to Point, and download it again."
        )
    column = find_column([header for header in headers if "(" not in header], choices.column, "Grade")
    if column == "Grade":
        if _MODIFIED not in headers:
            raise GraderError(
                f'{sheet.name} lacks "{_MODIFIED}", which Moodle requires.', "Download it again."
            )
        return column, "Maximum grade", [column, _MODIFIED]
    # In another language, the maximum still follows the grade, and the dates' headers have brackets.
    limit = [*headers, ""][headers.index(column) + 1]
    return column, limit, [column, *(header for header in headers if re.search("[(\uff08]", header))]
