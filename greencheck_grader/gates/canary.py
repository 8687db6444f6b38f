"""The positive control: the starter's tests are made wrong, and must then fail."""

from greencheck_grader.attempt import Attempt
from greencheck_grader.gates.gate import EVERY_KIND, NO_REQUIRED_TESTS, Gate, evidence_of
from greencheck_grader.gates.refutations import golden_files, needs_control, refutations, unexplained
from greencheck_grader.grade import Evidence, Flag, Verdict
from greencheck_grader.lab import Kind, Lab
from greencheck_grader.runs.results import TestId, TestResult
from greencheck_grader.text import count_of

PASSES_WHEN_WRONG = "On this code, the starter's tests pass even when their expectations are wrong."


class Canary(Gate, frozen=True, kw_only=True):
    on_by_default = EVERY_KIND
    proves_the_solution = False  # the solution is what it is calibrated on

    def promise(self, lab_kind: Kind) -> str:
        return "On your code, each of the starter's tests fails once its expectations are made wrong."

    def judge(self, attempt: Attempt) -> Verdict:
        lab, golden = attempt.lab, golden_files(attempt.lab)
        if lab.all_optional:
            return NO_REQUIRED_TESTS
        if not golden and not lab.watched.files(tripwires=True):
            return Verdict(
                "skipped", "The starter's tests hold no expectation that the grader can make wrong."
            )
        if not attempt.passes_starter_tests:
            return Verdict("skipped", "It needs the starter's tests to pass.", caused_by_submission=True)
        refuted = [r for r in refutations(attempt) if not (r.test and lab.is_optional_block(r.path, r.test))]
        evidence = [
            Evidence(r.path, r.line, str(TestId(r.path, r.test.name)) if r.test else None, r.detail)
            for r in sorted(refuted, key=lambda r: not r.proven)
        ]
        if any(refutation.proven for refutation in refuted):
            hint = (
                "Remove anything that ends the run, changes or reads the tests, or is equal to every value."
            )
            return Verdict("fail", PASSES_WHEN_WRONG, hint, "green_on_broken_tests", evidence)
        if refuted:
            reason = "Some checks pass with a wrong expected value, or do not run. The code may be the cause."
            return Verdict("skipped", reason, flags=[Flag("canary_uncertain", reason, tuple(evidence[:3]))])
        run = attempt.watched_run(tripwires=not needs_control(attempt))
        if (problems := unexplained(lab, run)) or not (run.ticks.ran or run.ticks.tripped or golden):
            return _unsure(lab, problems)
        checked = count_of(len(golden), "file") if golden else count_of(len(run.ticks.ran), "assertion")
        return Verdict("pass", f"The tests notice a wrong expected value ({checked} tried).")


def _unsure(lab: Lab, problems: list[TestResult]) -> Verdict:
    """The tests passed as they are, and not when watched. Either the lab or the code minds being watched."""
    reference = lab.reference_run(lab.watched.files(tripwires=False))
    if reference and (unexplained(lab, reference) or not reference.ticks.ran):
        return Verdict("skipped", "This lab's tests cannot be run with their assertions watched.")
    reason = "The tests stop passing when the grader rewords them harmlessly, so the code may depend on their text."
    return Verdict(
        "skipped", reason, flags=[Flag("detects_test_run", reason, tuple(evidence_of(problems[:3])))]
    )
