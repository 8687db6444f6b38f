"""Loaded first by each Python process of a test run. The lab's Python may be as old as 3.8."""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False  # `typing` takes a third as long to import as Python does to start
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


class _Watch:
    """Imports its module when a watched test first uses it."""

    def __getattr__(self, name: str) -> Any:
        import greencheck_watch

        return getattr(greencheck_watch, name)


class _RunnerHooks:
    """Adds our reporter to a test runner as the runner is imported."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in ("unittest", "_pytest.config") else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_hook(module: ModuleType) -> None:
                execute(module)
                __import__("greencheck_unittest" if name == "unittest" else "greencheck_pytest").install(
                    module
                )

            spec.loader.exec_module = execute_and_hook  # type: ignore[method-assign]
        return spec


def _run_the_one_we_hide() -> None:
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if folder != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if "GREENCHECK_REPORT" in os.environ:
    vars(builtins)["__greencheck__"] = _Watch()
    sys.meta_path.insert(0, _RunnerHooks())
_run_the_one_we_hide()
