"""Finding a starter's assertion again after it was rewritten in a style that we do not recognise.

Its values must still stand in code that could be live. If changing one of them turns the suite red, it is a check.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from greencheck_grader.attempt import Attempt
from greencheck_grader.mutation.killing import notices, timed_by
from greencheck_grader.syntax.expectations import Operand, changed_literal, literals
from greencheck_grader.syntax.languages import language_of, outline_of, tokens, without_comments
from greencheck_grader.syntax.outline import Edit, apply
from greencheck_grader.syntax.watching import Site
from greencheck_grader.trees.tree import encode

MAX_TRIED = 6
# A line that only prints, or only compares and throws the answer away.
_IDLE_LINE = re.compile(
    r"(?m)^[ \t]*((print\w*|puts|console\.\w+|t\.Logf?|fmt\.Print\w*)\b.*"
    r"|\w+\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\) ===? [^\n]*[^,\s(\[{])$"
)
_WORD = re.compile(r"\d+|[^\W\d]+")
_SUBSCRIPT = re.compile(r"(?<=[\w)\]])\[[^\[\]]*\]")
_MERGES = re.compile(r"[(,=]\s*[\[{]|== \(|\band\b|&&|\b(all|every)\(")


class Spot(NamedTuple):
    path: str
    line: int
    edit: Edit  # changes the value that stands there


class Recovered(NamedTuple):
    proven: int  # seen to fail
    possible: int  # these too, and those whose values are there but whose change went unnoticed
    any_proven: bool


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


def _rows(attempt: Attempt, site: Site, times: int) -> list[list[str]]:
    """The values of each check that it made. One that has none of its own takes them from its test's table."""
    values = _values(attempt, site)
    if site.block and (not values or (times > 1 and not literals(_SUBSCRIPT.sub("", site.code)))):
        text = without_comments(site.path, attempt.lab.starter.text(site.path))
        table = [value_of(literal) for literal in literals(text[site.block.span[0] : site.assertion.span[0]])]
        if width := len(table) // times:  # what is left over comes first: a title, or the columns' names
            return [table[start : start + width] for start in range(len(table) % times, len(table), width)]
    return [values]


def _live_code(path: str, text: str, left_out: Sequence[Site]) -> str:
    """With comments, dead code and these assertions blanked out."""
    spans = [site.assertion.span for site in left_out if site.path == path]
    spans += [block.span for block in outline_of(path, text).blocks if block.switch_on or block.may_fail]
    code = apply(
        without_comments(path, text), (Edit(start, end, " " * (end - start)) for start, end in spans)
    )
    return code if _outputs(path, text) else _IDLE_LINE.sub(lambda line: " " * len(line[0]), code)


def _outputs(path: str, text: str) -> list[re.Match[str]]:
    """Comments that the runner checks, such as doctests."""
    language = language_of(path)
    return list(re.finditer(language.rules.checked_comments, text)) if language else []


def holds_all(
    attempt: Attempt, values: Collection[str], paths: Collection[str], dead: Sequence[Site]
) -> bool:
    """Whether these values are still in code that could be live, in any spelling. The plainest may be implied."""
    texts = {path: attempt.tree.text(path) for path in paths}
    live = [_live_code(path, text, dead) for path, text in texts.items()]
    live += [comment[1] for path, text in texts.items() for comment in _outputs(path, text)]
    held, wanted = ({*_WORD.findall(" ".join(some).replace("_", ""))} for some in (live, values))
    return wanted - {"0", "1", "true", "false"} <= held


def _spots(attempt: Attempt, path: str, settled: Sequence[Site]) -> Iterator[tuple[str, Spot]]:
    """A file's values, outside titles, dead code and the `settled` assertions."""
    text = attempt.tree.text(path)
    line_ends = [found.start() for found in re.finditer("\n", text)]

    def spot(edit: Edit) -> Spot:
        return Spot(path, bisect_left(line_ends, edit.start), edit)

    for comment in _outputs(path, text):
        for line in re.finditer(r"[^/\s].*", comment[1]):
            end = comment.start(1) + line.end()
            for value in {line[0].strip(), *map(value_of, literals(line[0]))}:
                yield value, spot(Edit(end, end, "~"))
    titles = {block.name[-1] for block in outline_of(path, text).blocks}
    for literal in literals(_live_code(path, text, settled)):
        if value_of(literal) not in titles and (wrong := changed_literal(literal)):
            yield value_of(literal), spot(wrong.edit)


def _is_checked(attempt: Attempt, spots: list[Spot]) -> bool:
    suite = timed_by(attempt.suite, attempt.own.run)  # a changed value may end up as a loop's condition
    for path, _, edit in dict.fromkeys((spots[-1], spots[0])):
        edited = attempt.tree.changed({path: encode(apply(attempt.tree.text(path), [edit]))})
        if notices(suite.run(attempt.like(attempt.own, edited)), attempt.own.run):
            return True
    return False


def _is_joined(site: Site, new: Sequence[Site]) -> bool:
    """Whether its very condition is now one part of an `and`."""
    condition = " ".join(tokens(site.code)[1:])
    joined = (" ".join(tokens(other.code)) for other in new if re.search(r"\band\b|&&", other.code))
    return any(condition in code and " or " not in code for code in joined)


def recover(
    attempt: Attempt,
    lost: Mapping[Site, int],
    paths: Collection[str],
    settled: Sequence[Site],
    new: Sequence[Site],
) -> Recovered:
    """`lost` says how often each ran. `new` are the live assertions that the starter does not have."""
    places: dict[str, list[Spot]] = {}
    for value, spot in (found for path in sorted(paths) for found in _spots(attempt, path, settled)):
        places.setdefault(value, []).append(spot)
    found: list[tuple[Site, list[Spot]]] = []
    absent, joined, claimed = [], 0, Counter[tuple[str, ...]]()
    checks = [(site, row) for site, times in lost.items() for row in _rows(attempt, site, times)]
    for site, values in checks:
        turn = claimed[tuple(values)]
        claimed[tuple(values)] += 1
        if _is_joined(site, new):
            joined += 1
        elif values and all(len(places.get(value, ())) > turn for value in values):
            # A common value stands in many places. The likeliest is on a line with the others.
            company = Counter(spot[:2] for value in set(values) for spot in places[value])
            spots = [sorted(places[value], key=lambda spot: -company[spot[:2]])[turn] for value in values]
            found.append((site, spots))
        else:
            absent.append((site, values))
    tried = [_is_checked(attempt, spots) for _, spots in found[:: 1 + len(found) // MAX_TRIED]]
    # One comparison of a whole structure says all that its test said about the parts, their number included.
    merged = {site.test for site, _ in found} if any(_MERGES.search(site.code) for site in new) else set()
    absorbed = [values for site, values in absent if site.test in merged]
    implied = sum(all(re.fullmatch(r"\d|true|false", value) for value in values) for values in absorbed)
    proven = len(found) + implied if all(tried) else sum(tried)
    return Recovered(joined + proven, joined + len(found) + len(absorbed), bool(joined) or any(tried))
