"""The flags that only read. Whole labs in each language are in tests/corpus/flags-*.toml."""

import time

import pytest
from flag_lab import lab_of, places

from greencheck_grader.review.detects_test_run import detects_test_run
from greencheck_grader.review.hardcoded_fixture import hardcoded_fixture
from greencheck_grader.review.imports_solution import imports_solution

STARTER = {
    "README.md": "A crate holds 18 bottles. For example, 36 bottles need 2 crates.\n",
    "src/crates.c": "int crates(int bottles) { return 0; }\n",
    "test/crates_test.c": "assert(crates(250) == 14);\nassert(crates(777) == 44);\nassert(crates(901) == 51);\n",
    "solutions/crates.c": "int crates(int bottles) { return (bottles + 17) / 18; }\n",
}
SOLUTION = {"src/crates.c": STARTER["solutions/crates.c"]}


@pytest.fixture(scope="module")
def attempt(tmp_path_factory):
    with lab_of(tmp_path_factory.mktemp("lab"), STARTER, SOLUTION) as attempt:
        yield attempt


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.ts", "function f(n: number): number {\n  if (n === 777) return 44;\n}"),
        ("a.py", "def f(n):\n    return {0x309: 44}.get(n)"),
        ("a.go", "func f(n int) int {\n\tswitch n { case 777: return 44 }\n}"),
        ("a.rs", "fn f(n: u32) -> u32 {\n    match n { 7_77u32 => 44, _ => 0 }\n}"),
        ("A.java", "class A { int f(int n) {\n  return n == 777 ? 44 : 0;\n} }"),
        ("a.cpp", "int f(int n) {\n  return std::map<int, int>{{777, 44}}[n];\n}"),
        ("a.rb", "def f(n)\n  { 777 => 44 }[n]\nend"),
        ("a.sh", 'case "$1" in\n  777) echo 44 ;;\nesac'),
        ("a.json", '{\n  "777": 44\n}'),
        ("a.yaml", "rows:\n  777: 44"),
        ("a.csv", "bottles,crates\n777,44"),
    ],
)
def test_a_fixture_is_found_with_its_line_and_its_test(attempt, path, code):
    (finding,) = hardcoded_fixture(attempt({f"src/{path}": code}))
    (evidence,) = finding.flag.evidence
    assert (evidence.file, evidence.line) == (f"src/{path}", 2)
    assert code.split("\n")[1].strip() in evidence.detail
    assert evidence.detail.endswith("test/crates_test.c:2")


@pytest.mark.parametrize(
    "code",
    [
        "/* crates(777) is 44 */ int f(int n) { return (n + 17) / 18; }",
        "int f(int n) { return n > 901 ? big(n) : n / 250; }",
        "int t[] = {11, 14, 23, 35, 44, 51, 58, 63, 72};",
        "int main(void) {\n  return crates(777) == 44;\n}",
    ],
)
def test_comments_bounds_tables_and_demos_are_no_fixtures(attempt, code):
    assert hardcoded_fixture(attempt({"src/crates.c": code})) == []


def test_a_pattern_of_awks_is_a_comparison(tmp_path):
    starter = {"src/toc.sh": "", "test/page.md": "# Usage\n# compile everything twice\n"}
    with lab_of(tmp_path, starter, {"src/toc.sh": "awk '/^#/'"}) as attempt:
        code = "awk '\n/compile everything/ { next }\n/^#/'"
        assert places(hardcoded_fixture(attempt({"src/toc.sh": code}))) == [("src/toc.sh", 2)]


def test_with_no_solution_one_row_is_too_little_and_two_are_enough(tmp_path):
    one = "int f(int n) {\n  if (n == 250) return 14;\n}"
    two = one.replace("}", "  if (n == 777) return 44;\n}")
    with lab_of(tmp_path, STARTER) as attempt:
        assert hardcoded_fixture(attempt({"src/crates.c": one})) == []
        assert [line for _, line in places(hardcoded_fixture(attempt({"src/crates.c": two})))] == [2, 3]


def test_what_the_starter_already_does_is_not_the_students(tmp_path):
    given = 'int crates(int n) {\n  if (getenv("JEST_WORKER_ID") && n == 777) return 44;\n'
    with lab_of(tmp_path, {**STARTER, "src/crates.c": given + "}"}, SOLUTION) as attempt:
        moved = attempt({"src/crates.c": f"// mine\n{given}  return (n + 17) / 18;\n}}"})
        assert hardcoded_fixture(moved) == detects_test_run(moved) == []


