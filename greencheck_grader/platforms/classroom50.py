"""Classroom 50's result.json, whose scores are whole numbers that must add up."""

import math
import os
from collections.abc import Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import msgspec

from greencheck_grader.errors import GraderError
from greencheck_grader.grade import Grade
from greencheck_grader.grading.grader import Report
from greencheck_grader.platforms.actions import grade_checkout, summary
from greencheck_grader.reports.saving import replace_file
from greencheck_grader.reports.wording import explanation
from greencheck_grader.trees.git import run_git

_FROM_ENVIRONMENT = {
    "classroom": ("CLASSROOM",),
    "assignment": ("ASSIGNMENT",),
    "assignment_type": ("ASSIGNMENT_TYPE",),
    "owner": ("OWNER", "USERNAME"),
    "submission": ("SUBMISSION_TAG",),
    "commit": ("COMMIT_URL",),
    "release": ("RELEASE_URL",),
    "review": ("REVIEW_URL", "COMMIT_URL"),
}


def grade(packed: Path, checkout: Path) -> Report:
    """Without a score there is no result, which Classroom 50 records as an error and not as a grade."""
    for name in ("result.json", "release-body.md"):
        replace_file(checkout / name, None)  # the student may have committed one
    about = {"schema": "classroom50/result/v1"}
    for field, names in _FROM_ENVIRONMENT.items():
        about[field] = next(filter(None, map(os.environ.get, names)), "")
        if not about[field]:
            raise GraderError(f"{names[0]} is not set.", "Classroom 50's runner sets it for autograder.py.")
    report = grade_checkout(packed, checkout, self_check=False)
    replace_file(checkout / "release-body.md", summary(report.grade, about["owner"]).encode())
    if report.grade.score is not None:
        result = {**about, "datetime": _committed(checkout), **scores(report.grade)}
        replace_file(checkout / "result.json", msgspec.json.format(msgspec.json.encode(result)))
    return report


def _committed(checkout: Path) -> str:
    """Lateness is judged by this, so a regrade must not move it. The runner made this .git, not the student."""
    seconds = run_git("-c", f"safe.directory={checkout}", "log", "-1", "--format=%ct", cwd=checkout, env={})
    return datetime.fromtimestamp(int(seconds), timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def scores(grade: Grade) -> dict[str, Any]:
    gates = {
        name: gate
        for name, gate in grade.gates.items()
        if gate.role != "stretch" and gate.outcome != "skipped"
    }
    # Rounding would cost too much of a lab that is worth only a few points.
    out_of = max(100, round(grade.max_score)) if grade.max_score else 0
    total = math.floor((grade.score or 0) * out_of / (grade.max_score or 1) + 0.5)
    limits = _shared_out(out_of, [gate.weight for gate in gates.values()], [out_of] * len(gates))
    earned = _shared_out(total, [gate.points for gate in gates.values()], limits)
    tests = [
        {
            "test-name": name,
            "passed": gate.outcome == "pass",
            "score": score,
            "max-score": limit,
            "output": explanation(gate.reason, gate.evidence, gate.hint),
        }
        for (name, gate), score, limit in zip(gates.items(), earned, limits, strict=True)
    ]
    return {"score": sum(earned), "max-score": sum(limits), "tests": tests}


def _shared_out(total: int, claims: Sequence[float], limits: Sequence[int]) -> list[int]:
    """Whole numbers within their limits that add up to `total`, as near as can be to the claims' proportions."""
    exact = [total * claim / (sum(claims) or 1) for claim in claims]
    shares = [min(int(due), limit) for due, limit in zip(exact, limits, strict=True)]
    for _ in range(min(total, sum(limits)) - sum(shares)):
        with_room = (at for at, limit in enumerate(limits) if shares[at] < limit)
        shares[max(with_room, key=lambda at: exact[at] - shares[at])] += 1
    return shares
