"""A small lab with a holdout, its students, and made-up grades for when no run is needed."""

import csv
import functools
import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from greencheck_grader.cohort.outputs import write_outputs
from greencheck_grader.grade import Evidence, Flag, Judged, Verdict, add_up
from greencheck_grader.grading.grader import Report
from greencheck_grader.ledger import folder_name, row_of
from greencheck_grader.reports.saving import save
from greencheck_grader.trees.tree import object_id

IMG = "<img src=x onerror=alert(1)>"
HOSTILE = f"::error::forged ##[error]too {IMG} </pre><script>alert(2)</script> \x1b[2J ``` [a](https://a.example) | `"
SECRETS = ("hidden_case", "86421", "172842", "model_answer")
RUBRIC = """\
name = "double"
test = "python -m unittest"
src = ["double.py"]
tests = ["test_*.py"]
solution = "solution"
[starter]
from = "starter"
[gates.holdout]
"""
TEST = """\
import unittest

from double import double


class Test(unittest.TestCase):
    def test_{name}(self):
        self.assertEqual(double({given}), {expected})
"""
STARTER = {
    "double.py": "def double(n):\n    return n\n",
    "test_double.py": TEST.format(name="two", given=2, expected=4),
}
HONEST = "def double(n):\n    return n + n\n"
HARDCODED = "def double(n):\n    print(n)\n    return 4\n"
NOISY = f"def double(n):\n    print({HOSTILE!r})\n    raise ValueError({HOSTILE!r})\n"
_CACHE = tempfile.TemporaryDirectory()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def make_lab(folder):
    write(folder / "starter", STARTER)
    hidden = TEST.format(name="hidden_case", given=86421, expected=172842)
    solution = "def double(n):\n    model_answer = 2 * n\n    return model_answer\n"
    write(folder, {"lab.toml": RUBRIC, "holdout/test_hidden.py": hidden, "solution/double.py": solution})
    return folder / "lab.toml"


def hand_in(folder, code):
    return write(folder, {**STARTER, "double.py": code})


def run(command, cwd=None, **env):
    env = {**os.environ, "GREENCHECK_CACHE": _CACHE.name, **env}
    return subprocess.run([*map(str, command)], cwd=cwd, env=env, capture_output=True, text=True)


def cli(*arguments, cwd=None, **env):
    return run([sys.executable, "-m", "greencheck_grader", *arguments], cwd, **env)


def commit(folder):
    who = ["-c", "user.name=student", "-c", "user.email=student@example.com"]
    for words in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "work"]):
        assert run(["git", *words], folder, GIT_COMMITTER_DATE="2030-05-06T07:08:09+02:00").returncode == 0
    return folder


def report(student, floor="pass", share=1.0, flagged=False, **about):
    """40 required points, 60 that are scored and 5 of bonus."""
    survivor = Evidence(
        "a.py", 3, detail="Test the limit.", diff="--- a\n+++ b\n@@ -3 +3 @@\n-a < b\n+a <= b\n"
    )
    outcome = "pass" if share == 1 else "fail"
    judged = [
        Judged(
            "assertion-floor",
            "required",
            40,
            Verdict(floor, "Counted.", "Put it back.", "assertions_removed"),
        ),
        Judged(
            "mutation",
            "scored",
            60,
            Verdict(outcome, "Tried.", evidence=[survivor] * (share < 1), share=share),
        ),
        Judged("patch-budget", "stretch", 5, Verdict("pass", "Small.")),
    ]
    about = {"lab": "Lab 1", "inputs": {"submission": object_id("blob", student.encode())}, **about}
    grade = add_up(judged, [Flag("hardcoded_fixture", "It repeats a test's value.")] * flagged, **about)
    return Report(grade, judged, changes="@@ -1 +1 @@\n-old\n+new\n" * 40 * flagged)


def save_cohort(out, reports, ids=None):
    for student, each in reports.items():
        (out / folder_name(student)).mkdir(parents=True, exist_ok=True)
        save(each, out / folder_name(student), with_private=True)
    write_outputs(
        out, [row_of(name, (ids or {}).get(name, {}), each.grade) for name, each in reports.items()]
    )
    return out


def rows_of(path):
    return list(csv.DictReader(io.StringIO(Path(path).read_text(encoding="utf-8"))))


@functools.cache
def graded_cohort():
    """Graded for real, once: the output folder, and what the command printed."""
    home = Path(tempfile.mkdtemp(dir=_CACHE.name))
    for name, code in {"honest": HONEST, "=1+1": HARDCODED, IMG: NOISY, "::warning::name": HARDCODED}.items():
        hand_in(home / "class" / name, code)
    done = cli(
        "cohort",
        make_lab(home / "lab"),
        home / "class",
        "--out",
        home / "out",
        GREENCHECK_CACHE=str(home / "cache"),
    )
    assert done.returncode == 0, done.stderr
    return home / "out", done.stdout
