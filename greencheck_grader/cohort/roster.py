"""Matching a class list to the entries of a cohort."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from greencheck_grader.cohort.entries import Entry
from greencheck_grader.errors import GraderError
from greencheck_grader.sheets import as_id, load_sheet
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
# What sets a note under the list apart from the names in it.
_SIGNS_OF_A_NOTE = (
    re.compile(r"[:=#*©]"),
    re.compile(r"\s\d|\d\s|\d[-/.]\d"),
    re.compile(r"(?i)\b(totals?|count|students|rows|(export|generat|print|download|creat|updat)ed|end of)\b"),
)


def name_key(text: str) -> str:
    """What `Zoë O'Neill`, `zoe-oneill` and `zoeoneill` share."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text.casefold()))


def read_roster(path: Path, entries: Collection[Entry] = ()) -> list[dict[str, str]]:
    """Each student's cells in the known columns. A row that fits one of the `entries` is surely a student's."""
    if path.is_file() and path.stat().st_size > MAX_ROSTER_BYTES:
        raise GraderError(
            f"{path.name} is over the limit of 20 MB for a roster.", "Check that it is the class list."
        )
    known = (*_NAMES, *_HALVES, *_IDS, *_URLS, *_REFS)
    sheet = load_sheet(path, known, "Check --roster.")
    listed = {
        line: row for line, row in sheet.items() if _name(row) and name_key(_name(row)) not in _NOT_STUDENTS
    }
    if not listed:
        hint = "It needs a header row with a column such as student, name, username, id or email."
        raise GraderError(f"{path.name} lists no students.", hint)
    *others, last = listed.values()
    handed_in = {key for entry in entries for key in _keys_of_entry(entry)}
    if _is_like_a_note(last, others) and handed_in.isdisjoint(keys_of(last)):
        raise GraderError(
            f'{path.name}, line {max(listed)}: the last row, "{one_line(_name(last))}", does not look like a student.',
            "Delete it, or move it up if it is one.",
        )
    rows = (
        tuple((column, as_id(row[column])) for column in known if column in row) for row in listed.values()
    )
    return [dict(cells) for cells in dict.fromkeys(rows)]


def _is_like_a_note(last: dict[str, str], others: list[dict[str, str]]) -> bool:
    """Whether it has a sign that is not usual in this list, where `Team 3` may well be a name."""

    def signs(row: dict[str, str]) -> set[object]:
        found: set[object] = {sign for sign in _SIGNS_OF_A_NOTE if sign.search(_name(row))}
        return found | {"one cell"} if sum(map(bool, row.values())) == 1 else found

    seen = Counter(sign for row in others for sign in signs(row))
    return bool(others) and any(seen[sign] <= len(others) / 2 for sign in signs(last))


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


def _keys_of_entry(entry: Entry) -> list[str]:
    """A platform's id is surest, then the whole name, then the end of a name such as `course-lab-username`."""
    endings = [entry.student[dash.end() :] for dash in re.finditer("-", entry.student)]
    return [name_key(text) for text in (*entry.ids.values(), entry.student, *endings)]


def with_roster(entries: list[Entry], rows: list[dict[str, str]]) -> list[Entry]:
    """Each entry with its row's ids, and a new entry for each row that has none."""
    rows_by_key: dict[str, list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        for key in keys_of(row):
            rows_by_key[key].append(number)
    matched: dict[int, Entry] = {}
    unlisted = []
    for entry in entries:
        numbers = next(filter(None, map(rows_by_key.get, _keys_of_entry(entry))), [])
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
        name = _name(row)
        if taken[name.casefold()] != 1:
            name += f"_{_first(row, _IDS) or number + 1}"
        entry = matched.setdefault(number, Entry(name))
        entry.url, entry.ref = _first(row, _URLS), _first(row, _REFS) or None
        entry.ids |= {
            "roster_name" if column == "student" else column.replace(" ", "_"): cell
            for column, cell in row.items()
            if column not in (*_URLS, *_REFS)
        }
    return [*matched.values(), *unlisted]
