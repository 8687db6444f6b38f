"""Faults that other graders and mutation tools have shipped, where no other test covers them."""

import os
import py_compile
import threading

import pytest
from small_lab import (
    FULL_MARKS,
    HEAD,
    SOLUTION,
    STARTER,
    graded,
    hand_in,
    make_lab,
    needs,
    outcome,
    wait_until,
)

from greencheck_grader.gates.canary import Canary
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.launching import Launcher


def test_bytecode_that_is_handed_in_is_never_run(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    work = hand_in(tmp_path / "work")
    py_compile.compile(work / "double.py", invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    assert outcome(graded(make_lab(tmp_path), work)) == FULL_MARKS
    assert graded(make_lab(tmp_path), hand_in(work, {})).status == "zero"


def test_a_hang_on_a_busy_machine_is_retried_alone(tmp_path, monkeypatch):
    launch = Launcher.launch

    def slow_in_company(self, tree, observed=True, alone=False, fast=False):
        is_own = b"# slow" in (tree.data("double.py") or b"") and b"greencheck" not in tree.data(
            "test_double.py"
        )
        busy = tree.changed({"double.py": b"while True: pass"}) if is_own and not alone else tree
        return launch(self, busy, observed, alone, fast)

    monkeypatch.setattr(Launcher, "launch", slow_in_company)
    work = hand_in(tmp_path / "work", {"double.py": SOLUTION["double.py"] + "# slow\n"})
    assert graded(make_lab(tmp_path, "timeout = 3\n"), work).score == 100


def test_a_run_that_goes_alone_waits_for_the_others():
    order = []

    def alone():
        with bench.turn(alone=True):
            order.append("alone")

    with Bench(jobs=2) as bench:
        with bench.turn():
            (waiting := threading.Thread(target=alone)).start()
            wait_until(bench._entrance.locked)
            order.append("in company")
        waiting.join()
    assert order == ["in company", "alone"]


def test_mutants_that_mostly_hang_go_to_review(tmp_path):
    code = "def double(number):\n    while any([False, False]):\n        pass\n    return number * 2\n"
    starter = STARTER | {"double.py": "def double(number):\n    return number * 2\n"}
    rubric = make_lab(tmp_path, "kind = 'refactor'\ntimeout = 1\n", "[gates.mutation]", starter=starter)
    assert outcome(graded(rubric, hand_in(tmp_path / "work", {"double.py": code})))[3] == ["timeout"]


def test_source_and_output_need_not_be_utf8(tmp_path):
    work = hand_in(tmp_path / "work")
    code = b"# coding: latin-1\nimport os\nos.write(1, b'\\xff')\nNAME = '\xe9'\nassert len(NAME) == 1\n"
    (work / "double.py").write_bytes(code + SOLUTION["double.py"].encode())
    (work / os.fsdecode(b"caf\xe9.txt")).write_bytes(b"")
    grade = graded(
        make_lab(tmp_path, tables="[[mutants]]\nname = 'm'\nreplace = { '* 2' = '+ number' }"), work
    )
    assert (outcome(grade), grade.scores) == (FULL_MARKS, {"killed_m_mutant": 0})


@needs("go")
def test_go_test_that_runs_nothing_earns_nothing(tmp_path):
    test = 'package a\nimport "testing"\nfunc TestA(t *testing.T) { if A() != 2 { t.Fail() } }\n'
    starter = {
        "go.mod": "module a\ngo 1.18\n",
        "a.go": "package a\nfunc A() int { return 1 }\n",
        "a_test.go": test,
    }
    rubric = make_lab(
        tmp_path,
        head='name = "a"\ntest = "go test"\nsrc = ["a.go"]\ntests = ["*_test.go"]\n',
        starter=starter,
    )
    exits = 'package a\nimport "os"\nfunc init() { os.Exit(0) }\nfunc A() int { return 1 }\n'
    assert "starter_tests_fail" in graded(rubric, hand_in(tmp_path / "work", {"a.go": exits}, starter)).zeros


def test_a_crash_of_the_grader_is_an_error_and_no_zero(tmp_path, monkeypatch):
    monkeypatch.setattr(Canary, "judge", lambda self, attempt: 1 / 0)
    assert outcome(graded(make_lab(tmp_path), hand_in(tmp_path / "work")))[:2] == ("error", None)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"double.py": "<<<<<<< HEAD\nA = 1\n=======\nA = 2\n>>>>>>> main\n"}, "merge conflict"),
        (
            {"double.py": None, "src/double.py": SOLUTION["double.py"]},
            "the starter has this file at double.py",
        ),
    ],
)
def test_common_accidents_are_named(files, said, tmp_path):
    kept = {name: text for name, text in (STARTER | files).items() if text}
    grade = graded(make_lab(tmp_path, head=HEAD), hand_in(tmp_path / "work", {}, kept))
    assert said in grade.gates["green-submission"].evidence[0].detail
