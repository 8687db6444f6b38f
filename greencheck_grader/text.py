"""Other people's text, made safe to show."""

import re

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub Actions obeys `::` at the start of a line, and `##[` anywhere in one.
_CI_COMMAND = re.compile(r"(?m)^(?:[^\S\n]|\x1b\[[\d;]*m)*:(?=:)|##(?=\[)")


def inert(text: str) -> str:
    """The text, with a space in whatever a CI service would take for a command."""
    return _CI_COMMAND.sub(r"\g<0> ", text)


def printable(text: str) -> str:
    """Spell out whatever would steer a terminal. Line breaks and tabs stay."""
    text = _COLOUR.sub("", text).replace("\r\n", "\n")
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, width: int = 200) -> str:
    text = " ".join(printable(text[: width * 20]).split())
    return text if len(text) <= width else text[: width - 3] + "..."


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
