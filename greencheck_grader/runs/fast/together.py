"""Running several trees of one student's, or of the instructor's, in one process, each from a folder of its own."""

import posixpath
import shlex
from collections.abc import Sequence
from dataclasses import replace

from greencheck_grader.runs.fast import COPIES
from greencheck_grader.runs.fast.isolation import DEFERS, node_keeps_to_itself, python_keeps_to_itself
from greencheck_grader.runs.fast.shortcuts import Shortcut
from greencheck_grader.runs.results import SuiteRun, TestResult, Ticks
from greencheck_grader.runs.suite import Suite
from greencheck_grader.runs.toolchain import PROBES
from greencheck_grader.trees.tree import Tree

SECONDS = 2  # a slower suite gains nothing here
SECONDS_FOR_JEST = 10

Shared = tuple[SuiteRun, list[str] | None]  # the run, and each copy's exit status if the runner has one


def run_together(suite: Suite, plain: Sequence[Tree], watched: Tree | None = None) -> None:
    """Teach `suite` these trees' results, if that is safe. The first tree runs before any other has loaded."""
    distinct = {tree.id: tree for tree in (*plain[:1], *filter(None, [watched]), *plain[1:])}
    trees = [tree for tree in distinct.values() if not suite.knows(tree)]
    shortcuts = [found for tree in trees if suite.fast and (found := suite.launcher.shortcut(tree))]
    if len(trees) < 2 or len(shortcuts) < len(trees):
        return
    shared = None
    if all(shortcut.forks_pytest for shortcut in shortcuts):
        if all(map(python_keeps_to_itself, plain)):
            shared = _in_turn(suite, trees, suite.command.test, SECONDS)
    elif all(node_keeps_to_itself(tree, DEFERS) for tree in plain):
        if all(shortcut.node_files for shortcut in shortcuts):
            shared = _as_suites(suite, trees, shortcuts)
        elif all(shortcut.is_plain_jest for shortcut in shortcuts) and not suite.command.workdir:
            shared = _in_turn(suite, trees, _node("together-jest.cjs"), SECONDS_FOR_JEST)
    if not shared:
        return
    run, statuses = shared
    if run.stopped or run.cut_short or run.foreign:
        return
    for at, tree in enumerate(trees):
        tests, broken = _of_copy(run.tests, at), _of_copy(run.broken, at)
        status = int(any(test.outcome == "fail" for test in tests))
        if tests and not broken and (statuses is None or statuses[at] == str(status)):
            own = SuiteRun(
                status, "", run.seconds / len(trees), runner=run.runner, tests=tests, shortcut=True
            )
            suite.learn(tree, replace(own, ticks=run.ticks if tree is watched else Ticks()))


def _in_turn(suite: Suite, trees: Sequence[Tree], command: str, seconds: float) -> Shared | None:
    """A whole session of the runner for each copy."""
    env = suite.command.env | {COPIES: "\n".join(_folders(suite, trees))}
    run = _run_copies(suite, trees, command, env, seconds)
    statuses = run.output.rpartition(COPIES)[2].split()
    return (run, statuses) if run.ok and len(statuses) == len(trees) else None


def _as_suites(suite: Suite, trees: Sequence[Tree], shortcuts: Sequence[Shortcut]) -> Shared | None:
    """node:test has one session for a process, so each file becomes a suite that is named by its place."""
    folders = zip(_folders(suite, trees), shortcuts, strict=True)
    files = [posixpath.join(folder, path) for folder, found in folders for path in found.node_files]
    run = _run_copies(suite, trees, _node("together.cjs", *files), suite.command.env, SECONDS)
    expected = {(str(place), path.partition("/")[0]) for place, path in enumerate(files)}
    if run.broken or {(test.name[0], test.file.partition("/")[0]) for test in run.tests} != expected:
        return None
    return replace(run, tests=tuple(replace(test, name=test.name[1:]) for test in run.tests)), None


def _node(probe: str, *arguments: str) -> str:
    return shlex.join(["exec", "node", str(PROBES / "node" / probe), *arguments])


def _folders(suite: Suite, trees: Sequence[Tree]) -> list[str]:
    return [posixpath.join(f"copy{at}", suite.command.workdir) for at in range(len(trees))]


def _run_copies(
    suite: Suite, trees: Sequence[Tree], command: str, env: dict[str, str], seconds: float
) -> SuiteRun:
    copies = Tree(
        {path: file for at, tree in enumerate(trees) for path, file in tree.inside(f"copy{at}").items()}
    )
    return suite.with_command(command, env=env, workdir="", timeout=min(seconds, suite.command.timeout)).run(
        copies
    )


def _of_copy(results: Sequence[TestResult], at: int) -> tuple[TestResult, ...]:
    prefix = f"copy{at}/"
    return tuple(
        replace(test, file=test.file.removeprefix(prefix)) for test in results if test.file.startswith(prefix)
    )
