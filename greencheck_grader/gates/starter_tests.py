from greencheck_grader.attempt import Attempt
from greencheck_grader.gates.gate import EVERY_KIND, NO_REQUIRED_TESTS, Gate, evidence_of
from greencheck_grader.grade import Evidence, Flag, Verdict
from greencheck_grader.lab import Kind
from greencheck_grader.runs.diagnosis import found_no_tests
from greencheck_grader.text import count_of


class StarterTests(Gate, frozen=True, kw_only=True):
    on_by_default = EVERY_KIND

    def promise(self, lab_kind: Kind) -> str:
        return "The starter's own tests, with its own settings, all run and pass on your code."

    def judge(self, attempt: Attempt) -> Verdict:
        lab = attempt.lab
        if lab.all_optional:
            return NO_REQUIRED_TESTS
        if lab.kind == "write-tests" and (
            not lab.layout.starter.with_tests or found_no_tests(lab.starter_run)
        ):
            return Verdict("skipped", "The starter has no tests.")
        tested = attempt.on_starter_tests
        run, problems = tested.run, attempt.starter_test_problems
        if run.setup_failed:
            return Verdict("skipped", "It needs the dependencies installed.", caused_by_submission=True)
        if not attempt.passes_starter_tests:
            reason = "Not all of the starter's tests pass on this code."
            hint = (
                "Make the code pass the tests as they were handed out, with the settings that came with them."
            )
            if run.stopped:
                reason = "The starter's tests do not finish on this code."
            elif run.ok and problems:
                reason = "The suite exits 0, but not all of the starter's tests were seen to pass."
                hint = "Check that your code does not end the process, skip a test or change the runner."
            return Verdict("fail", reason, hint, "starter_tests_fail", evidence_of(problems), log=run.output)
        flags = []
        if tested.own_settings:
            settings = attempt.roles.settings | lab.layout.starter.settings
            changed = tuple(
                Evidence(path) for path in attempt.tree.differences(lab.starter) if path in settings
            )
            reason = "The starter's settings do not build this code, so its tests ran with the submission's additions."
            flags.append(Flag("own_settings", reason, changed))
        if run.flaky and tested.tree.id != attempt.own.tree.id:
            flags.append(Flag("flaky", "The starter's tests failed once and passed when they were repeated."))
        if not run.tests:
            return Verdict("pass", "With the starter's tests and settings, the suite exits 0.", flags=flags)
        passed = [test for test in run.passed if not lab.is_optional(test)]
        return Verdict("pass", f"The starter's {count_of(len(passed), 'test')} ran and passed.", flags=flags)
