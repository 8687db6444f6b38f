"""Mutants in the report format that Stryker's viewer reads."""

from collections.abc import Sequence
from typing import Any

import msgspec

from greencheck_grader.mutation.code import CodeMutant
from greencheck_grader.syntax.languages import language_of


def _position(source: str, at: int) -> dict[str, int]:
    return {"line": source.count("\n", 0, at) + 1, "column": at - source.rfind("\n", 0, at)}


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()


def stryker_report(results: Sequence[tuple[CodeMutant, str]], threshold: float) -> bytes:
    files: dict[str, Any] = {}
    for number, (mutant, status) in enumerate(results, 1):
        if mutant.path not in files:
            language = language_of(mutant.path)
            files[mutant.path] = {
                "language": language and language.grammar,
                "source": _valid(mutant.source),
                "mutants": [],
            }
        files[mutant.path]["mutants"].append(
            {
                "id": str(number),
                "mutatorName": mutant.kind,
                "replacement": _valid(mutant.replacement),
                "description": _valid(mutant.name),
                "location": {
                    "start": _position(mutant.source, mutant.start),
                    "end": _position(mutant.source, mutant.end),
                },
                "status": status,
            }
        )
    percent = round(threshold * 100)
    report = {"schemaVersion": "2", "thresholds": {"high": percent, "low": percent}, "files": files}
    return msgspec.json.format(msgspec.json.encode(report), indent=1) + b"\n"
