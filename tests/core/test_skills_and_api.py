import json
import subprocess
import sys

from core_support import cli

import greencheck_grader
from greencheck_grader.skills import all_skills, find_skill

NAMES = ["bare-zero", "dead-check", "dimension-scope", "measurement-or-decoration", "positive-control"]


def test_skills_are_listed_and_printed(tmp_path):
    assert [skill["name"] for skill in json.loads(cli("skills", "--json", cwd=tmp_path).stdout)] == NAMES
    assert cli("skills", "bare-zero", cwd=tmp_path).stdout == find_skill("bare-zero").text
    run = cli("skills", "nonesuch", cwd=tmp_path)
    assert run.returncode == 1
    assert all(name in run.stderr for name in NAMES)


def test_each_skill_has_its_five_parts():
    for skill in all_skills():
        headings = [line[3:] for line in skill.text.splitlines() if line.startswith("## ")]
        assert headings == ["Rule", "Example", "Steps", "Pitfalls", "Final check"]


def test_the_example_in_dimension_scope_runs():
    scope = {}
    exec(find_skill("dimension-scope").text.split("```")[1].removeprefix("python"), scope)
    assert scope["result"].verdicts == ["IDENTITY"]


def test_the_api_is_whole_and_loads_on_first_use():
    assert all(hasattr(greencheck_grader, name) for name in greencheck_grader.__all__)
    assert not hasattr(greencheck_grader, "Path")
    code = "import sys, greencheck_grader; print([name for name in sys.modules if 'grader.' in name])"
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True) == "['greencheck_grader.version']\n"
    )
