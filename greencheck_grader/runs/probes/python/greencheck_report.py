"""Writing the events that runs/reports.py reads."""

from __future__ import annotations

import os
import sys
from json import dumps
from os import getpid, write
from typing import Any

FOLDER = os.environ["GREENCHECK_REPORT"]
ROOT = os.environ["GREENCHECK_ROOT"] + os.sep
_events = os.open(os.path.join(FOLDER, "events"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def emit(event: str, **fields: Any) -> None:
    write(_events, (dumps({"event": event, "process": getpid(), **fields}) + "\n").encode())


def is_outermost() -> bool:
    """False for a runner that a test started: its results are not the suite's."""
    nested = "GREENCHECK_RUNNER" in os.environ
    os.environ["GREENCHECK_RUNNER"] = "1"
    return not nested


def end() -> None:
    for name in os.environ.get("GREENCHECK_MODULES", "").split():
        origin = getattr(sys.modules.get(name), "__file__", None) or ROOT
        is_standard = os.path.dirname(os.__file__) in origin and "-packages" not in origin
        if not os.path.realpath(origin).startswith((ROOT, os.path.dirname(FOLDER))) and not is_standard:
            emit("foreign", message=name)
    emit("end")


def shown(value: object) -> str:
    try:
        return repr(value)[:400]
    except Exception:
        return type(value).__name__


def failure(error: BaseException, file: str, compared: tuple[object, object] | None = None) -> dict[str, Any]:
    """Where a test failed and why, with the expected value and the one it got if it compared two."""
    import linecache
    from traceback import walk_tb

    fields: dict[str, Any] = {"message": f"{type(error).__name__}: {str(error)[:2000]}"}
    for frame, line in walk_tb(error.__traceback__):
        if frame.f_code.co_filename == file:
            fields["line"] = line
        elif frame.f_code.co_name in ("assertEqual", "assertAlmostEqual") and "second" in frame.f_locals:
            compared = frame.f_locals["first"], frame.f_locals["second"]
    if compared and isinstance(error, AssertionError):
        got, expected = map(shown, compared)
        code = linecache.getline(file, fields.get("line", 0)).replace('"', "'").strip()
        if f"Equal({got}," in code or code.startswith(f"assert {got} =="):  # written with the answer first
            got, expected = expected, got
        fields.update(got=got, expected=expected)
    return fields
