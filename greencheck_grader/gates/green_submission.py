import posixpath
from collections.abc import Iterator
from dataclasses import replace

from greencheck_grader.attempt import Attempt
from greencheck_grader.gates.gate import EVERY_KIND, NO_REQUIRED_TESTS, Gate, evidence_of
from greencheck_grader.grade import Evidence, Flag, Verdict
from greencheck_grader.lab import Kind
from greencheck_grader.runs.results import SuiteRun
from greencheck_grader.text import count_of

RED = "suite_red_on_submission"


class GreenSubmission(Gate, frozen=True, kw_only=True):
    on_by_default = EVERY_KIND
    usual_weight = 40

    def promise(self, lab_kind: Kind) -> str:
        return "Your suite passes on your code."

    def judge(self, attempt: Attempt) -> Verdict:
        lab, run = attempt.lab, attempt.own.run
        if run.setup_failed:
            return Verdict(
                "fail",
                "The dependencies that the submission lists could not be installed. The starter's can.",
                "Check each package's name and version, install them again, and hand in the lock file too.",
                "setup_failed",
                [Evidence(path) for path in attempt.suite.manifests],
                log=run.output,
            )
        if lab.all_optional and (attempt.is_green or run.stopped or run.cut_short):
            return NO_REQUIRED_TESTS
        verdict = _green(attempt, run) if attempt.is_green else _red(attempt, run)
        return replace(verdict, flags=[*verdict.flags, *_doubts(run)])


def _green(attempt: Attempt, run: SuiteRun) -> Verdict:
    if not run.runner:
        return Verdict("pass", f"`{attempt.suite.command.test}` exits 0.")
    if not run.passed and attempt.lab.required_tests:
        hint = "Check that the tests are there and switched on, and that your code does not skip them or end the run."
        return Verdict("fail", "The suite exits 0, but no test passed.", hint, RED, log=run.output)
    passed = len(run.passed)
    return Verdict("pass", f"{count_of(passed, 'test')} {'passes' if passed == 1 else 'pass'}.")


def _red(attempt: Attempt, run: SuiteRun) -> Verdict:
    command = attempt.suite.command
    failures = [failure for failure in run.failures if not attempt.lab.is_excused(failure)]
    if run.stopped:
        # Which limit a runaway meets first is a race, so only the log says.
        return Verdict(
            "fail",
            f"The suite did not finish within {command.timeout:g} seconds and the limits on memory, processes "
            "and output, even when it ran alone.",
            "Look for a loop or a recursion that never ends, or for code that waits for input.",
            "suite_timed_out",
            evidence_of(failure for failure in failures if failure.outcome == "unfinished"),
            log=f"{run.output}\n[stopped at the limit on {run.stopped}]",
        )
    reason, flags = f"`{command.test}` exits {run.exit_code}.", []
    if any(not failure.name for failure in failures):
        reason = "An error kept tests from running."
    elif failures:
        reason = f"{len(failures)} of {count_of(len(run.tests), 'test')} {'fails' if len(failures) == 1 else 'fail'}."
    hint = f"Run `{command.test}`, and mend the first failure before the others."
    if failures and attempt.changed_tests and attempt.passes_starter_tests:
        flags = [
            Flag(
                "own_test_fails", "The starter's tests all pass. Only a test that was added or changed fails."
            )
        ]
        hint = "The starter's tests pass. Mend the test that you added or changed, or the bug that it found."
    return Verdict(
        "fail", reason, hint, RED, [*_accidents(attempt), *evidence_of(failures)], flags, log=run.output
    )


def _accidents(attempt: Attempt) -> Iterator[Evidence]:
    """Causes that a runner's own message hides."""
    tree, starter = attempt.tree, attempt.lab.starter
    gone = {
        posixpath.basename(path).lower(): path for path in attempt.lab.layout.starter.source - tree.keys()
    }
    for path in tree.differences(starter):
        if (at := f"\n{tree.text(path)}".find("\n<<<<<<< ")) >= 0:
            line = tree.text(path).count("\n", 0, at) + 1
            yield Evidence(path, line, detail="a merge conflict is left in this file")
        if path not in starter and (home := gone.get(posixpath.basename(path).lower())):
            yield Evidence(path, detail=f"the starter has this file at {home}, where the tests look for it")


def _doubts(run: SuiteRun) -> list[Flag]:
    if run.unobserved and not run.output_cut:
        reason = "The suite passes only when the grader's reporter is left out, so its exit status was used."
        return [Flag("unobserved_run", reason)]
    return [Flag("flaky", "The suite failed once and passed when it was repeated.")] if run.flaky else []
