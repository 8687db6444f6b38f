import os
import shutil
import sys

import click
import pytest
from feedback_support import cli, run

from greencheck_grader.cli import COMMANDS
from greencheck_grader.cli import cli as root
from greencheck_grader.version import __version__

ASK = {
    "bash": "source ./script; COMP_WORDS=(greencheck-grade export ca); COMP_CWORD=2; "
    '_greencheck_grade_completion greencheck-grade; echo "$COMPREPLY"',
    "fish": "source script; complete --do-complete 'greencheck-grade export ca'",
    "zsh": "compdef() { :; }; compadd() { echo $completions; }; source ./script; "
    "words=(greencheck-grade export ca); CURRENT=3; _greencheck_grade_completion",
}


def test_version():
    assert cli("--version").stdout == f"greencheck-grade {__version__}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example(name):
    command = root.get_command(click.Context(root), name)
    for each in (command, *getattr(command, "commands", {}).values()):
        assert "greencheck-grade " in each.help.partition("Example")[2]


@pytest.mark.parametrize("shell", ASK)
def test_completion(shell, tmp_path):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    if not shutil.which(shell) or not shutil.which("greencheck-grade", path=path):
        pytest.skip(f"{shell} or greencheck-grade is not installed")
    (tmp_path / "script").write_text(cli("completion", shell).stdout)
    assert run([shell, "-c", ASK[shell]], tmp_path, PATH=path).stdout.split() == ["canvas"]
