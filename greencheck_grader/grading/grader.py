"""Judging trees by a course's gates and flags."""

import re
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from greencheck_grader.attempt import Attempt
from greencheck_grader.errors import GraderError, LabError
from greencheck_grader.grade import Evidence, Finding, Flag, Grade, Judged, add_up
from greencheck_grader.grading.soundness import require_sound
from greencheck_grader.once import Memo
from greencheck_grader.review import CHECKS
from greencheck_grader.review.generated.comparison import prepare
from greencheck_grader.rubric.course import Course
from greencheck_grader.rubric.material import Material
from greencheck_grader.rubric.model import Rule
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.parallel import in_parallel
from greencheck_grader.runs.results import TestId
from greencheck_grader.trees.tree import Tree

SELF_CHECK = "Self-check: the rubric is inside the submission, so the student could have changed the rules."
_FOLDERS_OF_A_PATH = re.compile(r"""(?<![\w.:/~])(?:/[^/\s'"`:]+)+/(?=[^/\s])""")

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Report:
    """A grade, with the logs and private evidence that stay out of it."""

    grade: Grade
    judged: Sequence[Judged] = ()
    findings: Sequence[Finding] = ()
    error: GraderError | None = None
    changes: str = ""  # the submission as a diff against the starter, if a person is to review it

    @property
    def private(self) -> dict[str, Sequence[Evidence]]:
        """The instructor's evidence, by gate name or flag code."""
        found = {gate.name: gate.verdict.private for gate in self.judged if gate.verdict.private}
        for finding in filter(lambda finding: finding.private, self.findings):
            found[finding.flag.code] = [*found.get(finding.flag.code, ()), *finding.private]
        return found


def failed(error: Exception, **about: Any) -> Report:
    """The report of a submission that has no score. A crash of ours is an error, and never a zero."""
    if not isinstance(error, GraderError):
        hint = "This is no fault of the submission. Please report it, with the log."
        error = GraderError(
            f"The grader failed ({type(error).__name__}).", hint, "".join(traceback.format_exception(error))
        )
    said = {
        "reason": _FOLDERS_OF_A_PATH.sub("", error.reason),
        "hint": _FOLDERS_OF_A_PATH.sub("", error.hint),
    }
    return Report(Grade(status=error.status, error=said, **about), error=error)


class Grader:
    """Grades any number of submissions to one course, and checks each version of its lab once."""

    def __init__(self, material: Material, bench: Bench, progress: Progress = lambda doing: None) -> None:
        self.course, self._progress = Course(material, bench), progress
        self._faults: Memo[GraderError | None] = Memo()

    def require_sound(self, version: str = "starter") -> None:
        def check() -> GraderError | None:
            self._progress("checking the lab")
            try:
                lab = self.course.labs[version]
                try:
                    require_sound(lab, self.course.rules)
                except LabError:
                    if not lab.suite.took_shortcuts:
                        raise
                    require_sound(lab.cold, self.course.rules)
                    self.course.labs[version] = lab.cold  # it is sound, so the fault was a fast path's
            except GraderError as error:
                return error
            return None

        if fault := self._faults.get(version, check):
            raise type(fault)(*fault.args)

    def grade(self, tree: Tree, jobs: int = 1) -> Report:
        course, material = self.course, self.course.material
        inputs = {"rubric": material.file.id, "material": material.id, "submission": tree.id}
        notes = [SELF_CHECK, *material.notes] if material.self_check else [*material.notes]
        mode = "self-check" if material.self_check else "instructor"
        about = {"lab": course.lab.name, "mode": mode, "notes": notes, "inputs": inputs}
        try:
            version = course.version_of(tree)
            lab = course.labs[version]
            inputs["starter"] = lab.shipped.id
            if version != "starter":
                notes.append(f"Graded against the accepted starter {version}.")
            if tree.keys().isdisjoint(lab.shipped):
                hint = "Name one student's folder. For a folder of many, use `greencheck-grade cohort`."
                raise GraderError("The submission has none of the starter's files.", hint)
            attempt = Attempt(lab, tree, jobs)
            # Of these first runs, none needs to wait for another.
            first: list[Callable[[Attempt], None]] = [
                lambda _: self.require_sound(version),
                prepare,
                Attempt.run_ahead,
            ]
            list(in_parallel(lambda step: step(attempt), first, jobs))
            self._progress("running the submission's tests")
            if course.labs[version] is not lab:  # its check turned the fast paths off
                attempt = attempt.cold
            return _judge(attempt, course.rules, about)
        except Exception as error:
            return failed(error, **about)


def _judge(attempt: Attempt, rules: list[Rule], about: dict[str, Any]) -> Report:
    overturned = []

    def take(step: Rule | Callable[[Attempt], list[Finding]]) -> Judged | list[Finding]:
        if not isinstance(step, Rule):
            return step(attempt)
        verdict = step.gate.judge(attempt)
        is_bad_news = verdict.outcome == "fail" or verdict.flags
        if is_bad_news and attempt.suite.took_shortcuts and not step.gate.confirms_itself:
            quick, verdict = verdict, step.gate.judge(attempt.cold)
            overturned.append(quick.outcome != verdict.outcome)
        return Judged(step.name, step.role, step.weight, verdict)

    steps: list[Rule | Callable[[Attempt], list[Finding]]] = [*rules, *CHECKS]
    done = list(in_parallel(take, steps, attempt.jobs))
    # Code that ends its process early is reported otherwise by the literal command, for the other gates too.
    if any(overturned) or (overturned and _seen(attempt) != _seen(attempt.cold)):
        return _judge(attempt.cold, rules, about)
    judged = [result for result in done if isinstance(result, Judged)]
    findings = [finding for result in done if isinstance(result, list) for finding in result]
    lab, run = attempt.lab, attempt.on_starter_tests.run
    runner = "" if run.unobserved else (lab.reference_run() or lab.starter_run).runner or run.runner
    grade = add_up(
        judged,
        [finding.flag for finding in findings] + _denials(attempt, judged),
        evidence=f"per-test results from {runner}" if runner else "exit status only",
        tests_run=sum(test.outcome != "skip" for test in run.tests) if runner else None,
        failed_tests=[str(test.id) for test in run.failures if test.name],
        **about,
    )
    changes = lab.bench.store.diff(lab.starter, attempt.tree) if grade.review else ""
    return Report(grade, judged, findings, changes=changes)


def _seen(attempt: Attempt) -> tuple[set[TestId], bool]:
    return set(attempt.own.run.passed), attempt.own.run.cut_short


def _denials(attempt: Attempt, judged: list[Judged]) -> list[Flag]:
    """Only a solution that passes in the sandbox shows that the lab does not need what it refused."""
    run = attempt.own.run
    if not run.denial or all(gate.verdict.outcome != "fail" for gate in judged if gate.role != "stretch"):
        return []
    if not attempt.lab.reference_run():
        raise LabError("The sandbox refused something that these tests tried to do.", run.denial, run.output)
    return [
        Flag("sandbox_denied", f"The sandbox refused something that the solution does not need. {run.denial}")
    ]
