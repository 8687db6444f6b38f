"""What is never part of a lab or a submission, and how much may be left after that."""

import posixpath
import re
from collections.abc import Collection, Mapping

from greencheck_grader.errors import GraderError
from greencheck_grader.trees.tree import LINK, File, Tree, folders_above

MAX_FILES = 20_000
MAX_BYTES = 100 * 2**20

_LITTER_NAME = re.compile(
    r"""(?ix) \.git | git~1 | \.lab | node_modules | site-packages | __pycache__ | .*\.egg-info | .*\.py[co]
    | \.(pytest|mypy|ruff)_cache | \.(tox|nox|gradle|idea|vscode|next|ipynb_checkpoints|history)
    | __MACOSX | \._.* | \.DS_Store | Thumbs\.db | desktop\.ini"""
)
# A folder that holds one of these is an environment or a build cache, whatever it is called.
_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".rustc_info.json", "CMakeCache.txt")
_BUILD_FILES = ("Cargo.toml", "pom.xml")


def is_litter(name: str) -> bool:
    return bool(_LITTER_NAME.fullmatch(name))


def worth_reading(sizes: Mapping[str, int], keep: Collection[str], what: str) -> list[str]:
    """The paths that are not litter. No folder that holds a path of `keep` is dropped for a marker."""
    dropped: set[str] = set()
    for path in sizes:
        parts = path.split("/")
        dropped.update("/".join(parts[:at]) for at, part in enumerate(parts) if part in _MARKERS)
        if parts[-1] in _BUILD_FILES:
            dropped.add("/".join([*parts[:-1], "target"]))
    dropped -= {folder for path in keep for folder in folders_above(path)}
    paths = [
        path
        for path in sizes
        if not any(is_litter(part) or part in ("", ".", "..") for part in path.split("/"))
        and dropped.isdisjoint(folders_above(path))
    ]
    if len(paths) > MAX_FILES or sum(sizes[path] for path in paths) > MAX_BYTES:
        largest = max(paths, key=sizes.__getitem__)
        raise GraderError(
            f"{what} is over the limit of {MAX_FILES:,} files or {MAX_BYTES >> 20} MB: it has "
            f"{len(paths):,} files, and the largest is {largest} ({sizes[largest] >> 20} MB).",
            "Remove what the lab does not need, or list it in .gitignore.",
        )
    return paths


def without_escaping_links(files: Mapping[str, File]) -> Tree:
    links = {path: file.data.decode(errors="replace") for path, file in files.items() if file.mode == LINK}

    def stays_inside(path: str) -> bool:
        pending, at = path.split("/")[::-1], ""
        for _ in range(200):
            if not pending:
                return True
            part = pending.pop()
            step = posixpath.normpath(posixpath.join(at, part)) if part else at
            if step == ".." or links.get(step, "").startswith("/"):
                return False
            if step in links:
                pending += links[step].split("/")[::-1]
            else:
                at = step
        return False

    return Tree({path: file for path, file in files.items() if path not in links or stays_inside(path)})
