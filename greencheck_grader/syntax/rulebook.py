"""A language's rules, as they are written in `rules/NAME.toml`. docs/architecture.md says how to add one."""

from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
import tomli


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Tests(_Table, frozen=True):
    """The patterns are searched in a test's text, the `marks` before it included."""

    kinds: list[str]
    name: str  # its first group that matches is the test's name
    marks: str = ""
    off: list[str] = []  # deleting the first group switches the test on
    expects_error: str = "(?!)"  # such a test is one assertion


class Watch(_Table, frozen=True):
    """Text to put before and after an assertion, by where it stands."""

    tick: str = ""  # code that appends {tick} to the ticks file: {entered} and {ran} stand for it
    expression: tuple[str, str] | None = None
    statement: tuple[str, str] | None = None
    in_lambda: tuple[str, str] | None = msgspec.field(default=None, name="lambda")
    after_header: tuple[str, str] | None = None  # a pattern, and text to put after it
    footer: str = ""


class AssertionRule(_Table, frozen=True):
    kind: str
    # A guard is an `if` whose branch fails the test. A way out is one whose branch escapes the failure after it.
    form: Literal["equal", "true", "expected", "guard", "way out", "shell", "other"]
    match: str
    then: str = ""  # a pattern for the code that follows
    unless: str = "(?!)"
    file: str = ""  # a pattern that the whole file must hold
    operands: list[int] = []  # which arguments are compared, if not the first


class Mutations(_Table, frozen=True):
    """Kinds of node to change, and what to put in their place."""

    operations: list[str]
    literals: list[str]
    statements: list[str]
    functions: list[str]
    bodies: list[str]
    returns: list[str] = []
    nothing: str = "0"
    removable: str = ""  # how a statement that may be removed starts
    no_statement: str = ";"
    no_body: str = "{}"
    inert: list[str] = []
    inert_text: str = ""


class PlainType(_Table, frozen=True):
    """A type of parameter that new values can be written for."""

    match: str  # for a list, its first group that matches is the type of the items
    kind: Literal["whole", "decimal", "truth", "character", "text", "list", "any"]
    literal: str = "{value}"  # also {type}, and for a list {inner} and {count}
    note: str = ""  # for a list whose {length} is the next argument


class Calls(_Table, frozen=True):
    """For the generated holdout: code that goes into a test file, and appends `{tag} value` lines to a file.

    A value is JSON, `!` and an error's name, or `?` if it is not plain data.
    """

    functions: list[str]
    answers: str  # a pattern for the head of a function whose result can be printed
    receiver: str  # a pattern for what may stand before a function's name in a call
    blocks: list[str]  # kinds of node that hold statements
    types: list[PlainType]
    note: str  # an expression that prints an argument's {value}, and gives it back
    once: str  # a statement that runs {asks} the first time that it is reached, for 2 seconds at most
    ask: str  # a statement that prints the result of {call}
    state: str = "(?!)"  # where the code holds this, only a class or a new object may be the receiver
    escapes: dict[str, str] = {}  # beyond JSON's
    after_header: tuple[str, str] = ("^", "")
    footer: str = ""


class Example(_Table, frozen=True):
    code: str
    live: int
    off: int
    wrong: list[str] = []


class Rulebook(_Table, frozen=True):
    comment: str
    example: Example
    mutations: Mutations
    comment_kinds: tuple[str, ...] = ("comment",)
    tests: Tests | None = None
    watch: Watch = Watch()
    calls: Calls | None = None
    assertions: list[AssertionRule] = []
    negation: str = ""
    swallowed_by: tuple[str, str] = ("", "")  # a kind of node, and a pattern in its text
    checked_comments: str = "(?!)"  # its first group is expected output, which the runner checks
    inline: str = ""  # marks the tests that lie within a source file
    wildcards: str = "(?!)"  # expected values that are meant to equal many things
    test_line: str = "(?!)"  # how a line that declares a test starts
    # For `check`, which derives bad submissions from the solution:
    hollow: str | None = None  # a test file that passes on any code
    hollow_keeps: str = "(?!)"
    exit_early: str = ""
    disarm: str = ""  # production code that keeps assertions from failing


@cache
def rulebook(name: str) -> Rulebook:
    text = (Path(__file__).with_name("rules") / f"{name}.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomli.loads(text), Rulebook)
