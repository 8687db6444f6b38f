import csv
import io
import json
import random

import pytest
from core_support import cli, jsonl, write_tree

from greencheck_grader import GraderError, audit_ledger, load_jsonl
from greencheck_grader.audit.records import RecordFile
from greencheck_grader.sheets import read_sheet

ROWS = [{"v": 2}, {"v": 1}, {"v": 1}]


def load(tmp_path, content, name="l.jsonl"):
    return load_jsonl(write_tree(tmp_path, {name: content}) / name)


def sheet(text, *wanted):
    return list(read_sheet(io.StringIO(text, newline=""), "s.csv", wanted))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n"])
def test_fault_6_byte_order_mark_and_line_ends(tmp_path, line_end):
    result = audit_ledger(load(tmp_path, "\ufeff" + jsonl(ROWS).replace("\n", line_end)), "v")
    assert (result.verdicts, result.n_samples) == (["PASS"], 3)


def test_fault_7_bad_line(tmp_path):
    write_tree(tmp_path, {"l.jsonl": '{"v":1}\n{"v":2,}\n{"v":1}\n'})
    run = cli("audit", "l.jsonl", "--field", "v", cwd=tmp_path)
    assert run.returncode == 1
    assert "line 2" in run.stderr
    run = cli("audit", "l.jsonl", "--field", "v", "--skip-bad-lines", "--json", cwd=tmp_path)
    (result,) = json.loads(run.stdout)
    assert (run.returncode, result["verdicts"], result["stats"]["skipped_lines"]) == (4, ["CONSTANT"], 1)


def test_fault_8_array_utf_16_and_windows_1252(tmp_path):
    assert load(tmp_path, json.dumps(ROWS, indent=1)) == ROWS
    assert load(tmp_path, jsonl(ROWS).encode("utf-16")) == ROWS
    with pytest.raises(GraderError, match="Windows-1252"):
        load(tmp_path, '{"v":"é"}\n{"v":"è"}\n'.encode("cp1252"))


def test_fault_9_missing_file_empty_file_and_ascii_terminal(tmp_path):
    write_tree(tmp_path, {"empty": "", "l.jsonl": jsonl([{"v": "é\x1b[2J"}, {"v": "熵"}])})
    run = cli("audit", "absent", "--field", "v", cwd=tmp_path)
    assert (run.returncode, len(run.stderr.splitlines())) == (1, 1)
    run = cli("audit", "empty", "--field", "v", "--json", cwd=tmp_path)
    assert (run.returncode, json.loads(run.stdout)[0]["verdicts"]) == (4, ["NO_DATA"])
    run = cli("audit", "l.jsonl", "--field", "v", cwd=tmp_path, PYTHONIOENCODING="ascii")
    assert run.returncode == 0
    assert "PASS" in run.stdout
    assert "\x1b" not in run.stdout


def test_a_bad_value_names_its_line(tmp_path):
    write_tree(tmp_path, {"l.csv": "Week 1\n\nv,n\n1,1\n\n1,some\n"})
    with pytest.raises(GraderError, match=r'l\.csv, line 6: "n" is "some"'):
        audit_ledger(RecordFile(tmp_path / "l.csv", ["v", "n"]), "v", count_field="n")


def test_a_record_must_be_an_object(tmp_path):
    with pytest.raises(GraderError, match="record 1 is not an object"):
        load(tmp_path, "[1, 2]")


@pytest.mark.parametrize(
    "text",
    [
        "id,test_score\na,0.5\nb,0.5\n",
        "sep=;\r\nID; Test Score\r\na;0,5\r\n;\r\nb;0,50\r\n",
        "Test score\nExported today, by staff\n\nid\tTEST_SCORE\t\na\t50%\t\nb\t.5\t\n",
        "test_score\n0,5\ntest_score\n0,5",
    ],
)
def test_sheets_as_they_are_saved(text):
    result = audit_ledger([row for _, row in sheet(text, "test_score", "id")], "test_score")
    assert result.stats["value_counts"] == {"0.5": 2}


@pytest.mark.parametrize(
    "text, message",
    [
        ("v,V\n1,2\n", "two columns"),
        ("a,v\n1,2,3\n", "line 2: the row has 3 cells"),
        ('v,a\n1,"x\n2,y\n', "line 2: a quote is never closed"),
        ("a,v\nx,1\ny,1\nTotal,2\n", "line 4: the last row"),
    ],
)
def test_ambiguous_sheets_are_refused(text, message):
    with pytest.raises(GraderError, match=message):
        sheet(text, "v")


def test_a_repeated_column_is_not_lost():
    assert sheet("a,a,v\n1,2,3\n", "v") == [(2, {"a": "1", "a (2)": "2", "v": "3"})]


def test_random_sheets_survive_the_round_trip():
    rng = random.Random(2)
    for _ in range(200):
        rows = [
            {name: f"x{''.join(rng.choices(',;| é' + chr(34) + chr(10), k=3))}y" for name in ("a", "b", "c")}
            for _ in range(rng.randint(1, 4))
        ]
        saved = io.StringIO(newline="")
        saved.write(rng.choice(["", "Title\n", "Title, with a comma\n\n"]))
        writer = csv.DictWriter(saved, ["a", "b", "c"], delimiter=rng.choice(",;\t|"))
        writer.writeheader()
        writer.writerows(rows)
        assert [row for _, row in sheet(saved.getvalue(), "b")] == rows
