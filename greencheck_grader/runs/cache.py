"""What is kept between invocations: test results, and installed dependencies."""

import contextlib
import hashlib
import json
import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec

from greencheck_grader.files import write_atomically
from greencheck_grader.runs.results import SuiteRun
from greencheck_grader.version import __version__


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("GREENCHECK_CACHE") or user_cache_path("greencheck-grade")).resolve()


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
