"""Running a suite on code mutants, and what becomes of each."""

import re
from collections.abc import Sequence
from typing import Literal

from greencheck_grader.mutation.code import CodeMutant
from greencheck_grader.mutation.engine import Mutant, try_mutants
from greencheck_grader.runs.diagnosis import failed_to_build
from greencheck_grader.runs.fast.batches import Change, run_batches
from greencheck_grader.runs.fast.together import run_together
from greencheck_grader.runs.parallel import in_parallel
from greencheck_grader.runs.results import SuiteRun
from greencheck_grader.runs.suite import Suite
from greencheck_grader.syntax.languages import language_of
from greencheck_grader.trees.tree import Tree

MOST_TOGETHER = 12
Fate = Literal["Killed", "Survived", "Timeout", "CompileError"]  # as Stryker's reports name them
_DOES_NOT_PARSE = re.compile(r"(?i)(Syntax|Indentation) ?error|error TS\d|Failed to parse")


def notices(run: SuiteRun, baseline: SuiteRun) -> bool:
    """Whether a run is redder than the same suite without the bug, where optional tests may fail already."""
    newly_failing = {failure.id for failure in run.failures} - {failure.id for failure in baseline.failures}
    return not run.stopped and (not run.ok if baseline.ok else bool(newly_failing))


def timed_by(suite: Suite, baseline: SuiteRun) -> Suite:
    """With a timeout that is generous, so that only a hang meets it."""
    return suite.with_command(
        suite.command.test, timeout=min(suite.command.timeout, 2 + 4 * baseline.seconds)
    )


def fates(
    mutants: Sequence[CodeMutant], tree: Tree, suite: Suite, baseline: SuiteRun, jobs: int
) -> list[Fate]:
    timed = timed_by(suite, baseline)  # a hang is run again alone before it counts
    changes = [Change(mutant.path, mutant.start, mutant.end, mutant.padded) for mutant in mutants]
    killed, hung = run_batches(suite, tree, changes, jobs) if suite.fast and baseline.ok else (set(), set())
    found: list[Fate] = ["Killed"] * len(mutants)

    def try_from_real_files(numbers: list[int]) -> None:
        own = timed.for_submission(timed.manifests)  # so that these runs are forgotten with it
        planted = {number: mutants[number].planted() for number in numbers}
        run_together(own, [tree.changed(planted[number].changes) for number in numbers if number not in hung])
        seemed_to_hang = [planted[number] for number in hung.intersection(numbers)]

        def run(mutant: Mutant) -> SuiteRun:
            mutated = tree.changed(mutant.changes)
            first = None if mutant in seemed_to_hang else own.run(mutated)
            return (
                first
                if first and not first.stopped
                else own.launcher.launch(mutated, alone=True, fast=own.fast)
            )

        for number, trial in zip(numbers, try_mutants(planted.values(), run), strict=True):
            found[number] = _fate(mutants[number], trial.run, baseline)

    rest = [number for number in range(len(mutants)) if number not in killed]
    shares = jobs * (len(rest) // (jobs * MOST_TOGETHER) + 1)
    list(in_parallel(try_from_real_files, [rest[start::shares] for start in range(shares)], jobs))
    return found


def _fate(mutant: CodeMutant, run: SuiteRun, baseline: SuiteRun) -> Fate:
    if run.stopped:
        return "Timeout"
    if not notices(run, baseline):
        return "Survived"
    language = language_of(mutant.path)
    is_compiled = language is not None and language.grammar in ("go", "rust", "java", "c", "cpp")
    a_test_failed = any(test.outcome == "fail" for test in run.tests)
    unbuilt = failed_to_build(run) if is_compiled else _DOES_NOT_PARSE.search(run.said)
    return (
        "CompileError"
        if (unbuilt and not a_test_failed) or (run.could_not_start and not run.tests)
        else "Killed"
    )
