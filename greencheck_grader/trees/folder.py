"""Reading a folder as it lies on disk. Links are read as links, never followed."""

import os
import stat
import unicodedata
from collections.abc import Collection, Mapping
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.trees.litter import is_litter, without_escaping_links, worth_reading
from greencheck_grader.trees.tree import EXECUTABLE, LINK, REGULAR, File, Tree, folders_above


def read_folder(root: Path, what: str, ignored: Collection[str] = (), keep: Collection[str] = ()) -> Tree:
    """The files under `root`, less litter and the `ignored` paths. Paths in `keep` are never ignored."""
    kept_folders = {folder for path in keep for folder in folders_above(path)}
    found: dict[str, os.stat_result] = {}
    pending = [("", False)]
    try:
        while pending:
            prefix, inside_ignored = pending.pop()
            with os.scandir(root / prefix) as entries:
                for entry in entries:
                    path = prefix + entry.name
                    skip = inside_ignored or path in ignored or f"{path}/" in ignored
                    if is_litter(entry.name) or (skip and path not in keep and path not in kept_folders):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append((f"{path}/", skip))
                    elif entry.is_symlink() or entry.is_file():
                        found[path] = entry.stat(follow_symlinks=False)
        paths = worth_reading({path: status.st_size for path, status in found.items()}, keep, what)
        # macOS spells accented names in two code points, and the imports that name them in one.
        files = {
            unicodedata.normalize("NFC", path): _read(root / path, found[path].st_mode) for path in paths
        }
    except OSError as error:
        name = os.path.relpath(error.filename or root, root)
        raise GraderError(
            f"{what} cannot be read: {name}: {error.strerror}.", "Check its permissions."
        ) from None
    return without_escaping_links(files)


def read_files(paths: Mapping[str, Path]) -> Tree:
    """Loose files, under the names given."""
    wanted = worth_reading({name: path.stat().st_size for name, path in paths.items()}, (), "The submission")
    return Tree({name: File(paths[name].read_bytes()) for name in wanted if paths[name].is_file()})


def _read(path: Path, mode: int) -> File:
    if stat.S_ISLNK(mode):
        return File(os.readlink(os.fsencode(path)), LINK)
    return File(path.read_bytes(), EXECUTABLE if mode & stat.S_IXUSR else REGULAR)
