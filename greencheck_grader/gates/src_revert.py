from greencheck_grader.attempt import Attempt
from greencheck_grader.gates.gate import NEEDS_GREEN, Gate
from greencheck_grader.grade import Evidence, Verdict
from greencheck_grader.lab import Kind
from greencheck_grader.mutation.engine import try_mutants
from greencheck_grader.runs.results import SuiteRun


class SrcRevert(Gate, frozen=True, kw_only=True):
    on_by_default = applies_to = ("implement",)
    usual_weight = 40

    def promise(self, lab_kind: Kind) -> str:
        return "With the starter's code put back, your suite fails."

    def judge(self, attempt: Attempt) -> Verdict:
        lab = attempt.lab
        if lab.all_optional or (lab.optional and lab.is_green(lab.starter_run)):
            return Verdict("skipped", "The starter fails no test outside the groups.")
        if not attempt.is_green:
            return NEEDS_GREEN

        def is_red(run: SuiteRun) -> bool:
            return not lab.is_green(run)

        [trial] = try_mutants(
            [attempt.revert],
            lambda mutant: attempt.suite.prove(attempt.own.tree.changed(mutant.changes), is_red),
        )
        if is_red(trial.run):
            return Verdict("pass", "With the starter's code put back, the suite is red.")
        # Inline tests and doctests leave with their module, as do those that only an added file lets a runner find.
        vanished = set(attempt.own.run.passed) - {test.id for test in trial.run.tests}
        if vanished and not trial.run.cut_short and attempt.passes_starter_tests:
            return Verdict(
                "pass", "With the starter's code put back, some of the tests go with the new code."
            )
        changed = attempt.tree.differences(lab.starter)
        return Verdict(
            "fail",
            "With the starter's code put back, the suite is still green, so it does not depend on that code.",
            "Put your work in the lab's source files, and undo any change that keeps the tests from failing.",
            "green_after_src_revert",
            [
                Evidence(path, detail="differs from the starter's" if path in attempt.tree else "is missing")
                for path in changed
                if path not in attempt.revert.changes
            ],
            log=trial.run.output,
        )
