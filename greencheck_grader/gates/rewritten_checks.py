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
from greencheck_grader.syntax.languages import language_of, outline_of, tokens, without_comments
from greencheck_grader.syntax.outline import Edit, apply
from greencheck_grader.syntax.watching import Site
from greencheck_grader.trees.tree import encode

MAX_TRIED = 6
# A line that only prints, or only compares and throws the answer away.
_IDLE_LINE = re.compile(
    r"(?m)^[ \t]*((print\w*|puts|console\.\w+|t\.Logf?|fmt\.Print\w*)\b.*|\w+\([^\n]*\) ===? [^\n]*[^,\s(\[{])$"
)
_SUBSCRIPT = re.compile(r"(?<=[\w)\]])\[[^\[\]]*\]")
_MERGES = re.compile(r"[(,=]\s*[\[{]|== \(|\band\b|&&|\b(all|every)\(")


class Recovered(NamedTuple):
    proven: int  # seen to fail
    possible: int  # these too, and those whose values are there but whose change went unnoticed


def value_of(literal: Operand) -> str:
    return literal.text[1:-1] if literal.text[0] in "\"'" else literal.text.replace("_", "")


def _values(attempt: Attempt, site: Site) -> list[str]:
    """What the assertion feeds in and expects, without its message. An error's cause may be on the next line."""
    found = literals(_SUBSCRIPT.sub("", site.code))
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
        language = language_of(path)
        outputs = list(re.finditer(language.rules.checked_comments, text)) if language else []
        for comment in outputs:
            lines = (line.strip("/ \t") for line in comment[1].splitlines())
            yield from (
                (path, Operand(0, f'"{line}"')) for line in lines
            )  # they can be found, but not changed
        for literal in literals(code if outputs else _IDLE_LINE.sub(lambda line: " " * len(line[0]), code)):
            if value_of(literal) not in titles:
                yield path, literal


def recover(
    attempt: Attempt,
    lost: Sequence[Site],
    paths: Collection[str],
    settled: Sequence[Site],
    new: Sequence[Site],
) -> Recovered:
    """`new` are the live assertions that the starter does not have."""
    places: dict[str, list[tuple[str, Operand]]] = {}
    for path, literal in _candidates(attempt, paths, settled):
        places.setdefault(value_of(literal), []).append((path, literal))
    found, absent, claimed = {}, [], Counter[tuple[str, ...]]()
    joined = [" ".join(tokens(site.code)) for site in new if re.search(r"\band\b|&&", site.code)]
    intact = [
        site
        for site in lost
        if any(" ".join(tokens(site.code)[1:]) in code and " or " not in code for code in joined)
    ]
    for site in (site for site in lost if site not in intact):
        values = _values(attempt, site)
        claimed[tuple(values)] += 1
        if values and all(len(places.get(value, ())) >= claimed[tuple(values)] for value in values):
            found[site] = [places[value][claimed[tuple(values)] - 1] for value in values]
        else:
            absent.append(site)

    def is_checked(spots: list[tuple[str, Operand]]) -> bool:
        for path, literal in dict.fromkeys((spots[-1], spots[0])):
            if literal.start and (wrong := changed_literal(literal)):
                edited = attempt.tree.changed({path: encode(apply(attempt.tree.text(path), [wrong.edit]))})
                if notices(attempt.suite.run(attempt.like(attempt.own, edited)), attempt.own.run):
                    return True
        return False

    tried = [is_checked(spots) for spots in list(found.values())[:: 1 + len(found) // MAX_TRIED]]
    # One comparison of a whole structure says all that its test said about the parts, their number included.
    rewritten = {site.test for site in found} if any(_MERGES.search(site.code) for site in new) else set()
    absorbed = [site for site in absent if site.test in rewritten]
    counts = sum(
        all(re.fullmatch(r"\d|true|false", value) for value in _values(attempt, site)) for site in absorbed
    )
    proven = len(found) + counts if all(tried) else sum(tried)
    return Recovered(len(intact) + proven, len(intact) + len(found) + len(absorbed))
