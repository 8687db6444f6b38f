"""Unpacking a zip so that nothing lands outside its folder."""

import contextlib
import shutil
import stat
import zipfile
import zlib
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.trees.litter import is_litter

MAX_ENTRIES = 200_000
MAX_UNPACKED_BYTES = 2**30
_UTF8_NAME = 0x800


def unpack(archive: Path, folder: Path, max_bytes: int = MAX_UNPACKED_BYTES) -> None:
    try:
        with zipfile.ZipFile(archive) as zipped:
            _unpack(zipped, folder, archive.name, max_bytes)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise GraderError(
            f"{archive.name} cannot be unpacked: {cause}.",
            "A submission is a folder, or a zip with no password.",
        ) from None


def _parts(entry: zipfile.ZipInfo) -> list[str]:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 and does not say so
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]


def _unpack(zipped: zipfile.ZipFile, folder: Path, name: str, max_bytes: int) -> None:
    entries = [
        (entry, parts)
        for entry in zipped.infolist()[:MAX_ENTRIES]
        if (parts := _parts(entry))
        and not entry.filename.endswith(("/", "\\"))
        and not any(part != ".git" and is_litter(part) for part in parts)
    ]
    if len(zipped.infolist()) > MAX_ENTRIES or sum(e.file_size for e, _ in entries) > max_bytes:
        raise GraderError(
            f"{name} is over the limit of {MAX_ENTRIES:,} entries or {max_bytes >> 20:,} MB unpacked.",
            "Zip only the files that the lab needs.",
        )
    links = []
    for entry, parts in entries:
        if ".." in parts:
            raise ValueError(f"{entry.filename} points outside the zip")
        target, mode = folder.joinpath(*parts), entry.external_attr >> 16
        target.parent.mkdir(parents=True, exist_ok=True)
        if not stat.S_ISLNK(mode):
            with zipped.open(entry) as source, target.open("wb") as sink:
                shutil.copyfileobj(source, sink)
            target.chmod(0o755 if mode & stat.S_IXUSR else 0o644)
        elif ".git" not in parts and entry.file_size < 4096:
            links.append((target, zipped.read(entry)))
    # Last, and every parent is a real folder by now, so nothing is written through a link.
    for target, destination in links:
        with contextlib.suppress(FileExistsError):
            target.symlink_to(destination.decode(errors="replace"))
