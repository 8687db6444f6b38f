import json
import re

import pytest
from core_support import cli, jsonl, write_tree

from greencheck_grader import GraderError, audit_gate_log, load_jsonl
from greencheck_grader.privacy.anonymise import anonymise
from greencheck_grader.privacy.leakscan import scan_tree
from greencheck_grader.privacy.patterns import BUILT_IN, load_patterns, matches, self_test

ADDRESS = next(pattern.example for pattern in BUILT_IN if pattern.kind == "e-mail")


def publish(tmp_path, records, renames=None, forbid="unused word"):
    write_tree(tmp_path, {"l": jsonl(records), "r": json.dumps(renames or {}), "f": forbid})
    (path,) = anonymise(tmp_path / "out", tmp_path / "l", None, tmp_path / "r", tmp_path / "f")
    return load_jsonl(path)


def test_keys_are_renamed_at_any_depth_and_values_stay(tmp_path):
    records = [{"a": [{"a": "a", "mail": ADDRESS}], "students": 3}]
    assert publish(tmp_path, records, {"a": "b", "mail": None}) == [{"b": [{"b": "a"}], "students": 3}]
    with pytest.raises(GraderError, match="both be named"):
        publish(tmp_path, [{"a": 1, "b": 2}], {"a": "b"})


@pytest.mark.parametrize("pattern", BUILT_IN, ids=lambda pattern: pattern.kind)
def test_a_leak_stops_all_output(tmp_path, pattern):
    for record in ({"note": f"see\n{pattern.example}"}, {pattern.example: 1}):
        with pytest.raises(GraderError) as raised:
            publish(tmp_path, [{"v": 1}, record])
        assert f"line 2: {pattern.kind}" in raised.value.output
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "forbid, value", [("café (b)", "CAFE\u0301 (B)"), ("istanbul", "İSTANBUL"), (r"77\d+", 77123)]
)
def test_private_patterns(tmp_path, forbid, value):
    with pytest.raises(GraderError, match="private string"):
        publish(tmp_path, [{"v": value}], forbid=f"\ufeff# private\r\n{forbid}\r\n")


@pytest.mark.parametrize("key, value", [("name", "x"), ("Student Name", "x"), ("student_id", 7)])
def test_a_personal_key_needs_a_decision(tmp_path, key, value):
    with pytest.raises(GraderError, match="may identify a person"):
        publish(tmp_path, [{key: value}])
    assert publish(tmp_path, [{key: value, "v": 1}], {key: None}) == [{"v": 1}]


def test_an_input_is_never_replaced(tmp_path):
    ledger = write_tree(tmp_path, {"ledger_metric_samples.jsonl": '{"a":1}'}) / "ledger_metric_samples.jsonl"
    with pytest.raises(GraderError, match="is an input"):
        anonymise(tmp_path, ledger)


def test_an_event_log_becomes_utc_days(tmp_path):
    events = [(86_402, "block_issued"), (86_399, "self_change"), (86_400, "self_change"), (90_000, "other")]
    write_tree(
        tmp_path, {"g": jsonl({"ts": ts, "event": name, "tool": "t", "to": ADDRESS} for ts, name in events)}
    )
    assert cli("anonymise", "--gate", "g", "--out", "out", cwd=tmp_path, TZ="EST5").returncode == 0
    daily = load_jsonl(tmp_path / "out/gate_daily.jsonl")
    assert daily[0] == {"by_event": {"self_change": 1}, "date": "1970-01-01", "events": 1, "firings": 0}
    assert [result.n_samples for result in audit_gate_log(daily)] == [1, 4]
    summary = json.loads((tmp_path / "out/gate_summary.json").read_text())
    assert (summary["events_in_zero_firing_days"], summary["events_before_first_fire"]) == (1, 2)
    assert (summary["first_fire_utc"], summary["tool_totals"]) == ("1970-01-02T00:00:02+00:00", {"t": 4})


def test_the_self_test_can_fail(tmp_path):
    assert cli("anonymise", "--self-test", cwd=tmp_path).stdout.count("ok  ") == 7
    with pytest.raises(GraderError, match="misses"):
        self_test([BUILT_IN[0]._replace(regex=re.compile("never"))])


@pytest.mark.parametrize(
    "text", ["express@5.2.1", "https://example.org/a", "v1.2.3.4.5", "a:\\n", "task-" * 9]
)
def test_ordinary_text_is_no_leak(text):
    assert not list(matches(text, BUILT_IN))


def test_leakscan_clears_only_the_exact_file_and_text(tmp_path):
    write_tree(
        tmp_path, {"a.md": f"x\r\n{ADDRESS}\n", "allow": json.dumps({"a.md": [ADDRESS]}), ".git/x": ADDRESS}
    )
    assert cli("leakscan", "--allow-file", "allow", cwd=tmp_path).returncode == 0
    write_tree(tmp_path, {"a.md": f"x\r\n{ADDRESS}\nx{ADDRESS}", "b": ADDRESS.encode("utf-16"), ADDRESS: ""})
    run = cli("leakscan", "--allow-file", "allow", cwd=tmp_path)
    assert run.returncode == 1
    places = [line.split(": ")[0] for line in run.stdout.splitlines()[:-1]]
    assert places == ["a.md:3", "b:1", f"{ADDRESS} (its name or link)"]


def test_scanning_nothing_is_an_error(tmp_path):
    for tree in (tmp_path, tmp_path / "absent"):
        with pytest.raises(GraderError):
            scan_tree(tree, load_patterns(None))
