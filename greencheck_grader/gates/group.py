import re
from collections import Counter

from greencheck_grader.attempt import Attempt, unseen
from greencheck_grader.errors import LabError, did_you_mean
from greencheck_grader.gates.declared_mutant import Name
from greencheck_grader.gates.gate import Gate, Text, evidence_of
from greencheck_grader.gates.refutations import refutations
from greencheck_grader.grade import Evidence, Flag, Verdict
from greencheck_grader.lab import Kind, Lab
from greencheck_grader.runs.results import TestId
from greencheck_grader.text import count_of


class Group(Gate, frozen=True, kw_only=True):
    name: Name
    match: Text

    def __post_init__(self) -> None:
        try:
            re.compile(self.match)
        except (re.error, OverflowError) as error:
            raise ValueError(f"Expected a regular expression in `match` ({error})") from None

    def promise(self, lab_kind: Kind) -> str:
        return f'The tests whose names match "{self.match}" pass. Each one that the starter fails earns an equal share.'

    def _members(self, tests: list[TestId]) -> list[TestId]:
        return [test for test in tests if any(re.search(self.match, name) for name in test.spellings)]

    def check_lab(self, lab: Lab) -> None:
        if not (lab.reference_run() or lab.starter_run).runner:
            hint = (
                "Use a runner that the grader knows, or have `test` write JUnit XML and name it in `report`."
            )
            raise LabError("Groups need each test's result, and `test` gives only an exit status.", hint)
        if not self._members(lab.known_tests + _declared(lab)):
            words = (word for test in lab.known_tests for part in test.name for word in (part, *part.split()))
            hint = did_you_mean(self.match, words) or "`match` is searched in each test's full name."
            raise LabError(f'The group {self.name} matches no test with "{self.match}".', hint)

    def judge(self, attempt: Attempt) -> Verdict:
        lab, tested = attempt.lab, attempt.on_starter_tests
        run = tested.run
        # With no solution, a file that the starter cannot load names its tests only once some code loads it.
        known = Counter(lab.known_tests)
        if not lab.reference_run():
            known |= Counter(test.id for test in run.tests if test.outcome != "skip")
            files = {test.file for test in known}
            known |= Counter(test for test in _declared(lab) if test.file not in files and "" not in files)
        to_earn = Counter(self._members(list((known - Counter(lab.starter_run.passed)).elements())))
        if not to_earn:
            return Verdict("skipped", "The starter passes all of its tests already.")
        passing = to_earn & Counter(run.passed)
        refuted = [
            r for r in (refutations(attempt) if passing else ()) if r.proven and any(map(r.concerns, passing))
        ]
        earned = sum(times for test, times in passing.items() if not any(r.concerns(test) for r in refuted))
        counts = {"passed": earned, "total": to_earn.total()}
        reason = f"{earned} of the {count_of(to_earn.total(), 'test')} that the starter fails now pass."
        if earned == to_earn.total():
            return Verdict("pass", reason, counts=counts)
        failures = [test for test in run.failures if test.id in to_earn or not test.name]
        evidence = evidence_of(failures + unseen(list(to_earn.elements()), run))
        evidence += [Evidence(r.path, r.line, detail=r.detail) for r in refuted]
        flags = []
        if refuted:
            cause = (
                f"Tests of {self.name} pass even when their expectations are wrong, and so earned nothing."
            )
            flags.append(Flag("green_on_broken_tests", cause, tuple(evidence[-len(refuted) :][:3])))
        if (
            run.stopped or (run.cut_short and not run.broken) or tested.without_optional
        ) and self.role == "scored":
            flags.append(
                Flag(
                    "timeout", f"A test hung or ended the run, so later tests of {self.name} earned nothing."
                )
            )
        share = None if self.role == "required" else earned / to_earn.total()
        hint = "Each test that you make pass earns its share."
        return Verdict(
            "fail", reason, hint, "starter_tests_fail", evidence, flags, share, counts, log=run.output
        )


def _declared(lab: Lab) -> list[TestId]:
    return [TestId(path, block.name) for path, block in lab.watched.tests if not block.switch_on]
