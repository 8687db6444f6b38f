"""The values that a file spells out, and what it does with each.

A value is its words, so 0x3e8 and "1000" are one value, and so are [4, 5] and "4,5".
"""

import contextlib
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from greencheck_grader.review.roles import Role, matched_constants, role_of
from greencheck_grader.review.source import Source, Token

MAX_WORDS = 24

Value = tuple[str, ...]

_NOT_TEXT = re.compile(r"\\[nrt]|%[-+#.\d]{0,6}[a-zA-Z]|[$#]\{[^{}]{0,80}\}|\{[\w:.?]{0,40}\}|\$\w+")
_WORD = re.compile(r"\d{1,40}(?:\.\d{1,40})?|[^\W\d_]+")
_NUMBER = re.compile(r"0x[\da-f]{1,32}|0b[01]{1,99}|0o[0-7]{1,40}|\d{1,40}(\.\d{1,40})?(e\d\d?)?")
_SUMS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.xor}
_AWK_PATTERN = re.compile(r"(?:^|[\s'~!])/\^?(\w[\w .,:-]{3,80})\$?/(?=[\s'd]|$)")  # or sed's
_SHELL_TEXT = re.compile(r"(?:\becho|\bprintf) +(?:-\w +)?(\w[\w .,:-]*)|(?:^|in|;;) *([\w*./|-]{1,200})\)")


class Spelled(NamedTuple):
    value: Value
    role: Role
    line: int
    start: int
    table: int  # where the function or the outermost brackets around it start
    text: str = ""  # of a string
    parts: int = 0  # of a list: how many of the values just before this one lie in it


def number(text: str) -> str:
    found = _NUMBER.match(text.lower().replace("_", ""))
    with contextlib.suppress(ValueError):
        if found and found[0][:2] in ("0x", "0b", "0o"):
            return str(int(found[0], 0))
        if found:
            return str(int(found[0])) if found[0].isdigit() else repr(float(found[0])).removesuffix(".0")
    return "0"


def words(text: str) -> list[str]:
    return [number(word) if word[0].isdecimal() else word for word in _WORD.findall(text.lower())]


def value_of(text: str) -> Value:
    bare = _NOT_TEXT.sub(" ", text)
    return tuple(words(bare)[:MAX_WORDS]) or ("".join(bare.split())[:80],)


@dataclass
class _Bracket:
    at: int
    role: Role | None
    first: int  # of the values inside
    line: int = 0  # of that value
    words: list[str] = field(default_factory=list)


def spelled(source: Source) -> list[Spelled]:
    if not source.grammar and source.text.lstrip()[:1] not in ("{", "["):
        return list(_cells(source))
    found = list(_in_code(source))
    if source.grammar == "bash":
        found += _bare_words(source)
        found.sort(key=lambda literal: literal.line)
    return found


def pieces(text: str) -> list[str]:
    """The cells of a table that is written as text."""
    return [cell for cell in re.split(r"\\[nt]|[\n\t,;|@/]|[=-]>|=|:(?!\d\d\b)", text) if cell.strip()]


def _cells(source: Source) -> Iterator[Spelled]:
    for at, line in enumerate(source.lines, 1):
        cells = pieces(line)
        for column, cell in enumerate(cells, 1):
            yield Spelled(value_of(cell), "key" if column < len(cells) else "result", at, 0, 0, cell)
        if len(cells) > 1:
            yield Spelled(value_of(line), "result", at, 0, 0, parts=len(cells))


def _bare_words(source: Source) -> Iterator[Spelled]:
    for at, line in enumerate(source.lines, 1):
        for printed, pattern in _SHELL_TEXT.findall(" ".join(line.split())):
            text = printed or pattern.rpartition("/")[2].partition(".")[0]
            yield Spelled(value_of(text), "result" if printed else "key", at, 0, -1, text)
        for pattern in _AWK_PATTERN.findall(line):
            yield Spelled(value_of(pattern), "key", at, 0, -1, pattern)


def _in_code(source: Source) -> Iterator[Spelled]:
    edge = Token("mark", ";", 0, 0)
    tokens = [edge, edge, *_folded(source.tokens), edge, edge]
    ends, matched = _bracket_ends(tokens), matched_constants(tokens)
    stack, count = [_Bracket(0, None, 0)], 0

    def table(token: Token) -> int:
        function = source.function_at(token.start)
        return function.start if function else tokens[stack[1].at].start if len(stack) > 1 else -1

    def own_role(at: int) -> Role | None:
        if stack[-1].role == "operand" and tokens[at - 1].code not in (")", "=>"):
            return "operand"
        return "key" if at in matched else role_of(tokens, at, ends.get(at, at), stack[-1].at, source.grammar)

    for at, token in enumerate(tokens):
        around = stack[-1]
        if at in ends:
            is_block = token.text == "{" and tokens[at - 1].code in (")", "=>")
            stack.append(_Bracket(at, own_role(at) or (None if is_block else around.role), count))
        elif at == ends.get(around.at):
            place = (around.line, token.start, table(token))
            stack.pop()
            stack[-1].line = stack[-1].line or around.line
            stack[-1].words += around.words[: MAX_WORDS + 1]
            if count - around.first > 1 and len(around.words) <= MAX_WORDS:
                yield Spelled(
                    tuple(around.words), around.role or "result", *place, parts=count - around.first
                )
                count += 1
        elif token.kind in ("number", "string"):
            text = token.text if token.kind == "string" else ""
            value = value_of(text) if token.kind == "string" else (number(token.text),)
            role = own_role(at) or around.role or "result"
            around.line = around.line or token.line
            around.words += value
            yield Spelled(value, role, token.line, token.start, table(token), text)
            count += 1


def _folded(tokens: list[Token]) -> list[Token]:
    """With each sum, difference or product of two whole numbers worked out, where nothing binds more tightly."""
    done: list[Token] = []
    for token, after in zip(tokens, [*tokens[1:], *tokens[:1]], strict=True):
        done.append(token)
        if len(done) > 3 and token.kind == done[-3].kind == "number" and done[-2].code in _SUMS:
            left, right = number(done[-3].text), number(token.text)
            is_free = done[-4].code not in (*"-*/%", "**") and after.code not in (*"/%", "**")
            if is_free and (left + right).isdecimal() and (after.code != "*" or done[-2].code == "*"):
                done[-3:] = [done[-3]._replace(text=str(abs(_SUMS[done[-2].code](int(left), int(right)))))]
    return done


def _bracket_ends(tokens: list[Token]) -> dict[int, int]:
    ends, opened = {}, []
    for at, token in enumerate(tokens):
        if token.code in ("(", "[", "{"):
            opened.append(at)
        elif token.code in (")", "]", "}") and opened:
            ends[opened.pop()] = at
    return ends
