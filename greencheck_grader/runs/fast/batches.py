"""Trying many mutants in one warm process.

A batch may only say "killed", and only if the failing test passes again on the restored code. Every other
mutant is left to be run from real files. A process that dies decides nothing about the mutant that it held.
"""

import json
import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from greencheck_grader.runs.fast.isolation import node_keeps_to_itself
from greencheck_grader.runs.parallel import in_parallel
from greencheck_grader.runs.suite import Suite
from greencheck_grader.runs.toolchain import PROBES
from greencheck_grader.trees.layout import CODE
from greencheck_grader.trees.tree import Tree, suffix

PLAN = ".greencheck-mutants.json"
FEWEST_WORTH_A_PROCESS = 4
_PYTEST_HOOK = re.compile(r"def pytest_|pytest_plugins")


class Change(NamedTuple):
    path: str
    start: int
    end: int
    text: str


def run_batches(suite: Suite, tree: Tree, changes: Sequence[Change], jobs: int) -> tuple[set[int], set[int]]:
    """The numbers of the changes that were killed, and of those that seemed to hang."""
    killed: set[int] = set()
    hung: set[int] = set()
    shortcut, workdir = suite.launcher.shortcut(tree), suite.command.workdir
    lab = tree.under(workdir)
    code = [lab.text(path) for path in lab if CODE.fullmatch(suffix(path))]
    if shortcut and shortcut.forks_pytest and not any(map(_PYTEST_HOOK.search, code)):
        command, ending = suite.command.test, ".py"
    elif shortcut and shortcut.node_files and node_keeps_to_itself(lab):
        command, ending = f"exec node {shlex.quote(str(PROBES / 'node/mutants.cjs'))}", "js"
    else:
        return killed, hung
    env = suite.command.env | {"GREENCHECK_MUTANTS": PLAN}
    batch = suite.with_command(command, env=env, timeout=10 * suite.command.timeout)
    prefix = f"{workdir}/" if workdir else ""
    eligible = [
        at
        for at, change in enumerate(changes)
        if change.path.endswith(ending) and change.path.startswith(prefix)
    ]

    def work_through(waiting: list[int]) -> None:
        while len(waiting) >= FEWEST_WORTH_A_PROCESS:
            plan = {
                "files": list(lab),
                "tests": shortcut.node_files if shortcut else (),
                "mutants": [[at, changes[at].path.removeprefix(prefix), *changes[at][1:]] for at in waiting],
            }
            run = batch.run_afresh(tree.changed({posixpath.join(workdir, PLAN): json.dumps(plan).encode()}))
            told = {
                int(test.name[0]): test.outcome
                for test in run.tests
                if test.file == "" and test.name[0].isdecimal()
            }
            told = {at: told[at] for at in waiting if at in told}
            killed.update(at for at, outcome in told.items() if outcome == "fail")
            hung.update(at for at, outcome in told.items() if outcome == "unfinished")
            waiting = [at for at in waiting if at not in told] if told else []

    shares = max(1, min(jobs, len(eligible) // 20))
    list(in_parallel(work_through, [eligible[start::shares] for start in range(shares)], shares))
    return killed, hung
