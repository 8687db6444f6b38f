from pathlib import Path

import click

from greencheck_grader.cli import options
from greencheck_grader.cli.console import show
from greencheck_grader.text import one_line


@click.command()
@click.argument("grade", type=options.path, required=False)
@click.option("--name", required=True, help="Your name, as your feedback shows it.")
@click.option("--gate", help="The gate that you think is wrong.")
@click.option("--reason", required=True, help="Why, in a sentence or two.")
@click.option("--out", type=options.path, help="The file to write. [default: one beside GRADE]")
def command(grade: Path | None, name: str, gate: str | None, reason: str, out: Path | None) -> None:
    """Write an appeal against GRADE (by default grade.json, or .lab/grade.json) to send to your instructor.

    \b
    Example:
      greencheck-grade appeal grade.json --name alice --gate canary --reason "I only renamed a test."
    """
    from greencheck_grader.appeals.appeal import write_appeal

    grade = grade or Path("." if Path("grade.json").exists() else ".lab", "grade.json")
    path = write_appeal(grade, name, gate, reason, out)
    show(f"Saved in {one_line(str(path), 1000)}. Send that file to your instructor.")
