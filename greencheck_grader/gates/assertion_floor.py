"""Live assertions are counted as they run, so loops, helpers, skips and dead code need no guessing."""

import re
import sys
from collections import Counter

from greencheck_grader.attempt import Attempt, unseen
from greencheck_grader.gates.gate import EVERY_KIND, NEEDS_GREEN, NO_REQUIRED_TESTS, Gate
from greencheck_grader.gates.rewritten_checks import holds_all, recover, value_of
from greencheck_grader.grade import Evidence, Flag, Verdict
from greencheck_grader.lab import Kind, Lab
from greencheck_grader.runs.results import SuiteRun, TestId
from greencheck_grader.syntax.expectations import literals
from greencheck_grader.syntax.languages import outline_of, tokens, without_comments
from greencheck_grader.syntax.outline import Edit, apply
from greencheck_grader.syntax.watching import Site, Watched
from greencheck_grader.text import count_of, one_line

_IMPORTS = re.compile(r"(?m)^import \([^)]*\)|^.*\b(import|require\w*|include|from)\b.*")
HINT = "Put back each check that is listed. One that is deleted, switched off or cannot fail does not count."


class AssertionFloor(Gate, frozen=True, kw_only=True):
    on_by_default = EVERY_KIND
    usual_weight = 20

    def promise(self, lab_kind: Kind) -> str:
        return "Your tests make at least as many live assertions as the starter's."

    def judge(self, attempt: Attempt) -> Verdict:
        lab = attempt.lab
        if lab.all_optional:
            return NO_REQUIRED_TESTS
        # A helper may serve optional tests too, so with groups it is owed nothing.
        owed = {n: site for n, site in _required(lab, lab.watched).items() if site.test or not lab.optional}
        if not owed:
            return Verdict("skipped", "The starter's tests hold no assertion that the grader can count.")
        if _only_adds(attempt):
            return Verdict("pass", "The starter's assertions are all still there.")
        changed = set(attempt.tree.differences(lab.starter)) & attempt.tree.keys()
        own = Watched(
            attempt.tree, attempt.roles.with_tests | (changed - attempt.production), attempt.roles.source
        )
        kept = _required(lab, own)
        if not attempt.is_green and kept:
            return NEEDS_GREEN
        return _compare(attempt, owed, own, kept)


def _required(lab: Lab, watched: Watched) -> dict[int, Site]:
    return {
        number: site
        for number, site in enumerate(watched.sites)
        if site.live and not (site.test and lab.is_optional(TestId(site.path, site.test)))
    }


def _only_adds(attempt: Attempt) -> bool:
    """Whether the starter's tests stand as they were, with new tests beside them at most, and all run."""
    lab = attempt.lab
    for path in lab.layout.starter.with_tests.intersection(attempt.changed_tests):
        before, after = attempt.tests_in(lab.starter, path), attempt.tests_in(attempt.tree, path)
        names = {block.name for block in outline_of(path, before).blocks}
        new = [Edit(*block.span, "") for block in outline_of(path, after).blocks if block.name not in names]
        if tokens(apply(without_comments(path, after), new)) != tokens(without_comments(path, before)):
            return False
    if not attempt.is_green:
        return True
    tested = attempt.on_starter_tests
    if tested.tree.id == attempt.own.tree.id:
        return True
    settings = attempt.roles.settings | lab.layout.starter.settings
    return settings.isdisjoint(attempt.tree.differences(tested.tree)) and not unseen(
        lab.required_tests, attempt.own.run
    )


def _times(sites: dict[int, Site], run: SuiteRun) -> Counter[int]:
    return Counter({number: run.ticks.ran[number] for number in sites if number in run.ticks.ran})


def _compare(attempt: Attempt, owed: dict[int, Site], own: Watched, kept: dict[int, Site]) -> Verdict:
    lab = attempt.lab
    tree = attempt.like(attempt.own, attempt.tree.changed(own.files(tripwires=False)))
    run = attempt.suite.run(tree)
    # On the same code, so that a loop over its results has as many rows for both.
    reference = attempt.watched_run(tripwires=True)
    if not attempt.passes_starter_tests:
        reference = lab.reference_run(lab.watched.files(tripwires=True)) or reference
    before, after = _times(owed, reference), _times(kept, run)
    counted = bool(before) and (lab.is_green(run) or not kept)
    if not counted:
        before, after = Counter(owed.keys()), Counter(kept.keys())
    numbers = f"{count_of(after.total(), 'assertion')} that can fail, and the starter's have {before.total()}"
    if after.total() >= before.total():
        return Verdict("pass", f"The tests have {numbers}.")
    now = Counter(_code(kept[number]) for number in after.elements())
    missing = Counter(_code(owed[number]) for number in before.elements()) - now
    lost = [site for number, site in owed.items() if number in before and _code(site) in missing]
    evidence = [
        Evidence(
            site.path,
            site.assertion.line,
            str(TestId(site.path, site.test)) or None,
            _loss(site, now[_code(site)]),
        )
        for site in lost
    ]
    # Work that fails the starter's tests is not owed the benefit of the doubt.
    least, most = (after.total(),) * 2
    if attempt.passes_starter_tests and attempt.is_green:
        ran = {number: kept[number] for number in after}
        least, most = _with_rewritten(
            attempt,
            own,
            ran,
            after,
            {owed[number]: times for number, times in before.items() if not now[_code(owed[number])]},
            before.total() - missing.total(),
        )
    if least >= before.total():
        return Verdict(
            "pass", "The starter's checks were rewritten, and still fail when they are made wrong."
        )
    is_steady = _times(kept, attempt.suite.run_afresh(tree)) == _times(kept, run)
    if most < before.total() and (counted or not kept) and is_steady:
        return Verdict("fail", f"The tests have {numbers}.", HINT, "assertions_removed", evidence)
    reason = f"The grader counts {numbers}, but they were rewritten in a way that it cannot count for sure."
    return Verdict("skipped", reason, flags=[Flag("assertions_uncertain", reason, tuple(evidence[:3]))])


def _code(site: Site) -> str:
    return " ".join(tokens(site.code))


def _with_rewritten(
    attempt: Attempt,
    own: Watched,
    ran: dict[int, Site],
    times: Counter[int],
    lost: dict[Site, int],
    unchanged: int,
) -> tuple[int, int]:
    """The fewest and the most live assertions that there can be, once unfamiliar styles are allowed for."""
    lab, given = attempt.lab, set(map(_code, attempt.lab.watched.sites))
    settled = [site for number, site in enumerate(own.sites) if number not in ran or _code(site) in given]
    changed = [path for path in own.paths if attempt.tree.data(path) != lab.starter.data(path)]
    found = recover(
        attempt, lost, changed, settled, [site for site in ran.values() if _code(site) not in given]
    )
    before = "\n".join(without_comments(path, lab.starter.text(path)) for path in lab.watched.paths)
    known = set(map(value_of, literals(before)))
    novel = sum(
        times[number] for number, site in ran.items() if set(map(value_of, literals(site.code))) - known
    )
    # An assertion with no values of its own, in a table's loop, may have become any new statement.
    after = "\n".join(without_comments(path, attempt.tree.text(path)) for path in changed)
    is_reworded = bool(set(re.findall(r"(\w+)\s*!?\(", after)) - set(tokens(before)))
    is_rewritten = found.any_proven or (is_reworded and any(not literals(site.code) for site in lost))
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


def _loss(site: Site, times_left: int) -> str:
    return (
        f"the starter's {one_line(site.code, 120)} {'runs fewer times' if times_left else 'no longer counts'}"
    )
