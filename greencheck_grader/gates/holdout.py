from greencheck_grader.attempt import Attempt, unseen
from greencheck_grader.errors import LabError
from greencheck_grader.gates.gate import INSTRUCTOR_ONLY, Gate, Text, evidence_of
from greencheck_grader.grade import Flag, Verdict
from greencheck_grader.lab import Kind, Lab
from greencheck_grader.runs.results import SuiteRun, TestId
from greencheck_grader.text import count_of

HINT = (
    "Read the task again for cases that the visible tests leave out, such as empty, large or boundary inputs."
)


class Holdout(Gate, frozen=True, kw_only=True):
    dir: Text = "holdout"

    def folders(self) -> list[str]:
        return [self.dir]

    def promise(self, lab_kind: Kind) -> str:
        return "The instructor's hidden tests pass on your code."

    def check_lab(self, lab: Lab) -> None:
        if self.dir in lab.material:
            run = self._reference(lab)
            if run.tests and not run.broken and not run.stopped and not self._expected(lab):
                hint = "Give its files the same folders and kind of name as the starter's tests."
                raise LabError(f"`test` runs none of the holdout's tests in {self.dir}.", hint)

    def _reference(self, lab: Lab) -> SuiteRun:
        hidden = lab.material[self.dir]
        return lab.reference_run(hidden) or lab.suite.run(lab.starter.changed(hidden))

    def _expected(self, lab: Lab) -> list[TestId]:
        known = {test.id for test in (lab.reference_run() or lab.starter_run).tests}
        ran = (test.id for test in self._reference(lab).tests if test.outcome != "skip")
        return [test for test in ran if test.file in lab.material[self.dir] or test not in known]

    def judge(self, attempt: Attempt) -> Verdict:
        lab = attempt.lab
        if self.dir not in lab.material:
            return INSTRUCTOR_ONLY
        hidden, visible = lab.material[self.dir], attempt.on_starter_tests
        if visible.run.stopped or visible.run.setup_failed:
            return Verdict("skipped", "It needs the starter's tests to finish.", caused_by_submission=True)
        shown, expected = {test.id for test in [*visible.run.tests, *visible.run.broken]}, self._expected(lab)

        def is_hidden(test: TestId) -> bool:
            return test.file in hidden or test not in shown

        def tally(run: SuiteRun) -> tuple[int, int]:
            passed = sum(map(is_hidden, run.passed))
            problems = sum(is_hidden(failure.id) for failure in run.failures) + len(unseen(expected, run))
            return passed, max(passed + problems, len(expected))

        def is_good(run: SuiteRun) -> bool:
            passed, total = tally(run)
            by_name = bool(run.tests or expected) and not run.unobserved
            return passed == total > 0 and not run.stopped and not run.cut_short if by_name else run.ok

        run = attempt.suite.prove(visible.tree.changed(hidden), is_good)
        passed, total = tally(run)
        counts = {"passed": passed, "total": total} if run.tests and total else {}
        if is_good(run):
            return Verdict(
                "pass", f"{count_of(total, 'hidden test')} passed." if counts else "They pass.", counts=counts
            )
        reason = (
            f"{passed} of {count_of(total, 'hidden test')} passed."
            if counts
            else "The hidden tests do not pass."
        )
        failures = [*(failure for failure in run.failures if is_hidden(failure.id)), *unseen(expected, run)]
        return Verdict(
            "fail",
            reason,
            HINT,
            "holdout_failed",
            flags=[Flag("holdout_failed", reason)]
            if self.role != "required" and attempt.passes_starter_tests
            else [],
            share=passed / total if self.role == "scored" and total else None,
            counts=counts,
            private=evidence_of(failures),
            private_log=run.output,
        )
