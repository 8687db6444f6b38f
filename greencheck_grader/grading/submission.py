"""Grading one submission."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from greencheck_grader.attempt import Attempt
from greencheck_grader.errors import GraderError, LabError
from greencheck_grader.grade import Evidence, Finding, Flag, Grade, Judged, add_up
from greencheck_grader.grading.soundness import require_sound
from greencheck_grader.once import Memo
from greencheck_grader.review import CHECKS
from greencheck_grader.rubric.course import Course, open_course
from greencheck_grader.rubric.model import Rule
from greencheck_grader.rubric.reading import read_rubric
from greencheck_grader.rubric.starters import is_self_check
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.parallel import in_parallel
from greencheck_grader.trees.submission import Submission
from greencheck_grader.trees.tree import Tree

SELF_CHECK = "Self-check: the rubric is inside the submission, so the student could have changed the rules."
_ABSOLUTE_PATH = re.compile(r"""(?<![\w.:/~])(?:/[^/\s'"`:]+)+/(?=[^/\s])""")

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Report:
    """A grade, with the logs and private evidence that stay out of it."""

    grade: Grade
    judged: Sequence[Judged] = ()
    findings: Sequence[Finding] = ()
    error: GraderError | None = None

    @property
    def private(self) -> dict[str, Sequence[Evidence]]:
        """The instructor's evidence, by gate name or flag code."""
        found = {gate.name: gate.verdict.private for gate in self.judged if gate.verdict.private}
        for finding in filter(lambda finding: finding.private, self.findings):
            found[finding.flag.code] = [*found.get(finding.flag.code, ()), *finding.private]
        return found


def failed(error: GraderError, **about: Any) -> Report:
    said = {"reason": _ABSOLUTE_PATH.sub("", error.reason), "hint": _ABSOLUTE_PATH.sub("", error.hint)}
    return Report(Grade(status=error.status, error=said, **about), error=error)


class Grader:
    """Grades any number of submissions to one course, and checks each version of its lab once."""

    def __init__(self, course: Course, progress: Progress = lambda doing: None) -> None:
        self.course, self._progress = course, progress
        self._faults: Memo[GraderError | None] = Memo()

    def about(self) -> dict[str, Any]:
        course = self.course
        return {
            "lab": course.lab.name,
            "mode": "self-check" if course.self_check else "instructor",
            "notes": [SELF_CHECK] * course.self_check + course.notes,
            "inputs": {"rubric": course.file.id},
        }

    def require_sound(self, version: str = "starter") -> None:
        def check() -> GraderError | None:
            self._progress("checking the lab")
            try:
                require_sound(self.course.labs[version], self.course.rules)
            except GraderError as error:
                return error
            return None

        if fault := self._faults.get(version, check):
            raise fault

    def read(self, submission: Submission, out: Collection[Path] = ()) -> Tree:
        return submission.read(self.course.lab.shipped, [*out, *self.course.material_paths])

    def grade(self, tree: Tree, jobs: int = 1) -> Report:
        course, about = self.course, self.about()
        version = course.version_of(tree)
        lab = course.labs[version]
        about["inputs"] |= {"starter": lab.shipped.id, "submission": tree.id}
        about["notes"] += [f"Graded against the accepted starter {version}."] * (lab is not course.lab)
        try:
            self.require_sound(version)
            attempt = Attempt(lab, tree)
            self._progress("running the submission's tests")

            def judge(step: Rule | Callable[[Attempt], list[Finding]]) -> Judged | list[Finding]:
                if isinstance(step, Rule):
                    return Judged(step.name, step.role, step.weight, step.gate.judge(attempt))
                return step(attempt)

            done = list(in_parallel(judge, [*course.rules, *CHECKS], jobs))
            judged = [result for result in done if isinstance(result, Judged)]
            findings = [finding for result in done if isinstance(result, list) for finding in result]
            flags = [finding.flag for finding in findings] + _denials(attempt, judged)
            runner = (lab.reference_run() or lab.starter_run).runner or attempt.own.run.runner
            by_name = runner and not attempt.own.run.unobserved
            evidence = f"per-test results from {runner}" if by_name else "exit status only"
            return Report(add_up(judged, flags, evidence=evidence, **about), judged, findings)
        except GraderError as error:
            return failed(error, **about)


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


def grade_submission(
    rubric: Path,
    submission: Path,
    *,
    ref: str | None = None,
    out: Path | None = None,
    verify: bool = False,
    jobs: int | None = None,
    use_cache: bool = True,
    sandbox: str = "auto",
    trusted: bool = False,
    progress: Progress = lambda doing: None,
) -> Report:
    """Grade a folder or zip. What cannot be graded comes back as a status, not an exception.

    A self-check, or code that is `trusted`, runs even where no sandbox works.
    """

    def once() -> Report:
        about: dict[str, Any] = {}
        try:
            file = read_rubric(rubric)
            about["lab"] = file.rubric.name
            with Bench(jobs, use_cache and not verify) as bench:
                handed_in = Submission(submission, bench.scratch, ref)
                about["mode"] = "self-check" if is_self_check(file, handed_in) else "instructor"
                course = open_course(file, bench, handed_in)
                private = [*course.private_paths, submission, *filter(None, [out])]
                bench.confine(sandbox, not (trusted or course.self_check), private)
                grader = Grader(course, progress)
                return grader.grade(grader.read(handed_in, [out.resolve()] if out else []), bench.jobs)
        except GraderError as error:
            return failed(error, **about)

    return _compared(once(), once()) if verify else once()


def _compared(first: Report, second: Report) -> Report:
    """Where two gradings differ, the student gets the better one, and a person is told."""
    if first.grade == second.grade:
        return first
    better = max(first, second, key=lambda report: (report.grade.score is not None, report.grade.score or 0))
    differing = [name for name, gate in first.grade.gates.items() if gate != second.grade.gates.get(name)]
    flag = Flag(
        "flaky", f"Two gradings of the same files differ in {', '.join(differing) or 'their status'}."
    )
    return replace(better, grade=msgspec.structs.replace(better.grade, review=[*better.grade.review, flag]))
