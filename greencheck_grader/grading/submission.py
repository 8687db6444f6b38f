"""Grading one submission, from its path to its report."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from greencheck_grader.errors import GraderError
from greencheck_grader.grade import Flag
from greencheck_grader.grading.grader import Grader, Progress, Report, failed
from greencheck_grader.rubric.material import gather
from greencheck_grader.rubric.reading import read_rubric
from greencheck_grader.rubric.starters import is_self_check
from greencheck_grader.runs.bench import Bench
from greencheck_grader.trees.submission import Submission


def grade_submission(
    rubric: Path,
    submission: Path,
    *,
    ref: str | None = None,
    out: Path | None = None,
    verify: bool = False,
    jobs: int | None = None,
    use_cache: bool = True,
    cold: bool = False,
    sandbox: str = "auto",
    trusted: bool = False,
    progress: Progress = lambda doing: None,
) -> Report:
    """Grade a folder or zip. What cannot be graded comes back as a status, not an exception.

    A self-check, or code that is `trusted`, runs even where no sandbox works.
    """
    outputs = [out.resolve()] if out else []

    def once() -> Report:
        about: dict[str, Any] = {}
        try:
            file = read_rubric(rubric)
            about["lab"] = file.rubric.name
            with Bench(jobs, use_cache and not verify, cold) as bench:
                handed_in = Submission(submission, bench.scratch, ref)
                about["mode"] = "self-check" if is_self_check(file, handed_in) else "instructor"
                material = gather(file, bench.scratch, handed_in)
                private = [*material.private_paths, submission, *outputs]
                bench.confine(sandbox, not (trusted or material.self_check), private)
                tree = handed_in.read(material.starters["starter"], [*outputs, *material.paths])
                return Grader(material, bench, progress).grade(tree, bench.jobs)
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
