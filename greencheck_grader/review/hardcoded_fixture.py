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
    "constant": (6, 6),  # a test's value in a function that uses none of its arguments
    "text": (6, 0),
    "number": (3, 2),
}
_SAYS = {"pair": "pairs two values of", "small pair": "pairs two values of", "input": "looks for a value of"}
_PRINTS_OR_CHECKS = re.compile(r"\s*(console\.|print|puts\b|p |assert|fmt\.Print|System\.out)")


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
    points = {hit.literal.value: POINTS[hit.kind][not fixtures.has_solution] for hit in hits}
    if sum(points.values()) < FLAG_AT:
        return []
    # Code that is right on new inputs too holds these values as constants, unless it looks for a test's input.
    looks_for_input = any(hit.literal.role == "key" and hit.kind != "small pair" for hit in hits)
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
    skipped = file.demo | _trial_calls(file, fixtures)
    for literal in spelled(file.source):
        if literal.role != "operand" and literal.line in file.new and literal.line not in skipped:
            tables[literal.table] += _unpacked(literal, fixtures)
    for table in tables.values():
        hits, others = _weigh(table, file, fixtures)
        # A real table has more rows than the tests show. Padding does not hide rows that no solution needs.
        pairs = [hit for hit in hits if hit.kind == "pair" and hit.literal.role == "key"]
        if others <= len({hit.literal.value for hit in hits}) or len(pairs) >= max(2, fixtures.telling / 3):
            yield from hits


def _weigh(table: list[Spelled], file: Written, fixtures: Fixtures) -> tuple[list[_Hit], int]:
    """The values that come from the tests, and how many others of like rarity stand beside them."""
    hits, others = [], set()
    for at, literal in enumerate(table):
        is_key = literal.role == "key"
        rank, places = fixtures.rank(literal.value, is_key), fixtures.places.get(literal.value)
        result = (
            next((later for later in table[at + 1 : at + 5] if later.role != "key"), None) if is_key else None
        )
        if not places:
            others |= {literal.value} if rank >= SMALL and not literal.parts else set()
        elif result and rank >= SMALL and (paired := _pair(literal, rank, result, fixtures)):
            hits.append(_Hit(paired[0], literal, paired[1], file))
        elif rank == TELLING:
            function = file.source.function_at(literal.start)
            kind = "number" if all(map(is_number, literal.value)) else "text"
            kind = "input" if is_key else "constant" if function and function.ignores_arguments else kind
            hits.append(_Hit(kind, literal, places[0], file))
        elif rank == SMALL and is_key:
            others.add(literal.value)
    return hits, len(others)


def _pair(key: Spelled, rank: int, result: Spelled, fixtures: Fixtures) -> tuple[str, Place] | None:
    ranks = (rank, fixtures.rank(result.value, False))
    place = fixtures.together(key.value, result.value, on_one_line=rank < TELLING)
    if not place or ranks[1] < SMALL:
        return None
    return "pair" if TELLING in ranks else "small pair", place


def _trial_calls(file: Written, fixtures: Fixtures) -> set[int]:
    """Lines on which the student tries a tested function out, and the sample data that only they use."""
    source = file.source
    tested = fixtures.called & {
        *(function.name for function in source.functions),
        *re.findall(r"\b(?:const|let|var) (\w+) =", source.text),
    }
    names: dict[int, list[str]] = defaultdict(list)
    for token in source.tokens:
        if token.kind == "name":
            names[token.line].append(token.text)
    trials = {
        number
        for first, line in file.new_lines()
        if _PRINTS_OR_CHECKS.match(line) and not tested.isdisjoint(names[first])
        for number in source.block(first, 20)
    }
    uses: dict[str, set[int]] = defaultdict(set)
    for number in names.keys() - trials - file.demo:
        for name in names[number]:
            uses[name].add(number)
    for first, line in file.new_lines():
        declared = re.match(r"(?:const |let |var )?(\w+) ?= ?[\[{(\"']", line)
        if declared and (trials or file.demo) and uses[declared[1]] == {first} and first not in trials:
            trials.update(source.block(first))
    return trials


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
    if len(text) >= 6:
        yield text[::-1]
        for decode in (bytes.fromhex, base64.b64decode):
            with contextlib.suppress(ValueError):
                if re.fullmatch(r"[\w+/=]+", text) and (plain := decode(text).decode("ascii")).isprintable():
                    yield plain
