"""Turning the instructor's material into a Lab for each accepted version of the starter."""

import posixpath
import re

from greencheck_grader.errors import LabError
from greencheck_grader.lab import Lab
from greencheck_grader.rubric.material import Material
from greencheck_grader.rubric.model import Rubric
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.launching import Command, Launcher
from greencheck_grader.runs.results import TestId
from greencheck_grader.runs.setup import Setup
from greencheck_grader.runs.suite import Suite
from greencheck_grader.syntax.languages import commented_out_tests, tokens
from greencheck_grader.syntax.switches import switched_off
from greencheck_grader.trees.layout import Layout
from greencheck_grader.trees.manifests import changed_manifests, without_watching
from greencheck_grader.trees.tree import Tree, folders_above


class Course:
    def __init__(self, material: Material, bench: Bench) -> None:
        self.material = material
        self.rules = material.rubric.rules()
        self.labs = {version: _lab(material, tree, bench) for version, tree in material.starters.items()}
        self.lab = self.labs["starter"]

    def version_of(self, submission: Tree) -> str:
        """The version whose tests are nearest to the submission's."""

        def lines(tree: Tree, lab: Lab) -> set[str]:
            texts = (tree.text(path) for path in lab.layout.roles(tree).tests)
            return {" ".join(tokens(line)) for text in texts for line in text.splitlines()}

        def distance(version: str) -> int:
            lab = self.labs[version]
            return len(lines(lab.starter, lab) ^ lines(lab.prepared(submission), lab))

        return min(self.labs, key=distance) if len(self.labs) > 1 else "starter"


def _lab(material: Material, shipped: Tree, bench: Bench) -> Lab:
    rubric, given = material.rubric, shipped.changed(material.overlay)
    if not given.under(rubric.root):
        hint = "Check `workdir`." if shipped else "Check starter.from."
        raise LabError(f"The starter has no files{f' in {rubric.root}' if rubric.root else ''}.", hint)
    layout = Layout(rubric.src, rubric.tests, rubric.root, rubric.test, given)
    command = Command(
        test=without_watching(rubric.test),
        workdir=rubric.root,
        timeout=rubric.timeout,
        env=rubric.env,
        memory=rubric.max_memory_mb * 2**20,
        network=rubric.network,
        report=rubric.report,
        readable=material.readable,
        modules=_python_modules(given, layout),
    )
    setup = Setup(rubric.setup, given, rubric.root, rubric.env, bench) if rubric.setup else None
    switched_on, unruled = _skipped_tests(rubric, given, layout)
    return Lab(
        name=rubric.name,
        kind=rubric.kind,
        shipped=shipped,
        overlay=material.overlay,
        switched_on=switched_on,
        unruled=unruled,
        layout=layout,
        solved=_solved(material, shipped, layout),
        material=material.folders,
        optional=[
            re.compile(group.match) for group in rubric.groups if group.enabled and group.role != "required"
        ],
        suite=Suite(Launcher(command, setup, bench), fast=not bench.cold),
        bench=bench,
    )


def _solved(material: Material, shipped: Tree, layout: Layout) -> Tree | None:
    solution, tree = material.rubric.solution, material.solution_commit
    if isinstance(solution, str) and solution in material.folders:
        return shipped.changed(material.folders[solution])
    if tree is None:
        return None
    # Only its production code and dependencies: a solution branch's tests often differ from the starter's.
    roles = layout.roles(tree)
    code = roles.source | layout.helpers(tree, roles) | layout.starter.source
    solved = shipped.changed({path: tree.get(path) for path in code})
    return solved.changed(changed_manifests(shipped, tree, layout.workdir))


def _python_modules(starter: Tree, layout: Layout) -> tuple[str, ...]:
    """The top-level names under which the starter's production code is imported."""
    names = set()
    for path in layout.starter.source:
        packages = [folder for folder in folders_above(path) if f"{folder}/__init__.py" in starter]
        if path.endswith(".py"):
            names.add(posixpath.basename(packages[-1] if packages else path.removesuffix(".py")))
    return tuple(sorted(names))


def _skipped_tests(
    rubric: Rubric, starter: Tree, layout: Layout
) -> tuple[frozenset[tuple[str, ...]], list[tuple[str, int]]]:
    """The switched-off tests that count, and those that the rubric has yet to rule on."""
    off = switched_off(starter, layout.starter.with_tests)
    unruled = [] if rubric.skipped_tests else [(path, block.line) for path, block in off]
    if not rubric.starter.full_tests and (
        not rubric.skipped_tests or (rubric.skipped_tests == "run" and not off)
    ):
        tests = sorted(layout.starter.tests)
        unruled += [(path, line) for path in tests for line in commented_out_tests(path, starter.text(path))]

    def counts(test: TestId) -> bool:
        excepted = any(
            re.search(pattern, name) for pattern in rubric.skipped_tests_except for name in test.spellings
        )
        return (rubric.skipped_tests == "run") != excepted

    return frozenset(block.name for path, block in off if counts(TestId(path, block.name))), unruled
