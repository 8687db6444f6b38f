"""The manual's commands run, its rubrics load, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from small_lab import HEAD, hand_in

from greencheck_grader.gates import GATES
from greencheck_grader.rubric.model import Rubric, Starter
from greencheck_grader.rubric.reading import parse_rubric

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())


def run(page, folder):
    return subprocess.run(
        ["bash", "-ec", "".join(blocks(page, "sh"))], cwd=folder, capture_output=True, text=True
    )


def test_the_instructors_page_and_the_python_example(tmp_path):
    done, lab = run("docs/instructors.md", tmp_path), tmp_path / "playground/split-bill"
    assert done.returncode == 0, done.stdout + done.stderr
    assert (lab / "grades/junit.xml").exists()
    assert (
        subprocess.check_output([sys.executable, "-c", *blocks("docs/grade.md", "python")], cwd=lab)
        == b"pass 100\n"
    )


def test_the_students_page(tmp_path):
    assert (
        "Score: 100 / 100"
        in run("docs/students.md", hand_in(hand_in(tmp_path, {"lab.toml": HEAD}, git=True))).stdout
    )


@pytest.mark.parametrize("text", blocks("README.md", "toml") + blocks("docs/rubric.md", "toml"))
def test_rubrics_load(text):
    assert parse_rubric((text if "\ntest =" in text else HEAD + text).encode(), "lab.toml").rules()


def test_every_key_and_gate_is_documented():
    keys = {*Rubric.__struct_encode_fields__, *Starter.__struct_encode_fields__}
    keys.update(key for gate in GATES.values() for key in gate.__struct_encode_fields__)
    assert [
        key for key in keys if not re.search(rf"[`\[\n]{key}\b", (ROOT / "docs/rubric.md").read_text())
    ] == []
    assert [gate for gate in GATES if f"`{gate}`" not in (ROOT / "docs/gates.md").read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        titles = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles
        ]
