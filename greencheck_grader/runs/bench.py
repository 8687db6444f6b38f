"""What all the runs of one invocation share: a scratch folder, the toolchain, and the processor."""

import contextlib
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from greencheck_grader.runs.toolchain import Toolchain
from greencheck_grader.trees.store import Store


def remove_folder(folder: Path) -> None:
    """Tests may leave folders that even their owner cannot enter."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        from subprocess import DEVNULL, call

        call(["chmod", "-R", "u+rwx", folder], stderr=DEVNULL)
        call(["rm", "-rf", folder], stderr=DEVNULL)


class Bench:
    def __init__(self, jobs: int | None = None, use_cache: bool = True) -> None:
        self.jobs = jobs or os.cpu_count() or 1
        self.use_cache = use_cache
        self.toolchain = Toolchain()
        self.scratch = Path(tempfile.mkdtemp(prefix="greencheck-")).resolve()
        self.store = Store(self.scratch / "store")
        self._entrance = threading.Lock()
        self._seats = threading.Semaphore(self.jobs)

    def __enter__(self) -> "Bench":
        return self

    def __exit__(self, *_: object) -> None:
        remove_folder(self.scratch)

    @contextlib.contextmanager
    def folder(self) -> Iterator[Path]:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        try:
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
