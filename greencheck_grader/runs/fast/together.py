"""Running several trees of one student's, or of the instructor's, in one Node process, each from a folder of its own."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from greencheck_grader.runs.fast.shortcuts import keeps_to_itself
from greencheck_grader.runs.results import SuiteRun, Ticks
from greencheck_grader.runs.suite import Suite
from greencheck_grader.runs.toolchain import PROBES
from greencheck_grader.trees.tree import Tree

SECONDS = 2  # a slower suite gains nothing here
# A late error fails a whole process, and we could not tell whose it was.
_DEFERS = re.compile(r"\b(async|await|Promise|then|set(Timeout|Immediate)|queueMicrotask)\b|import\s*\(")


def run_together(suite: Suite, plain: Sequence[Tree], watched: Tree | None = None) -> None:
    """Teach `suite` these trees' results, if that is safe. The first tree runs before any other has loaded."""
    trees = [
        tree
        for tree in {t.id: t for t in (plain[0], watched or plain[0], *plain[1:])}.values()
        if not suite.knows(tree)
    ]
    shortcuts = [suite.launcher.shortcut(tree) for tree in trees] if suite.fast and len(trees) > 1 else [None]
    files = [shortcut.node_files if shortcut else () for shortcut in shortcuts]
    if not all(files) or not all(keeps_to_itself(tree, _DEFERS) for tree in plain):
        return
    places = [(at, path) for at, paths in enumerate(files) for path in paths]
    paths = [posixpath.join(f"copy{at}", suite.command.workdir, path) for at, path in places]
    command = shlex.join(["exec", "node", str(PROBES / "node/together.cjs"), *paths])
    copies = Tree(
        {path: file for at, tree in enumerate(trees) for path, file in tree.inside(f"copy{at}").items()}
    )
    run = suite.with_command(command, workdir="", timeout=min(SECONDS, suite.command.timeout)).run(copies)
    origins = {(test.name[0], test.file.partition("/")[0]) for test in run.tests}
    expected = {(str(place), f"copy{at}") for place, (at, _) in enumerate(places)}
    if run.stopped or run.cut_short or run.broken or origins != expected:
        return
    for at, tree in enumerate(trees):
        own = (test for test in run.tests if test.file.startswith(f"copy{at}/"))
        tests = tuple(replace(test, file=test.file.partition("/")[2], name=test.name[1:]) for test in own)
        status, ticks = (
            int(any(test.outcome == "fail" for test in tests)),
            run.ticks if tree is watched else Ticks(),
        )
        suite.learn(
            tree,
            SuiteRun(status, "", run.seconds, runner=run.runner, tests=tests, ticks=ticks, shortcut=True),
        )
