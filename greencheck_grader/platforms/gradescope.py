"""Grading inside Gradescope's container, and its results.json."""

import os
from pathlib import Path
from typing import Any

import msgspec

from greencheck_grader.cohort.entries import Entry
from greencheck_grader.errors import GraderError
from greencheck_grader.files import write_atomically
from greencheck_grader.grade import GateResult
from greencheck_grader.grading.grader import Grader, Report, failed
from greencheck_grader.platforms.packed import unpack
from greencheck_grader.platforms.unprivileged import confine_to_other_user
from greencheck_grader.reports.feedback import outcome
from greencheck_grader.reports.wording import explanation
from greencheck_grader.runs.bench import Bench
from greencheck_grader.text import printable
from greencheck_grader.trees.litter import is_litter

SHOWN_LOG_CHARACTERS = 3000
_APPEAL = "A script can be wrong. To appeal, tell your instructor the gate, your reason and this submission's id, {}."


def _bench(home: Path) -> Bench:
    os.environ["GREENCHECK_CACHE"] = str(home / "cache")  # root's own is closed to the other user
    return Bench(jobs=1, use_cache=False, cold=True)


def check_lab(packed: Path, home: Path) -> None:
    """When the image is built. What the lab's `setup` installs stays in the image."""
    with _bench(home) as bench:
        confine_to_other_user(bench)
        Grader(unpack(packed), bench).require_sound()


def grade(packed: Path, home: Path) -> Report:
    try:
        material = unpack(packed)
        with _bench(home) as bench:
            confine_to_other_user(bench)
            tree = _entry(home / "submission").read(material.starters["starter"], bench.scratch, ())
            report = Grader(material, bench).grade(tree)
    except GraderError as error:
        report = failed(error)
    write_atomically(home / "results/results.json", msgspec.json.format(msgspec.json.encode(results(report))))
    return report


def _entry(folder: Path) -> Entry:
    """Files that were uploaded one by one are laid over the starter."""
    inside = [path for path in sorted(folder.iterdir()) if not is_litter(path.name) and not path.is_symlink()]
    if not inside or any(path.is_dir() for path in inside):
        return Entry("", paths=[folder])
    return Entry("", uploads={path.name: path for path in inside})


def results(report: Report) -> dict[str, Any]:
    grade, logs = report.grade, {gate.name: gate.verdict.log for gate in report.judged}
    said = [*grade.notes, *outcome(grade)]
    if grade.bonus:
        said.append(f"Bonus: {grade.bonus}.")
    said += [f"For a person to look at ({flag.code}): {flag.reason}" for flag in grade.review]
    said += [_APPEAL.format(grade.inputs["submission"][:12])] if grade.gates else []
    return {
        **({} if grade.score is None else {"score": grade.score}),
        "output": printable("\n\n".join(said)),
        **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
        "stdout_visibility": "hidden",
        "extra_data": msgspec.to_builtins(grade),
        "tests": [_test(name, gate, logs[name]) for name, gate in grade.gates.items()],
    }


def _test(name: str, gate: GateResult, log: str) -> dict[str, Any]:
    output = explanation(gate.reason, gate.evidence, gate.hint)
    if gate.outcome == "fail" and log and not any(item.test for item in gate.evidence):
        output += f"\n\n{printable(log[-SHOWN_LOG_CHARACTERS:])}"
    if gate.outcome == "skipped":  # Gradescope knows only passed and failed
        return {"name": f"{name} (skipped)", "output": output}
    counts = gate.role != "stretch" and gate.weight
    return {
        "name": f"{name} (optional)" if gate.role == "stretch" else name,
        "status": "passed" if gate.outcome == "pass" else "failed",
        **({"score": gate.points, "max_score": gate.weight} if counts else {}),
        "output": output,
    }
