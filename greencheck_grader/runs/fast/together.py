"""Running several trees of one student's, or of the instructor's, in one process, each from a folder of its own."""

import posixpath
import shlex
from collections.abc import Sequence
from dataclasses import replace

from greencheck_grader.runs.fast import COPIES
from greencheck_grader.runs.fast.isolation import DEFERS, node_keeps_to_itself, python_keeps_to_itself
from greencheck_grader.runs.results import SuiteRun, TestResult, Ticks
from greencheck_grader.runs.suite import Suite
from greencheck_grader.runs.toolchain import PROBES
from greencheck_grader.trees.tree import Tree

SECONDS = 2  # a slower suite gains nothing here


def run_together(suite: Suite, plain: Sequence[Tree], watched: Tree | None = None) -> None:
    """Teach `suite` these trees' results, if that is safe. The first tree runs before any other has loaded."""
    distinct = {tree.id: tree for tree in (*plain[:1], *filter(None, [watched]), *plain[1:])}
    trees = [tree for tree in distinct.values() if not suite.knows(tree)]
    shortcuts = [found for tree in trees if suite.fast and (found := suite.launcher.shortcut(tree))]
    if len(trees) < 2 or len(shortcuts) < len(trees):
        return
    copies = Tree(
        {path: file for at, tree in enumerate(trees) for path, file in tree.inside(f"copy{at}").items()}
    )
    folders = [posixpath.join(f"copy{at}", suite.command.workdir) for at in range(len(trees))]
    changes = {"workdir": "", "timeout": min(SECONDS, suite.command.timeout)}
    if all(shortcut.node_files for shortcut in shortcuts):
        if not all(node_keeps_to_itself(tree, DEFERS) for tree in plain):
            return
        files = [
            posixpath.join(folders[at], path)
            for at, found in enumerate(shortcuts)
            for path in found.node_files
        ]
        run = suite.with_command(
            shlex.join(["exec", "node", str(PROBES / "node/together.cjs"), *files]), **changes
        ).run(copies)
        expected = {(str(place), path.partition("/")[0]) for place, path in enumerate(files)}
        is_whole = {(test.name[0], test.file.partition("/")[0]) for test in run.tests} == expected
        results, statuses = [replace(test, name=test.name[1:]) for test in run.tests], None
    elif all(shortcut.forks_pytest for shortcut in shortcuts) and all(map(python_keeps_to_itself, plain)):
        env = suite.command.env | {COPIES: "\n".join(folders)}
        run = suite.with_command(suite.command.test, env=env, **changes).run(copies)
        results, statuses = list(run.tests), run.output.rpartition(COPIES)[2].split()
        is_whole = run.ok and len(statuses) == len(trees)
    else:
        return
    if not is_whole or run.stopped or run.cut_short or run.foreign or (run.broken and statuses is None):
        return
    for at, tree in enumerate(trees):
        tests = _of_copy(results, f"copy{at}/")
        status = int(any(test.outcome == "fail" for test in tests))
        if (
            tests
            and not _of_copy(run.broken, f"copy{at}/")
            and (statuses is None or statuses[at] == str(status))
        ):
            ticks = run.ticks if tree is watched else Ticks()
            own = SuiteRun(
                status,
                "",
                run.seconds / len(trees),
                runner=run.runner,
                tests=tests,
                ticks=ticks,
                shortcut=True,
            )
            suite.learn(tree, own)


def _of_copy(results: Sequence[TestResult], prefix: str) -> tuple[TestResult, ...]:
    return tuple(
        replace(test, file=test.file.removeprefix(prefix)) for test in results if test.file.startswith(prefix)
    )
