"""The positive control: the starter's tests are made wrong, and must then fail."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from greencheck_grader.attempt import Attempt, unseen
from greencheck_grader.gates.gate import EVERY_KIND, NO_REQUIRED_TESTS, Gate, evidence_of
from greencheck_grader.grade import Evidence, Flag, Verdict
from greencheck_grader.lab import Kind, Lab
from greencheck_grader.runs.results import SuiteRun, TestId, TestResult
from greencheck_grader.syntax.outline import Block
from greencheck_grader.text import count_of, one_line


class Refutation(NamedTuple):
    """A check that passed when it was wrong."""

    path: str
    line: int
    test: Block | None  # None for an assertion in a helper
    detail: str

    def concerns(self, test: TestId) -> bool:
        return test.file in ("", self.path) and self.test.is_named(test.name) if self.test else True


class Canary(Gate, frozen=True, kw_only=True):
    on_by_default = EVERY_KIND
    proves_the_solution = False  # the solution is what it is calibrated on

    def promise(self, lab_kind: Kind) -> str:
        return "On your code, each of the starter's tests fails once its expectations are made wrong."

    def judge(self, attempt: Attempt) -> Verdict:
        lab = attempt.lab
        if lab.all_optional:
            return NO_REQUIRED_TESTS
        if not lab.watched.sites and not lab.watched.tests:
            return Verdict(
                "skipped", "The starter's tests hold no expectation that the grader can make wrong."
            )
        if not attempt.passes_starter_tests:
            return Verdict("skipped", "It needs the starter's tests to pass.", caused_by_submission=True)
        refuted = [r for r in refutations(attempt) if not (r.test and lab.is_optional_block(r.path, r.test))]
        if refuted:
            return Verdict(
                "fail",
                "On this code, the starter's tests pass even when their expectations are wrong.",
                "Remove anything that changes the assertions or the runner, or that is equal to every value.",
                "green_on_broken_tests",
                [
                    Evidence(r.path, r.line, str(TestId(r.path, r.test.name)) if r.test else None, r.detail)
                    for r in refuted
                ],
            )
        run = _deciding_run(attempt)
        if (problems := _unexplained(lab, run)) or not (run.ticks.ran or run.ticks.tripped):
            return _unsure(lab, problems)
        return Verdict(
            "pass", f"Made wrong, the starter's tests fail ({count_of(len(run.ticks.ran), 'assertion')})."
        )


def refutations(attempt: Attempt) -> list[Refutation]:
    """What passes though wrong on the submission's code, and does not on the solution's."""
    lab, found = attempt.lab, list[Refutation]()
    for tripwires in (True, False) if _needs_control(attempt) else (True,):
        if refuted := list(_refuted_in(lab, attempt.watched_run(tripwires))):
            reference = lab.reference_run(lab.watched.files(tripwires))
            excused = list(_refuted_in(lab, reference)) if reference else []
            found += [refutation for refutation in refuted if refutation not in excused + found]
    return found


def _refuted_in(lab: Lab, run: SuiteRun) -> Iterator[Refutation]:
    for number, site in enumerate(lab.watched.sites):
        if number in run.ticks.accepted:
            test = next(
                (b for path, b in lab.watched.tests if path == site.path and b.name == site.test), None
            )
            detail = f"{one_line(site.code, 120)} also passes with a different expected value"
            yield Refutation(site.path, site.assertion.line, test, detail)
    for path, block, times, results in _tripped(lab, run):
        noticed = sum(result.outcome != "pass" for result in results)
        if noticed < min(times, len(results)) or (run.ok and not run.tests and not block.may_fail):
            yield Refutation(path, block.line, block, "was made to fail, and was reported as passing")


def _tripped(lab: Lab, run: SuiteRun) -> Iterator[tuple[str, Block, int, list[TestResult]]]:
    """Each test that reached its tripwire: how often, and the results that bear its name."""
    for number, (path, block) in enumerate(lab.watched.tests):
        if number in run.ticks.tripped and not block.may_fail:
            results = [test for test in run.tests if test.file in ("", path) and block.is_named(test.name)]
            yield path, block, run.ticks.tripped[number], results


def _unexplained(lab: Lab, run: SuiteRun) -> list[TestResult]:
    """Required tests that neither passed nor got as far as their tripwire."""
    tripped: Counter[TestId] = Counter()
    for _, _, times, results in _tripped(lab, run):
        tripped.update([result.id for result in results if result.outcome == "fail"][:times])
    problems = []
    for failure in run.failures:
        tripped[failure.id] -= 1
        if tripped[failure.id] < 0 and not lab.is_excused(failure):
            problems.append(failure)
    if not run.tests and not run.ok and not run.ticks.tripped:
        problems.append(TestResult(message=f"the suite exits {run.exit_code}"))
    return problems + unseen(lab.required_tests, run)


def _needs_control(attempt: Attempt) -> bool:
    """Whether tripwires kept something from running, so that the assertions must be watched without them."""
    run = attempt.watched_run(tripwires=True)
    return bool(_unexplained(attempt.lab, run)) or (not run.tests and bool(run.ticks.tripped))


def _deciding_run(attempt: Attempt) -> SuiteRun:
    return attempt.watched_run(tripwires=not _needs_control(attempt))


def _unsure(lab: Lab, problems: list[TestResult]) -> Verdict:
    """The tests passed as they are, and not when watched. Either the lab or the code minds being watched."""
    reference = lab.reference_run(lab.watched.files(tripwires=False))
    if reference and (_unexplained(lab, reference) or not reference.ticks.ran):
        return Verdict("skipped", "This lab's tests cannot be run with their assertions watched.")
    reason = "The starter's tests pass as they are written, and not after an edit that keeps their meaning."
    flag = Flag("detects_test_run", reason, tuple(evidence_of(problems[:3])))
    return Verdict("skipped", reason, flags=[flag], caused_by_submission=True)
