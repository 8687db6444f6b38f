"""The output folder. A student may have planted links in it, and none is written through."""

import os
import re
import shutil
from pathlib import Path

import msgspec

from greencheck_grader.appeals.ruling import Ruling
from greencheck_grader.errors import GraderError
from greencheck_grader.files import write_atomically
from greencheck_grader.grade import Grade
from greencheck_grader.grading.grader import Report
from greencheck_grader.reports.document import as_markdown, as_page
from greencheck_grader.reports.feedback import feedback, how_to_appeal
from greencheck_grader.runs.reports import read_capped
from greencheck_grader.text import printable

GATE_FILES = ("mutation-report.json",)  # what `Verdict.files` may hold, so that a stale one is removed
# We only ever replace a `logs` or `private` folder that holds this file, or a link in its place.
_OURS = ".greencheck"
# Left out of logs, so that a regrade rewrites them only where something changed.
_TIMINGS = re.compile(r"(?<![\w.])\d{1,6}(\.\d{1,9})?(?= ?m?s\b)|(?<=duration_ms )[\d.]+")


def make_output_folder(out: Path, submission: Path) -> Path:
    """Create `out`. Within the submission, a link on the way to it gives way to a real folder."""
    inside, folder = submission.resolve(), Path("/")
    try:
        for part in Path(os.path.abspath(out)).parts[1:]:
            step = folder / part
            if folder.is_relative_to(inside) and step.is_symlink():
                step.unlink()
            if not step.is_dir():
                step.mkdir(exist_ok=True)
            folder = step.resolve()
    except OSError as error:
        hint = "Name a folder that you can write to with --out."
        raise GraderError(f"The output folder {out} cannot be made: {error.strerror}.", hint) from None
    return folder


def save(report: Report, out: Path, with_private: bool, student: str | None = None) -> None:
    logs = {f"{gate.name}.log": gate.verdict.log for gate in report.judged}
    private = {f"{gate.name}.log": gate.verdict.private_log for gate in report.judged}
    private["error.log"] = report.error.output if report.error else ""
    private["changes.diff"] = report.changes
    if report.private:
        private["evidence.json"] = msgspec.json.format(msgspec.json.encode(report.private)).decode()
    _replace_folder(out / "logs", logs)
    _replace_folder(out / "private", private if with_private else {})
    files = {name: data for gate in report.judged for name, data in gate.verdict.files.items()}
    for name in {*GATE_FILES, *files}:
        replace_file(out / name, files.get(name))
    save_feedback(out, report.grade, student or out.name)
    replace_file(out / "grade.json", report.grade.to_json())


def save_feedback(out: Path, grade: Grade, student: str, ruling: Ruling | None = None) -> None:
    blocks = feedback(grade, student, ruling) + how_to_appeal(grade, student)
    replace_file(out / "feedback.md", as_markdown(blocks).encode())
    replace_file(out / "feedback.html", as_page(blocks).encode())


def replace_file(path: Path, data: bytes | None) -> None:
    """Whatever lies there gives way to `data`, or for None to nothing."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    if data is None:
        path.unlink(missing_ok=True)
    elif read_capped(path) != data:
        write_atomically(path, data)


def _replace_folder(folder: Path, texts: dict[str, str]) -> None:
    texts = {name: text for name, text in texts.items() if text}
    if folder.is_symlink():
        folder.unlink()
    elif (folder / _OURS).exists():
        shutil.rmtree(folder)
    if texts and not folder.exists():
        folder.mkdir(mode=0o700)
        (folder / _OURS).touch()
    for name, text in texts.items() if folder.is_dir() else ():
        text = _TIMINGS.sub("_", text) if name.endswith(".log") else text
        write_atomically(folder / name.replace(":", "-"), printable(text).encode())
