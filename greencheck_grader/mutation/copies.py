"""A scratch copy of the target, put right between runs instead of being made again."""

import os
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

from greencheck_grader.mutation.target import Entry, Target

Stamp = tuple[int, ...]


def _stamp(status: os.stat_result) -> Stamp:
    if stat.S_ISDIR(status.st_mode):
        return (status.st_mode,)
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


class Copy:
    """`holder` is a folder of the copy's own, in which it stands under the target's name."""

    def __init__(self, target: Target, holder: Path) -> None:
        holder.mkdir(parents=True)
        self._target = target
        self._holder = holder
        self._stamps: dict[str, Stamp] = {}

    @property
    def path(self) -> Path:
        return self._holder / self._target.name

    def move_to(self, holder: Path) -> None:
        self._holder = self._holder.rename(holder)

    def become(self, changes: Mapping[str, bytes | None]) -> None:
        """Undo the last mutant and whatever the gate wrote, then apply `changes`."""
        intact: set[str] = set()
        self._remove_changed(str(self._holder), "", intact)
        if len(intact) < len(self._target.entries):
            for entry in self._target.entries:
                if entry.path not in intact:
                    self._place(entry)
        for file, data in changes.items():
            path = self._holder / self._target.entry_path(file)
            mode = path.stat().st_mode
            path.unlink()
            del self._stamps[self._target.entry_path(file)]
            if data is not None:
                path.write_bytes(data)
                path.chmod(mode)

    def _remove_changed(self, folder: str, prefix: str, intact: set[str]) -> None:
        # Through a descriptor, the kernel does not walk the whole path again for each file.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            found = [(name, os.lstat(name, dir_fd=descriptor)) for name in os.listdir(descriptor)]
        finally:
            os.close(descriptor)
        for name, status in found:
            path, is_folder = prefix + name, stat.S_ISDIR(status.st_mode)
            if self._stamps.get(path) != _stamp(status):
                (shutil.rmtree if is_folder else os.unlink)(f"{folder}/{name}")
                continue
            intact.add(path)
            if is_folder:
                self._remove_changed(f"{folder}/{name}", f"{path}/", intact)

    def _place(self, entry: Entry) -> None:
        destination = f"{self._holder}/{entry.path}"
        if stat.S_ISDIR(entry.mode):
            os.mkdir(destination)
            os.chmod(destination, entry.mode | stat.S_IRWXU)
        elif stat.S_ISLNK(entry.mode):
            os.symlink(self._target.link_text(entry), destination)
        elif stat.S_ISREG(entry.mode):
            shutil.copy2(entry.source, destination)
        else:
            return
        self._stamps[entry.path] = _stamp(os.lstat(destination))
