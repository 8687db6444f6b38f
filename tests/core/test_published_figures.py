import json
import subprocess
import sys

import pytest
from core_support import DEMO_GATE, ROOT, jsonl, write_tree

from greencheck_grader import audit_gate_counts, load_jsonl, mutate
from greencheck_grader.privacy.anonymise import anonymise

PUBLISHED = ROOT.parent / "shared" / "published"
pytestmark = pytest.mark.skipif(
    not PUBLISHED.is_dir(), reason="greencheck's data is not in ../shared/published"
)


def test_the_six_rows():
    script = [sys.executable, ROOT / "case_study" / "run_case_study.py", "--published", PUBLISHED]
    assert subprocess.check_output(script, text=True).splitlines()[2:] == [
        "| identity.identity_score | 84 | CONSTANT | 1.0 in 84 rows |",
        "| memory_recall.recall_rate | 84 | CONSTANT, BARE_ZERO | "
        "0.0 in 84 rows; 63 examined nothing, the rest 3 or more |",
        "| reflection.reflection_score | 84 | LIVENESS_BIT | 0.5 in 46 rows, 1.0 in 38 rows |",
        "| overall | 84 | LIVENESS_BIT | 0.55 in 46 rows, 0.7 in 38 rows |",
        "| guard, first 13 days | 27,097 | DEAD_GATE | 25,594 health events, 0 firings |",
        "| guard, all 16 days | 33,228 | PASS | 31,642 health events, 5 firings, the first on 2026-09-19 |",
    ]


def test_the_summary_gives_the_last_two_rows():
    summary = json.loads((PUBLISHED / "gate_summary.json").read_text())
    silent = audit_gate_counts(summary["events_in_zero_firing_days"], 0)
    whole = audit_gate_counts(summary["total_events"], summary["total_firings"])
    assert [(each.n_samples, each.verdicts) for each in (silent, whole)] == [
        (27_097, ["DEAD_GATE"]),
        (33_228, ["PASS"]),
    ]


def test_eleven_of_twelve():
    report = mutate(DEMO_GATE, PUBLISHED / "mutate-demo")
    assert (report.mutants_total, len(report.caught)) == (12, 11)
    assert report.escaped == ['blank-value:config.json:4:"replicas":']


def test_anonymise_writes_the_published_shapes(tmp_path):
    ledger = PUBLISHED / "ledger_metric_samples.jsonl"
    write_tree(tmp_path, {"log": jsonl([{"event": "block_issued", "ts": 1}])})
    written = anonymise(tmp_path / "out", ledger, tmp_path / "log")
    assert written[0].read_bytes() == ledger.read_bytes()
    assert load_jsonl(written[1])[0].keys() == load_jsonl(PUBLISHED / written[1].name)[0].keys()
    assert list(json.loads(written[2].read_text())) == list(
        json.loads((PUBLISHED / written[2].name).read_text())
    )
