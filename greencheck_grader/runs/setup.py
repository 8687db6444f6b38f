"""Running the rubric's `setup`: once for each set of manifests, unless what it makes depends on the code."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from greencheck_grader.errors import GraderError, LabError
from greencheck_grader.files import remove_folder, write_atomically
from greencheck_grader.once import Memo
from greencheck_grader.runs import setup_environment
from greencheck_grader.runs.bench import Bench, furnish
from greencheck_grader.runs.cache import cache_folder, key_for, prune, size_of
from greencheck_grader.runs.process import Finished
from greencheck_grader.runs.reports import read_capped
from greencheck_grader.trees.manifests import NODE_LOCKS, OTHER_MANIFESTS, PACKAGE
from greencheck_grader.trees.tree import LINK, Tree, folders_above

SECONDS_FOR_SETUP = 900
MEMORY_FOR_SETUP = 8 * 2**30
_PACKAGES_ONLY = re.compile(
    r"node_modules|\.?v?env|vendor|\.bundle|\.yarn|\.pnp\..*|\.husky|\.git|__pycache__"
)
_NETWORK_TROUBLE = re.compile(
    r"ENOTFOUND|ETIMEDOUT|ECONN|EAI_AGAIN|ENETUNREACH|ENOSPC|\bE(40[13]|429|5\d\d)\b|HTTP (error )?(429|5\d\d)"
    r"|Retrying \(|timed out|Connection(Reset)?Error|name resolution|No space left"
)


@dataclass(frozen=True)
class Installed:
    folder: Path
    products: list[str] | None  # what setup added to the tree; None if each tree needs a setup of its own
    failure: Finished | None = None


class Setup:
    def __init__(self, command: str, starter: Tree, workdir: str, env: dict[str, str], bench: Bench) -> None:
        self.command = command
        self._starter, self._workdir, self._env, self._bench = starter, workdir, env, bench
        self._uses_python = bool(re.search(r"\b(pip|python|uv|poetry)", command)) or any(
            path.endswith(".py") and path.startswith(workdir) for path in starter
        )
        self._installed: Memo[Installed] = Memo()

    def virtualenv(self, folder: Path) -> Path | None:
        return folder / "env" if self._uses_python else None

    def installed(self, manifests: Tree) -> Installed:
        """The starter's setup, with a student's changed manifests laid over the starter."""
        installed = self._installed.get(manifests.id, lambda: self._install(manifests))
        try:
            os.utime(installed.folder.with_suffix(".json"))  # in use: not to be pruned
        except FileNotFoundError:
            return installed if installed.failure else self._install(manifests)
        return installed

    def run_in(self, folder: Path, trusted: bool) -> Finished:
        """Run the command on the tree in `folder`. `trusted` says that all of the tree is the instructor's."""
        if virtualenv := self.virtualenv(folder):
            setup_environment.make_virtualenv(self._bench.toolchain.python, virtualenv)
        env = self._bench.toolchain.environment(folder, virtualenv)
        env |= setup_environment.network_settings(folder / "home", with_credentials=trusted) | self._env
        policy = self._bench.policy(
            folder, network=True, also=setup_environment.local_sources(folder / "home", env)
        )
        try:
            cwd = folder / "lab" / self._workdir
            done = self._bench.sandbox.run(
                self.command, policy, cwd, env, SECONDS_FOR_SETUP, MEMORY_FOR_SETUP
            )
        finally:
            setup_environment.forget_network_settings(folder / "home")
        if not done.ok and (done.stopped or _NETWORK_TROUBLE.search(done.output)):
            reason = "`setup` could not reach its package registry, or ran out of time or space."
            raise GraderError(
                reason, "This is no fault of the submission. Grade it again later.", done.output
            )
        return done

    def _install(self, manifests: Tree) -> Installed:
        from filelock import FileLock

        tree = self._starter.changed(manifests)
        # npm looks upward for its manifest, so the labs of one repository can share an install.
        is_npm = re.fullmatch(r"npm (ci|i|install)( --[\w-]+)*", self.command)
        upward = is_npm and PACKAGE not in tree.under(self._workdir)
        where = os.path.dirname(self._workdir) if upward else self._workdir
        key = key_for(self.command, tree.id, where, self._env, self._bench.toolchain.fingerprint)
        folder, record = cache_folder() / "setups" / key, cache_folder() / "setups" / f"{key}.json"
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not (record.exists() and folder.exists()):
                done = self._afresh(tree, folder, trusted=not manifests)
                if not done.ok and manifests:
                    # The student's manifest is the cause only if the starter's works now and theirs fails again.
                    with self._bench.folder() as control:
                        self._require(self._afresh(self._starter, control, trusted=True))
                    done = self._afresh(tree, folder, trusted=False)
                if not done.ok:
                    remove_folder(folder)
                    return Installed(folder, [], done if manifests else self._require(done))
                remove_folder(folder / "home/.npm")
                made = {"products": _products(tree, folder), "bytes": size_of(folder)}
                write_atomically(record, msgspec.json.encode(made))
                prune()
            return Installed(folder, msgspec.json.decode(record.read_bytes())["products"])

    def _afresh(self, tree: Tree, folder: Path, trusted: bool) -> Finished:
        remove_folder(folder)
        furnish(folder)
        self._bench.store.check_out(tree, folder / "lab")
        return self.run_in(folder, trusted)

    def _require(self, done: Finished) -> Finished:
        if not done.ok:
            hint = "Run it in a fresh copy of the starter, and mend the command or the starter."
            if "npm ci" in self.command and "lock" in done.output:
                hint = 'The lock file is missing or stale: commit a fresh one, or use setup = "npm install".'
            raise LabError(f"`setup` ({self.command}) fails on the starter.", hint, done.output)
        return done


