import shutil

import msgspec
import pytest
from flag_lab import lab_of, places

from greencheck_grader.review.differs_from_solution import differs_from_solution
from greencheck_grader.review.generated.calls import Question, Step
from greencheck_grader.review.generated.inputs import new_calls
from greencheck_grader.review.generated.likeness import alike
from greencheck_grader.review.generated.probed import Probed
from greencheck_grader.review.hardcoded_fixture import hardcoded_fixture
from greencheck_grader.runs.suite import Suite

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")

COMMAND = "PYTHONPATH=src python -m unittest discover -s test"
STARTER = {
    "src/area.py": "",
    "test/test_area.py": """
import unittest
from area import area

class Area(unittest.TestCase):
    def test_area(self):
        self.assertEqual([area(30, 7), area(41, 90), area(15, 15)], [210, 3690, 225])
""",
}
SOLUTION = {"src/area.py": "def area(a, b):\n    return a * b\n"}
FITTED = {"src/area.py": "\ndef area(a, b):\n    return a * (7 if b < 10 else 15 if b < 20 else 90)\n"}


@pytest.fixture(scope="module")
def attempt(tmp_path_factory):
    with lab_of(tmp_path_factory.mktemp("lab"), STARTER, SOLUTION, COMMAND) as attempt:
        yield attempt


def test_the_student_sees_the_input_and_the_instructor_both_answers(attempt):
    (finding,) = differs_from_solution(attempt(FITTED))
    assert places([finding]) == [("src/area.py", 2)] * 3
    for public, private in zip(finding.flag.evidence, finding.private, strict=True):
        a, b = map(int, public.detail.removeprefix("area(").removesuffix(")").split(","))
        assert (public.expected, private.expected) == (None, str(a * b))
        assert public.got == private.got != private.expected


def test_another_invocation_finds_the_same(attempt, tmp_path):
    with lab_of(tmp_path, STARTER, SOLUTION, COMMAND) as again:
        assert differs_from_solution(again(FITTED)) == differs_from_solution(attempt(FITTED)) != []


@pytest.mark.parametrize(
    ("body", "runs"),
    [("return a * b", 0), ("return 0", 0), ("return b * a", 1), ("return {30: 210}.get(a) or a * b", 1)],
)
def test_it_costs_one_run_at_most(attempt, monkeypatch, body, runs):
    differs_from_solution(attempt(FITTED))
    commands, original = [], Suite.with_command
    monkeypatch.setattr(
        Suite, "with_command", lambda self, test: commands.append(test) or original(self, test)
    )
    tried = attempt({"src/area.py": f"def area(a, b):\n    {body}\n"})
    hardcoded_fixture(tried)
    differs_from_solution(tried)
    assert len(commands) == runs


@pytest.mark.parametrize(
    ("otherwise", "is_flagged"),
    [("raise SystemExit", True), ("return 'x' * 10**6", False), ("while True: pass", False)],
)
def test_code_that_misbehaves_on_new_inputs(attempt, otherwise, is_flagged):
    code = f"def area(a, b):\n    print('noise')\n    if a * b in (210, 3690, 225): return a * b\n    {otherwise}\n"
    assert bool(differs_from_solution(attempt({"src/area.py": code}))) == is_flagged


def test_a_starter_is_the_solution_of_a_refactoring(tmp_path):
    with lab_of(tmp_path, STARTER | SOLUTION, test=COMMAND, kind="refactor") as attempt:
        assert len(differs_from_solution(attempt(FITTED))) == 1


@needs_node
@pytest.mark.parametrize(
    ("ending", "export", "load"),
    [
        ("cjs", "exports.Box = ", "const { Box } = require('{}')"),
        ("mjs", "export ", "import { Box } from '{}'"),
    ],
)
def test_a_javascript_class(tmp_path, ending, export, load):
    path = f"src/box.{ending}"
    test = load.replace("{}", f"../{path}") + ";\nif (new Box(40).grow(9).size !== 49) throw new Error();"
    box = export + "class Box { constructor(n) { this.n = n; } grow(by) { this.n += BY; return this; }"
    box += " get size() { return this.n; } }"
    starter, solution = {path: "", f"test/box.{ending}": test}, {path: box.replace("BY", "by")}
    with lab_of(tmp_path, starter, solution, f"node test/box.{ending}") as attempt:
        (finding,) = differs_from_solution(attempt({path: box.replace("BY", "9")}))
        assert finding.flag.evidence[0].detail.startswith("new Box(")
        assert finding.flag.evidence[0].detail.endswith(").size")
        assert differs_from_solution(attempt({path: box.replace("BY", "+by")})) == []


@needs_node
def test_modules_that_only_babel_would_load(attempt):
    files = {
        "src/twice.js": "import { TWO } from './two';\nexport const twice = (n) => n * TWO;\n",
        "src/two/index.js": "export const TWO = 2;\n",
    }
    tried, question = attempt(files), Question(("src/twice.js",), "twice", [[Step("", [21])]])
    assert Probed(tried.lab, "node").answers([question], tried.tree, tried.suite)[0][0].value == 42


def arguments_from(*shown, vocabulary=()):
    calls = new_calls([[Step("", list(arguments))] for arguments in shown], vocabulary, 60)
    assert calls
    assert len({*map(msgspec.json.encode, calls)}) == len(calls)
    return [call[0].args for call in calls]


def test_numbers_stay_in_the_tests_range_and_order():
    assert all(10 <= low <= 40 and low < high <= 70 for low, high in arguments_from((10, 30), (40, 70)))


def test_a_sorted_list_stays_sorted_and_holds_what_is_sought():
    for items, sought in arguments_from(([2, 15, 40, 77], 40), ([5, 31], 5)):
        assert items == sorted(set(items))
        assert sought in items


def test_words_that_the_solution_knows_are_not_respelled():
    made = arguments_from(("dvd", 3), ("book", 50), vocabulary={"dvd", "book"})
    assert {kind for kind, _ in made} == {"dvd", "book"}


@pytest.mark.parametrize(
    ("one", "other", "is_alike"),
    [
        (1149, 1148, True),
        (3, 2, False),
        (1150, 1000, False),
        (4.666666, 4.67, True),
        (4.5, 4.8, False),
        ("$2.25", "$2.26", True),
        ("12th", "12nd", False),
        ([[1, 2], [3]], [[3], [2, 1]], True),
        ([1, 2], [1, 2, 2], False),
        ({"a": 1}, {"a": 1, "b": 2}, False),
    ],
)
def test_likeness(one, other, is_alike):
    assert alike(one, other) == alike(other, one) == is_alike
