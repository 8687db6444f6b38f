"""A set of files as a value, with the content id that git gives it."""

import hashlib
import os
import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from greencheck_grader.once import once

REGULAR, EXECUTABLE, LINK = 0o100644, 0o100755, 0o120000


def object_id(kind: str, data: bytes, algorithm: str = "sha1") -> str:
    digest = hashlib.new(algorithm, f"{kind} {len(data)}\0".encode())
    digest.update(data)
    return digest.hexdigest()


def folders_above(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield path


def suffix(path: str) -> str:
    return PurePosixPath(path).suffix


@dataclass(frozen=True)
class File:
    data: bytes
    mode: int = REGULAR

    @once
    def id(self) -> str:
        return object_id("blob", self.data)


class Tree(Mapping[str, File]):
    """Files by relative path, in sorted order."""

    def __init__(self, files: Mapping[str, File] | None = None) -> None:
        self._files = dict(sorted((files or {}).items()))

    def __getitem__(self, path: str) -> File:
        return self._files[path]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, ({path: (file.data, file.mode) for path, file in self.items()},)

    def data(self, path: str) -> bytes | None:
        return self._files[path].data if path in self._files else None

    def text(self, path: str) -> str:
        """The file as text, or "" if it is absent. `encode` gives back the same bytes."""
        return (self.data(path) or b"").decode(errors="surrogateescape")

    def only(self, wanted: Callable[[str], bool]) -> "Tree":
        return Tree({path: file for path, file in self._files.items() if wanted(path)})

    def under(self, folder: str) -> "Tree":
        prefix = f"{folder}/" if folder else ""
        return Tree({path[len(prefix) :]: file for path, file in self.items() if path.startswith(prefix)})

    def inside(self, folder: str) -> "Tree":
        return Tree({posixpath.join(folder, path): file for path, file in self.items()})

    def changed(self, changes: Mapping[str, File | bytes | None]) -> "Tree":
        """A copy with files replaced, added or (for None) deleted. A new file displaces what is in its way."""
        written = {path for path, change in changes.items() if change is not None}
        folders = {folder for path in written for folder in folders_above(path)}
        files = {
            path: file
            for path, file in self._files.items()
            if path not in changes and path not in folders and written.isdisjoint(folders_above(path))
        }
        for path, change in changes.items():
            if isinstance(change, bytes):
                executable = path in self and self[path].mode == EXECUTABLE
                files[path] = File(change, EXECUTABLE if executable else REGULAR)
            elif change is not None:
                files[path] = change
        return Tree(files)

    def differences(self, other: "Tree") -> list[str]:
        return sorted(path for path in {*self, *other} if self.data(path) != other.data(path))

    @once
    def git_trees(self) -> list[bytes]:
        """Git's tree object for each folder, the root last."""
        folders = {"", *(folder for path in self for folder in folders_above(path))}
        entries: dict[str, list[tuple[bytes, bytes]]] = {folder: [] for folder in folders}

        def enter(path: str, mode: int, hex_id: str, ending: bytes = b"") -> None:
            folder, name = posixpath.split(path)
            raw = os.fsencode(name)
            entries[folder].append((raw + ending, b"%o %s\0%s" % (mode, raw, bytes.fromhex(hex_id))))

        for path, file in self.items():
            enter(path, file.mode, file.id)
        objects = []
        for folder in sorted(folders, key=len, reverse=True):
            objects.append(b"".join(entry for _, entry in sorted(entries[folder])))
            if folder:
                enter(folder, 0o40000, object_id("tree", objects[-1]), b"/")
        return objects

    @once
    def id(self) -> str:
        return object_id("tree", self.git_trees[-1])


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _unpickle(files: Mapping[str, tuple[bytes, int]]) -> Tree:
    return Tree({path: File(*parts) for path, parts in files.items()})
