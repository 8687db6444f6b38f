"""The fast paths are taken where they should be, and give the grades of the literal command."""

import sys

import pytest
from small_lab import FULL_MARKS, HEAD, SOLUTION, STARTER, graded, hand_in, make_lab, needs, outcome
from test_runners import LABS, filled

from greencheck_grader.runs.launching import Launcher

JEST = 'name = "x"\ntest = "npm test"\nsetup = "npm install"\nsrc = ["src"]\ntests = ["test"]\n'
PYTEST = HEAD.replace("unittest", "pytest -q")


@pytest.fixture
def launches(monkeypatch):
    """The command of each run, and whether it was a shortcut."""
    seen, launch = [], Launcher.launch

    def noting(self, *arguments, **options):
        run = launch(self, *arguments, **options)
        seen.append((self.command.test, run.shortcut))
        return run

    monkeypatch.setattr(Launcher, "launch", noting)
    return seen


@needs("npm")
def test_a_students_trees_share_one_jest(tmp_path, launches):
    starter = filled(LABS["jest"], "* 1")
    rubric = make_lab(tmp_path, head=JEST, starter=starter)
    work = hand_in(tmp_path / "work", filled(LABS["jest"], "* 2"), starter)
    warm = graded(rubric, work, use_cache=False, jobs=1)
    assert ["together-jest" in command for command, _ in launches] == [
        False,
        True,
    ]  # the starter's comes first
    assert outcome(warm) == FULL_MARKS
    assert graded(rubric, work, use_cache=False, cold=True) == warm


@pytest.mark.parametrize(
    "use",
    [
        "tmp_path.is_dir()",
        "not caplog.text",
        "not recwarn",
        "monkeypatch",
        "cache",
        "record_property",
        "tmpdir",
    ],
)
def test_a_forked_pytest_keeps_the_plugins_that_tests_use(use, tmp_path, launches):
    fixture = use.removeprefix("not ").partition(".")[0]
    starter = STARTER | {"test_more.py": f"def test_fixture({fixture}):\n    assert {use} or True\n"}
    rubric = make_lab(tmp_path, head=PYTEST, starter=starter)
    grade = graded(rubric, hand_in(tmp_path / "work", SOLUTION, starter), use_cache=False)
    assert outcome(grade) == FULL_MARKS
    assert all(is_shortcut for _, is_shortcut in launches) == (sys.platform == "linux")


def test_a_plugin_that_is_wrongly_left_out_costs_only_time(tmp_path):
    asks = (
        "def test_fixture(request):\n    assert request.getfixturevalue('monkey' + 'patch').undo() is None\n"
    )
    starter = STARTER | {"test_more.py": asks}
    rubric = make_lab(tmp_path, head=PYTEST, starter=starter)
    assert outcome(graded(rubric, hand_in(tmp_path / "work", SOLUTION, starter))) == FULL_MARKS
