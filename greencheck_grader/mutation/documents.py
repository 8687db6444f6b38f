"""A text file under mutation, and what its name says about its syntax."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

import tomli

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
PROSE = {".md", ".markdown", ".mdx", ".rst", ".txt"}
SETTINGS = {".yaml", ".yml", ".ini", ".cfg", ".conf", ".properties", ".env", ""}
_HASH_COMMENTS = {".py", ".pyi", ".rb", ".sh", ".bash", ".r", ".pl", ".toml", ".yaml", ".yml"}
_SLASH_COMMENTS = {
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".m", ".java", ".kt", ".swift", ".go", ".rs"),
    *(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".css", ".scss", ".less"),
}
_LINE = re.compile(r"(?=[\s\S])([^\r\n]*)(?:\r\n|\r|\n|\Z)")


def _parse_json_lines(text: str) -> list[object]:
    return [json.loads(line) for line in text.split("\n") if line.strip()]


_PARSERS: dict[str, Callable[[str], object]] = {
    ".json": json.loads,
    ".jsonl": _parse_json_lines,
    ".ndjson": _parse_json_lines,
    ".toml": tomli.loads,
}


class Edit(NamedTuple):
    """Put `new` in place of `text[start:end]`."""

    name: str
    start: int
    end: int
    new: str = ""


class Line(NamedTuple):
    number: int
    start: int
    end: int  # past the line break
    text: str  # without it


@dataclass(frozen=True)
class Document:
    """Bytes that are not UTF-8 survive the round trip, so an edit changes only its own bytes."""

    path: str
    text: str
    mark: bytes = b""

    @classmethod
    def of(cls, path: str, data: bytes) -> "Document":
        mark = BYTE_ORDER_MARK if data.startswith(BYTE_ORDER_MARK) else b""
        return cls(path, data[len(mark) :].decode(errors="surrogateescape"), mark)

    def edited(self, edit: Edit) -> bytes:
        text = self.text[: edit.start] + edit.new + self.text[edit.end :]
        return self.mark + text.encode(errors="surrogateescape") if text else b""

    def lines(self) -> list[Line]:
        return [Line(n, *found.span(), found[1]) for n, found in enumerate(_LINE.finditer(self.text), 1)]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix.lower()

    @property
    def comment_marks(self) -> tuple[str, ...]:
        if self.suffix in _SLASH_COMMENTS:
            return ("//",)
        return ("#",) if self.suffix in _HASH_COMMENTS else ("#", "//")

    @cached_property
    def parses(self) -> bool:
        """Whether this is valid JSON, JSON Lines or TOML."""
        if self.suffix not in _PARSERS:
            return False
        try:
            _PARSERS[self.suffix](self.text)
        except (ValueError, RecursionError):
            return False
        return True
