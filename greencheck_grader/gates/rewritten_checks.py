"""Finding a starter's assertion again after it was rewritten in a style that we do not recognise.

Its values must still stand in code that could be live. If changing one of them turns the suite red, it is a check.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from greencheck_grader.attempt import Attempt
from greencheck_grader.mutation.killing import notices
from greencheck_grader.syntax.expectations import Operand, changed_literal, literals
from greencheck_grader.syntax.languages import outline_of, without_comments
from greencheck_grader.syntax.outline import Edit, apply
from greencheck_grader.syntax.watching import Site
from greencheck_grader.trees.tree import encode

MAX_TRIED = 6
# A line that only prints, or only compares and throws the answer away.
_IDLE_LINE = re.compile(
    r"(?m)^[ \t]*((print\w*|puts|console\.\w+|t\.Logf?|fmt\.Print\w*)\b.*|\w+\([^\n]*\) ===? [^\n]*[^,\s(\[{])$"
)


class Recovered(NamedTuple):
    proven: int  # seen to fail
    possible: int  # these too, and those whose values are there but whose change went unnoticed


def value_of(literal: Operand) -> str:
    return literal.text[1:-1] if literal.text[0] in "\"'" else literal.text.replace("_", "")


def _values(attempt: Attempt, site: Site) -> list[str]:
    """What the assertion feeds in and expects, without its message. An error's cause may be on the next line."""
    found = literals(site.code)
    if not found and site.block:
        text = without_comments(site.path, attempt.lab.starter.text(site.path))
        found = literals(" ".join(text[site.assertion.span[1] : site.block.span[1]].split("\n")[:2]))
    values = [value for value in map(value_of, found) if "%" not in value]
    return [value for value in values if value.count(" ") < 2] or values


def _candidates(
    attempt: Attempt, paths: Collection[str], settled: Sequence[Site]
) -> Iterator[tuple[str, Operand]]:
    """The literals of the changed files, outside titles, dead code and the `settled` assertions."""
    for path in sorted(paths):
        text = attempt.tree.text(path)
        blocks = outline_of(path, text).blocks
        spans = [site.assertion.span for site in settled if site.path == path]
        spans += [block.span for block in blocks if block.switch_on or block.may_fail]
        code = apply(
            without_comments(path, text), (Edit(start, end, " " * (end - start)) for start, end in spans)
        )
        titles = {block.name[-1] for block in blocks}
        for literal in literals(_IDLE_LINE.sub(lambda line: " " * len(line[0]), code)):
            if value_of(literal) not in titles:
                yield path, literal


def recover(
    attempt: Attempt, lost: Sequence[Site], paths: Collection[str], settled: Sequence[Site]
) -> Recovered:
    places: dict[str, list[tuple[str, Operand]]] = {}
    for path, literal in _candidates(attempt, paths, settled):
        places.setdefault(value_of(literal), []).append((path, literal))
    found = []
    for site in lost:
        values = _values(attempt, site)
        if values and all(len(places.get(value, ())) >= times for value, times in Counter(values).items()):
            found.append([places[value].pop(0) for value in values])

    def is_checked(spots: list[tuple[str, Operand]]) -> bool:
        for path, literal in dict.fromkeys((spots[-1], spots[0])):
            wrong = changed_literal(literal)
            edited = encode(apply(attempt.tree.text(path), [wrong.edit] if wrong else []))
            if notices(
                attempt.suite.run(attempt.like(attempt.own, attempt.tree.changed({path: edited}))),
                attempt.own.run,
            ):
                return True
        return False

    tried = [is_checked(spots) for spots in found[:: 1 + len(found) // MAX_TRIED]]
    return Recovered(len(found) if all(tried) else sum(tried), len(found))
