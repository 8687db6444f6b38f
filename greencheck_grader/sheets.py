"""CSV as spreadsheets save it: any usual separator, title rows, empty rows, loosely typed headers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.text import one_line, printable

SEPARATORS = "\t;,|"
HEADER_WITHIN = 50  # lines from the top
_SUMMARY = re.compile(r"(?:(?:grand )?totals?|sum|average|mean):?", re.IGNORECASE)
_HARMLESS = re.compile(r"-(\d+([.,]\d+)?)?")  # a negative number, or Moodle's mark for no grade


def column_key(name: str) -> str:
    """What two spellings of one header share, as `Student ID` and `student_id` do."""
    return re.sub(r"[\s_-]+", "", name).casefold()


def as_id(cell: str) -> str:
    """A spreadsheet may save the id 12 as 12.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_never_a_formula, row) for row in rows)
    return text.getvalue().encode()


def _never_a_formula(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    would_run = text.lstrip().startswith(("=", "+", "-", "@")) and not _HARMLESS.fullmatch(text)
    return f"'{text}" if would_run else text


def load_sheet(path: Path, wanted: Collection[str], hint: str) -> dict[int, dict[str, str]]:
    """A file's rows by line number. The `hint` is for a file that cannot be opened."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            return dict(read_sheet(lines, path.name, wanted))
    except UnicodeDecodeError:
        raise GraderError(f"{path.name} is not UTF-8 text.", 'Save it again as "CSV UTF-8".') from None
    except OSError as error:
        raise GraderError(f"{path} cannot be read: {error.strerror}.", hint) from None


def read_sheet(
    lines: Iterable[str], source: str, wanted: Collection[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's line number and its stripped cells by header.

    `lines` is a file opened with `newline=""`, and `source` names it in errors. The `wanted` columns
    tell the header from a title above it, and come back in the caller's spelling.
    """
    lines = iter(lines)
    top = list(islice(lines, HEADER_WITHIN))
    spelling = {column_key(name): name for name in wanted}
    separator, above = _find_header(top, spelling.keys())
    reader = csv.reader(chain(top[above:], lines), delimiter=separator, skipinitialspace=True)
    header: list[str] = []
    names: list[str] = []
    line = above + 1
    last_line, last_label = 0, ""
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if not header and any(cells):
                header, names = cells, _column_names(cells, spelling, f"{source}, line {line}")
            elif any(cells) and cells != header:  # joined exports repeat their header
                _check_row(row, len(header), separator)
                cells += [""] * (len(names) - len(cells))
                last_line, last_label = line, next(filter(None, cells))
                yield line, {name: cell for name, cell in zip(names, cells, strict=False) if name}
            line = above + reader.line_num + 1
    except csv.Error as error:
        hint = "Put double quotes around a cell that holds the separator, and close each quote."
        raise GraderError(f"{source}, line {line}: {error}.", hint) from None
    if _SUMMARY.fullmatch(last_label):
        raise GraderError(
            f'{source}, line {last_line}: the last row, "{last_label}", looks like a summary of the others.',
            "Delete it, or move it up if it is data.",
        )


def _check_row(row: list[str], width: int, separator: str) -> None:
    if "".join(row[width:]).strip():
        raise csv.Error(f"the row has {len(row)} cells, but the header has {width}")
    # An unclosed quote swallows the rows below it into one cell.
    last = row[-1]
    if last.endswith(("\n", "\r")) and (separator in last or len(last.splitlines()) > 1):
        raise csv.Error("a quote is never closed")


def _find_header(top: list[str], wanted: Collection[str]) -> tuple[str, int]:
    """The separator, and how many lines stand above the header."""
    candidates = []
    for separator in SEPARATORS:
        for index, line in enumerate(top):
            try:
                row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            except csv.Error:
                continue  # reading the rows will name the line
            keys = {column_key(cell) for cell in row} - {""}
            if keys and not re.match(r'"?sep=', line):
                rank = (len(keys.intersection(wanted)), len(keys) > 1, -index, len(row))
                candidates.append((rank, separator, index))
    return max(candidates, key=lambda candidate: candidate[0])[1:] if candidates else (",", 0)


def _column_names(header: list[str], spelling: dict[str, str], where: str) -> list[str]:
    names = []
    uses: Counter[str] = Counter()
    for cell in header:
        name = spelling.get(column_key(cell), cell)
        uses[name] += 1
        if name and uses[name] > 1:
            if column_key(name) in spelling:
                raise GraderError(
                    f'{where}: two columns are named "{one_line(name)}".', "Rename one of them."
                )
            name = f"{name} ({uses[name]})"
        names.append(name)
    return names
