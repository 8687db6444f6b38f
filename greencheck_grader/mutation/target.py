"""The file or folder that is mutated. It is only ever read."""

import os
import re
import stat
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from greencheck_grader.errors import GraderError
from greencheck_grader.mutation.documents import Document
from greencheck_grader.mutation.report import KEPT_FOLDER, is_report

MAX_BYTES = 512 * 1024
_NEVER_MUTATED = {".git", ".hg", ".svn"}
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")


class Entry(NamedTuple):
    path: str  # relative to the target's parent, so it starts with the target's name
    source: str
    mode: int
    size: int


def _read_text(source: str) -> bytes | None:
    """None for a binary file, which nearly always shows in its first bytes."""
    with open(source, "rb", buffering=0) as stream:
        head = stream.read(1024)
        if _BINARY.search(head) or _BINARY.search(rest := stream.read()):
            return None
    return head + rest


class Target:
    def __init__(self, path: Path, own_output: Collection[Path] = ()) -> None:
        if not path.is_dir() and not path.is_file():
            raise GraderError(f"The target {path} is not a file or a folder.", "Check the path.")
        self.root = path.resolve()
        self.name = Path(os.path.abspath(path)).name or "root"
        self.is_folder = path.is_dir()
        self._own_output = {str(output.resolve()) for output in own_output}
        self.entries = list(self._walk(self.name, str(self.root)))  # a folder precedes what it holds
        self.files: list[str] = []
        self.skipped: dict[str, str] = {}  # why, by path

    def _walk(self, path: str, source: str) -> Iterator[Entry]:
        status = os.lstat(source)
        yield Entry(path, source, status.st_mode, status.st_size)
        if stat.S_ISDIR(status.st_mode):
            for name in os.listdir(source):
                inner = os.path.join(source, name)
                if name != KEPT_FOLDER and inner not in self._own_output:
                    yield from self._walk(f"{path}/{name}", inner)

    def entry_path(self, file: str) -> str:
        return f"{self.name}/{file}" if self.is_folder else file

    def documents(self) -> Iterator[Document]:
        """The text files in order of path. Reading them fills `files` and `skipped`."""
        for entry in sorted(self.entries):
            file = entry.path.partition("/")[2] if self.is_folder else entry.path
            *folders, name = file.split("/")
            if _NEVER_MUTATED.intersection(folders):
                continue
            if name in _NEVER_MUTATED:
                self.skipped[file] = "version control"
            elif stat.S_ISDIR(entry.mode):
                continue
            elif not stat.S_ISREG(entry.mode):
                self.skipped[file] = "a link or special file"
            elif entry.size > MAX_BYTES:
                self.skipped[file] = "over 512 KiB"
            elif (data := _read_text(entry.source)) is None:
                self.skipped[file] = "binary"
            elif is_report(data):
                self.skipped[file] = "an earlier report"
            else:
                self.files.append(file)
                yield Document.of(file, data)

    def link_text(self, entry: Entry) -> str:
        """A copied link leads to the copy of what it led to, or to the same place outside the target."""
        reached = Path(os.path.realpath(entry.source))
        if reached.is_relative_to(self.root):
            return os.path.relpath(reached, os.path.dirname(entry.source))
        return str(reached)
