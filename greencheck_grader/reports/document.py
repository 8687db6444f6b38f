"""A short document, written once and rendered as Markdown or HTML. All of its text may be a student's."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from greencheck_grader.reports.markup import Content, Html, diff_block, page, tag
from greencheck_grader.text import one_line, printable

_CODE_SPAN = re.compile(r"(?<!`)`([^`|]+)`(?!`)")  # a bar in one would end a table's cell
_MARKDOWN = re.compile(
    r"[\\`*\[\]<>&|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=[wW]{3})\.|^[-+=]|(?<=\d)[.)](?= )"
)


class Heading(NamedTuple):
    level: int
    text: str


class Paragraph(NamedTuple):
    text: str  # `backticks` mark code
    tone: str | None = None  # a class of page.css


class Listing(NamedTuple):
    text: str
    language: str = "text"


class Gates(NamedTuple):
    rows: Sequence[tuple[str, str, str, str]]


Block = Heading | Paragraph | Listing | Gates
_COLUMNS = ("Result", "Gate", "Points", "What happened")


def _spans(text: str) -> list[tuple[str, bool]]:
    """Each stretch of the text, and whether it is code."""
    return [(part, at % 2 == 1) for at, part in enumerate(_CODE_SPAN.split(one_line(text, 2000)))]


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def _prose(text: str) -> str:
    return "".join(f"`{part}`" if is_code else _escaped(part) for part, is_code in _spans(text))


def _markdown(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * block.level} {_escaped(one_line(block.text))}"
    if isinstance(block, Paragraph):
        return _prose(block.text)
    if isinstance(block, Listing):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", printable(block.text)))])
        return f"{fence}{block.language}\n{printable(block.text)}\n{fence}"
    rows = [_COLUMNS, ["---"] * len(_COLUMNS), *([*map(_prose, row)] for row in block.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def as_markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks)) + "\n"


def inline(text: str) -> Content:
    return [tag("code", part) if is_code else part for part, is_code in _spans(text)]


def mark(word: str) -> Html:
    return tag("span", word, class_=f"mark {word.lower()}")


def as_html(block: Block) -> Html:
    if isinstance(block, Heading):
        return tag(f"h{block.level}", one_line(block.text))
    if isinstance(block, Paragraph):
        return tag("p", inline(block.text), class_=block.tone)
    if isinstance(block, Listing):
        return diff_block(block.text) if block.language == "diff" else tag("pre", block.text)
    rows = (
        tag(
            "tr",
            tag("td", mark(result)),
            tag("th", name, scope="row"),
            tag("td", points),
            tag("td", inline(why)),
        )
        for result, name, points, why in block.rows
    )
    head = tag("tr", (tag("th", column, scope="col") for column in _COLUMNS))
    return tag("table", tag("thead", head), tag("tbody", rows), class_="gates")


def as_page(blocks: Sequence[Block]) -> str:
    title = next(block.text for block in blocks if isinstance(block, Heading))
    return page(one_line(title), map(as_html, blocks))
