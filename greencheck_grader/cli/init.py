from pathlib import Path

import click

from greencheck_grader.cli import options
from greencheck_grader.errors import GraderError
from greencheck_grader.text import printable


@click.command()
@click.argument("folder", type=options.path, default=".")
@click.option("--out", type=options.path, default="lab.toml", help="The file to write. [default: lab.toml]")
@click.option("--solution", type=options.path, help="A folder with your solution.")
def command(folder: Path, out: Path, solution: Path | None) -> None:
    """Write a commented rubric for the starter in FOLDER. It never replaces a file.

    \b
    Example:
      greencheck-grade init starter --solution solution
    """
    from greencheck_grader.authoring.draft import draft

    text = draft(folder, out.parent, solution)
    try:
        with out.open("x", encoding="utf-8") as rubric:
            rubric.write(text)
    except FileExistsError:
        raise GraderError(f"{out} exists already.", "Delete it, or name another file with --out.") from None
    step = "" if solution else "name your solution in it, and "
    click.echo(printable(f"{text}\nWrote {out}. Next, {step}run: greencheck-grade check {out}"))
