"""Go compiles its standard library afresh for an empty cache, which takes many times as long as a lab's tests."""

import shutil
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.setup import Setup
from greencheck_grader.trees.tree import Tree

_PACKAGES = ["bufio", "bytes", "errors", "math/rand", "reflect", "regexp", "sort", "strings", "sync"]
_SLOW_PACKAGES = [
    "encoding/json",
    "math/big",
    "net/http",
    "net/http/httptest",
]  # only for a lab that uses them
_CACHE = "home/.cache/go-build"


def _module_like(tree: Tree) -> Tree:
    code = "".join(tree.text(path) for path in tree if path.endswith(".go"))
    packages = [*_PACKAGES, *(package for package in _SLOW_PACKAGES if f'"{package}"' in code)]
    imports = "".join(f'import _ "{package}"\n' for package in packages)
    test = f'package warm\nimport "testing"\n{imports}func TestWarm(t *testing.T) {{}}\n'
    return Tree().changed({"go.mod": b"module warm\ngo 1.18\n", "warm_test.go": test.encode()})


def seed_go_cache(bench: Bench, tree: Tree, folder: Path) -> list[str]:
    """Link in a cache that no student's code has touched. Returns what the run must be able to read."""
    own = folder / _CACHE
    try:
        setup = Setup("GOCACHE=$HOME/.cache/go-build go test", _module_like(tree), "", {}, bench)
        warm = setup.installed(Tree()).folder
    except GraderError:  # the lab's own command will say what is wrong with Go
        return []
    if own.is_symlink():
        own.unlink()
    if own.resolve() == own and not own.exists():
        shutil.copytree(warm / _CACHE, own, copy_function=lambda entry, link: Path(link).symlink_to(entry))
    return [str(warm / _CACHE)]
