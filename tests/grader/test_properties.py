"""Seeded properties of the arithmetic, and of the parsers on damaged input."""

import contextlib
import io
import json
import os
import random
import zipfile

import pytest
from small_lab import HEAD, TESTS

from greencheck_grader import audit_ledger, load_jsonl
from greencheck_grader.cohort.roster import read_roster
from greencheck_grader.errors import GraderError
from greencheck_grader.grade import Judged, Verdict, add_up
from greencheck_grader.ledger import LEDGER, read_ledger
from greencheck_grader.rubric.reading import parse_rubric
from greencheck_grader.runs.process import Finished
from greencheck_grader.runs.reports import read_run
from greencheck_grader.syntax.languages import LANGUAGES
from greencheck_grader.syntax.watching import Watched
from greencheck_grader.trees.submission import Submission
from greencheck_grader.trees.tree import Tree

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 300))


def gates(chance):
    roles, outcomes = ["required", "scored", "stretch"], ["pass", "pass", "fail", "skipped"]
    return [
        Judged(
            f"g{at}",
            chance.choice(roles),
            chance.choice([0, 1, 12.5, 40]),
            Verdict(chance.choice(outcomes), "", code="z"),
        )
        for at in range(chance.randint(1, 7))
    ] + [Judged("last", "scored", 7, Verdict(chance.choice(["pass", "fail"]), ""))]


def test_the_arithmetic():
    chance = random.Random(1)
    for judged in (gates(chance) for _ in range(2000)):
        grade, counted = add_up(judged), [gate for gate in judged if gate.role != "stretch"]
        failed = [gate for gate in counted if gate.verdict.outcome == "fail"]
        assert grade.max_score == sum(gate.weight for gate in counted)
        assert 0 <= grade.earned <= grade.max_score
        assert (grade.earned == grade.max_score) == all(gate.weight == 0 for gate in failed)
        assert (grade.status == "zero") == any(gate.role == "required" for gate in failed)
        assert grade.score == (0 if grade.zeros else grade.earned) == add_up(counted).score
        assert grade.score == add_up(chance.sample(judged, len(judged))).score


def test_a_skipped_weight_is_scaled_and_all_skipped_is_no_score():
    outcomes = {"pass": 10, "fail": 20, "skipped": 70}
    judged = [Judged(outcome, "scored", weight, Verdict(outcome, "")) for outcome, weight in outcomes.items()]
    assert add_up(judged).score == 33.33
    with pytest.raises(GraderError):
        add_up(judged[2:])


def damaged(sample):
    chance, pieces = (
        random.Random(2),
        [
            b'"',
            b"[",
            b"]",
            b"{",
            b"=",
            b"\n",
            b"\0",
            b"\xff",
            b"-1",
            b"1e999",
            b"null",
            b"[]",
            b"{}",
            b"\\ud800",
            b"..",
        ],
    )
    for _ in range(ROUNDS):
        data = bytearray(sample)
        for _ in range(chance.randint(1, 4)):
            at, other = chance.randrange(len(data) + 1), chance.randrange(len(sample))
            data[at : at + chance.choice([0, 1, 1, 8])] = chance.choice(
                [*pieces, b"", sample[other : other + 9], chance.randbytes(1)]
            )
        yield bytes(data)


def read_rubric(data, folder):
    return parse_rubric(data, "lab.toml").rules()


def read_reports(data, folder):
    for name in ("events", "ticks", "1.json", "junit.xml"):
        (folder / name).write_bytes(data)
    return read_run(
        Finished(1, data.decode(errors="replace"), 0), folder, folder / "lab", [folder / "junit.xml"]
    )


def read_jest(data, folder):
    (folder / "events").write_text('{"event": "begin", "process": 1}')
    (folder / "1.json").write_bytes(data)
    return read_run(Finished(1, "", 0), folder, folder / "lab", [])


def read_class(data, folder):
    (folder / "roster.csv").write_bytes(data)
    return read_roster(folder / "roster.csv")


def read_cohort(data, folder):
    (folder / LEDGER).write_bytes(data)
    return read_ledger(folder)


def read_metrics(data, folder):
    (folder / "metrics").write_bytes(data)
    return audit_ledger(load_jsonl(folder / "metrics"), "a.b")


def read_zip(data, folder):
    (folder / "a.zip").write_bytes(data)
    return Submission(folder / "a.zip", folder).read(Tree())


def a_zip():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name in ("lab/a.py", "lab/b/c.py"):
            zipped.writestr(zipfile.ZipInfo(name), TESTS[:60], zipfile.ZIP_DEFLATED)
    return data.getvalue()


JEST = {
    "testResults": [
        {
            "name": "a.js",
            "assertionResults": [{"title": "t", "status": "failed", "failureMessages": ["a.js:1"]}],
        }
    ]
}
SAMPLES = [
    (
        read_rubric,
        f"{HEAD}[gates.canary]\nrole = 'scored'\n[[groups]]\nname = 'a'\nmatch = 'b'\n[[mutants]]\nname = 'm'\nreplace = {{a = 'b'}}".encode(),
    ),
    (
        read_reports,
        b'{"event": "begin", "process": 2}\n{"event": "test", "name": ["a"], "file": "b", "line": 1}\nr1\n',
    ),
    (read_reports, b'<testsuite><testcase name="a"><failure message="b"/></testcase></testsuite>'),
    (
        read_reports,
        b"running 1 test\ntest a::b ... FAILED\n---- a::b stdout ----\nx\n=== RUN   A\n--- FAIL: A (0s)\n1..1\nok 1 a\n",
    ),
    (read_jest, json.dumps(JEST).encode()),
    (read_class, b'Student,ID,Git URL\n"One, A",1,x\nTwo,2,\n'),
    (read_cohort, b'{"student": "a", "folder": "a", "status": "pass", "score": 1.5, "zeros": ["b"]}\n'),
    (read_metrics, b'{"a": {"b": 1.5}}\n{"a": {"b": null}}\n{"a": {"b": 2}}\n'),
    (read_metrics, b'[{"a": {"b": 1.5}}, {"a": {"b": 3}}]'),
    (read_metrics, b'a.b,c\n1.5,"x"\n2,y\n'),
    (read_zip, a_zip()),
]


@pytest.mark.parametrize(("read", "sample"), SAMPLES, ids=[read.__name__ for read, _ in SAMPLES])
def test_damaged_input_is_read_or_refused_and_never_crashes(read, sample, tmp_path):
    assert read(sample, tmp_path)
    for data in damaged(sample):
        with contextlib.suppress(GraderError):
            read(data, tmp_path)


@pytest.mark.parametrize("ending", [".py", ".js", ".go", ".rs", ".java", ".c", ".rb", ".sh"])
def test_damaged_test_files_can_always_be_watched(ending):
    for data in damaged(LANGUAGES[ending].rules.example.code.encode()):
        tree = Tree().changed({f"a{ending}": data})
        assert Watched(tree, tree).files(tripwires=True, wrong=[0]).keys() <= tree.keys()
