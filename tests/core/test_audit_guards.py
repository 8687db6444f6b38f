import json

import pytest
from core_support import cli, jsonl, write_tree

from greencheck_grader import GraderError, audit_gate, audit_gate_counts, audit_gate_log


def day(number, events=5, firings=0, **more):
    return {"date": f"2026-03-{number:02}", "events": events, "firings": firings, **more}


def verdicts(rows, **options):
    return [result.verdicts for result in audit_gate_log(rows, **options)]


def gate(tmp_path, content, *options, name="log.jsonl"):
    run = cli("gate", write_tree(tmp_path, {name: content}) / name, "--json", *options, cwd=tmp_path)
    return run.returncode, json.loads(run.stdout)


def test_fault_5_firings_in_text():
    assert verdicts([day(1, firings="0")]) == [["DEAD_GATE"]]
    with pytest.raises(GraderError, match=r'Record 2: "firings" is "few"'):
        verdicts([day(1), day(2, firings="few")])


def test_fault_15_fire_event_counts_from_by_event():
    assert verdicts([day(1, by_event={"deny": 2})], fire_event="deny") == [["PASS"]]
    with pytest.raises(GraderError, match="by_event"):
        verdicts([day(1)], fire_event="deny")


def test_fault_16_only_the_date_and_count():
    whole = audit_gate_log([day(1), day(2, firings=3)])[-1]
    assert (whole.notes, whole.findings) == (["3 firings, the first on 2026-03-02."], [])


def test_fault_17_empty_windows():
    assert verdicts([day(1, firings=1), day(2)]) == [["PASS"]]
    assert verdicts([day(1, events=0), day(2, firings=1)]) == [["PASS"]]
    assert audit_gate([]).verdicts == audit_gate_counts(0, 0).verdicts == ["NO_DATA"]


def test_fault_18_order_and_exit_code(tmp_path):
    rows = [day(1), day(2, firings=1)]
    code, results = gate(tmp_path, jsonl(rows))
    assert (code, [result["verdicts"] for result in results]) == (0, [["DEAD_GATE"], ["PASS"]])
    assert gate(tmp_path, jsonl(reversed(rows))) == (code, results)
    assert gate(tmp_path, jsonl(rows[:1]))[0] == 4


def test_fault_19_missing_keys(tmp_path):
    for row, key in (({"type": "block_issued"}, "event"), ({"day": "x", "events": 1, "firings": 1}, "date")):
        (result,) = audit_gate_log([row])
        assert (result.verdicts, result.findings[0].evidence) == (["NO_DATA"], {"missing_key": key})
    assert gate(tmp_path, jsonl([{"type": "block_issued"}]), "--event-field", "type")[0] == 0


def test_fault_20_health_events(tmp_path):
    events = [{"event": "registered"}, {"event": "self_change"}]
    for rows in (events, [day(1, 2, by_event={"registered": 1, "self_change": 1})]):
        assert audit_gate_log(rows)[0].stats["health_events"] == 1
    _, (result,) = gate(tmp_path, jsonl([*events, events[0]]), "--health-event", "registered")
    assert result["stats"]["health_events"] == 2


@pytest.mark.parametrize("firings", [9, -1])
def test_fault_20_impossible_firings(firings):
    with pytest.raises(GraderError, match="firings"):
        audit_gate_counts(5, firings)
    with pytest.raises(GraderError, match="Record 1"):
        audit_gate_log([day(1, 5, firings), day(2, 50)])


def test_daily_rows_from_a_sheet(tmp_path):
    text = "Date;Events;by_event.deny\n2026/3/2;4;1\n2026/3/1;4;\n"
    code, results = gate(tmp_path, text, "--fire-event", "Deny", name="log.csv")
    assert (code, results[-1]["stats"]["first_fire"]) == (0, "2026-03-02")


def test_a_misspelt_fire_event_is_pointed_out():
    result = audit_gate([{"event": "denied"}, {}], fire_event="denyed")
    assert result.verdicts == ["DEAD_GATE"]
    assert result.notes[0] == 'Left out: 1 record without "event".'
    assert 'Did you mean "denied"?' in result.notes[1]
