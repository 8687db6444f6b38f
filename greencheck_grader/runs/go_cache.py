"""Go compiles its standard library afresh for an empty cache, which takes many times as long as a lab's tests."""

import shutil
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.setup import Setup
from greencheck_grader.trees.tree import Tree

_PACKAGES = (
    "bufio bytes encoding/json errors math/big math/rand net/http/httptest reflect regexp sort strings sync"
)
_IMPORTS = "".join(f'import _ "{package}"\n' for package in _PACKAGES.split())
_TEST = f'package warm\nimport "testing"\n{_IMPORTS}func TestWarm(t *testing.T) {{}}\n'
_MODULE = Tree().changed({"go.mod": b"module warm\ngo 1.18\n", "warm_test.go": _TEST.encode()})
_CACHE = "home/.cache/go-build"


def seed_go_cache(bench: Bench, folder: Path) -> list[str]:
    """Link a cache that no student's code has touched into a run's own. Returns what the run must be able to read."""
    own = folder / _CACHE
    try:
        warm = Setup("GOCACHE=$HOME/.cache/go-build go test", _MODULE, "", {}, bench).installed(Tree()).folder
    except GraderError:  # the lab's own command will say what is wrong with Go
        return []
    if own.is_symlink():
        own.unlink()
    if own.resolve() == own and not own.exists():
        shutil.copytree(warm / _CACHE, own, copy_function=lambda entry, link: Path(link).symlink_to(entry))
    return [str(warm / _CACHE)]
