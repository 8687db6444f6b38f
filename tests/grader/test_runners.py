"""Each runner names its tests, and `init` and `check` work on a lab of each."""

import json

import pytest
from corpus import write_files
from small_lab import FULL_MARKS, HEAD, SOLUTION, STARTER, cli, graded, hand_in, make_lab, needs, outcome

from greencheck_grader.runs.printed import printed_results
from greencheck_grader.runs.reports import junit_results

CODE = "function double(number) { return number FACTOR; }\n"
CJS, ESM = CODE + "module.exports = { double };\n", "export " + CODE
REQUIRE, IMPORT = (
    "const { double } = require('../src/double.js');\n",
    "import { double } from '../src/double.js';\n",
)


def manifest(script, packages, **more):
    return json.dumps({"scripts": {"test": script}, "devDependencies": packages, **more})


def suite(check):
    tests = (
        f"  it('{name}', () => {{ {check.format(*row)}; }});\n"
        for name, *row in (("two", 2, 4), ("three", 3, 6))
    )
    return f"describe('double', () => {{\n{''.join(tests)}}});\n"


EXPECT = suite("expect(double({})).toBe({})")
NODE_TEST = (
    REQUIRE + "const { describe, it } = require('node:test');\nconst assert = require('node:assert');\n"
)
NODE_TEST += suite("assert.equal(double({}), {})")
LABS = {
    "node:test": {
        "package.json": manifest("node --test", {}),
        "src/double.js": CJS,
        "test/a.test.js": NODE_TEST,
    },
    "jest": {
        "package.json": manifest("jest --watchAll", {"jest": "29.7.0"}),
        "src/double.js": CJS,
        "test/a.test.js": REQUIRE + EXPECT,
    },
    "vitest": {
        "package.json": manifest("vitest", {"vitest": "3.2.4", "vite": "6.3.5"}, type="module"),
        "vitest.config.js": "export default { esbuild: { jsxFactory: 'h' } };",
        "src/double.ts": ESM.replace("(number)", "(number: number): number"),
        "test/a.test.tsx": "import { describe, expect, it } from 'vitest';\nimport { double } from '../src/double';\n"
        + "const h = (_: string, props: { n: number }) => props.n;\n"
        + suite("expect(double(<b n={{{}}} />)).toBe({})"),
    },
    "mocha": {
        "package.json": manifest("mocha --reporter dot", {"mocha": "11.7.1", "chai": "4.5.0"}),
        "src/double.js": CJS,
        "test/a.js": REQUIRE
        + "const { expect } = require('chai');\n"
        + suite("expect(double({})).to.equal({})"),
    },
    "jasmine": {
        "package.json": manifest("jasmine spec/*.js", {"jasmine": "5.9.0"}, type="module"),
        "src/double.js": ESM,
        "spec/a.spec.js": IMPORT + EXPECT,
    },
    "pytest": {
        "double.py": "def double(n):\n    return n FACTOR\n",
        "test_a.py": "from double import double\n\ndef test_two():\n    assert double(2) == 4\n\ndef test_three():\n    assert double(3) == 6\n",
    },
    "minitest": {
        "lib/double.rb": "def double(number)\n  number FACTOR\nend\n",
        "test/a_test.rb": "require 'minitest/autorun'\nrequire 'double'\nclass T < Minitest::Test\n"
        + "".join(f"  def test_{n}\n    assert_equal {2 * n}, double({n})\n  end\n" for n in (2, 3))
        + "end\n",
    },
    "rspec": {
        "lib/twice.rb": "def twice(number)\n  number FACTOR\nend\n",
        "spec/a_spec.rb": "require 'twice'\ndescribe 'twice' do\n"
        + "".join(f"  it 'takes {n}' do\n    expect(twice({n})).to eq({2 * n})\n  end\n" for n in (2, 3))
        + "end\n",
    },
    "go test": {
        "go.mod": "module double\n\ngo 1.18\n",
        "double.go": "package double\n\nfunc Double(n int) int { return n FACTOR }\n",
        "double_test.go": 'package double\n\nimport "testing"\n'
        + "".join(
            f'\nfunc Test{n}(t *testing.T) {{\n\tif Double({n}) != {2 * n} {{\n\t\tt.Error("wrong")\n\t}}\n}}\n'
            for n in (2, 3)
        ),
    },
    "cargo test": {
        "Cargo.toml": '[package]\nname = "double"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub fn double(n: i32) -> i32 { n FACTOR }\n\n#[cfg(test)]\nmod tests {\n"
        + "".join(
            f"    #[test]\n    fn takes_{n}() {{ assert_eq!(super::double({n}), {2 * n}); }}\n"
            for n in (2, 3)
        )
        + "}\n",
    },
}
TOOLS = {"pytest": "python", "minitest": "ruby", "rspec": "rspec", "go test": "go", "cargo test": "cargo"}


