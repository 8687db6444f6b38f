"""What is kept between invocations: test results, and installed dependencies."""

import contextlib
import hashlib
import json
import os
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec

from greencheck_grader.files import remove_folder, write_atomically
from greencheck_grader.runs.results import SuiteRun
from greencheck_grader.version import __version__

MAX_BYTES = 4 * 2**30
SECONDS_IN_USE = 1800


def cache_folder() -> Path:
    if chosen := os.environ.get("GREENCHECK_CACHE"):
        return Path(chosen).resolve()
    from platformdirs import user_cache_path

    return user_cache_path("greencheck-grade").resolve()


@cache
def _grader_stamp() -> list[object]:
    """Between releases the version stays the same while the code changes."""
    package = Path(__file__).parent.parent
    files = (os.path.join(folder, name) for folder, _, names in os.walk(package) for name in names)
    return [__version__, max(os.path.getmtime(file) for file in files if not file.endswith(".pyc"))]


def key_for(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def result_key(*parts: object) -> str:
    return key_for(_grader_stamp(), *parts)


def recall(key: str) -> SuiteRun | None:
    try:
        run = msgspec.json.decode((cache_folder() / "runs" / key).read_bytes(), type=SuiteRun)
    except (OSError, msgspec.MsgspecError):
        return None
    return replace(run, cached=True)


def remember(key: str, run: SuiteRun) -> None:
    if not run.stopped and not run.setup_failed:
        with contextlib.suppress(OSError):  # a cache that cannot be written only costs time
            cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            (cache_folder() / "runs").mkdir(exist_ok=True)
            write_atomically(cache_folder() / "runs" / key, msgspec.json.encode(run))


def size_of(folder: Path) -> int:
    files = (os.path.join(above, name) for above, _, names in os.walk(folder) for name in names)
    return sum(os.lstat(file).st_size for file in files)


def entries() -> list[tuple[float, int, Path]]:
    """When each result or install was last used, its size, and its file; the newest first."""
    found = []
    for path in (*cache_folder().glob("runs/*"), *cache_folder().glob("setups/*.json")):
        with contextlib.suppress(OSError, ValueError, KeyError):
            size = json.loads(path.read_bytes())["bytes"] if path.suffix == ".json" else path.stat().st_size
            found.append((path.stat().st_mtime, size, path))
    return sorted(found, reverse=True)


def prune(bound: int = MAX_BYTES, spare_seconds: float = SECONDS_IN_USE) -> None:
    """Drop what was used longest ago until the rest fits. An install that may be in use is spared."""
    total = 0
    for used, size, path in entries():
        total += size
        if total > bound and (path.suffix != ".json" or time.time() - used > spare_seconds):
            path.unlink(missing_ok=True)
            remove_folder(path.with_suffix(""))


def prune_hourly() -> None:
    stamp = cache_folder() / "pruned"
    with contextlib.suppress(OSError):
        if not stamp.exists() or time.time() - stamp.stat().st_mtime > 3600:
            stamp.touch()
            prune()


def clear() -> None:
    for name in ("runs", "setups"):
        remove_folder(cache_folder() / name)
