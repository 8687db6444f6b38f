"""Records from JSON Lines, a JSON array or CSV, read one at a time and with their place known."""

import io
import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from greencheck_grader.errors import GraderError
from greencheck_grader.sheets import read_sheet

Record = Mapping[str, Any]
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SHEET_SUFFIXES = (".csv", ".tsv")


class BadValue(ValueError):
    """A fault in the record being read. `Records.reading` adds where it stands."""


class Records:
    """Records in memory. An error names one by its position."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._records = records
        self.unit = "Record"
        self.number = 0

    @staticmethod
    def of(records: Iterable[Record]) -> "Records":
        return records if isinstance(records, Records) else Records(records)

    def _numbered(self) -> Iterator[tuple[int, Any]]:
        return enumerate(self._records, 1)

    def __iter__(self) -> Iterator[Record]:
        for number, record in self._numbered():
            self.number = number
            if not isinstance(record, (dict, Mapping)):
                raise GraderError(f"{self.where} is not an object.", 'Write each record like {"value": 1}.')
            yield record

    @property
    def where(self) -> str:
        return f"{self.unit} {self.number}"

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except BadValue as error:
            raise GraderError(f"{self.where}: {error.args[0]}", *error.args[1:]) from None


class RecordFile(Records):
    """Records in a file. `columns` are the fields that will be read, which locate a CSV file's header."""

    def __init__(
        self, path: str | os.PathLike[str], columns: Collection[str] = (), skip_bad_lines: bool = False
    ) -> None:
        super().__init__()
        self.path = Path(path)
        self.columns = columns
        self.skip_bad_lines = skip_bad_lines
        self.skipped_lines: list[int] = []

    def _numbered(self) -> Iterator[tuple[int, Any]]:
        self.unit, self.skipped_lines = f"{self.path}, line", []
        with open_text(self.path) as stream:
            top = []
            for line in stream:
                top.append(line)
                if line.strip():
                    break
            else:
                return
            opening, suffix = line.lstrip()[0], self.path.suffix.lower()
            lines = chain(top, stream)
            if suffix in SHEET_SUFFIXES or (opening not in "[{" and suffix not in JSON_SUFFIXES):
                yield from read_sheet(lines, str(self.path), self.columns)
            elif opening == "[":
                self.unit = f"{self.path}, record"
                yield from enumerate(parse_json("".join(lines), self.path), 1)
            else:
                yield from self._json_lines(lines)

    def _json_lines(self, lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
        decode = json.JSONDecoder().decode
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            try:
                record = decode(line.lstrip("\ufeff"))  # joined files keep each one's mark
            except (ValueError, RecursionError) as error:
                if not self.skip_bad_lines:
                    raise GraderError(
                        f"{self.unit} {number} is not valid JSON: {getattr(error, 'msg', error)}.",
                        "Each line must hold one whole object. Mend it, or pass --skip-bad-lines.",
                    ) from None
                record = None
            if self.skip_bad_lines and not isinstance(record, dict):
                self.skipped_lines.append(number)
            else:
                yield number, record


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[io.TextIOWrapper]:
    """Open UTF-8 or UTF-16 text, with its line ends as they are."""
    try:
        with path.open("rb") as raw:
            yield io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4]), errors, newline="")
    except UnicodeError:
        reason = f"{path} is not UTF-8 or UTF-16 text; its encoding may be Windows-1252."
        raise GraderError(reason, "Save it as UTF-8 (from a spreadsheet: CSV UTF-8).") from None
    except OSError as error:
        raise GraderError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None


def parse_json(text: str, source: Path) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise GraderError(f"{source} is not valid JSON: {error}.", "Mend it there.") from None


def load_jsonl(path: str | os.PathLike[str]) -> list[Record]:
    """Every record of a JSON Lines file, a JSON array or a CSV file."""
    return list(RecordFile(path))
