"""Running a lab's test command on a tree. Equal trees run once."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from greencheck_grader.once import Memo
from greencheck_grader.runs import cache
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.go_cache import seed_go_cache
from greencheck_grader.runs.process import Finished
from greencheck_grader.runs.reports import read_run
from greencheck_grader.runs.results import SuiteRun
from greencheck_grader.runs.setup import Setup, link_products
from greencheck_grader.trees.manifests import scripts_behind
from greencheck_grader.trees.tree import LINK, Tree

# pytest and Node look for settings in every folder above the lab's. These end the search.
_FENCES = {"pytest.ini": "", "package.json": "{}"}
_USUAL_REPORTS = ("target/surefire-reports", "build/test-results")  # Maven's and Gradle's


@dataclass(frozen=True)
class Command:
    test: str
    workdir: str
    timeout: float
    env: dict[str, str]
    memory: int
    network: bool
    report: str | None  # a pattern for the JUnit XML that the command writes
    readable: tuple[str, ...]  # beyond the toolchain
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

    def with_command(self, test: str) -> "Suite":
        """Another command, with the same dependencies, limits and sandbox."""
        return Suite(replace(self.command, test=test), self._setup, self._bench, self.manifests)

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
        command, bench, setup = self.command, self._bench, self._setup
        installed = setup.installed(self.manifests) if setup else None
        if installed and installed.failure:
            return SuiteRun(**asdict(installed.failure), setup_failed=True)
        shared = installed if installed and installed.products is not None else None
        with bench.turn(alone), bench.folder() as folder:
            worktree, cwd = folder / "lab", folder / "lab" / command.workdir
            bench.store.check_out(tree.changed(self.manifests) if setup and not shared else tree, worktree)
            cwd.mkdir(parents=True, exist_ok=True)
            for name, text in _FENCES.items():
                (folder / name).write_text(text)
            if shared:
                link_products(shared, folder)
            elif setup and not (built := self._set_up_in(setup, tree, folder)).ok:
                return read_run(built, folder / "report", worktree, [])
            for stale in self._junit_files(cwd, worktree):
                stale.unlink()
            virtualenv = setup.virtualenv(shared.folder if shared else folder) if setup else None
            scripts = scripts_behind(command.test, tree, command.workdir) if observed else ""
            env = bench.toolchain.environment(folder, virtualenv, scripts) | command.env
            env |= {"GREENCHECK_ROOT": str(worktree), "GREENCHECK_MODULES": " ".join(command.modules)}
            warm = seed_go_cache(bench, folder) if any(path.endswith("go.mod") for path in tree) else []
            policy = bench.policy(
                folder, command.network, [*command.readable, *warm, *([str(shared.folder)] if shared else [])]
            )
            finished = bench.sandbox.run(command.test, policy, cwd, env, command.timeout, command.memory)
            run = read_run(finished, folder / "report", worktree, self._junit_files(cwd, worktree))
        return run if run.ok else replace(run, denial=bench.sandbox.denial(run.said, policy))

    def _recall_or_run(self, tree: Tree) -> SuiteRun:
        bench, setup = self._bench, self._setup and self._setup.command
        machine = (bench.toolchain.fingerprint, asdict(bench.sandbox))
        key = cache.result_key(tree.id, self.manifests.id, asdict(self.command), setup, machine)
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
        built = setup.run_in(folder, trusted=False)
        for path in self.manifests.keys() & tree.keys():
            target = folder / "lab" / path
            if target.resolve() == target and target.is_file() and tree[path].mode != LINK:
                target.write_bytes(tree[path].data)
        return built

    def _junit_files(self, cwd: Path, worktree: Path) -> list[Path]:
        found: list[Path] = []
        for pattern in [self.command.report] if self.command.report else _USUAL_REPORTS:
            found += (cwd / pattern).rglob("*.xml") if (cwd / pattern).is_dir() else cwd.glob(pattern)
        return sorted(path for path in found if path.resolve().is_relative_to(worktree) and path.is_file())
