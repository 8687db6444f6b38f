"""A lab's suite: equal trees run once, and bad news is seen twice."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from greencheck_grader.once import Memo, once
from greencheck_grader.runs import cache
from greencheck_grader.runs.launching import Command, Launcher
from greencheck_grader.runs.results import SuiteRun
from greencheck_grader.trees.tree import Tree


class Suite:
    def __init__(self, launcher: Launcher, fast: bool) -> None:
        self.launcher, self.fast = launcher, fast
        self._runs: Memo[SuiteRun] = Memo()
        self._proofs: Memo[SuiteRun] = Memo()
        self._labs: Suite | None = None  # the lab's, whose results hold for this one too
        self._quick: Suite | None = None  # the fast suite whose news this one confirms

    @property
    def command(self) -> Command:
        return self.launcher.command

    @property
    def manifests(self) -> Tree:
        return self.launcher.manifests

    @property
    def took_shortcuts(self) -> bool:
        return any(run.shortcut for run in list(self._runs.known.values()))

    def for_submission(self, manifests: Tree) -> "Suite":
        """A suite that knows this one's results, and keeps its own to itself."""
        suite = Suite(
            replace(self.launcher, manifests=manifests) if self.launcher.setup else self.launcher, self.fast
        )
        suite._labs = None if suite.manifests else self
        return suite

    def with_command(self, test: str, **changes: Any) -> "Suite":
        """Another command, with the same dependencies and sandbox."""
        return Suite(replace(self.launcher, command=replace(self.command, test=test, **changes)), self.fast)

    @once
    def cold(self) -> "Suite":
        """The same suite, always by the literal command."""
        suite = Suite(self.launcher, fast=False)
        suite._quick, suite._proofs = self, self._proofs
        return suite

    def run(self, tree: Tree) -> SuiteRun:
        return self._runs.get(tree.id, lambda: self._known(tree) or self._recall_or_run(tree))

    def knows(self, tree: Tree) -> bool:
        return tree.id in self._runs.known or self._known(tree) is not None

    def learn(self, tree: Tree, run: SuiteRun) -> None:
        self._runs.known.setdefault(tree.id, run)

    def run_afresh(self, tree: Tree) -> SuiteRun:
        return self.launcher.launch(tree, fast=self.fast)

    def prove(self, tree: Tree, is_good: Callable[[SuiteRun], bool] = lambda run: run.ok) -> SuiteRun:
        """Like `run`, but a hang must be seen again when run alone, and a failure again without our probes."""
        first = self.run(tree)
        if is_good(first) or first.setup_failed or (first.shortcut and not first.stopped):
            return first  # whoever acts on a shortcut's bad news asks the cold suite
        second = self._proofs.get(tree.id, lambda: self._repeat(tree, first))
        return replace(second, flaky=not first.stopped and not first.cached) if is_good(second) else second

    def _known(self, tree: Tree) -> SuiteRun | None:
        quick = self._quick._runs.known.get(tree.id) if self._quick else None
        labs = self._labs._runs.known.get(tree.id) if self._labs else None
        return self._proofs.known.get(tree.id) or labs or (quick if quick and not quick.shortcut else None)

    def _recall_or_run(self, tree: Tree) -> SuiteRun:
        bench, setup = self.launcher.bench, self.launcher.setup
        machine = (bench.toolchain.fingerprint, asdict(bench.sandbox), self.fast)
        key = cache.result_key(
            tree.id, self.manifests.id, asdict(self.command), setup and setup.command, machine
        )
        run = cache.recall(key) if bench.use_cache else None
        if not run:
            run = self.run_afresh(tree)
            cache.remember(key, run)
        return run

    def _repeat(self, tree: Tree, first: SuiteRun) -> SuiteRun:
        if first.stopped or first.ok:
            return self.launcher.launch(tree, alone=bool(first.stopped))
        quick = self._quick._runs.known.get(tree.id) if self._quick else None
        failed = {test.id for test in first.tests if test.outcome == "fail"}
        if quick and quick.shortcut and not first.cached and failed & {test.id for test in quick.failures}:
            return first  # the same test has failed twice
        plain = self.launcher.launch(tree, observed=False)
        if not plain.ok and not first.cached:
            return first
        second = self.launcher.launch(tree)
        return replace(plain, unobserved=True) if plain.ok and not second.ok else second
