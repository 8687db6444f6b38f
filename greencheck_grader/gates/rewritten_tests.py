"""Whether tests that make fewer assertions than the starter's still make all of its checks."""

import re
import sys
from collections import Counter
from typing import Literal, NamedTuple

from greencheck_grader.attempt import Attempt
from greencheck_grader.gates.planted_bugs import plant_bugs
from greencheck_grader.gates.rewritten_checks import holds_all, recover, value_of
from greencheck_grader.grade import Evidence
from greencheck_grader.lab import Lab
from greencheck_grader.syntax.expectations import literals
from greencheck_grader.syntax.languages import outline_of, tokens, without_comments
from greencheck_grader.syntax.watching import Site, Watched
from greencheck_grader.trees.tree import Tree

FEWEST_NOTICED = 3
_IMPORTS = re.compile(r"(?m)^import \([^)]*\)|^.*\b(import|require\w*|include|from)\b.*")


class Allowance(NamedTuple):
    checks: Literal["kept", "uncertain", "lost"]
    evidence: tuple[Evidence, ...] = ()


def allow_for_rewrites(
    attempt: Attempt, own: Watched, times: Counter[int], lost: dict[Site, int], owed: int, unchanged: int
) -> Allowance:
    """`times` and `lost` say how often each assertion ran: of the student's tests, and of the starter's."""
    least, most = _bounds(attempt, own, times, lost, unchanged)
    if least >= owed:
        return Allowance("kept")
    seems_lost = most < owed
    is_overhauled = 2 * unchanged <= owed and (times.total() > unchanged or _is_reworded(attempt, own))
    if not is_overhauled and (seems_lost or least == unchanged):
        return Allowance("lost" if seems_lost else "uncertain")
    # Values can be respelled without end, so after an overhaul only a bug that gets by proves a loss.
    noticed, bug = plant_bugs(attempt)
    if not bug:
        return Allowance("kept" if noticed >= FEWEST_NOTICED and not seems_lost else "uncertain")
    detail = "the starter's tests notice this change, and these do not"
    return Allowance(
        "lost" if seems_lost else "uncertain", (Evidence(bug.path, bug.line, detail=detail, diff=bug.diff),)
    )


def _changed(attempt: Attempt, own: Watched) -> list[str]:
    return [path for path in own.paths if attempt.tree.data(path) != attempt.lab.starter.data(path)]


def _text_of(tree: Tree, paths: list[str]) -> str:
    return "\n".join(without_comments(path, tree.text(path)) for path in paths)


def _is_reworded(attempt: Attempt, own: Watched) -> bool:
    """Whether the tests call something that the starter's do not name."""
    called = re.findall(r"(\w+)\s*!?\(", _text_of(attempt.tree, _changed(attempt, own)))
    return bool(set(called) - set(tokens(_text_of(attempt.lab.starter, attempt.lab.watched.paths))))


def _bounds(
    attempt: Attempt,
    own: Watched,
    times: Counter[int],
    lost: dict[Site, int],
    unchanged: int,
) -> tuple[int, int]:
    """The fewest and the most live assertions that there can be, once unfamiliar styles are allowed for."""
    lab, given = attempt.lab, {site.wording for site in attempt.lab.watched.sites}
    ran = {number: own.sites[number] for number in times}
    settled = [site for number, site in enumerate(own.sites) if number not in ran or site.wording in given]
    found = recover(
        attempt,
        lost,
        _changed(attempt, own),
        settled,
        [site for site in ran.values() if site.wording not in given],
    )
    known = set(map(value_of, literals(_text_of(lab.starter, lab.watched.paths))))
    novel = sum(
        times[number] for number, site in ran.items() if set(map(value_of, literals(site.code))) - known
    )
    # An assertion with no values of its own, in a table's loop, may have become any new statement.
    is_rewritten = found.any_proven or (
        _is_reworded(attempt, own) and any(not literals(site.code) for site in lost)
    )
    # Once checks have moved into a style that we cannot count, only a value that is gone proves a loss.
    dead = [site for number, site in enumerate(own.sites) if number not in ran]
    if is_rewritten and holds_all(attempt, _data_in(lab), own.paths, dead):
        most = sys.maxsize
    else:
        most = max(times.total(), unchanged + found.possible + novel)
    return max(times.total(), unchanged + found.proven), most


def _data_in(lab: Lab) -> set[str]:
    """The values in the starter's tests that any rewording keeps: no title, message or module's name."""
    values: set[str] = set()
    for path in lab.watched.paths:
        text = lab.starter.text(path)
        titles = {title for block in outline_of(path, text).blocks for title in block.name}
        values |= {*map(value_of, literals(_IMPORTS.sub("", without_comments(path, text))))} - titles
    return {value for value in values if " " not in value and "%" not in value}
