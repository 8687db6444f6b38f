"""Comparing rewritten tests with the starter's by what they notice, where their text cannot be compared."""

from typing import NamedTuple

from greencheck_grader.attempt import Attempt
from greencheck_grader.mutation.code import CodeMutant, mutants_of, sample
from greencheck_grader.mutation.killing import fates, timed_by
from greencheck_grader.runs.diagnosis import failed_to_build

MOST_PLANTED = 30


class Planted(NamedTuple):
    noticed: int  # by the student's tests
    let_through: CodeMutant | None  # one that only the starter's tests notice


def plant_bugs(attempt: Attempt) -> Planted:
    lab, own, given = attempt.lab, attempt.own, attempt.on_starter_tests
    every = [
        mutant for path in sorted(attempt.production) for mutant in mutants_of(path, own.tree.text(path))
    ]
    mutants = sample(every, MOST_PLANTED)
    results = fates(mutants, own.tree, attempt.suite, own.run, attempt.jobs)
    suite, inline = timed_by(attempt.suite, given.run), lab.layout.starter.inline
    tests = {path: given.tree[path] for path in inline & given.tree.keys()}

    def starter_notices(mutant: CodeMutant) -> bool:
        run = suite.run(lab.with_test_files(given.tree.changed(mutant.planted().changes), tests))
        return not (lab.is_green(run) or run.stopped or failed_to_build(run))

    survivors = (mutant for mutant, fate in zip(mutants, results, strict=True) if fate == "Survived")
    return Planted(results.count("Killed"), next(filter(starter_notices, survivors), None))
