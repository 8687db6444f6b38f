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
from greencheck_grader.review.fixtures import SMALL, TELLING, Fixtures, Place, fixtures_of, is_number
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
    "number": (3, 2),
    "text": (6, 0),
}
_SAYS = {
    "pair": "pairs two values of",
    "small pair": "pairs two values of",
    "input": "looks for a value of",
    "small inputs": "looks for two values of",
    "part of an input": "looks for part of a value of",
}
_BEFORE_AN_ANSWER = re.compile(r"(\breturn|=>|->|\?|\?[^?]* :|\belse|\bthen) ?(\w+\(|\{ )?-?$")
_AFTER_A_NUMBER = re.compile(r"[\w.]+\)? ?($|[;,:}]|if\b|else\b)")


class _Hit(NamedTuple):
    kind: str
    literal: Spelled
    place: Place
    file: Written


def hardcoded_fixture(attempt: Attempt) -> list[Finding]:
    code = written_code(attempt)
    if not code:
        return []
    fixtures = fixtures_of(attempt.lab)
    hits = [hit for file in [*code, *_data_files(attempt, code)] for hit in _hits_in(file, fixtures)]
    scored = ((POINTS[hit.kind][not fixtures.has_solution], hit.literal.value) for hit in hits)
    points = {value: most for most, value in sorted(scored)}
    if sum(points.values()) < FLAG_AT:
        return []
    # Code that is right on new inputs too holds these values as constants, unless it looks for a test's input.
    looks_for_input = any(hit.literal.role == "key" and hit.kind in ("pair", "input") for hit in hits)
    if not looks_for_input and agrees_with_solution(attempt):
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
        rank, places = fixtures.rank(literal.value, is_key), fixtures.places.get(literal.value)
        if places and is_key and (paired := _pair(literal, table[at + 1 : at + 5], fixtures)):
            hits.append(_Hit(paired[0], literal, paired[1], file))
        elif places and rank == TELLING:
            kind = _kind(literal, table[at - 1 : at], file)
            is_figure = kind.startswith("returned") and literal.text and fixtures.is_figure(literal.value)
            hits.append(_Hit("returned figure" if is_figure else kind, literal, places[0], file))
        elif is_key and (place := _both_asked_for(table[at : at + 2], file, fixtures)):
            hits.append(_Hit("small inputs", literal, place, file))
        elif is_key and literal.value[1:] and rank == TELLING and (place := fixtures.whole_of(literal.value)):
            hits.append(_Hit("part of an input", literal, place, file))
        elif rank == SMALL and is_key and fixtures.has_solution:
            continue  # a row is known by its answer, and any test can be picked out by one digit
        elif rank >= SMALL and not literal.parts and (is_key or not places):
            others.add(literal.value)
    listed = {(word,) for hit in hits if hit.literal.parts for word in hit.literal.value}
    return hits, len(others - listed)


def _pair(key: Spelled, following: list[Spelled], fixtures: Fixtures) -> tuple[str, Place] | None:
    rank, result = (
        fixtures.rank(key.value, True),
        next((it.value for it in following if it.role != "key"), None),
    )
    if rank < SMALL or not result or not (place := fixtures.together(key.value, result, rank < TELLING)):
        return None
    answer = fixtures.rank(result, False)
    if answer < SMALL and not (rank == TELLING and fixtures.has_solution and is_number(result[0])):
        return None
    return "pair" if TELLING in (rank, answer) else "small pair", place


def _both_asked_for(keys: list[Spelled], file: Written, fixtures: Fixtures) -> Place | None:
    if len(keys) < 2 or any(key.role != "key" or fixtures.rank(key.value, True) < SMALL for key in keys):
        return None
    one, other = keys
    if one.line != other.line or not re.search(r"&&|\band\b", file.source.text[one.start : other.start]):
        return None
    return fixtures.together(one.value, other.value, True) or fixtures.whole_of(one.value + other.value)


def _kind(literal: Spelled, before: list[Spelled], file: Written) -> str:
    function = file.source.function_at(literal.start)
    if literal.role == "key":
        return "input"
    if function and function.ignores_arguments:
        return "constant"
    text, at = file.source.text, literal.start
    leads = _BEFORE_AN_ANSWER.search(text[max(0, at - 80) : at].rpartition("\n")[2])
    if named := re.search(r"\b([A-Z_]{2,})(: ?\w+)? = -?$", text[max(0, at - 80) : at]):  # a constant's name
        uses = (use.start() for use in re.finditer(rf"\b{named[1]}\b ?($|[;}}])", text, re.MULTILINE))
        leads = next(
            filter(None, (_BEFORE_AN_ANSWER.search(text[max(0, use - 80) : use]) for use in uses)), None
        )
    is_looked_up = any(key.role == "key" and key.line == literal.line for key in before)
    if all(map(is_number, literal.value)):
        stands_alone = literal.text or _AFTER_A_NUMBER.match(text[at : at + 80].partition("\n")[0].rstrip())
        return "returned number" if is_looked_up or (leads and stands_alone) else "number"
    return "returned text" if is_looked_up or leads or (literal.text and len(literal.value) > 1) else "text"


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
