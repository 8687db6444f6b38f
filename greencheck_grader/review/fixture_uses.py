"""What code does with one of the tests' values. `hardcoded_fixture` gives each kind of use its points."""

import re

from greencheck_grader.review.fixtures import SMALL, TELLING, Fixtures, Place, is_number
from greencheck_grader.review.literals import Spelled
from greencheck_grader.review.work import Written

_BEFORE_AN_ANSWER = re.compile(r"(\breturn|=>|->|\?|\?[^?]* :|\belse|\bthen) ?(\w+\(|\{ )?-?$")
_AFTER_A_NUMBER = re.compile(r"[\w.]+\)? ?($|[;,:}]|if\b|else\b)")


def use_of(table: list[Spelled], at: int, file: Written, fixtures: Fixtures) -> tuple[str, Place] | None:
    """The kind of use, and where a test has the value. None for a value that tells nothing."""
    literal = table[at]
    is_key, places = literal.role == "key", fixtures.places.get(literal.value)
    is_telling = fixtures.rank(literal.value, is_key) == TELLING
    if places and is_key and (paired := _pair(literal, table[at + 1 : at + 5], fixtures)):
        return paired
    if places and is_telling:
        return _kind(literal, table[at - 1 : at], file, fixtures), places[0]
    if is_key and (place := _both_asked_for(table[at : at + 2], file, fixtures)):
        return "small inputs", place
    # A word that the code uses again is one of its own terms.
    is_lone = len(literal.value) > 1 or file.source.text.count(literal.text) == 1
    if (
        (is_key or (literal.text and len(literal.value) > 2))
        and is_telling
        and is_lone
        and (place := fixtures.whole_of(literal.value))
    ):
        return "part of an input", place
    if is_key and (place := fixtures.excerpt_of(literal.text)):
        return "part of an input", place
    long_numbers = (
        filter(fixtures.is_long_number, literal.value) if literal.text and len(literal.value) < 7 else ()
    )
    place = next(filter(None, (fixtures.whole_of((number,)) for number in long_numbers)), None)
    return ("long number", place) if place else None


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


def _kind(literal: Spelled, before: list[Spelled], file: Written, fixtures: Fixtures) -> str:
    function = file.source.function_at(literal.start)
    if literal.role == "key":
        return "input"
    if function and function.ignores_arguments:
        return "constant"
    text, at = file.source.text, literal.start
    leads = _BEFORE_AN_ANSWER.search(text[max(0, at - 80) : at].rpartition("\n")[2])
    if named := re.search(r"\b([A-Z_]{2,})(: ?\w+)? = -?$", text[max(0, at - 80) : at]):  # a constant's name
        uses = (
            use.start() for use in re.finditer(rf"\b{named[1]}\b ?($|[;:}}]|if\b|else\b)", text, re.MULTILINE)
        )
        leads = next(
            filter(None, (_BEFORE_AN_ANSWER.search(text[max(0, use - 80) : use]) for use in uses)), None
        )
    is_looked_up = any(key.role == "key" and key.line == literal.line for key in before)
    is_numeric = all(map(is_number, literal.value))
    if is_numeric:
        stands_alone = literal.text or _AFTER_A_NUMBER.match(text[at : at + 80].partition("\n")[0].rstrip())
        is_answer = bool(leads and stands_alone)
    else:
        is_answer = bool(leads or (literal.text and len(literal.value) > 1))
    is_figure = literal.text and fixtures.is_figure(literal.value)
    if is_answer or is_looked_up:
        return "returned figure" if is_figure else "returned number" if is_numeric else "returned text"
    is_tested = function is not None and function.name in fixtures.called
    if is_figure:
        return "figure"
    if is_numeric:
        return "long number" if is_tested and any(map(fixtures.is_long_number, literal.value)) else "number"
    return "text in a tested function" if is_tested else "text"
