"""Turn a private ledger and event log into files that can be published."""

import json
import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from greencheck_grader.audit.guards import FIRE_EVENT
from greencheck_grader.audit.records import BadValue, RecordFile, open_text, parse_json
from greencheck_grader.errors import GraderError
from greencheck_grader.files import write_atomically
from greencheck_grader.privacy.daily import COLUMNS, reduce_log
from greencheck_grader.privacy.patterns import Leak, Pattern, load_patterns, matches
from greencheck_grader.sheets import column_key
from greencheck_grader.text import count_of, one_line

LEDGER, DAILY, SUMMARY = "ledger_metric_samples.jsonl", "gate_daily.jsonl", "gate_summary.json"
LEAKS_SHOWN = 20
_PERSONAL = re.compile(
    r"(?:student|learner|author|user|owner|submission|login|github|first|last|given|family|full|sur|sis)*"
    r"(?:name|id|login)?s?"
)

Renames = Mapping[str, str | None]


class _Draft:
    """Output that is not written yet, and each distinct text in it with the place where it first stood."""

    def __init__(self, renames: Renames) -> None:
        self.renames = renames
        self.texts: dict[str, str] = {}

    def renamed(self, value: Any, where: str, key: str = "") -> Any:
        if isinstance(value, list):
            return [self.renamed(item, where, key) for item in value]
        if not isinstance(value, dict):
            if key not in self.renames and _names_a_person(key) and _identifies(key, value):
                raise BadValue(
                    f'"{one_line(key)}" may identify a person, so nothing was written.',
                    "In the --renames file, map that key to null to drop it, or to a name to publish it.",
                )
            self.texts.setdefault(str(value), where)
            return value
        result = {}
        for old, inner in value.items():
            if (new := self.renames.get(old, old)) is None:
                continue
            if new in result:
                raise BadValue(
                    f'two keys would both be named "{one_line(new)}".', "Change the --renames file."
                )
            self.texts.setdefault(new, where)
            result[new] = self.renamed(inner, where, old)
        return result

    def leaks(self, patterns: Sequence[Pattern]) -> list[Leak]:
        places = list(self.texts.values())
        ends = list(accumulate(len(text) + 1 for text in self.texts))
        found = sorted(matches("\n".join(self.texts), patterns))
        return [Leak(places[bisect_right(ends, offset)], kind, text) for offset, kind, text in found]


@cache
def _names_a_person(key: str) -> bool:
    word = column_key(key.rpartition(".")[2])
    return word not in ("", "s", "id", "ids") and bool(_PERSONAL.fullmatch(word))


def _identifies(key: str, value: Any) -> bool:
    """A number under `student_id` does; one under `students` is a count."""
    return bool(value) and (isinstance(value, str) or key.lower().endswith(("id", "ids")))


def _load_renames(path: Path) -> Renames:
    with open_text(path) as stream:
        renames = parse_json(stream.read(), path)
    if not isinstance(renames, dict) or not all(isinstance(new, str | None) for new in renames.values()):
        raise GraderError(f"{path} is not a map of keys.", 'Write it like {"old": "new", "dropped": null}.')
    return renames


def _json_line(record: Any) -> str:
    return json.dumps(record, ensure_ascii=False, sort_keys=True) + "\n"


def anonymise(
    out: Path,
    ledger: Path | None = None,
    gate: Path | None = None,
    renames_file: Path | None = None,
    forbid_file: Path | None = None,
    fire_event: str = FIRE_EVENT,
) -> list[Path]:
    """Write the public files into `out` and return their paths. If anything leaks, write none."""
    patterns = load_patterns(forbid_file)
    draft = _Draft(_load_renames(renames_file) if renames_file else {})
    outputs = {}
    if ledger:
        records = RecordFile(ledger, draft.renames)
        with records.reading():
            outputs[LEDGER] = "".join(_json_line(draft.renamed(record, records.where)) for record in records)
    if gate:
        daily, summary = reduce_log(RecordFile(gate, COLUMNS), fire_event)
        for name in (*summary.get("event_totals", ()), *summary.get("tool_totals", ())):
            draft.texts.setdefault(name, str(gate))
        outputs[DAILY] = "".join(map(_json_line, daily))
        outputs[SUMMARY] = json.dumps(summary, ensure_ascii=False, indent=2) + "\n"
    for name, source in ((LEDGER, ledger), (DAILY, gate)):
        if source and not outputs[name]:
            raise GraderError(f"{source} holds no records.", "Check the path.")

    if leaks := draft.leaks(patterns):
        raise GraderError(
            f"The output would hold {count_of(len(leaks), 'private string')}, so nothing was written.",
            "Remove each from the input, or map its key to null in the --renames file.",
            "\n".join(one_line(f"{leak.where}: {leak.kind}: {leak.text}") for leak in leaks[:LEAKS_SHOWN]),
        )
    inputs = {path.resolve() for path in (ledger, gate, renames_file, forbid_file) if path}
    for name in outputs:
        if (out / name).resolve() in inputs:
            raise GraderError(f"{out / name} is an input and would be replaced.", "Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    for name, text in outputs.items():
        write_atomically(out / name, text.encode(errors="backslashreplace"))
    return [out / name for name in outputs]
