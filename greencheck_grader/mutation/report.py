"""What a run of `mutate` found."""

import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from greencheck_grader.errors import GraderError
from greencheck_grader.version import __version__

DEFAULT_REPORT = "greencheck-mutate-report.json"
KEPT_FOLDER = "greencheck-escaped"
OUTPUT_HEAD = 600
_REPORT = re.compile(rb'\s*\{\s*"greencheck_mutate_version"')


@dataclass
class MutationReport:
    gate: str
    target: str
    baseline_exit_code: int | None = None  # None if the gate never ended by itself
    baseline_ok: bool = False
    baseline_output_head: str = ""
    files: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    mutants_total: int | None = None
    mutants_run: int = 0
    partial: bool = False
    caught: list[str] = field(default_factory=list)
    syntax_only: list[str] = field(default_factory=list)  # those of `caught` that are absent or unparsable
    escaped: list[str] = field(default_factory=list)
    timed_out: list[str] = field(default_factory=list)
    errored: list[str] = field(default_factory=list)
    build_errors: list[str] = field(default_factory=list)
    escaped_detail: list[dict[str, str]] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # a folder for each of `escaped`
    warnings: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return self.baseline_ok and len(self.caught) == self.mutants_run

    def to_dict(self) -> dict[str, Any]:
        return {
            "greencheck_mutate_version": __version__,
            "caught_count": len(self.caught) if self.baseline_ok else None,
            "escaped_count": len(self.escaped) if self.baseline_ok else None,
            **asdict(self),
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2)


def is_report(data: bytes) -> bool:
    return bool(_REPORT.match(data))


def check_report_path(path: Path) -> None:
    """Refuse at the start what would fail, or destroy a file, at the end."""
    hint = "Choose another path with --report."
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise GraderError(f"The report's folder {path.parent} is missing or read-only.", hint)
    if path.is_file():
        with path.open("rb") as stream:
            head = stream.read(200)
        if not head or is_report(head):
            return
    if path.exists():
        raise GraderError(f"{path} exists and is not an earlier report, so it will not be replaced.", hint)
