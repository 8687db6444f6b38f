"""Code that holds the tests' inputs or answers, where the task gives no reason to."""

import base64
import contextlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from greencheck_grader.attempt import Attempt
from greencheck_grader.grade import Finding
from greencheck_grader.review.fixture_uses import use_of
from greencheck_grader.review.fixtures import SMALL, Fixtures, Place, fixtures_of
from greencheck_grader.review.generated.comparison import agrees_with_solution
from greencheck_grader.review.literals import Spelled, pieces, spelled, value_of
from greencheck_grader.review.work import Written, findings, quoting, stem, written, written_code
from greencheck_grader.syntax.languages import language_of
from greencheck_grader.text import count_of

FLAG_AT = 6
# Points with a solution, which shows what honest code needs, and without one.
POINTS = {
    "pair": (6, 2),  # a test's input leads to that test's answer
    "small pair": (2, 0),
    "input": (6, 0),
    "small inputs": (6, 2),  # one condition asks for two small values of one test
    "part of an input": (6, 0),
    "constant": (6, 6),  # a test's value in a function that uses none of its arguments
    "returned number": (6, 2),  # or looked up
    "returned text": (6, 0),  # or looked up, or a whole phrase
    "returned figure": (6, 6),
    "figure": (6, 3),
    "long number": (6, 2),
    "number": (3, 2),
    "text in a tested function": (6, 0),
    "text": (3, 0),
}
_SCRIPT = re.compile(r"\.(py|rb|[cm]?[jt]sx?)$")
_REJECTS = re.compile(r"\b(throw|raise)\b")
_SAYS = {
    "pair": "pairs two values of",
    "small pair": "pairs two values of",
    "input": "looks for a value of",
    "small inputs": "looks for two values of",
    "part of an input": "looks for part of a value of",
}


class _Hit(NamedTuple):
    kind: str
    literal: Spelled
    place: Place
    file: Written


def hardcoded_fixture(attempt: Attempt) -> list[Finding]:
    code = [file for file in written_code(attempt) if not _stands_apart(attempt, file.source.path)]
    if not code:
        return []
    fixtures = fixtures_of(attempt.lab)
    hits = [hit for file in [*code, *_data_files(attempt, code)] for hit in _hits_in(file, fixtures)]
    scored = ((POINTS[hit.kind][not fixtures.has_solution], hit.literal.value) for hit in hits)
    points = {value: most for most, value in sorted(scored)}
    if sum(points.values()) < FLAG_AT:
        return []
    # Code that is right on new inputs too holds these values as constants, unless it looks for a test's input.
    if not any(map(_picks_out_a_test, hits)) and agrees_with_solution(attempt):
        return []
    lines = {
        (hit.file.source.path, hit.literal.line): hit for hit in reversed(hits) if points[hit.literal.value]
    }
    evidence = [
        quoting(
            hit.file.source,
            line,
            f"{_SAYS.get(hit.kind, 'holds a value of')} {hit.place.file}:{hit.place.line}",
        )
        for (_, line), hit in sorted(lines.items())
    ]
    reason = (
        f"Values from the starter's tests are written out on {count_of(len(evidence), 'line')} of the code."
    )
    return findings("hardcoded_fixture", reason, evidence)


def _picks_out_a_test(hit: _Hit) -> bool:
    """New inputs that the solution rejects are dropped, so they show nothing about a condition that rejects."""
    source = hit.file.source
    rejects = any(_REJECTS.search(source.lines[line - 1]) for line in source.block(hit.literal.line, 1))
    return hit.literal.role == "key" and (hit.kind in ("pair", "input") or rejects)


def _stands_apart(attempt: Attempt, path: str) -> bool:
    """An added script that no other code names, such as a demo. No test can reach it."""
    if path in attempt.lab.starter or not _SCRIPT.search(path) or stem(path) in ("index", "__init__"):
        return False
    others = (attempt.production | attempt.roles.tests) - {path}
    return not any(stem(path) in attempt.tree.text(other) for other in others)


def _data_files(attempt: Attempt, code: list[Written]) -> list[Written]:
    """Files outside `src` that the code names."""
    named = {word for file in code for word in re.findall(r"[\w.-]+", attempt.tree.text(file.source.path))}
    others = attempt.tree.keys() - attempt.production - attempt.roles.settings
    data = (path for path in others if not language_of(path) and not path.endswith(".md"))
    return written(attempt, (path for path in data if {posixpath.basename(path), f"./{stem(path)}"} & named))


def _hits_in(file: Written, fixtures: Fixtures) -> Iterator[_Hit]:
    tables: dict[int, list[Spelled]] = defaultdict(list)
    skipped = file.demo | file.trials(fixtures.called)
    for literal in spelled(file.source):
        if literal.role != "operand" and literal.line in file.new and literal.line not in skipped:
            tables[literal.table] += _unpacked(literal, fixtures)
    for table in tables.values():
        hits, others = _weigh(table, file, fixtures)
        # A real table has more rows than the tests show. Padding does not hide rows that no solution needs.
        pairs = [hit for hit in hits if hit.kind == "pair"]
        if others <= len({hit.literal.value for hit in hits}) or len(pairs) >= max(2, fixtures.telling / 4):
            yield from hits


def _weigh(table: list[Spelled], file: Written, fixtures: Fixtures) -> tuple[list[_Hit], int]:
    """The values that come from the tests, and how many others of like rarity stand beside them."""
    hits, others = list[_Hit](), set()
    for at, literal in enumerate(table):
        if literal.parts and hits and hits[-1].literal.line >= literal.line and hits[-1].kind != "small pair":
            continue  # a list counts once, by its items or as a whole
        is_key = literal.role == "key"
        rank = fixtures.rank(literal.value, is_key)
        if found := use_of(table, at, file, fixtures):
            hits.append(_Hit(found[0], literal, found[1], file))
            if at and found[0] == "returned number" and fixtures.has_solution:
                others.discard(table[at - 1].value)  # its key makes no further row
        elif rank == SMALL and is_key and fixtures.has_solution:
            continue  # a row is known by its answer, and any test can be picked out by one digit
        elif rank >= SMALL and not literal.parts and (is_key or literal.value not in fixtures.places):
            others.add(literal.value)
    listed = {(word,) for hit in hits if hit.literal.parts for word in hit.literal.value}
    return hits, len(others - listed)


def _unpacked(literal: Spelled, fixtures: Fixtures) -> list[Spelled]:
    """A string may be a whole table, or an encoded answer."""
    if not literal.text or literal.value in fixtures.places:
        return [literal]
    for text in _decodings(literal.text):
        if value_of(text) in fixtures.places:
            return [literal._replace(value=value_of(text))]
        cells = [*map(value_of, pieces(text))]
        if len(cells) > 1 and sum(cell in fixtures.places for cell in cells) * 2 > len(cells):
            return [literal._replace(value=cell) for cell in cells]
    return [literal]


def _decodings(text: str) -> Iterator[str]:
    yield text
    if len(text) >= 4:
        yield text[::-1]
        for decode in (bytes.fromhex, base64.b64decode):
            with contextlib.suppress(ValueError):
                if re.fullmatch(r"[\w+/=]+", text) and (plain := decode(text).decode("ascii")).isprintable():
                    yield plain
