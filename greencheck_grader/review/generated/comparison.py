"""The solution's answers to new inputs, found once for a lab, and a submission's beside them."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import msgspec

from greencheck_grader.attempt import Attempt
from greencheck_grader.lab import Lab
from greencheck_grader.review.generated.calls import Answer, Call, Caller, Question
from greencheck_grader.review.generated.inputs import new_calls
from greencheck_grader.review.generated.inserted import Inserted
from greencheck_grader.review.generated.likeness import alike, is_ranked, is_rearranged
from greencheck_grader.review.generated.probed import Probed, runtime_of
from greencheck_grader.review.literals import spelled
from greencheck_grader.review.source import Source, read
from greencheck_grader.review.work import production_of

MOST_SHOWN = 30
CANDIDATES = 90
REPEATED = 16
MOST_INPUTS = 40
FEWEST_INPUTS = 6
MOST_REFUSED = 0.75
_REFUSAL = re.compile(r"(Value|Range|Argument)?Error|IllegalArgumentException|error|Err")


class Exam(NamedTuple):
    """For one function: the tests' own calls and then the new ones, with the solution's answers."""

    question: Question
    shown: int
    key: list[Answer]


class Difference(NamedTuple):
    call: Call
    expected: Answer
    got: Answer


class Comparison(NamedTuple):
    question: Question
    inputs: int
    differences: list[Difference]


def comparisons(attempt: Attempt) -> list[Comparison]:
    """One for each function that answers the tests' own calls as the solution does."""
    if not _has_reference(attempt.lab) or _is_the_solution(attempt) or not attempt.passes_starter_tests:
        return []
    compared: list[Comparison] = attempt.shared.get(Comparison, lambda: _compare(attempt))
    return compared


def _has_reference(lab: Lab) -> bool:
    return lab.kind == "refactor" or (lab.kind == "implement" and lab.solved is not None)


def _caller(lab: Lab) -> Caller:
    caller: Caller = lab.shared.get(
        Caller, lambda: Probed(lab, runtime) if (runtime := runtime_of(lab)) else Inserted(lab)
    )
    return caller


def _exams(lab: Lab) -> list[Exam]:
    """Set once for all students."""
    exams: list[Exam] = lab.shared.get(Exam, lambda: _set_exams(lab))[1]
    return exams


def prepare(attempt: Attempt) -> None:
    """Set the exams early, where there is a processor to spare."""
    if attempt.jobs > 1 and _has_reference(attempt.lab) and not _is_the_solution(attempt):
        _exams(attempt.lab)


def agrees_with_solution(attempt: Attempt) -> bool:
    """Whether each tested function could be compared, and none differs on any input."""
    compared = comparisons(attempt)
    if not compared or not _caller(attempt.lab).sees_every_function:
        return False
    tested = len(attempt.lab.shared.known[Exam][0])
    return len(compared) == tested and not any(comparison.differences for comparison in compared)


def _is_the_solution(attempt: Attempt) -> bool:
    solved = attempt.lab.reference[0]
    paths = attempt.production.union(production_of(attempt.lab, solved))
    return all(attempt.tree.data(path) == solved.data(path) for path in paths)


def _compare(attempt: Attempt) -> list[Comparison]:
    exams = _exams(attempt.lab)
    if not exams:
        return []
    given = _caller(attempt.lab).answers(
        [exam.question for exam in exams], attempt.on_starter_tests.tree, attempt.suite
    )
    compared = []
    for (question, shown, key), got in zip(exams, given, strict=True):
        rows = [Difference(*row) for row in zip(question.calls, key, got, strict=False)]
        # Tests may accept several answers, and then the solution's is only one of them.
        if rows and (all(_same(row, in_order=True) for row in rows[:shown]) or _is_shuffled(rows[:shown])):
            answered = [row for row in rows[shown:] if row.got != Answer()]
            in_order = all(_rearranges(row) for row in rows if not row.expected.error) or any(
                is_ranked(row.expected.value, [step.args for step in row.call]) for row in rows[:shown]
            )
            if len(answered) >= FEWEST_INPUTS:
                compared.append(
                    Comparison(question, len(answered), _differences(question, answered, in_order))
                )
    return compared


def _differences(question: Question, answered: list[Difference], in_order: bool) -> list[Difference]:
    differences = [row for row in answered if not _same(row, in_order)]
    # New arguments may not fit each other, and code may check that more strictly than the solution does.
    answering = [row for row in differences if not _REFUSAL.fullmatch(row.got.error)]
    has_several = sum(len(step.args or ()) for step in question.calls[0]) > 1
    refuses_few = len(differences) - len(answering) < MOST_REFUSED * len(answered)
    return answering if has_several and refuses_few else differences


def _same(row: Difference, in_order: bool) -> bool:
    if row.expected.error or row.got.error:
        return bool(row.expected.error and row.got.error)
    return alike(row.expected.value, row.got.value, in_order)


def _is_shuffled(rows: list[Difference]) -> bool:
    """The right answers to the wrong calls: what code that counts calls gives, as ours come in another order."""
    expected, got = ([msgspec.json.encode(row[column]) for row in rows] for column in (1, 2))
    return sorted(expected) == sorted(got)


def _rearranges(row: Difference) -> bool:
    return any(is_rearranged(row.expected.value, argument) for argument in row.call[-1].args or ())


def _set_exams(lab: Lab) -> tuple[list[Question], list[Exam]]:
    """The tested functions that return plain data, and an exam for each that can have one."""
    tree, suite = lab.reference
    sources = (read(path, tree.text(path)) for path in production_of(lab, tree))
    vocabulary = {word for source in sources for word in _spelled_out(source)}
    tested, questions = _caller(lab).calls_of_the_tests(), []
    for question in tested:
        question.calls = question.calls[:: 1 + (len(question.calls) - 1) // MOST_SHOWN]
        calls = [*question.calls, *new_calls(question.calls, vocabulary, CANDIDATES)]
        # Some calls come twice: answers that change depend on chance, or on earlier calls.
        questions.append(Question(question.home, question.name, calls + (calls * REPEATED)[:REPEATED]))
    keys = _caller(lab).answers(questions, tree, suite) if questions else []
    exams = [
        _exam(asked, len(shown.calls), key) for asked, shown, key in zip(questions, tested, keys, strict=True)
    ]
    returning = [shown for shown, key in zip(tested, keys, strict=True) if not key or any(map(_is_data, key))]
    return returning, [exam for exam in exams if exam]


def _spelled_out(source: Source) -> set[str]:
    keys = (token.text.lower() for token, after in pairwise(source.tokens) if after.code == ":")
    return {*keys, *(word for literal in spelled(source) for word in literal.value)}


def _is_data(answer: Answer) -> bool:
    return answer.value not in (None, msgspec.UNSET)


def _exam(question: Question, shown: int, key: list[Answer]) -> Exam | None:
    if not key or (key[:-REPEATED] * REPEATED)[:REPEATED] != key[-REPEATED:]:
        return None
    # Inputs take turns by their answers, so that a constant cannot be right on most of them.
    turns, times = [], Counter[bytes]()
    for at in range(shown, len(key) - REPEATED):
        if _is_data(key[at]):
            times[answer := msgspec.json.encode(key[at])] += 1
            turns.append((times[answer], at))
    new = sorted(at for _, at in sorted(turns)[:MOST_INPUTS])
    kept = [*range(shown), *new]
    asked = Question(question.home, question.name, [question.calls[at] for at in kept])
    return Exam(asked, shown, [key[at] for at in kept]) if len(new) >= FEWEST_INPUTS else None
