"""The part of a pytest session that is the same for every lab, done once in the host."""

import atexit
import contextlib
import gc
import io
import itertools
import os
import sys
import tempfile
from importlib import metadata
from typing import Any


def warm_up() -> None:
    import pytest

    _read_plugins_once()
    _inspect_pytests_hooks_once()
    _search_pytest_for_fixtures_once()
    # One session on a test of our own loads what pytest imports late.
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        files = {
            "test_greencheck_warm.py": "def test_warm(monkeypatch):\n    assert 0",
            "pyproject.toml": "[tool.pytest.ini_options]",
        }
        for name, text in files.items():
            with open(os.path.join(folder, name), "w") as file:
                file.write(text)
        if (
            pytest.main([folder, "--capture=sys", "--tb=no", "--assert=plain"])
            != pytest.ExitCode.TESTS_FAILED
        ):
            sys.exit("this pytest cannot be warmed")
    sys.modules.pop("test_greencheck_warm", None)
    atexit._clear()
    gc.collect()
    gc.freeze()


def _read_plugins_once() -> None:
    installed, read_again = list(metadata.distributions()), metadata.distributions
    for package in installed:
        known: dict[str, object] = {"entry_points": package.entry_points}
        if any(entry.group == "pytest11" for entry in package.entry_points):
            known |= {"files": package.files, "metadata": package.metadata}
        package.__class__ = type("Distribution", (type(package),), known)
    metadata.distributions = lambda **search: read_again(**search) if search else iter(installed)


def _inspect_pytests_hooks_once() -> None:
    manager = sys.modules["_pytest.config"].PytestPluginManager
    parse, known = manager.parse_hookimpl_opts, {}

    def parse_hookimpl_opts(self: Any, plugin: Any, name: str) -> Any:
        if not getattr(plugin, "__name__", "").startswith("_pytest."):
            return parse(self, plugin, name)
        if (plugin, name) not in known:
            known[plugin, name] = parse(self, plugin, name)
        return known[plugin, name]

    manager.parse_hookimpl_opts = parse_hookimpl_opts


def _search_pytest_for_fixtures_once() -> None:
    """A quarter of a short session goes on searching pytest's own plugins, most of which have no fixture."""
    fixtures = sys.modules["_pytest.fixtures"]
    search, define = fixtures.FixtureManager.parsefactories, fixtures.FixtureDef.__init__
    barren, defined = set(), itertools.count()

    def counting(self: Any, *arguments: Any, **options: Any) -> None:
        next(defined)
        define(self, *arguments, **options)

    def parsefactories(self: Any, *arguments: Any, **options: Any) -> None:
        holder = arguments[0] if arguments else options.get("holder")
        name = (
            holder.__name__
            if isinstance(holder, type(sys))
            else f"{type(holder).__module__}.{type(holder).__name__}"
        )
        if name not in barren:
            before = next(defined)
            search(self, *arguments, **options)
            is_collected = hasattr(holder, "nodeid")  # it stands for the lab's own code
            if name.startswith("_pytest.") and not is_collected and next(defined) == before + 1:
                barren.add(name)

    fixtures.FixtureManager.parsefactories, fixtures.FixtureDef.__init__ = parsefactories, counting
