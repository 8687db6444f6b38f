"""Where each key, item and table stands in valid JSON or TOML. Their parsers give no positions."""

import re
from typing import NamedTuple

_STRING = (
    r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*"{3,5}'
    r"|'''(?:[^']|'(?!''))*'{3,5}"
    r'|"[^"\\]*(?:\\.[^"\\]*)*"'
    r"|'[^']*'"
)
_GAP = re.compile(r"(?:\s+|#[^\n]*)*")
_KEY = re.compile(rf"""((?:{_STRING}|[^"'=:])+)[=:]\s*""")
_HEADER = re.compile(rf"""\[\[?((?:{_STRING}|[^"'\]])+)\]\]?""")
_SCALAR = re.compile(rf"{_STRING}|[^\s,\]}}#]+(?: [0-9][^\s,\]}}#]*)?")  # a date may hold a space
_KEY_PART = re.compile(rf"""{_STRING}|[^\s."']+""")
_REST_OF_LINE = re.compile(r"[^\n]*\n?")

Span = tuple[int, int]
KeyPath = tuple[str, ...]


class Member(NamedTuple):
    path: KeyPath
    whole: Span  # deleting this leaves the document valid
    value: Span | None  # a TOML table has none


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.members: list[Member] = []

    def take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = pattern.match(self.text, self.at)
        assert found, "the document was parsed before it was scanned"
        self.at = found.end()
        return found

    def peek(self) -> str:
        """The next character that means something, or "" at the end."""
        self.take(_GAP)
        return self.text[self.at : self.at + 1]

    def key(self, pattern: re.Pattern[str]) -> KeyPath:
        return tuple(
            part[1:-1] if part[0] in "\"'" else part for part in _KEY_PART.findall(self.take(pattern)[1])
        )

    def value(self, path: KeyPath) -> Span:
        opening, start = self.peek(), self.at
        if opening not in "[{":
            return self.take(_SCALAR).span()
        self.at += 1
        previous_end = None
        index = 0
        while self.peek() not in "]}":
            begins = self.at
            inner = path + (self.key(_KEY) if opening == "{" else (str(index),))
            value = self.value(inner)
            if self.peek() == ",":
                self.at += 1
                self.peek()
                whole = (begins, self.at)
            else:  # the last member takes the comma before it along
                whole = (previous_end or begins, value[1])
            self.members.append(Member(inner, whole, value))
            previous_end, index = value[1], index + 1
        self.at += 1
        return start, self.at


def json_members(text: str) -> list[Member]:
    """For one JSON value, or for one on each line."""
    scanner = _Scanner(text)
    while scanner.peek():
        scanner.value(())
    return sorted(scanner.members, key=lambda member: member.whole[0])


def toml_members(text: str) -> list[Member]:
    scanner = _Scanner(text)
    table: KeyPath = ()
    open_tables: list[tuple[KeyPath, int]] = []

    def close_tables(end: int, following: KeyPath) -> None:
        """A table runs on through its own sub-tables."""
        while open_tables and open_tables[-1][0] != following[:-1][: len(open_tables[-1][0])]:
            path, start = open_tables.pop()
            scanner.members.append(Member(path, (start, end), None))

    while opening := scanner.peek():
        line_start = text.rfind("\n", 0, scanner.at) + 1
        if opening == "[":
            table = scanner.key(_HEADER)
            close_tables(line_start, table)
            open_tables.append((table, line_start))
        else:
            path = table + scanner.key(_KEY)
            value = scanner.value(path)
            scanner.members.append(Member(path, (line_start, scanner.take(_REST_OF_LINE).end()), value))
    close_tables(len(text), ())
    return sorted(scanner.members, key=lambda member: member.whole[0])
