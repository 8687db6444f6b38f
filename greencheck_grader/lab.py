"""The instructor's material for one version of a lab, and what running it has shown."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from greencheck_grader.once import Memo, once
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.results import SuiteRun, TestId, TestResult
from greencheck_grader.runs.suite import Suite
from greencheck_grader.syntax.inline import spliced
from greencheck_grader.syntax.outline import Block
from greencheck_grader.syntax.switches import switch_on
from greencheck_grader.syntax.watching import Watched
from greencheck_grader.trees.layout import Layout, Roles
from greencheck_grader.trees.manifests import changed_manifests, scripts_that_end
from greencheck_grader.trees.tidy import tidied
from greencheck_grader.trees.tree import File, Tree, encode

Kind = Literal["implement", "refactor", "write-tests"]


@dataclass(frozen=True)
class Lab:
    name: str
    kind: Kind
    shipped: Tree  # the starter as students get it
    overlay: Tree  # the instructor's files that every tree gets
    switched_on: frozenset[tuple[str, ...]]  # skipped tests that count
    unruled: Sequence[tuple[str, int]]  # the places of skipped tests that the rubric does not rule on
    layout: Layout
    solved: Tree | None  # the starter with the solution laid over it
    material: Mapping[str, Tree]  # the folders that gates name, less those that a self-check lacks
    optional: Sequence[re.Pattern[str]]  # the tests of scored and stretch groups
    suite: Suite
    bench: Bench
    shared: Memo[Any] = field(default_factory=Memo)  # for what a gate or flag works out once for all students

    def prepared(self, tree: Tree) -> Tree:
        """A starter, solution or submission as it is run."""
        tree = scripts_that_end(tidied(tree, self.shipped).changed(self.overlay))
        return (
            switch_on(tree, self.layout.roles(tree).with_tests, self.switched_on)
            if self.switched_on
            else tree
        )

    def with_starter_tests(self, tree: Tree, roles: Roles) -> Tree:
        given = self.layout.starter
        tree = tree.changed({path: self.starter.get(path) for path in roles.tests | given.tests})
        inline = (roles.inline | given.inline) & tree.keys()
        return tree.changed(
            {path: encode(spliced(path, tree.text(path), self.starter.text(path))) for path in inline}
        )

    def with_test_files(self, tree: Tree, files: Mapping[str, File | bytes]) -> Tree:
        """`tree` with these versions of the starter's test files. Of a source file, only the tests are taken."""
        given, inline = Tree().changed(files), self.layout.starter.inline
        whole = {path: file for path, file in files.items() if path not in inline}
        parts = {
            p: encode(spliced(p, tree.text(p), given.text(p))) for p in inline & given.keys() & tree.keys()
        }
        return tree.changed({**whole, **parts})

    def suite_for(self, tree: Tree) -> Suite:
        return self.suite.for_submission(changed_manifests(self.starter, tree, self.layout.workdir))

    @once
    def cold(self) -> "Lab":
        """The same lab with no fast path."""
        return replace(self, suite=self.suite.cold)

    @once
    def starter(self) -> Tree:
        return self.prepared(self.shipped)

    @once
    def starter_run(self) -> SuiteRun:
        return self.suite.run(self.starter)

    @once
    def watched(self) -> Watched:
        return Watched(self.starter, self.layout.starter.with_tests, self.layout.starter.source)

    def reference_run(self, changes: Mapping[str, File | bytes] | None = None) -> SuiteRun | None:
        """The starter's tests, with any changes, on the solution. A refactoring's starter is its own solution."""
        if self.solved is None and self.kind == "implement":
            return None
        tree, suite = self.reference
        return suite.run(self.with_test_files(tree, changes or {}))

    @once
    def reference(self) -> tuple[Tree, Suite]:
        """The solution's code with the starter's tests, and the suite that has its dependencies."""
        solved = self.prepared(self.solved) if self.solved else self.starter
        tree = self.with_starter_tests(solved, self.layout.roles(solved))
        suite = self.suite_for(solved)
        return tree, suite if suite.manifests else self.suite

    def is_optional(self, test: TestId) -> bool:
        return any(pattern.search(name) for pattern in self.optional for name in test.spellings)

    def is_optional_block(self, path: str, block: Block) -> bool:
        return self.is_optional(TestId(path, block.name))

    @once
    def known_tests(self) -> list[TestId]:
        """The starter's tests, by a runner's names. Without a solution, a file that does not load has none."""
        if reference := self.reference_run():
            unsolved = [test for test in reference.failures if test.name and self.is_optional(test.id)]
            return reference.passed + [test.id for test in unsolved]
        return [test.id for test in self.starter_run.tests if test.outcome != "skip"]

    @once
    def required_tests(self) -> list[TestId]:
        return [test for test in self.known_tests if not self.is_optional(test)]

    @once
    def optional_files(self) -> set[str]:
        """Files in which every test is optional."""
        tests = [*self.known_tests, *(TestId(path, block.name) for path, block in self.watched.tests)]
        return {test.file for test in tests} - {test.file for test in tests if not self.is_optional(test)}

    @once
    def all_optional(self) -> bool:
        files = {test.file for test in self.known_tests} | {path for path, _ in self.watched.tests}
        return bool(self.optional and files) and files == self.optional_files

    def is_excused(self, failure: TestResult) -> bool:
        if failure.name:
            return self.is_optional(failure.id)
        return bool(self.optional) and (failure.file in self.optional_files or self.all_optional)

    def is_green(self, run: SuiteRun) -> bool:
        """Exit 0, or red for the sake of optional tests alone."""
        if run.ok or not self.optional or run.stopped:
            return run.ok
        return bool(run.failures) and not run.cut_short and all(map(self.is_excused, run.failures))
