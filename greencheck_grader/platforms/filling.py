"""What filling in any platform's sheet takes: reading it, finding the column and the students, and scaling."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from greencheck_grader.appeals.gradebook import Gradebook, Standing
from greencheck_grader.appeals.ruling import Ruling
from greencheck_grader.cohort.roster import keys_of, name_key
from greencheck_grader.errors import GraderError
from greencheck_grader.grade import rounded
from greencheck_grader.sheets import as_id, load_sheet
from greencheck_grader.text import one_line

Cells = dict[str, str]
_NAME_COLUMNS = ("roster_name", "name", "full_name", "student_name")
_NOT_IDS = (*_NAME_COLUMNS, "first_name", "last_name", "surname", "roster", "canvas_id", "moodle_id")


@dataclass(frozen=True)
class Choices:
    column: str | None = None
    out_of: float | None = None
    with_bonus: bool = False


@dataclass(frozen=True)
class Filled:
    data: bytes
    column: str
    count: int
    left: list[str]  # the rows that were left as they are, each with its cause
    unlisted: list[str]  # students who have a score and no row


def read_rows(path: Path, columns: Collection[str]) -> list[Cells]:
    hint = "Name the sheet that you downloaded."
    rows = list(load_sheet(path, columns, hint).values())
    if not rows:
        raise GraderError(f"{path.name} has no rows.", hint)
    for row in rows:
        row |= {header: as_id(cell) for header, cell in row.items() if "ID" in header.split()}
    return rows


def find_column(headers: Sequence[str], chosen: str | None, lab: str) -> str:
    """The one header that has the chosen words, or else the lab's name. `Lab 1` is not `Lab 10`."""

    def words(text: str) -> str:
        return " " + " ".join(re.findall(r"[^\W\d_]+|\d+", text.casefold())) + " "

    wanted = words(chosen or lab)
    titles = {header: re.sub(r"\s*\([^()]*\)$", "", header) for header in headers}
    fits = [header for header, title in titles.items() if wanted in (words(header), words(title))]
    fits = fits or [header for header, title in titles.items() if wanted in words(title)]
    if len(fits) != 1:
        listed = (
            ", ".join(f'"{one_line(header, 60)}"' for header in (fits or headers)[:20]) or "(it has none)"
        )
        problem = "Several columns of the sheet fit" if fits else "No column of the sheet fits"
        reason = f'{problem} "{one_line(chosen or lab)}".'
        raise GraderError(reason, f"Pass --column with one of its assignments: {listed}.")
    return fits[0]


def maximum(text: str, choices: Choices, where: str) -> float:
    """What the assignment is out of. `100,00` is a hundred, and `1,000` could be either."""
    if choices.out_of:
        return choices.out_of
    if re.fullmatch(r"(?i)\d([.,]\d+)?e\+?\d\d?", text):
        text = f"{float(text.replace(',', '.')):.2f}"
    found = re.fullmatch(r"(\d+|\d{1,3}(?:[., ]\d{3})+(?=[.,]))(?:[.,](\d{1,2}|\d{4,}))?", text)
    if not found or not (points := float(re.sub(r"\D", "", found[1]) + f".{found[2] or 0}")):
        said = f'is "{one_line(text, 40)}"' if text else "is missing"
        raise GraderError(
            f"{where} {said}, so the scores cannot be scaled.", "Pass --out-of with the assignment's points."
        )
    return points


def scaled(ruling: Ruling, out_of: float, with_bonus: bool) -> float:
    assert ruling.score is not None
    if not ruling.max_score:
        raise GraderError(
            "The lab is worth no points, so its scores cannot be scaled.", "Give a gate a weight."
        )
    return rounded((ruling.score + ruling.bonus * with_bonus) * out_of / ruling.max_score)


def pair_up(
    book: Gradebook,
    people: Sequence[tuple[str, Sequence[str]]],
    by_platform: Callable[[Standing], list[int] | None],
) -> tuple[dict[int, Ruling], list[str]]:
    """The score for each of the sheet's `people` (a name and ids), and the students who fit none of them.

    `by_platform` knows a student's rows from a bulk download's ids, and is then final.
    """
    by_name, by_id = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for number, (name, ids) in enumerate(people):
        for key in keys_of({"name": name}):
            by_name[key].add(number)
        for text in filter(None, ids):  # a name may be spelt loosely, but an id may not
            for key in (text, text.partition("@")[0]):
                by_id[key.casefold()].add(number)

    def look_up(index: dict[str, set[int]], keys: Iterable[str]) -> set[int]:
        return {number for key in keys for number in index.get(key, ())}

    def by_roster(standing: Standing) -> list[int]:
        student, ids = standing.row.student, standing.row.ids
        halves = " ".join(ids.get(half, "") for half in ("first_name", "last_name", "surname"))
        names = [student, halves, *(ids.get(column, "") for column in _NAME_COLUMNS)]
        own_ids = [student, *(text for column, text in ids.items() if column not in _NOT_IDS)]
        named, known = look_up(by_name, map(name_key, names)), look_up(by_id, map(str.casefold, own_ids))
        numbers = sorted(named & known or named | known)
        if len(numbers) > 1:
            rows = " and ".join(one_line(people[number][0]) for number in numbers[:3])
            hint = "Grade with a --roster whose ids or email addresses are the sheet's."
            raise GraderError(f"{one_line(student)} fits more than one row of the sheet: {rows}.", hint)
        return numbers

    paired: dict[int, Standing] = {}
    unlisted = []
    for standing in (standing for standing in book.standings if standing.ruling.score is not None):
        numbers = by_platform(standing)
        numbers = by_roster(standing) if numbers is None else numbers
        if not numbers:
            unlisted.append(standing.row.student)
        for number in numbers:
            if (first := paired.setdefault(number, standing)) is not standing:
                names = f"{one_line(first.row.student)} and {one_line(standing.row.student)}"
                reason = f"{names} both fit the row of {one_line(people[number][0])}."
                raise GraderError(reason, "Remove one of the two submissions, and run `cohort` again.")
    if unlisted and not paired:
        hint = "Check that it is this course's, or grade with that sheet as the --roster."
        raise GraderError("No student with a score is in the sheet.", hint)
    return {number: standing.ruling for number, standing in paired.items()}, unlisted