def _added(tree: Tree, root: Path) -> Iterator[str]:
    for folder in {"", *(above for path in tree for above in folders_above(path))}:
        if (root / folder).is_dir():
            paths = (os.path.join(folder, name) for name in os.listdir(root / folder))
            yield from (path for path in paths if path not in tree and not tree.under(path))


def _products(tree: Tree, folder: Path) -> list[str] | None:
    """What setup added, if that is all other people's packages. A build would hold the starter's code."""
    root = folder / "lab"
    edited = [
        path for path, file in tree.items() if file.mode != LINK and read_capped(root / path) != file.data
    ]
    products = []
    for path in sorted([*_added(tree, root), *edited]):
        name = os.path.basename(path)
        if _PACKAGES_ONLY.fullmatch(name) and (root / path).is_dir() == (not name.startswith(".pnp")):
            products.append(path)
        elif name not in (PACKAGE, *NODE_LOCKS) and not OTHER_MANIFESTS.fullmatch(name):
            return None
    environments = [folder / "env", *(root / path for path in products)]
    origins = (found for env in environments for found in env.glob("lib/*/site-packages/*/direct_url.json"))
    return None if any(root.as_uri().encode() in read_capped(origin) for origin in origins) else products


def link_products(installed: Installed, folder: Path) -> None:
    """Give a run the installed packages. Their top folders are real, since runners keep caches in them."""
    pairs = [(installed.folder / "lab" / path, folder / "lab" / path) for path in installed.products or ()]
    if (home := installed.folder / "home").resolve() == home:
        pairs += [(kept, folder / "home" / kept.name) for kept in home.glob("*")]
    for source, target in pairs:
        if source.name == ".git" or os.path.lexists(target) or target.parent.resolve() != target.parent:
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_symlink() or not source.is_dir():
            target.symlink_to(source)
            continue
        target.mkdir()
        for entry in os.scandir(source):
            # A link is copied as it is, so that one to a workspace's package leads into this worktree.
            os.symlink(os.readlink(entry) if entry.is_symlink() else entry.path, target / entry.name)
