"""Running a suite on code mutants, and what becomes of each."""

import re
from collections.abc import Sequence
from typing import Literal

from greencheck_grader.mutation.code import CodeMutant
from greencheck_grader.mutation.engine import Mutant, try_mutants
from greencheck_grader.runs.diagnosis import failed_to_build
from greencheck_grader.runs.fast.batches import Change, run_batches
from greencheck_grader.runs.results import SuiteRun
from greencheck_grader.runs.suite import Suite
from greencheck_grader.syntax.languages import language_of
from greencheck_grader.trees.tree import Tree

Fate = Literal["Killed", "Survived", "Timeout", "CompileError"]  # as Stryker's reports name them
_DOES_NOT_PARSE = re.compile(r"(?i)(Syntax|Indentation) ?error|error TS\d|Failed to parse")


def notices(run: SuiteRun, baseline: SuiteRun) -> bool:
    """Whether a run is redder than the same suite without the bug, where optional tests may fail already."""
    newly_failing = {failure.id for failure in run.failures} - {failure.id for failure in baseline.failures}
    return not run.stopped and (not run.ok if baseline.ok else bool(newly_failing))


def fates(
    mutants: Sequence[CodeMutant], tree: Tree, suite: Suite, baseline: SuiteRun, jobs: int
) -> list[Fate]:
    # Generous, so that only a hang meets it; and a hang is run again alone before it counts.
    limit = min(suite.command.timeout, 2 + 4 * baseline.seconds)
    timed = suite.with_command(suite.command.test, timeout=limit)
    changes = [Change(mutant.path, mutant.start, mutant.end, mutant.padded) for mutant in mutants]
    killed, hung = run_batches(suite, tree, changes, jobs) if suite.fast and baseline.ok else (set(), set())
    numbers = {id(mutant): number for number, mutant in enumerate(mutants)}
    rest = [mutant for number, mutant in enumerate(mutants) if number not in killed]
    hung_names = {mutants[number].name for number in hung}

    def run(mutant: Mutant) -> SuiteRun:
        planted = tree.changed(mutant.changes)
        first = None if mutant.name in hung_names else timed.run_afresh(planted)
        return (
            first
            if first and not first.stopped
            else timed.launcher.launch(planted, alone=True, fast=suite.fast)
        )

    found: list[Fate] = ["Killed"] * len(mutants)
    for mutant, trial in zip(rest, try_mutants(map(CodeMutant.planted, rest), run, jobs), strict=True):
        found[numbers[id(mutant)]] = _fate(mutant, trial.run, baseline)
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
