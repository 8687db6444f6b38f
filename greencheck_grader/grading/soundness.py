"""The lab is checked before any student is."""

import posixpath
import re
from collections.abc import Callable

from greencheck_grader.attempt import Attempt
from greencheck_grader.errors import LabError, did_you_mean
from greencheck_grader.lab import Lab
from greencheck_grader.rubric.model import Rule
from greencheck_grader.runs import diagnosis
from greencheck_grader.runs.fast.together import run_together
from greencheck_grader.runs.parallel import in_parallel
from greencheck_grader.runs.results import SuiteRun
from greencheck_grader.text import count_of
from greencheck_grader.trees.manifests import OTHER_MANIFESTS
from greencheck_grader.trees.tree import folders_above

_WELL_KNOWN = re.compile("pytest|numpy|pandas|flask|django|fastapi|requests|hypothesis|scipy|yaml")
_NODE_RUNNERS = ("node:test", "jest", "vitest", "mocha", "jasmine")
_INSTALL = "Install it where the grader runs, or have the rubric's `setup` install it."


def require_sound(lab: Lab, rules: list[Rule]) -> None:
    _require_settled_rubric(lab, rules)
    if lab.solved and not lab.reference[1].manifests:
        run_together(lab.suite, [lab.starter, lab.reference[0]])
    runs: list[Callable[[], SuiteRun | None]] = [lambda: lab.starter_run, lab.reference_run]
    _, reference = in_parallel(lambda run: run(), runs, lab.bench.jobs)
    _require_tests_to_run(lab, reference or lab.starter_run, is_starter=lab.solved is None)
    for rule in rules:
        rule.gate.check_lab(lab)
    if lab.solved is not None:
        _require_solution_to_pass(Attempt(lab, lab.solved), rules)


def _require_settled_rubric(lab: Lab, rules: list[Rule]) -> None:
    if (
        lab.kind != "write-tests"
        and not lab.layout.starter.inline
        and not any(map(lab.layout.matches_tests, lab.starter))
    ):
        names = {
            name for path in lab.starter.under(lab.layout.workdir) for name in (path, *folders_above(path))
        }
        hint = did_you_mean("tests", names) or "List the folders or files that hold its tests."
        raise LabError("`tests` matches no file of the starter.", hint)
    if lab.unruled:
        path, line = lab.unruled[0]
        raise LabError(
            f"The starter ships {count_of(len(lab.unruled), 'test')} switched off (the first at {path}:{line}), "
            "and the rubric does not say whether they count.",
            'Add skipped-tests = "run" or "ignore" at the top of the rubric. If they are commented out and '
            'should count, put the whole test files in a folder, and name it under [starter] as full-tests = "FOLDER".',
        )
    if lab.kind == "write-tests" and not any(rule.weight for rule in rules if rule.role != "stretch"):
        raise LabError(
            "Nothing in this write-tests lab carries weight.", "Add [[mutants]] for the tests to find."
        )


def _require_tests_to_run(lab: Lab, run: SuiteRun, is_starter: bool) -> None:
    """On the starter, a missing program or module may be the very thing that students are to write."""
    command = lab.suite.command.test

    def is_homework(name: str) -> bool:
        return is_starter and lab.layout.matches_src(
            posixpath.normpath(posixpath.join(lab.layout.workdir, name))
        )

    for program in diagnosis.missing_programs(run):
        if not run.tests and not is_homework(program):
            raise LabError(
                f"`{command}` needs {program}, which was not found.",
                f"Check its spelling. {_INSTALL}",
                run.output,
            )
    listed = "\n".join(
        lab.starter.text(path) for path in lab.starter if OTHER_MANIFESTS.fullmatch(posixpath.basename(path))
    )
    for module in diagnosis.missing_modules(run):
        is_listed = re.search(rf"""(?mi)(^|[\[,]\s*["']){re.escape(module)}\b""", listed)
        is_package = is_listed or run.runner in _NODE_RUNNERS or _WELL_KNOWN.fullmatch(module)
        if is_package and not (is_starter and module in lab.suite.command.modules):
            raise LabError(
                f"`{command}` needs the package {module}, which is not installed.", _INSTALL, run.output
            )
    if run.denial:
        raise LabError(
            "The sandbox refused something that the lab's tests try to do.", run.denial, run.output
        )
    if diagnosis.found_no_tests(run) and lab.kind != "write-tests":
        raise LabError(
            f"`{command}` finds no tests in the starter.", "Check `test` and `workdir`.", run.output
        )
    if foreign := lab.starter_run.foreign:
        raise LabError(
            f"The tests import {foreign[0]} from a copy installed on this machine, not from the code under test.",
            'Uninstall that copy, or use setup = "pip install -e ." so that each run installs its own.',
        )


def _require_solution_to_pass(solution: Attempt, rules: list[Rule]) -> None:
    lab = solution.lab
    if lab.kind == "write-tests" and not solution.changed_tests:
        return
    if lab.kind == "implement" and not any(
        map(lab.layout.matches_src, solution.tree.differences(lab.starter))
    ):
        hint = (
            "Check the spelling in `src`, and that the solution's folder has the same layout as the starter."
        )
        raise LabError("The solution changes no file that `src` matches.", hint)
    for rule in rules:
        if rule.role == "required" and rule.gate.proves_the_solution:
            verdict = rule.gate.judge(solution)
            if verdict.outcome == "fail":
                details = f"{verdict.reason}\n{verdict.private_log or verdict.log}"
                hint = "Mend the solution, the tests or the rubric. No student is graded until it passes."
                raise LabError(f"The lab's own solution fails the required gate {rule.name}.", hint, details)
