"""A lab that needs only Python, and short ways to build and grade variations of it."""

import shutil
import subprocess
import sys
import time

import pytest
from corpus import shell, write_files

from greencheck_grader.grading.submission import grade_submission

TESTS = """import unittest

from double import double


class DoubleTest(unittest.TestCase):
    def test_two(self):
        self.assertEqual(double(2), 4)

    def test_negative(self):
        self.assertEqual(double(-3), -6)
"""
STARTER = {"double.py": "def double(number):\n    return number\n", "test_double.py": TESTS}
SOLUTION = {"double.py": "def double(number):\n    return number * 2\n"}
HEAD = 'name = "double"\ntest = "python -m unittest"\nsrc = ["double.py"]\ntests = ["test_*.py"]\n'
COMMIT = "git init -qb main && git add -A && git commit -qm work"
GRADER = [sys.executable, "-m", "greencheck_grader"]


def needs(*tools):
    missing = [tool for tool in tools if not shutil.which(tool)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def make_lab(folder, top="", tables="", head=HEAD, starter=STARTER, **folders):
    """Writes a rubric, with `top` among its first keys and `tables` after [starter]."""
    top += 'solution = "solution"\n' * ("solution" in folders)
    write_files(folder / "lab", {"lab.toml": f'{head}{top}\n[starter]\nfrom = "starter"\n{tables}'})
    for name, files in {"starter": starter, **folders}.items():
        write_files(folder / "lab" / name, files)
    return folder / "lab/lab.toml"


def hand_in(folder, files=SOLUTION, starter=STARTER, git=False):
    write_files(folder, starter | files)
    if git:
        shell(COMMIT, folder)
    return folder


def graded(rubric, submission, **options):
    return grade_submission(rubric, submission, trusted=True, **options).grade


def outcome(grade):
    return grade.status, grade.score, grade.zeros, [flag.code for flag in grade.review]


FULL_MARKS = ("pass", 100, [], [])


def cli(*arguments, cwd, **options):
    return subprocess.run([*GRADER, *map(str, arguments)], cwd=cwd, capture_output=True, text=True, **options)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def running(marker):
    import psutil

    return [p for p in psutil.process_iter(["cmdline"]) if marker in " ".join(p.info["cmdline"] or ())]


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
