"""The mutation operators that work on any text, line by line."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from greencheck_grader.mutation.documents import PROSE, Document, Edit, Line

KEY = r"[A-Za-z_][\w.-]*"
_KEY_HEAD = re.compile(rf"{KEY}:")
_HEADING = re.compile(r"#{1,3}\s+(\S+)")
_FENCE = re.compile(r" {0,3}(```|~~~)")
_SETTING = re.compile(
    rf"""\s*(?P<lead>(?P<quote>["']?){KEY}(?P=quote)\s*[:=])\s*"""
    r"""(?P<value>(?P<string>"(?:[^"\\]|\\.)*"|'[^']*')|[^\s,]+)\s*(?:,\s*)?"""
)
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_REFERENCE = re.compile(r"\b[A-Z][A-Z0-9]*(?:[-_][A-Z0-9]+)+\b")
_FALSE = {"true": "false", "True": "False", "TRUE": "FALSE"}
_BLANK_ALREADY = {"null", "~", "None", *_FALSE.values()}


def excerpt(line: Line) -> str:
    text = line.text.strip()
    return text if len(text) <= 28 else text[:28] + "..."


def blanked_word(word: str) -> str:
    """The blank form of an unquoted value. One that is blank already comes back unchanged."""
    if _NUMBER.fullmatch(word):
        return "0" if float(word) else word
    return word if word in _BLANK_ALREADY else _FALSE.get(word, "")


def sections(lines: list[Line], heads: Iterable[int]) -> Iterator[tuple[Line, Line]]:
    """The first and last line of each section, given the numbers of the lines that open one."""
    for head, following in pairwise([*heads, len(lines) + 1]):
        yield lines[head - 1], lines[following - 2]


def _headings(document: Document, lines: list[Line]) -> dict[int, str]:
    """Each heading's first word by line number. Outside prose, and in its code blocks, `#` is no heading."""
    words, fence = {}, ""
    for line in lines if document.suffix in PROSE else ():
        if (marker := _FENCE.match(line.text)) and fence in ("", marker[1]):
            fence = "" if fence else marker[1]
        elif not fence and (heading := _HEADING.match(line.text)):
            words[line.number] = heading[1]
    return words


def empty_file(document: Document, lines: list[Line]) -> Iterator[Edit]:
    if document.text.strip():
        yield Edit(f"empty-file:{document.path}", 0, len(document.text))


def drop_section(document: Document, lines: list[Line]) -> Iterator[Edit]:
    headings = _headings(document, lines)
    heads = [line.number for line in lines if line.number in headings or _KEY_HEAD.match(line.text)]
    for first, last in sections(lines, heads):
        if last.number > first.number:
            yield Edit(f"drop-section:{document.path}#{excerpt(first)}", first.start, last.end)


def drop_line(document: Document, lines: list[Line]) -> Iterator[Edit]:
    comments = document.comment_marks
    for line in lines:
        if (text := line.text.strip()) and not text.startswith(comments):
            yield Edit(f"drop-line:{document.path}:{line.number}:{excerpt(line)}", line.start, line.end)


def blank_value(document: Document, lines: list[Line]) -> Iterator[Edit]:
    for line in lines:
        if found := _SETTING.fullmatch(line.text):
            value, (start, end) = found["value"], found.span("value")
            blank = value[0] * 2 if found["string"] else blanked_word(value)
            name = f"blank-value:{document.path}:{line.number}:{found['lead']}"
            yield Edit(name, line.start + start, line.start + end, blank)


def break_ref(document: Document, lines: list[Line]) -> Iterator[Edit]:
    seen = set()
    for found in _REFERENCE.finditer(document.text):
        if (word := found[0]) not in seen:
            seen.add(word)
            broken = word[:-1] + ("Y" if word.endswith("Z") else "Z")
            yield Edit(f"break-ref:{document.path}:{word}->{broken}", *found.span(), broken)


def dup_id(document: Document, lines: list[Line]) -> Iterator[Edit]:
    if word := next(iter(_headings(document, lines).values()), None):
        text = document.text
        line_break = text[len(lines[0].text) : lines[0].end] or "\n"
        lead = "" if text.endswith(("\n", "\r")) else line_break
        yield Edit(f"dup-id:{document.path}:{word}", len(text), len(text), f"{lead}## {word}{line_break}")
