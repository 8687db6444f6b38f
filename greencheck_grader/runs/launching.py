"""One run: check a tree out, give it its dependencies, run the command in the sandbox, and read the result."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.fast import COPIES, UNFIT
from greencheck_grader.runs.fast.forking import run_forked
from greencheck_grader.runs.fast.shortcuts import Shortcut, find_shortcut
from greencheck_grader.runs.go_cache import seed_go_cache
from greencheck_grader.runs.process import Finished
from greencheck_grader.runs.reports import read_run
from greencheck_grader.runs.results import SuiteRun
from greencheck_grader.runs.setup import Installed, Setup, link_products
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


@dataclass(frozen=True)
class Launcher:
    command: Command
    setup: Setup | None
    bench: Bench
    manifests: Tree = field(default_factory=Tree)  # the student's, where they differ from the starter's

    def shortcut(self, tree: Tree) -> Shortcut | None:
        installed = self.setup.installed(self.manifests) if self.setup else None
        if installed and installed.products is None:
            return None
        command, packages = self.command, installed.folder / "lab" if installed else None
        found = find_shortcut(command.test, command.env, tree, command.workdir, packages)
        # A pytest host loads the installed plugins outside any sandbox, so they must be the instructor's.
        return None if found and found.forks_pytest and self.manifests else found

    def launch(self, tree: Tree, observed: bool = True, alone: bool = False, fast: bool = False) -> SuiteRun:
        command, bench, setup = self.command, self.bench, self.setup
        installed = setup.installed(self.manifests) if setup else None
        if installed and installed.failure:
            return SuiteRun(**asdict(installed.failure), setup_failed=True)
        shared = installed if installed and installed.products is not None else None
        shortcut = self.shortcut(tree) if fast else None
        with bench.turn(alone), bench.folder() as folder:
            worktree, cwd = folder / "lab", folder / "lab" / command.workdir
            if (built := self._lay_out(tree, folder, shared)) and not built.ok:
                return read_run(built, folder / "report", worktree, [])
            virtualenv = setup.virtualenv(shared.folder if shared else folder) if setup else None
            env = bench.toolchain.environment(folder, virtualenv, observed) | command.env
            env |= {"GREENCHECK_ROOT": str(worktree), "GREENCHECK_MODULES": " ".join(command.modules)}
            readable = [*command.readable, *([str(shared.folder)] if shared else [])]
            if any(path.endswith("go.mod") for path in tree):
                readable += seed_go_cache(bench, tree, folder)
            policy = bench.policy(folder, command.network, readable)
            where = (policy, cwd, env, command.timeout, command.memory)
            if shortcut and shortcut.forks_pytest:
                finished = run_forked(bench, shortcut.command, *where)
            else:
                finished = bench.sandbox.run(shortcut.command if shortcut else command.test, *where)
            junit = self._junit_files(cwd, worktree)
            run = read_run(finished, folder / "report", worktree, junit) if finished else None
        if not run:
            return SuiteRun(UNFIT, "", 0) if COPIES in command.env else self.launch(tree, observed, alone)
        return replace(
            run, shortcut=bool(shortcut), denial="" if run.ok else bench.sandbox.denial(run.said, policy)
        )

    def _lay_out(self, tree: Tree, folder: Path, shared: Installed | None) -> Finished | None:
        """Make the worktree. If its setup builds the code and so cannot be shared, run that here."""
        worktree, cwd = folder / "lab", folder / "lab" / self.command.workdir
        self.bench.store.check_out(tree if shared else tree.changed(self.manifests), worktree)
        cwd.mkdir(parents=True, exist_ok=True)
        for name, text in _FENCES.items():
            (folder / name).write_text(text)
        built = None
        if shared:
            link_products(shared, folder)
        elif self.setup:
            built = self.setup.run_in(folder, trusted=False)
            for path in self.manifests.keys() & tree.keys():  # setup saw the student's; tests see the tree's
                if (worktree / path).resolve() == worktree / path and tree[path].mode != LINK:
                    (worktree / path).unlink(missing_ok=True)
                    (worktree / path).write_bytes(tree[path].data)
        for stale in self._junit_files(cwd, worktree):
            stale.unlink()
        return built

    def _junit_files(self, cwd: Path, worktree: Path) -> list[Path]:
        found: list[Path] = []
        for pattern in [self.command.report] if self.command.report else _USUAL_REPORTS:
            if (cwd / pattern).is_dir() or self.command.report:
                found += (cwd / pattern).rglob("*.xml") if (cwd / pattern).is_dir() else cwd.glob(pattern)
        return sorted(path for path in found if path.resolve().is_relative_to(worktree) and path.is_file())
