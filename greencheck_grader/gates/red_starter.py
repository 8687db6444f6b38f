from greencheck_grader.attempt import Attempt
from greencheck_grader.errors import LabError
from greencheck_grader.gates.gate import EVERY_KIND, Gate
from greencheck_grader.grade import Verdict
from greencheck_grader.lab import Kind, Lab
from greencheck_grader.text import count_of


class RedStarter(Gate, frozen=True, kw_only=True):
    on_by_default = EVERY_KIND

    def promise(self, lab_kind: Kind) -> str:
        state = {"implement": "fails", "refactor": "passes", "write-tests": "runs"}[lab_kind]
        return f"The starter's suite {state}. This checks the lab, not you."

    def check_lab(self, lab: Lab) -> None:
        run = lab.starter_run
        if lab.kind == "implement" and run.ok:
            hint = 'Add a test that the starter fails, or set kind = "refactor" or kind = "write-tests".'
            if run.failures:
                hint = "Its tests fail, but `test` exits 0: remove whatever hides the runner's exit status."
            raise LabError("The starter's suite is green, so passing it proves nothing.", hint, run.output)
        if lab.kind == "refactor" and not lab.suite.prove(lab.starter).ok:
            raise LabError("A refactoring lab's starter must be green.", "Mend the starter.", run.output)

    def judge(self, attempt: Attempt) -> Verdict:
        run = attempt.lab.starter_run
        failed = [failure for failure in run.failures if failure.name]
        if attempt.lab.kind != "implement":
            return Verdict("pass", "The starter's suite runs as this kind of lab needs.")
        if run.stopped:
            return Verdict("pass", "The starter's suite does not finish.")
        if failed and not run.broken and not run.cut_short:
            return Verdict("pass", f"The starter fails {len(failed)} of {count_of(len(run.tests), 'test')}.")
        return Verdict("pass", "The starter's suite is red.")