def filled(files, factor):
    return {
        name: text.replace("FACTOR", factor)
        for name, text in files.items()
        if factor == "* 1" or "FACTOR" in text
    }


@pytest.mark.parametrize("runner", [pytest.param(name, marks=needs(TOOLS.get(name, "npm"))) for name in LABS])
def test_init_then_check_then_grade(runner, tmp_path):
    starter, lab = filled(LABS[runner], "* 1"), tmp_path / "lab"
    write_files(lab / "starter", starter), write_files(lab / "solution", filled(LABS[runner], "* 2"))
    assert cli("init", "starter", "--solution", "solution", cwd=lab).returncode == 0
    assert "watch" not in (lab / "lab.toml").read_text()
    checked = cli("check", "lab.toml", "--mutants", "2", cwd=lab)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    half = graded(lab / "lab.toml", hand_in(tmp_path / "half", filled(LABS[runner], "+ 2"), starter))
    assert (half.status, half.tests_run, len(half.failed_tests)) == ("zero", 2, 1)
    assert half.evidence == f"per-test results from {runner}"


@needs("npm")
@pytest.mark.parametrize(
    "script",
    [
        "node --test --test-reporter=tap",
        "node --test --test-reporter=dot --test-reporter-destination=stdout",
        "NODE_OPTIONS=--no-warnings node --test",
        "node --test --watch",
        "sh hidden.sh",
    ],
)
def test_our_reporter_never_turns_a_suite_red(script, tmp_path):
    files = LABS["node:test"] | {
        "package.json": manifest(script, {}),
        "hidden.sh": "node --test --test-reporter=tap",
    }
    head = 'name = "x"\ntest = "npm test"\nsrc = ["src"]\ntests = ["test"]\n'
    rubric = make_lab(tmp_path, head=head, starter=filled(files, "* 1"), solution=filled(files, "* 2"))
    grade = graded(rubric, hand_in(tmp_path / "work", filled(files, "+ number"), filled(files, "* 1")))
    assert (outcome(grade), grade.tests_run) == (FULL_MARKS, 2)


@needs("npm")
@pytest.mark.parametrize(
    ("runner", "script"),
    [("jest", "jest --bail 1"), ("vitest", "vitest run --bail=1 --reporter=junit --outputFile=o.xml")],
)
def test_every_test_is_reported_whatever_the_scripts_options(runner, script, tmp_path):
    files = LABS[runner] | {
        "package.json": json.dumps(json.loads(LABS[runner]["package.json"]) | {"scripts": {"test": script}})
    }
    head = 'name = "x"\ntest = "npm test"\nsetup = "npm install"\nsrc = ["src"]\ntests = ["test"]\n'
    starter = filled(files, "* 1")
    grade = graded(make_lab(tmp_path, head=head, starter=starter), hand_in(tmp_path / "work", {}, starter))
    assert (grade.tests_run, len(grade.failed_tests)) == (2, 2)


def test_a_command_may_set_pythonpath(tmp_path):
    rubric = make_lab(tmp_path, head=HEAD.replace("python -m unittest", "PYTHONPATH=. python -m pytest -x"))
    assert graded(rubric, hand_in(tmp_path / "work", {})).tests_run == 2