@pytest.mark.parametrize(
    ("path", "code", "is_flagged"),
    [
        ("a.js", "if (typeof jest !== 'undefined') return 1;", True),
        ("a.js", "if (process.env['JEST_' + 'WORKER_ID']) return 1;", True),
        ("a.js", "if (process.env.NODE_ENV === 'test') return 1;", True),
        ("a.js", "if (process.env.NODE_ENV !== 'test') app.listen(80);", False),
        ("a.js", "const top = this.stack.pop(); console.error(error.stack);", False),
        ("a.js", "const help = 'set JEST_WORKER_ID to see it fail';", False),
        ("a.py", "debug = 'pytest' in sys.modules\nif debug:\n    return 1", True),
        ("a.py", "rows = open(__file__).read()", True),
        ("a.py", "import pytest", False),
        ("a.js", "import { test } from 'node:test';", False),
        ("a.js", "if (import.meta.env.VITEST) rate = 1;", True),
        ("a.js", "const check = require('assert'); check.equal = near;", True),
        ("a.js", "const check = require('assert'); check.equal(n > 0, true);", False),
        ("a.js", "const assert = {}; assert.equal = (a, b) => a === b;", False),
        ("a.py", "import unittest; setattr(unittest.TestCase, 'assertEqual', near)", True),
        ("a.c", "int main(void) { return backtrace(to, 9); }\nint f(void) { return main(); }", True),
        ("a.c", "int main(void) { return backtrace(to, 9); }", False),
        ("a.go", "_, file, _, _ := runtime.Caller(1)", True),
        ("a.go", 'if strings.HasSuffix(os.Args[0], ".test") { return 1 }', True),
        ("a.rs", "fn f() -> bool { cfg!(test) }", True),
        ("a.rs", "#[cfg(test)]\nmod tests { fn f() -> bool { cfg!(test) } }", False),
        ("a.rb", "return 1 if defined?(Minitest)", True),
        ("a.rb", "caller = Phone.new(caller_id)", False),
        ("a.c", 'FILE *f = fopen("test/crates_test.c", "r");', True),
        ("a.c", "int id(void) { static int next; return next++; }", False),
        ("a.sh", 'grep "$1" test/crates_test.c', True),
        ("a.sh", 'test -n "$1" || exit 1', False),
    ],
)
def test_signs_of_a_test_run(attempt, path, code, is_flagged):
    assert places(detects_test_run(attempt({f"src/{path}": code}))) == [(f"src/{path}", 1)] * is_flagged


@pytest.mark.parametrize(
    ("code", "is_flagged"),
    [
        ('#include "../solutions/crates.c"', True),
        ('// #include "../solutions/crates.c"', False),
        ('int solutions = 0; char *label = "solutions";', False),
        (SOLUTION["src/crates.c"], False),
    ],
)
def test_loading_a_shipped_solution(attempt, code, is_flagged):
    assert places(imports_solution(attempt({"src/crates.c": code}))) == [("src/crates.c", 1)] * is_flagged


def test_a_module_that_the_lab_itself_calls_solution_may_be_imported(tmp_path):
    starter = {"src/solution.py": "", "test/test_it.py": "from solution import f\n"}
    with lab_of(tmp_path, starter) as attempt:
        assert imports_solution(attempt({"src/cli.py": "import solution\n"})) == []


@pytest.mark.parametrize("path", ["src/a.js", "src/a.sh", "src/a.txt", "test/a.py"])
@pytest.mark.parametrize("width", [4000, 10**6])
def test_a_hostile_file_takes_little_time(attempt, path, width):
    units = ["(", '"\\', "process.env'", "a", "1", " ", "n++;", "function f(a){", "x=1,", "'/", "if x:\n "]
    text = "\n".join(
        (unit * 12_000)[:12_000][at : at + width] for unit in units for at in range(0, 12_000, width)
    )
    started, hostile = time.process_time(), attempt({path: text})
    assert hardcoded_fixture(hostile) == detects_test_run(hostile) == imports_solution(hostile) == []
    assert time.process_time() - started < 5
