"""Damage a validator's input in many small ways, and see which of them it lets through."""

import itertools
import os
import queue
import re
import tempfile
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.mutation.copies import Copy
from greencheck_grader.mutation.engine import Fate, Mutant, try_mutants
from greencheck_grader.mutation.placeholder import PLACEHOLDER, substitute
from greencheck_grader.mutation.plan import Planned, plan_mutants
from greencheck_grader.mutation.report import KEPT_FOLDER, OUTPUT_HEAD, MutationReport
from greencheck_grader.mutation.target import Target
from greencheck_grader.runs.process import Finished, run_command

BUILD_ERROR = "build_error"
NOTHING_PARSES = (
    "No mutant left its file present and parsable, so this run tested only the gate's parser. "
    "Try --structured."
)


class _Bench:
    """Runs the gate on changed copies. There are as many copies as runs at one time."""

    def __init__(self, gate: str, target: Target, scratch: Path, workdir: Path, timeout: float) -> None:
        self._gate, self._target, self._workdir, self._timeout = gate, target, workdir, timeout
        self._holders = map(scratch.joinpath, map(str, itertools.count()))
        self._idle: queue.SimpleQueue[Copy] = queue.SimpleQueue()

    def run(self, changes: Mapping[str, bytes | None]) -> Finished:
        try:
            copy = self._copy_with(changes)
        except OSError as error:
            return Finished(1, f"The copy could not be made: {error}", 0.0, stopped=BUILD_ERROR)
        path = str(copy.path)
        finished = run_command(substitute(self._gate, path), cwd=self._workdir, timeout=self._timeout)
        self._idle.put(copy)
        return replace(finished, output=finished.output.replace(path, PLACEHOLDER)[:OUTPUT_HEAD])

    def _copy_with(self, changes: Mapping[str, bytes | None]) -> Copy:
        try:
            copy = self._idle.get_nowait()
            # A new path for each run, or a gate that caches by path and time could answer for the last one.
            copy.move_to(next(self._holders))
            copy.become(changes)
        except (queue.Empty, OSError):  # none is free, or the gate left it beyond repair
            copy = Copy(self._target, next(self._holders))
            copy.become(changes)
        return copy


def mutate(
    gate: str,
    target: str | os.PathLike[str],
    *,
    workdir: str | os.PathLike[str] = ".",
    timeout: float = 120,
    workers: int = 4,
    limit: int | None = None,
    structured: bool = False,
    keep: bool = False,
    exclude: Collection[Path] = (),
    on_trial: Callable[[str, str], None] = lambda name, fate: None,
) -> MutationReport:
    """Run the shell command `gate`, unconfined, on an untouched copy of `target` and then on each mutant."""
    if PLACEHOLDER not in gate:
        raise GraderError(
            f"The gate has no {PLACEHOLDER}, so it would never see a mutant.",
            f"Write {PLACEHOLDER} where the input's path goes, as in: python check.py {PLACEHOLDER}",
        )
    if not timeout > 0 or workers < 1 or (limit is not None and limit < 1):
        raise GraderError("The timeout, the workers and the limit must each be above 0.")
    if keep and not os.access(KEPT_FOLDER + "/" if os.path.lexists(KEPT_FOLDER) else ".", os.W_OK):
        raise GraderError(f"{KEPT_FOLDER}/ cannot be written here.", "Run from another folder.")
    source = Target(Path(target), exclude)
    plan = plan_mutants(source.documents(), structured, limit)
    if not plan.total:
        raise GraderError(
            f"There is nothing to mutate in {target}.", "It needs a text file of up to 512 KiB."
        )
    report = MutationReport(gate, os.path.relpath(target), files=source.files, skipped=source.skipped)
    if not os.path.isdir(workdir):
        report.baseline_output_head = f"The workdir {workdir} is not a folder."
        return report

    with tempfile.TemporaryDirectory(prefix="greencheck-", ignore_cleanup_errors=True) as scratch:
        bench = _Bench(gate, source, Path(scratch).resolve(), Path(workdir), timeout)
        started = time.monotonic()
        baseline = bench.run({})
        copy_seconds = time.monotonic() - started - baseline.seconds
        _record_baseline(report, baseline, timeout)
        if not baseline.ok:
            return report
        report.mutants_total, report.partial = plan.total, len(plan.chosen) < plan.total
        # Each further worker costs one more copy, which a quick gate on a large target never earns back.
        while copy_seconds > 0.1 and workers > 1:
            if len(plan.chosen) * baseline.seconds / (workers * (workers - 1)) > copy_seconds:
                break
            workers -= 1
        trials = try_mutants(
            map(Planned.build, plan.chosen), lambda mutant: bench.run(mutant.changes), workers
        )
        escapes = []
        with closing(trials):  # type: ignore[type-var]
            for planned, trial in zip(plan.chosen, trials, strict=True):
                fate = BUILD_ERROR if trial.run.stopped == BUILD_ERROR else trial.fate.value
                _record(report, planned, fate, trial.run.output)
                on_trial(planned.name, fate)
                if fate == Fate.ESCAPED.value:
                    escapes.append(planned)
    if all(planned.breaks_syntax() for planned in plan.chosen):
        report.warnings.append(NOTHING_PARSES)
    if keep:
        numbers = itertools.count(_last_kept_number() + 1)
        report.kept = [_keep(source, planned.build(), next(numbers)) for planned in escapes]
    return report


def _record_baseline(report: MutationReport, baseline: Finished, timeout: float) -> None:
    if baseline.stopped == BUILD_ERROR:
        raise GraderError(f"{baseline.output}.", "Check that the target is readable and the disk has room.")
    report.baseline_ok = baseline.ok
    if baseline.timed_out:
        report.baseline_output_head = f"Still running after {timeout:g} s; see --timeout.\n{baseline.output}"
    else:
        report.baseline_exit_code, report.baseline_output_head = baseline.exit_code, baseline.output


def _record(report: MutationReport, planned: Planned, fate: str, output: str) -> None:
    report.mutants_run += 1
    getattr(report, "build_errors" if fate == BUILD_ERROR else fate).append(planned.name)
    if fate == Fate.ESCAPED.value:
        report.escaped_detail.append({"mutant": planned.name, "gate_output_head": output})
    elif fate == Fate.CAUGHT.value and planned.breaks_syntax():
        report.syntax_only.append(planned.name)


def _last_kept_number() -> int:
    """Numbering goes on from an earlier run's, so that none of its copies is lost."""
    numbers = (path.name.partition("-")[0] for path in Path(KEPT_FOLDER).glob("*"))
    return max((int(number) for number in numbers if number.isdecimal()), default=0)


def _keep(target: Target, mutant: Mutant, number: int) -> str:
    label = re.sub(r"[^A-Za-z0-9.]+", "-", mutant.name)[:60].strip("-")
    holder = Path(KEPT_FOLDER, f"{number:03}-{label}")
    Copy(target, holder).become(mutant.changes)
    return holder.as_posix()
