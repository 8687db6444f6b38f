"""What a language tells us about a test file. Positions count characters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ast_grep_py import SgNode

ID = "\0id\0"  # in an edit's text: stands for the number that the edit's owner is given
FILE = "\0file\0"  # likewise, for a number that tells the watched files apart
ANYTHING = "\0"  # in a test's name: stands for a part that is computed at run time

# That an edit makes an expectation wrong: no right answer satisfies both; it changes an argument of the
# expected value; or it changes a text that may be only a message.
Certainty = Literal["sure", "likely", "guess"]


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    order: int = 0  # among edits at one position, so that wrappers nest


def span(node: SgNode) -> tuple[int, int]:
    extent = node.range()
    return extent.start.index, extent.end.index


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def replacing(node: SgNode, text: str) -> Edit:
    return Edit(*span(node), text, 1)


def wrapping(node: SgNode, before: str, after: str) -> tuple[Edit, Edit]:
    return wrapping_span(*span(node), before, after)


def wrapping_span(start: int, end: int, before: str, after: str) -> tuple[Edit, Edit]:
    return Edit(start, start, before, start - end), Edit(end, end, after, -(2**40) + end - start)


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Make the edits. One that lies inside text that another replaced is dropped."""
    pieces, at = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.order, -edit.end)):
        if edit.start >= at:
            pieces += [text[at : edit.start], edit.text]
            at = edit.end
    return "".join(pieces) + text[at:]


@dataclass(frozen=True)
class Block:
    """A test, or a suite that holds tests."""

    name: tuple[str, ...]
    line: int
    span: tuple[int, int]
    removal: Edit
    emptying: Edit  # leaves a test that checks nothing
    is_suite: bool = False
    switch_on: tuple[Edit, ...] = ()  # there are some if the block is switched off
    off_mark: str = ""  # how it is switched off, such as "xtest"
    may_fail: bool = False  # expected failures and todos: nothing in them can turn the suite red
    tripwire: tuple[Edit, ...] = ()  # makes the test fail once all of it has run
    body: tuple[int, int] = (0, 0)

    def holds(self, position: int) -> bool:
        return self.span[0] <= position < self.span[1]

    def is_named(self, name: tuple[str, ...]) -> bool:
        """Whether a runner's name for a test can be this block's, or that of one of its rows."""
        if len(name) < len(self.name) or not name[-1].startswith(self.name[-1].split(ANYTHING)[0]):
            return False
        if name == self.name:
            return True
        pattern = "\n".join(".*".join(map(re.escape, part.split(ANYTHING))) for part in self.name)
        return bool(
            re.fullmatch(rf"{pattern}(\(.*\))?(\[.*\])?", "\n".join(name[-len(self.name) :]), re.DOTALL)
        )


@dataclass(frozen=True)
class Assertion:
    line: int
    span: tuple[int, int]
    watch: tuple[Edit, ...]  # makes it report each time that it runs, and whether it takes a wrong answer
    live: bool = True  # False for a tautology, or where its failure is swallowed
    calls: str = ""  # if the tests define a function of this name, this is a helper's call instead
    wrong: Edit | None = None  # makes its expectation wrong, in a language without a probe
    certainty: Certainty = "guess"


@dataclass
class Outline:
    blocks: list[Block] = field(default_factory=list)
    assertions: list[Assertion] = field(default_factory=list)
    defined: set[str] = field(default_factory=set)
    preamble: list[Edit] = field(default_factory=list)  # needed wherever assertions are watched

    def blocks_around(self, position: int) -> list[Block]:
        return [block for block in self.blocks if block.holds(position)]
