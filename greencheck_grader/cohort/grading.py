"""Grading every entry. Each grade is saved as it is made, so a run that is killed loses only those under way."""

import contextlib
import hashlib
import itertools
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import msgspec

from greencheck_grader.cohort.entries import Entry, find_entries
from greencheck_grader.cohort.roster import read_roster, with_roster
from greencheck_grader.errors import GraderError, LabError
from greencheck_grader.files import write_atomically
from greencheck_grader.grade import Grade
from greencheck_grader.grading.grader import Grader, Progress, Report, failed
from greencheck_grader.ledger import LEDGER, LOCK, STAMP, Row, folder_name, read_ledger, row_of
from greencheck_grader.reports.saving import make_output_folder, save
from greencheck_grader.rubric.material import Material, gather
from greencheck_grader.rubric.reading import RubricFile, read_rubric
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.cache import result_key
from greencheck_grader.runs.parallel import in_parallel
from greencheck_grader.runs.reports import read_capped
from greencheck_grader.text import printable
from greencheck_grader.trees.archive import unpack
from greencheck_grader.trees.submission import Submission
from greencheck_grader.trees.tree import Tree

MAX_BULK_BYTES = 20 * 2**30


@dataclass(frozen=True)
class Cohort:
    out: Path
    rows: list[Row]
    earlier: list[Row]  # as the last finished run left them
    reused: int


def grade_cohort(
    rubric: Path,
    folder: Path,
    out: Path,
    *,
    roster: Path | None = None,
    ref: str | None = None,
    jobs: int | None = None,
    use_cache: bool = True,
    cold: bool = False,
    sandbox: str = "auto",
    scheduler: str | None = None,
    progress: Progress = lambda doing: None,
) -> Cohort:
    file = read_rubric(rubric)
    with Bench(jobs, use_cache, cold) as bench, contextlib.ExitStack() as held:
        if out.resolve() == folder.resolve():
            raise GraderError(
                "The grades would be written among the submissions.", "Name another folder with --out."
            )
        entries = _entries(folder, bench.scratch, file, out, roster)
        material = _material(file, bench.scratch, entries)
        entries = [entry for entry in entries if not set(entry.paths) & set(material.paths)]
        for entry in entries:
            entry.ref = entry.ref or ref
        out = make_output_folder(out, folder)
        held.enter_context(_sole_writer(out))
        earlier = []
        with contextlib.suppress(GraderError):
            earlier = read_ledger(out)
        if scheduler:
            from greencheck_grader.cohort.cluster import Cluster, Job

            job = Job(material, sandbox, use_cache, cold, [folder.resolve(), out])
            cluster = held.enter_context(Cluster(scheduler, job))
            check, grade, jobs = cluster.require_sound, cluster.grade, jobs or cluster.threads
        else:
            bench.confine(sandbox, True, [*material.private_paths, folder, out])
            grader = Grader(material, bench)
            check, grade, jobs = grader.require_sound, grader.grade, bench.jobs
        try:
            progress("checking the lab")
            check()
        except LabError as error:  # in a first run, each student's row says so instead
            if (out / LEDGER).exists():
                raise LabError(
                    error.reason, f"{error.hint} The earlier grades are untouched.", error.output
                ) from None
        entry_grader = _EntryGrader(material, bench, out, grade)
        done = itertools.count(1)

        def row_for(entry: Entry) -> Row:
            row = entry_grader.row_for(entry)
            progress(_bar(next(done), len(entries)))
            return row

        progress(_bar(0, len(entries)))
        rows = list(in_parallel(row_for, entries, jobs))
        return Cohort(out, rows, earlier, len(entry_grader.reused))


def _bar(done: int, total: int) -> str:
    filled = 30 * done // total
    return f"[{'#' * filled}{'-' * (30 - filled)}] {done}/{total} graded"


def _entries(folder: Path, scratch: Path, file: RubricFile, out: Path, roster: Path | None) -> list[Entry]:
    if folder.is_file():
        unpack(folder, scratch / "bulk", MAX_BULK_BYTES)
        folder = scratch / "bulk"
    if not folder.is_dir():
        raise GraderError(
            f"There is no folder of submissions at {folder}.", "Name a folder, or a bulk download's zip."
        )
    entries = find_entries(folder.resolve(), [out.resolve(), file.path])
    entries = with_roster(entries, read_roster(roster, entries)) if roster else entries
    if not entries:
        raise GraderError(f"{folder} holds no submissions.", "It needs a folder or a zip for each student.")
    return sorted(entries, key=lambda entry: (entry.student.casefold(), entry.student))


def _material(file: RubricFile, scratch: Path, entries: list[Entry]) -> Material:
    """A pinned commit is the same in every history that has it, so any student's will do."""
    if file.rubric.starter.commit and not file.rubric.starter.source:
        for path in (path for entry in entries for path in entry.paths):
            with contextlib.suppress(GraderError):
                return gather(file, scratch, Submission(path, scratch))
    return gather(file, scratch)


@contextlib.contextmanager
def _sole_writer(out: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(out / LOCK).acquire(blocking=False)
    except Timeout:
        raise GraderError(
            f"Another cohort run is writing to {out}.", "Wait for it, or use another --out."
        ) from None
    with lock:
        for draft in (*out.glob(".????????????????.tmp"), *out.glob("*/.????????????????.tmp")):
            draft.unlink()  # left by a run that was killed
        yield


class _EntryGrader:
    """Grades an entry into its folder, unless the grade there is of the same files, lab and machine."""

    def __init__(self, material: Material, bench: Bench, out: Path, grade: Callable[[Tree], Report]) -> None:
        self._material, self._bench, self._out, self._grade = material, bench, out, grade
        machine = (bench.toolchain.fingerprint, asdict(bench.sandbox))
        self._course = result_key(material.file.id, material.id, machine)
        self.reused: list[str] = []

    def row_for(self, entry: Entry) -> Row:
        if entry.is_missing:
            student = printable(entry.student)
            return Row(student=student, folder=folder_name(student), status="missing", ids=entry.ids)
        try:
            grade = self._graded(entry, make_output_folder(self._out / folder_name(entry.student), self._out))
        except Exception as error:  # one student's trouble never costs another a grade
            grade = failed(error).grade
        return row_of(entry.student, entry.ids, grade)

    def _graded(self, entry: Entry, out: Path) -> Grade:
        material = self._material
        try:
            with self._bench.folder() as scratch:
                tree = entry.read(material.starters["starter"], scratch, material.paths)
        except Exception as error:
            report = failed(error, lab=material.rubric.name)
        else:
            saved = read_capped(out / "grade.json")
            if self._bench.use_cache and read_capped(out / STAMP) == self._stamp(tree, saved):
                self.reused.append(entry.student)
                return msgspec.json.decode(saved, type=Grade)
            report = self._grade(tree)
        (out / STAMP).unlink(missing_ok=True)
        save(report, out, with_private=True)
        if not report.error:
            write_atomically(out / STAMP, self._stamp(tree, report.grade.to_json()))
        return report.grade

    def _stamp(self, tree: Tree, grade: bytes) -> bytes:
        return hashlib.sha256(f"{self._course} {tree.id} ".encode() + grade).hexdigest().encode()