def test_any_command_works_by_exit_status_or_by_its_junit_report(tmp_path):
    case = '<testcase name=\\"two\\">$problem</testcase>'
    script = f'grep -q "* 2" double.py || problem="<failure/>"\necho "<testsuites>{case}</testsuites>" > out.xml\ntest -z "$problem"'
    starter, head = STARTER | {"check": script}, HEAD.replace("python -m unittest", "sh check")
    starter["test_double.py"] = ""
    for top, evidence in (
        ("", "exit status only"),
        ("report = 'out.xml'\n", "per-test results from JUnit XML"),
    ):
        rubric = make_lab(tmp_path, top, head=head, starter=starter)
        grade = graded(rubric, hand_in(tmp_path / "work", SOLUTION, starter))
        assert (outcome(grade), grade.evidence) == (FULL_MARKS, evidence)
        stale = {"out.xml": '<testcase name="two"/>', "check": "exit 0"}
        assert graded(rubric, hand_in(tmp_path / "stale", stale, starter)).status == "zero"


@pytest.mark.parametrize(
    ("runner", "output"),
    [
        (
            "GoogleTest",
            "[ RUN      ] A.b\n[       OK ] A.b (0 ms)\n[ RUN      ] A.c\nno\n[  FAILED  ] A.c (0 ms)\n[  FAILED  ] A.c\n",
        ),
        ("Unity", "test/t.c:4:test_b:PASS\ntest/t.c:9:test_c:FAIL: Expected 1 Was 2\n"),
        ("TAP", "1..2\nok 1 b\nnot ok 2 c\n"),
        ("TAP", "ok\nnot ok 2\nokay\n1..2 # two\n"),
        ("TAP", "1..2\nok 1 - A#skip\nnot ok 2 - c \\# TODO\n"),
        (
            "cargo test",
            "running 2 tests\ntest filtered ... ok\ntest c ... FAILED\n\nfailures:\n    c\n\ntest result: FAILED. 0 filtered out\n",
        ),
        (
            "go test",
            "".join(
                f'{{"Time":"2027","Action":"output","Output":"{line}\\n"}}\n'
                for line in (
                    "=== RUN   TestB",
                    "--- PASS: TestB (0s)",
                    "=== RUN   TestC",
                    "--- FAIL: TestC (0s)",
                )
            ),
        ),
    ],
)
def test_results_that_are_only_printed(runner, output):
    runners, results = printed_results(output)
    assert (runners, [result.outcome for result in results]) == ([runner], ["pass", "fail"])


def test_a_test_that_did_not_run_is_no_pass():
    _, results = printed_results("1..2\nok 1 # SKIP\nnot ok 2 - b # todo later\n")
    results += junit_results(b'<testsuite><testcase name="DISABLED_c" status="notrun"/></testsuite>')
    assert [(*result.name, result.outcome) for result in results] == [
        (name, "skip") for name in ("test 1", "b", "DISABLED_c")
    ]


def test_check_reports_a_dead_gate_and_wrong_solutions(tmp_path):
    solution = {"double.py": "def double(number):\n    return 0 if number > 99 else number * 2\n"}
    rubric = make_lab(
        tmp_path, tables="[[mutants]]\nname = 'm'\nreplace = { absent = 'x' }", solution=solution
    )
    done = cli("check", rubric, "--json", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert done.returncode == 4
    assert {audit["subject"]: audit["verdicts"] for audit in report["audits"] if not audit["ok"]} == {
        "mutant:m": ["DEAD_GATE"]
    }
    assert any("number >= 99" in item["diff"] for item in report["wrong_solutions"])


def test_init_finds_skips_and_optional_blocks_and_replaces_nothing(tmp_path):
    tests = (
        NODE_TEST.replace("it('three'", "it.skip('three'")
        + "describe('Bonus: halves', () => { it('x', () => {}); });"
    )
    write_files(
        tmp_path, LABS["node:test"] | {"test/a.test.js": tests + "it.skip('bonus rolls count', () => {});"}
    )
    assert cli("init", cwd=tmp_path).returncode == 0
    text = (tmp_path / "lab.toml").read_text()
    assert 'skipped-tests = "run"' in text
    assert 'match = "Bonus: halves"' in text
    assert (cli("init", cwd=tmp_path).returncode, (tmp_path / "lab.toml").read_text()) == (1, text)
