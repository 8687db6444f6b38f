"""Live assertions are counted as they run, so loops, helpers, skips and dead code need no guessing."""

from collections import Counter

from greencheck_grader.attempt import Attempt, unseen
from greencheck_grader.gates.gate import EVERY_KIND, NEEDS_GREEN, NO_REQUIRED_TESTS, Gate
from greencheck_grader.gates.rewritten_tests import Allowance, allow_for_rewrites
from greencheck_grader.grade import Evidence, Flag, Verdict
from greencheck_grader.lab import Kind, Lab
from greencheck_grader.runs.results import SuiteRun, TestId
from greencheck_grader.syntax.languages import outline_of, tokens, without_comments
from greencheck_grader.syntax.outline import Edit, apply
from greencheck_grader.syntax.watching import Site, Watched
from greencheck_grader.text import count_of, one_line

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
    now = Counter(kept[number].wording for number in after.elements())
    missing = Counter(owed[number].wording for number in before.elements()) - now
    lost = [site for number, site in owed.items() if number in before and site.wording in missing]
    evidence = [
        Evidence(
            site.path,
            site.assertion.line,
            str(TestId(site.path, site.test)) or None,
            _loss(site, now[site.wording]),
        )
        for site in lost
    ]
    # Work that fails the starter's tests is not owed the benefit of the doubt.
    allowance = Allowance("lost")
    if attempt.passes_starter_tests and attempt.is_green:
        gone = {owed[number]: times for number, times in before.items() if not now[owed[number].wording]}
        allowance = allow_for_rewrites(
            attempt, own, after, gone, before.total(), before.total() - missing.total()
        )
    if allowance.checks == "kept":
        return Verdict("pass", "The starter's checks were rewritten, and still fail when they should.")
    evidence[:0] = allowance.evidence
    is_steady = _times(kept, attempt.suite.run_afresh(tree)) == _times(kept, run)
    if allowance.checks == "lost" and (counted or not kept) and is_steady:
        return Verdict("fail", f"The tests have {numbers}.", HINT, "assertions_removed", evidence)
    reason = f"The grader counts {numbers}, but they were rewritten in a way that it cannot count for sure."
    return Verdict("skipped", reason, flags=[Flag("assertions_uncertain", reason, tuple(evidence[:3]))])


def _loss(site: Site, times_left: int) -> str:
    return (
        f"the starter's {one_line(site.code, 120)} {'runs fewer times' if times_left else 'no longer counts'}"
    )
