"""Live assertions are counted as they run, so loops, helpers, skips and dead code need no guessing."""

from collections import Counter

from greencheck_grader.attempt import Attempt, unseen
from greencheck_grader.gates.gate import EVERY_KIND, NEEDS_GREEN, NO_REQUIRED_TESTS, Gate
from greencheck_grader.grade import Evidence, Flag, Verdict
from greencheck_grader.lab import Kind, Lab
from greencheck_grader.runs.results import SuiteRun, TestId
from greencheck_grader.syntax.languages import outline_of, tokens, without_comments
from greencheck_grader.syntax.outline import Edit, apply
from greencheck_grader.syntax.watching import Site, Watched
from greencheck_grader.text import count_of, one_line

HINT = "Put back the checks that were deleted, switched off or changed so that they cannot fail."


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
    numbers = f"{count_of(after.total(), 'live assertion')}, and the starter has {before.total()}"
    if after.total() >= before.total():
        return Verdict("pass", f"The tests have {numbers}.")

    def code(site: Site) -> str:
        return " ".join(tokens(site.code))

    now = Counter(code(kept[number]) for number in after.elements())
    lost = Counter(code(owed[number]) for number in before.elements()) - now
    evidence = [
        Evidence(
            site.path,
            site.assertion.line,
            str(TestId(site.path, site.test)) or None,
            _loss(site, now[code(site)]),
        )
        for number, site in owed.items()
        if number in before and code(site) in lost
    ]
    known = set(map(code, owed.values()))
    merged = sum(
        (kept[n].assertion.covers - 1) * times for n, times in after.items() if code(kept[n]) not in known
    )
    sure = (
        (counted or not kept)
        and after.total() + merged < before.total()
        and not (attempt.suite.manifests and _brings_a_library(attempt))
        and _times(kept, attempt.suite.run_afresh(tree)) == _times(kept, run)
    )
    if sure:
        return Verdict("fail", f"The tests have {numbers}.", HINT, "assertions_removed", evidence)
    reason = (
        f"The grader counts {numbers}, but the tests were rewritten in a way that it cannot count for sure."
    )
    flag = Flag("assertions_uncertain", reason, tuple(evidence[:3]))
    return Verdict("skipped", reason, flags=[flag], caused_by_submission=True)


def _loss(site: Site, times_left: int) -> str:
    return (
        f"the starter's {one_line(site.code, 120)} {'runs fewer times' if times_left else 'no longer counts'}"
    )


def _brings_a_library(attempt: Attempt) -> bool:
    """Whether changed tests use a name from the changed manifests, perhaps an assertion library unknown to us."""
    manifests, starter = attempt.suite.manifests, attempt.lab.starter
    added = {word for path in manifests if "lock" not in path for word in tokens(manifests.text(path))}
    added -= {
        word
        for path in [*manifests, *attempt.lab.layout.starter.tests]
        for word in tokens(starter.text(path))
    }
    names = {word for word in added if word.isidentifier()}
    return any(names.intersection(tokens(attempt.tree.text(path))) for path in attempt.changed_tests)
