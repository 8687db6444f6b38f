"""What all the runs of one invocation share: a scratch folder, the toolchain, and the processor."""

import contextlib
import os
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from greencheck_grader.files import remove_folder
from greencheck_grader.runs.cache import cache_folder, prune_hourly
from greencheck_grader.runs.process import close_idle_wardens, start_warden
from greencheck_grader.runs.sandbox.choice import Sandbox, choose
from greencheck_grader.runs.sandbox.policy import ROOT_SECRETS, Policy, simplified
from greencheck_grader.runs.toolchain import Toolchain
from greencheck_grader.trees.store import Store


def furnish(folder: Path) -> None:
    for name in ("home", "tmp", "report"):
        (folder / name).mkdir(parents=True)


class Bench:
    def __init__(self, jobs: int | None = None, use_cache: bool = True, cold: bool = False) -> None:
        self.jobs = jobs or os.cpu_count() or 1
        self.use_cache = use_cache
        self.cold = cold  # whether every fast path is off
        self.scratch = Path(tempfile.mkdtemp(prefix="greencheck-")).resolve()
        self.toolchain = Toolchain(self.scratch)
        self.store = Store(self.scratch / "store")
        self.sandbox = Sandbox()
        self._readable: tuple[str, ...] = ()
        self._hidden: tuple[str, ...] = ()
        start_warden()
        self._entrance = threading.Lock()
        self._seats = threading.Semaphore(self.jobs)

    def confine(self, kind: str, required: bool, private: Iterable[Path]) -> None:
        """Choose the sandbox. `private` paths stay hidden even where they lie in a system or toolchain folder."""
        with self.folder() as folder:
            self.sandbox = choose(kind, folder, required)
        secrets = ROOT_SECRETS if os.geteuid() == 0 else ()
        hidden = [*map(str, [*private, self.scratch, cache_folder(), Path.home()]), *secrets]
        self._readable, self._hidden = simplified(self.toolchain.readable, hidden)

    def policy(self, folder: Path, network: bool, also: Iterable[str] = ()) -> Policy:
        return Policy((*self._readable, *also), self._hidden, str(folder), network)

    def __enter__(self) -> "Bench":
        return self

    def __exit__(self, *_: object) -> None:
        close_idle_wardens()
        remove_folder(self.scratch)
        prune_hourly()

    @contextlib.contextmanager
    def folder(self) -> Iterator[Path]:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        try:
            furnish(folder)
            yield folder
        finally:
            remove_folder(folder)

    @contextlib.contextmanager
    def turn(self, alone: bool = False) -> Iterator[None]:
        """At most `jobs` runs at a time. A run that goes alone takes every seat."""
        with contextlib.ExitStack() as seats:
            with self._entrance:
                for _ in range(self.jobs if alone else 1):
                    seats.enter_context(self._seats)
            yield
