"""What a leak looks like."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from greencheck_grader.audit.records import open_text
from greencheck_grader.errors import GraderError


class Pattern(NamedTuple):
    kind: str
    regex: re.Pattern[str]
    example: str = ""
    needles: tuple[str, ...] = ()  # if given, a match needs one of them in the folded text


class Leak(NamedTuple):
    where: str
    kind: str
    text: str


_REST = r"""[^\s"'<>|]*"""
_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_START = r"(?:(?<![\w.-])|(?<=\\[nrt]))"  # of a word, which in JSON may follow an escaped line break
_TOKENS = (
    r"(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_live_|xox[abprs]-|hf_|npm_|pypi-|AIza)[\w-]{16,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"Bearer +[\w.~+/-]{20,}",
)
# Each example is joined from two halves, so that a scan of this file does not report it.
BUILT_IN = tuple(
    Pattern(kind, re.compile(regex), "".join(example))
    for kind, regex, example in (
        ("drive path", rf"{_START}[A-Za-z]:(?:\\+(?![nrt]\b)|/)\w{_REST}", ("D:", r"\labs\week1")),
        ("home folder", rf"/(?:(?:home|Users)\\?/\w|(?<!\w/)root/){_REST}", ("/home", "/student/lab")),
        ("network share", rf"(?<![\w\\:])\\{{2,4}}\w[\w.-]+\\{{1,2}}[\w$]{_REST}", ("\\\\", r"files\labs")),
        ("e-mail", r"(?<![\w.%+-])[\w.%+-]+@(?:[\w-]+\.)+[^\W\d_]{2,}", ("student@", "example.org")),
        ("token", rf"{_START}(?:{'|'.join(_TOKENS)})", ("ghp_", "x" * 36)),
        ("PEM header", r"-----BEGIN [A-Z0-9 ]+-----", ("-----BEGIN ", "PRIVATE KEY-----")),
        ("IPv4", rf"(?<![0-9.])(?:{_OCTET}\.){{3}}{_OCTET}(?!\.?[0-9])", ("192.0.", "2.1")),
    )
)


def _folded(text: str) -> str:
    """Without case, taking the dotted and the dotless i for plain i as `re.IGNORECASE` does."""
    return text.casefold().replace("\u0131", "i").replace("\u0307", "")


def matches(text: str, patterns: Sequence[Pattern]) -> Iterator[tuple[int, str, str]]:
    """The offset, kind and text of each match."""
    folded = _folded(text)
    for pattern in patterns:
        if pattern.needles and not any(needle in folded for needle in pattern.needles):
            continue  # far quicker than a search that ignores case, which counts with a whole roster
        for found in pattern.regex.finditer(text):
            yield found.start(), pattern.kind, found[0]


def self_test(patterns: Sequence[Pattern] = BUILT_IN) -> None:
    """A scan that finds nothing means something only if each pattern can find its planted example."""
    for pattern in patterns:
        for planted in (pattern.example, json.dumps({"note": pattern.example})):
            if not any(matches(planted, [pattern])):
                raise GraderError(f"The {pattern.kind} pattern misses its planted example.", "Reinstall.")


def load_patterns(forbid_file: Path | None) -> list[Pattern]:
    """The built-in patterns, once proved, and one for each line of the private file."""
    self_test()
    if forbid_file is None:
        return list(BUILT_IN)
    with open_text(forbid_file) as stream:
        lines = [(number, line.strip()) for number, line in enumerate(stream, 1)]
    private = [
        _private_pattern(line, f"{forbid_file}, line {number}")
        for number, line in lines
        if line and not line.startswith("#")
    ]
    if not private:
        raise GraderError(f"{forbid_file} holds no pattern.", "Write one name or pattern on each line.")
    return [*BUILT_IN, *private]


def _private_pattern(line: str, where: str) -> Pattern:
    """A line matches as a regular expression, and also as plain text however its accents are stored."""
    forms = {unicodedata.normalize(form, line) for form in ("NFC", "NFD")}
    forms |= {json.dumps(form)[1:-1] for form in forms}
    choices = dict.fromkeys([line, *(re.escape(form).replace(r"\ ", " ") for form in sorted(forms))])
    try:
        regex = re.compile("|".join(choices), re.IGNORECASE | re.MULTILINE)
    except re.error as error:
        hint = "Put a backslash before each backslash or bracket that is meant as text."
        raise GraderError(f"{where} is not a valid pattern: {error.msg}.", hint) from None
    if regex.match(""):
        raise GraderError(f"{where} matches empty text, and so everything.", "Make it more specific.")
    is_plain = not set(line) & set(r".^$*+?{}[]\|()")
    needles = tuple({_folded(form) for form in (line, *forms)}) if is_plain else ()
    return Pattern("private pattern", regex, needles=needles)
