"""A wheel of the package that is running, made from its installed files, however they got there."""

import base64
import hashlib
import io
import stat
import zipfile
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.trees.tree import EXECUTABLE, REGULAR, File

_SAMPLES = "demo"  # left out: an instructor may set one of these labs, and it comes with its solution
_WHEEL = b"Wheel-Version: 1.0\nGenerator: greencheck-grade\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def zipped(files: Mapping[str, File]) -> bytes:
    """The same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, file in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = file.mode << 16
            archive.writestr(entry, file.data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def own_wheel() -> tuple[str, bytes]:
    """Its file name and its bytes."""
    try:
        installed = distribution("greencheck-grade")
    except PackageNotFoundError:
        raise GraderError("greencheck-grade is not installed.", "Run `pip install .` in its clone.") from None
    package = Path(__file__).parent.parent
    files = {
        path.relative_to(package.parent).as_posix(): File(
            path.read_bytes(), EXECUTABLE if path.stat().st_mode & stat.S_IXUSR else REGULAR
        )
        for path in package.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and package / _SAMPLES not in path.parents
    }
    stem = f"greencheck_grade-{installed.version}"
    files[f"{stem}.dist-info/WHEEL"] = File(_WHEEL)
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        if text := installed.read_text(name):
            files[f"{stem}.dist-info/{name}"] = File(text.encode())
    record = [
        f'"{name}",sha256={_digest(file.data)},{len(file.data)}\n' for name, file in sorted(files.items())
    ]
    files[f"{stem}.dist-info/RECORD"] = File(f"{''.join(record)}{stem}.dist-info/RECORD,,\n".encode())
    return f"{stem}-py3-none-any.whl", zipped(files)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
