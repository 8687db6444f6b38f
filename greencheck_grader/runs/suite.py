"""Running a lab's test command on a tree. Equal trees run once."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from greencheck_grader.once import Memo
from greencheck_grader.runs import cache
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.process import Finished, run_command
from greencheck_grader.runs.reports import read_run
from greencheck_grader.runs.results import SuiteRun
from greencheck_grader.runs.setup import Setup, link_products
from greencheck_grader.trees.manifests import scripts_behind
from greencheck_grader.trees.tree import LINK, Tree

# pytest and Node look for settings in every folder above the lab's. These end the search.
_FENCES = {"pytest.ini": "", "package.json": "{}"}


@dataclass(frozen=True)
class Command:
    test: str
    workdir: str
    timeout: float
    env: dict[str, str]
    report: str | None  # a pattern for the JUnit XML that the command writes
    modules: tuple[str, ...]  # Python modules that must be imported from the worktree


class Suite:
    """The command, with one set of installed dependencies."""

    def __init__(
        self, command: Command, setup: Setup | None, bench: Bench, manifests: Tree | None = None
    ) -> None:
        self.command, self._setup, self._bench = command, setup, bench
        self.manifests = manifests or Tree()
        self._runs: Memo[SuiteRun] = Memo()
        self._proofs: Memo[SuiteRun] = Memo()

    def for_submission(self, manifests: Tree) -> "Suite":
        """A suite that starts out knowing this one's results, and keeps its own to itself."""
        suite = Suite(self.command, self._setup, self._bench, manifests if self._setup else None)
        if not suite.manifests:
            suite._runs.known.update(self._runs.known)
        return suite

    def run(self, tree: Tree) -> SuiteRun:
        return self._runs.get(tree.id, lambda: self._recall_or_run(tree))

    def prove(self, tree: Tree, is_good: Callable[[SuiteRun], bool] = lambda run: run.ok) -> SuiteRun:
        """Like `run`, but bad news must be seen twice: a hang when run alone, and a failure without our probes."""
        first = self.run(tree)
        if is_good(first) or first.setup_failed:
            return first
        second = self._proofs.get(tree.id, lambda: self._repeat(tree, first))
        return replace(second, flaky=not first.stopped and not first.cached) if is_good(second) else second

    def run_afresh(self, tree: Tree, observed: bool = True, alone: bool = False) -> SuiteRun:
        installed = self._setup.installed(self.manifests) if self._setup else None
        if installed and installed.failure:
            return SuiteRun(**asdict(installed.failure), setup_failed=True)
        with self._bench.folder() as folder, self._bench.turn(alone):
            worktree, home_of_packages = folder / "lab", folder
            if self._setup and installed and installed.products is None:
                if not (built := self._set_up_in(self._setup, tree, folder)).ok:
                    return read_run(built, folder / "report", worktree, [])
            else:
                self._bench.store.check_out(tree, worktree)
                home_of_packages = installed.folder if installed else folder
            virtualenv = self._setup.virtualenv(home_of_packages) if self._setup else None
            scripts = scripts_behind(self.command.test, tree, self.command.workdir) if observed else ""
            env = self._bench.toolchain.environment(folder, virtualenv, scripts)
            if installed and installed.products is not None:
                link_products(installed, folder)
            return self._test_in(folder, env)

    def _recall_or_run(self, tree: Tree) -> SuiteRun:
        setup = self._setup and self._setup.command
        key = cache.result_key(
            tree.id, self.manifests.id, asdict(self.command), setup, self._bench.toolchain.fingerprint
        )
        run = cache.recall(key) if self._bench.use_cache else None
        if not run:
            run = self.run_afresh(tree)
            cache.remember(key, run)
        return run

    def _repeat(self, tree: Tree, first: SuiteRun) -> SuiteRun:
        if first.stopped or first.ok:
            return self.run_afresh(tree, alone=bool(first.stopped))
        plain = self.run_afresh(tree, observed=False)
        if not plain.ok and not first.cached:
            return first
        second = self.run_afresh(tree)
        return replace(plain, unobserved=True) if plain.ok and not second.ok else second

    def _set_up_in(self, setup: Setup, tree: Tree, folder: Path) -> Finished:
        """For a setup that builds the code. It sees the student's manifests, and the tests see the tree's."""
        self._bench.store.check_out(tree.changed(self.manifests), folder / "lab")
        built = setup.run_in(folder, trusted=False)
        for path in self.manifests.keys() & tree.keys():
            target = folder / "lab" / path
            if target.resolve() == target and target.is_file() and tree[path].mode != LINK:
                target.write_bytes(tree[path].data)
        return built

    def _test_in(self, folder: Path, env: dict[str, str]) -> SuiteRun:
        command, worktree = self.command, folder / "lab"
        cwd = worktree / command.workdir
        cwd.mkdir(parents=True, exist_ok=True)
        for name, text in _FENCES.items():
            (folder / name).unlink(missing_ok=True)
            (folder / name).write_text(text)
        for stale in self._junit_files(cwd, worktree):
            stale.unlink()
        env = (
            env
            | command.env
            | {"GREENCHECK_ROOT": str(worktree), "GREENCHECK_MODULES": " ".join(command.modules)}
        )
        finished = run_command(command.test, cwd=cwd, env=env, timeout=command.timeout)
        return read_run(finished, folder / "report", worktree, self._junit_files(cwd, worktree))

    def _junit_files(self, cwd: Path, worktree: Path) -> list[Path]:
        if not self.command.report:
            return []
        folder = cwd / self.command.report
        found = folder.rglob("*.xml") if folder.is_dir() else cwd.glob(self.command.report)
        return sorted(path for path in found if path.resolve().is_relative_to(worktree) and path.is_file())
