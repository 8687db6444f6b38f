"""Matching a class list to the entries of a cohort."""

import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from greencheck_grader.cohort.entries import Entry
from greencheck_grader.errors import GraderError
from greencheck_grader.sheets import read_sheet
from greencheck_grader.text import one_line

MAX_ROSTER_BYTES = 20 * 2**20
_NAMES = ("student", "username", "github", "github username", "login", "name", "full name", "student name")
_HALVES = ("first name", "last name", "surname")
_IDS = (
    "id",
    "student id",
    "id number",
    "sis user id",
    "sis login id",
    "identifier",
    "email",
    "email address",
)
_URLS = ("url", "git url", "repo", "repo url", "repository", "repository url")
_REFS = ("ref", "branch", "tag", "commit")
_NOT_STUDENTS = ("pointspossible", "studenttest")  # rows that Canvas adds


def name_key(text: str) -> str:
    """What `Zoë O'Neill`, `zoe-oneill` and `zoeoneill` share."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text.casefold()))


def read_roster(path: Path) -> list[dict[str, str]]:
    known = (*_NAMES, *_HALVES, *_IDS, *_URLS, *_REFS)
    try:
        if path.stat().st_size > MAX_ROSTER_BYTES:
            raise GraderError(
                f"{path.name} is over the limit of 20 MB for a roster.", "Check that it is the class list."
            )
        with path.open(encoding="utf-8-sig", newline="") as lines:
            rows = [row for _, row in read_sheet(lines, path.name, known)]
    except UnicodeDecodeError:
        raise GraderError(f"{path.name} is not UTF-8 text.", 'Save it again as "CSV UTF-8".') from None
    except OSError as error:
        raise GraderError(f"The roster {path} cannot be read: {error.strerror}.", "Check --roster.") from None
    # A spreadsheet may save the id 12 as 12.0.
    rows = [
        {column: re.sub(r"^(\d+)[.,]0+$", r"\1", row[column]) for column in known if column in row}
        for row in rows
    ]
    rows = [row for row in rows if _name(row) and name_key(_name(row)) not in _NOT_STUDENTS]
    if not rows:
        hint = "It needs a header row with a column such as student, name, username, id or email."
        raise GraderError(f"{path.name} lists no students.", hint)
    return [dict(cells) for cells in dict.fromkeys(tuple(row.items()) for row in rows)]


def _first(row: dict[str, str], columns: tuple[str, ...]) -> str:
    return next(filter(None, map(row.get, columns)), "")


def _name(row: dict[str, str]) -> str:
    return _first(row, _NAMES) or " ".join(filter(None, map(row.get, _HALVES))) or _first(row, _IDS)


def keys_of(row: dict[str, str]) -> set[str]:
    values = [row.get(column, "") for column in (*_NAMES, *_IDS)]
    values += [" ".join(row.get(half, "") for half in _HALVES)]
    values += [value.partition("@")[0].removeprefix("Participant ") for value in values]
    values += [
        " ".join(reversed(re.split(", *" if "," in value else " (?=[^ ]*$)", value))) for value in values
    ]
    return set(map(name_key, values)) - {""}


def with_roster(entries: list[Entry], rows: list[dict[str, str]]) -> list[Entry]:
    """Each entry with its row's ids, and a new entry for each row that has none."""
    rows_by_key: dict[str, list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        for key in keys_of(row):
            rows_by_key[key].append(number)
    matched: dict[int, Entry] = {}
    unlisted = []
    for entry in entries:
        # A platform's id is surest, then the whole name, then the end of a name such as `course-lab-username`.
        endings = [entry.student[dash.end() :] for dash in re.finditer("-", entry.student)]
        candidates = (
            rows_by_key.get(name_key(text)) for text in (*entry.ids.values(), entry.student, *endings)
        )
        numbers = next(filter(None, candidates), [])
        if len(numbers) > 1:
            names = " and ".join(one_line(_name(rows[number])) for number in numbers[:3])
            hint = "Rename the entry to that student's id or username."
            raise GraderError(
                f"The entry {one_line(entry.student)} fits more than one row of the roster: {names}.", hint
            )
        if not numbers:
            entry.ids["roster"] = "not listed"
            unlisted.append(entry)
        elif (first := matched.setdefault(numbers[0], entry)) is not entry:
            first.paths = [
                *(first.paths or list(first.uploads.values())[:1]),
                *(entry.paths or entry.uploads.values()),
            ]
    taken = Counter(entry.student.casefold() for entry in entries)
    taken.update(_name(row).casefold() for number, row in enumerate(rows) if number not in matched)
    for number, row in enumerate(rows):
        name = (
            _name(row)
            if taken[_name(row).casefold()] == 1
            else f"{_name(row)}_{_first(row, _IDS) or number + 1}"
        )
        entry = matched.setdefault(number, Entry(name))
        entry.url, entry.ref = _first(row, _URLS), _first(row, _REFS) or None
        entry.ids |= {
            "roster_name" if column == "student" else column.replace(" ", "_"): cell
            for column, cell in row.items()
            if column not in (*_URLS, *_REFS)
        }
    return [*matched.values(), *unlisted]
