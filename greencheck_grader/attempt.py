"""One submission to one lab: the trees that gates build from it, and their runs."""

import json
import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from greencheck_grader.lab import Lab
from greencheck_grader.mutation.engine import Mutant
from greencheck_grader.once import Memo, once
from greencheck_grader.runs.diagnosis import failed_to_build
from greencheck_grader.runs.fast.together import run_together
from greencheck_grader.runs.results import SuiteRun, TestId, TestResult
from greencheck_grader.syntax.inline import inline_tests, spliced
from greencheck_grader.syntax.switches import without_tests
from greencheck_grader.trees.manifests import PACKAGE, package, with_starter_scripts
from greencheck_grader.trees.tree import File, Tree, encode, folders_above
from greencheck_grader.trees.units import with_added_units


@dataclass(frozen=True)
class Tested:
    tree: Tree
    run: SuiteRun
    own_settings: bool = False
    without_optional: bool = False


class Attempt:
    def __init__(self, lab: Lab, submission: Tree, jobs: int = 1) -> None:
        self.lab = lab
        self.jobs = jobs  # how many of its runs may go at once
        self.shared: Memo[Any] = Memo()  # for what several flags need to know
        self._submission = submission
        self.tree = lab.prepared(submission)
        self.roles = lab.layout.roles(self.tree)
        self.suite = lab.suite_for(self.tree)

    @once
    def cold(self) -> "Attempt":
        """The same attempt with no fast path, to confirm bad news."""
        if not self.suite.fast:
            return self
        twin = Attempt(self.lab.cold, self._submission, self.jobs)
        twin.suite = self.suite.cold
        return twin

    @once
    def production(self) -> frozenset[str]:
        """The source files, and the helpers outside `src` that they import."""
        return self.roles.source | self.lab.layout.helpers(self.tree, self.roles)

    def tests_in(self, tree: Tree, path: str) -> str:
        """The text of a test file, or of the tests within a source file."""
        is_source = path in self.roles.source or path in self.lab.layout.starter.source
        return inline_tests(path, tree.text(path)) if is_source else tree.text(path)

    @once
    def changed_tests(self) -> list[str]:
        starter, tests = self.lab.starter, self.roles.with_tests | self.lab.layout.starter.with_tests
        changed = (path for path in self.tree.differences(starter) if path in tests)
        return [path for path in changed if self.tests_in(starter, path) != self.tests_in(self.tree, path)]

    @once
    def revert(self) -> Mutant:
        starter, given = self.lab.starter, self.lab.layout.starter
        added = self.production - starter.keys()
        changes = {path: starter.data(path) for path in self.roles.source | given.source | added}
        for path in (self.roles.inline | given.inline) & starter.keys():
            changes[path] = encode(spliced(path, starter.text(path), self.tree.text(path)))
        return Mutant("src-revert", changes)

    @once
    def own(self) -> Tested:
        """The submission's own suite on its own code."""
        return self._tested(self.tree)

    @once
    def is_green(self) -> bool:
        return self.lab.is_green(self.own.run)

    @once
    def _strict_tree(self) -> Tree:
        return self.lab.with_starter_tests(self.tree, self.roles).changed(self._starter_settings())

    def run_ahead(self) -> None:
        """Run the default gates' trees at one go, where a fast path can."""
        strict, reverted = self._strict_tree, self.tree.changed(self.revert.changes)
        watched = self.lab.with_test_files(strict, self.lab.watched.files(tripwires=True))
        run_together(self.suite, [strict, self.tree, reverted], watched)

    @once
    def on_starter_tests(self) -> Tested:
        """The starter's tests and runner settings on the submission's code."""
        lab = self.lab
        lenient = lab.with_starter_tests(self.tree, self.roles)
        strict = self._tested(self._strict_tree)
        if (
            lab.is_green(strict.run)
            or (strict.tree.id == lenient.id and not self._module_formats())
            or not failed_to_build(strict.run)
        ):
            return strict
        # Honest code may build only under its own settings. They count if they leave the starter's code red.
        own = self._tested(lenient.changed(self._module_formats()))
        if not lab.is_green(own.run) and (joined := with_added_units(strict.tree, lab.starter, self.roles)):
            lenient, own = strict.tree, self._tested(joined)  # theirs may name tests that they moved
        if lab.kind == "implement" and lab.is_green(
            self.suite.run(lab.with_starter_tests(lenient.changed(self.revert.changes), self.roles))
        ):
            return strict
        return replace(own, own_settings=True) if lab.is_green(own.run) else strict

    @once
    def starter_test_problems(self) -> list[TestResult]:
        """Each required test of the starter's that was not seen to run and pass."""
        lab, run = self.lab, self.on_starter_tests.run
        if run.unobserved:
            return []
        problems = [failure for failure in run.failures if not lab.is_excused(failure)]
        problems += unseen(lab.required_tests, run)
        unknown = {broken.file for broken in lab.starter_run.broken} if not lab.reference_run() else set()
        silent = (
            unknown
            - {test.file for test in [*run.tests, *run.broken] if test.outcome != "skip"}
            - lab.optional_files
        )
        if any(test.file for test in run.tests) or not run.tests:
            problems += [
                TestResult(file, message="none of its tests ran")
                for file in sorted(silent & set(lab.starter))
            ]
        if not problems and run.cut_short and not lab.reference_run() and not lab.all_optional:
            problems.append(TestResult(message="the process ended before the tests did"))
        return problems

    @once
    def passes_starter_tests(self) -> bool:
        run = self.on_starter_tests.run
        return (
            not self.starter_test_problems and (bool(run.tests) or self.lab.is_green(run)) and not run.stopped
        )

    def watched_run(self, tripwires: bool) -> SuiteRun:
        """`on_starter_tests` again with each assertion watched and, with tripwires, each test made to fail."""
        return self.run_with(self.lab.watched.files(tripwires))

    def run_with(self, files: Mapping[str, bytes]) -> SuiteRun:
        """`on_starter_tests` again, with edited versions of some of the starter's test files."""
        tested = self.on_starter_tests
        return self.suite.run(self.like(tested, self.lab.with_test_files(tested.tree, files)))

    def like(self, tested: Tested, tree: Tree) -> Tree:
        """`tree`, less the optional tests if `tested` had to run without them."""
        return self._without_optional(tree) if tested.without_optional else tree

    def _without_optional(self, tree: Tree) -> Tree:
        files = {path: tree.text(path) for path in self.lab.layout.roles(tree).with_tests}
        is_optional = self.lab.is_optional_block
        return tree.changed(
            {p: encode(without_tests(p, text, partial(is_optional, p))) for p, text in files.items()}
        )

    def _module_formats(self) -> dict[str, bytes]:
        """If the student changed package.json's "type", the starter's test folders keep their own."""
        lab, path = self.lab, posixpath.join(self.lab.layout.workdir, PACKAGE)
        theirs, ours = (package(tree, path).get("type", "commonjs") for tree in (self.tree, lab.starter))
        folders = {posixpath.dirname(test) for test in lab.layout.starter.tests}
        folders -= {above for source in self.roles.source for above in ("", *folders_above(source))}
        marker = json.dumps({"type": ours}).encode()
        return {posixpath.join(folder, PACKAGE): marker for folder in folders} if theirs != ours else {}

    def _starter_settings(self) -> dict[str, File | bytes | None]:
        starter = self.lab.starter
        return {
            path: with_starter_scripts(starter, self.tree, path)
            if posixpath.basename(path) == PACKAGE
            else starter.get(path)
            for path in self.roles.settings | self.lab.layout.starter.settings
        }

    def _tested(self, tree: Tree) -> Tested:
        lab = self.lab
        run = self.suite.prove(tree, lab.is_green)
        if lab.optional and not lab.all_optional and (run.stopped or run.cut_short) and not lab.is_green(run):
            # An optional test that hangs or crashes the runner must not take the required ones with it.
            fewer = self._without_optional(tree)
            if lab.is_green(rerun := self.suite.prove(fewer, lab.is_green)):
                return Tested(fewer, rerun, without_optional=True)
        return Tested(tree, run)


def unseen(expected: Sequence[TestId], run: SuiteRun) -> list[TestResult]:
    """The expected tests that were skipped or never ran. Those that failed speak for themselves."""
    missing = Counter(expected) - Counter(test.id for test in run.tests if test.outcome != "skip")
    skipped = {test.id for test in run.tests if test.outcome == "skip"}
    # A name may hold a value that the code supplies, so a passing test under a new name stands in.
    renamed = Counter(test.file for test in (Counter(run.passed) - Counter(expected)).elements())
    functions = {_without_row(test) for test in run.passed}
    unloaded = {broken.file for broken in run.broken}
    problems = []
    for test in missing.elements():
        if test in skipped:
            problems.append(TestResult(test.file, test.name, "skip", "was skipped"))
        elif not run.cut_short and test.name[-1].endswith("]") and _without_row(test) in functions:
            continue  # a row of a table that the code supplies
        elif not run.cut_short and renamed[test.file] > 0:
            renamed[test.file] -= 1
        elif test.file not in unloaded:
            problems.append(TestResult(test.file, test.name, "unfinished", "did not run"))
    return problems


def _without_row(test: TestId) -> TestId:
    return TestId(test.file, (*test.name[:-1], test.name[-1].partition("[")[0]))
