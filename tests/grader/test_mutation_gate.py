import json
from pathlib import Path

import pytest
from small_lab import HEAD, STARTER, graded, hand_in, make_lab, needs

from greencheck_grader.grading.submission import grade_submission
from greencheck_grader.mutation.code import changed_lines, mutants_of, sample

TRAPS = sorted(path for path in (Path(__file__).parents[1] / "traps").iterdir() if path.is_dir())
BOUNDED = {"double.py": "def double(number):\n    if number > 99:\n        return 0\n    return number * 2\n"}


def statuses(report):
    [files] = (gate.verdict.files for gate in report.judged if gate.name == "mutation")
    stryker = json.loads(files["mutation-report.json"])
    return [
        (mutant["description"], mutant["status"])
        for file in stryker["files"].values()
        for mutant in file["mutants"]
    ]


@pytest.mark.parametrize(
    "trap", [pytest.param(t, id=t.name, marks=needs("npm" if "node" in t.name else "python")) for t in TRAPS]
)
def test_warm_and_cold_agree_on_every_mutant(trap, tmp_path):
    test, tests = ("npm test", "test") if "node" in trap.name else ("python -m pytest -q", "tests")
    head = f'name = "x"\nkind = "write-tests"\ntest = "{test}"\nsrc = ["src"]\ntests = ["{tests}"]\n'
    (tmp_path / "lab.toml").write_text(f'{head}[starter]\nfrom = "{trap}"\n[gates.mutation]\n')
    warm, cold = (
        grade_submission(tmp_path / "lab.toml", trap, trusted=True, cold=cold) for cold in (False, True)
    )
    assert statuses(warm) == statuses(cold) != []
    assert warm.grade == cold.grade


def test_survivors_are_diffs_with_a_hint_and_can_be_marked_equivalent(tmp_path):
    work, table = (
        hand_in(tmp_path / "work", BOUNDED),
        "[gates.mutation]\nrole = 'required'\nthreshold = 0.65\n",
    )
    grade = graded(make_lab(tmp_path, tables=table), work)
    gate = grade.gates["mutation"]
    assert (gate.killed, gate.total, grade.zeros) == (6, 10, ["mutation_score_low"])
    assert gate.evidence[0].diff == "@@ line 2 @@\n-    if number > 99:\n+    if number >= 99:"
    assert "boundary" in gate.evidence[0].detail
    grade = graded(
        make_lab(tmp_path, tables=table + "equivalent = ['if number > 99: -> if number>=99:']"), work
    )
    assert (grade.gates["mutation"].total, grade.zeros) == (9, [])


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_a_hang_is_confirmed_and_counts_as_noticed(runner, tmp_path):
    code = "def double(number):\n    while number is None:\n        pass\n    return number * 2\n"
    rubric = make_lab(tmp_path, tables="[gates.mutation]", head=HEAD.replace("unittest", runner))
    report = grade_submission(rubric, hand_in(tmp_path / "work", {"double.py": code}), trusted=True)
    assert [name for name, status in statuses(report) if status == "Timeout"] == [
        "while number is None: -> while number is not None:"
    ]


@needs("cc")
def test_a_mutant_that_does_not_build_counts_on_neither_side(tmp_path):
    code = "int length(char *start, char *end) { return end - start; }\n"
    test = '#include <assert.h>\n#include "a.c"\nint main(void) { char s[] = "ab"; assert(length(s, s + 2) == 2); }\n'
    starter = {"a.c": code, "t.c": test}
    head = 'name = "x"\nkind = "write-tests"\ntest = "cc t.c && ./a.out"\nsrc = ["a.c"]\ntests = ["t.c"]\n'
    report = grade_submission(
        make_lab(tmp_path, "", "[gates.mutation]", head, starter),
        hand_in(tmp_path / "w", {}, starter),
        trusted=True,
    )
    assert sorted(status for _, status in statuses(report)) == ["CompileError", "Killed"]
    assert report.grade.gates["mutation"].total == 1


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", 'def f(a):\n    g("x")\n    return a * 2 < 3 and True\n'),
        ("a.ts", 'function f(a: number) { g("x"); return a * 2 < 3 && true; }'),
        ("a.go", 'package a\nfunc f(a int) bool {\n\tg("x")\n\treturn a*2 < 3 && true\n}'),
        ("a.rs", 'fn f(a: i32) -> bool { g("x"); return a * 2 < 3 && true; }'),
        ("A.java", 'class A { boolean f(int a) { g("x"); return a * 2 < 3 && true; } }'),
        ("a.cpp", 'bool f(int a) { g("x"); return a * 2 < 3 && true; }'),
        ("a.rb", 'def f(a)\n  a += g("x")\n  return a * 2 < 3 && true\nend'),
    ],
)
def test_every_language_has_every_kind_of_mutant(path, code):
    kinds = {mutant.kind for mutant in mutants_of(path, code)}
    assert kinds == {
        "arithmetic",
        "boundary",
        "comparison",
        "logic",
        "constant",
        "string",
        "return",
        "statement",
        "body",
    }


def test_only_changed_code_is_mutated_and_sampling_ignores_layout():
    before, after = STARTER["double.py"] + "LIMIT = 5\n", BOUNDED["double.py"] + "LIMIT = 5\n"
    assert all(
        "LIMIT" not in mutant.name for mutant in mutants_of("a.py", after, changed_lines(before, after))
    )
    picked = [
        [mutant.name for mutant in sample(mutants_of("a.py", text), 4)]
        for text in (after, "# 1 + 1\n\n" + after)
    ]
    assert picked[0] == picked[1]
    assert len(picked[0]) == 4
