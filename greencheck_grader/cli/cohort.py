from pathlib import Path
from typing import Any

import click

from greencheck_grader.cli import options
from greencheck_grader.cli.console import Status, show
from greencheck_grader.text import one_line


@click.command()
@options.rubric
@click.argument("folder", type=options.path)
@click.option("--out", type=options.path, default=".lab", help="Where the grades go. [default: .lab]")
@click.option(
    "--roster", type=options.path, help="A CSV class list: adds ids, missing students and git URLs."
)
@click.option("--ref", help="Grade this branch or tag of every submission.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@options.jobs
@options.no_cache
@options.cold
@options.sandbox
def command(rubric: Path, folder: Path, out: Path, no_cache: bool, **choices: Any) -> int:
    """Grade every checkout, folder and zip in FOLDER, or a Canvas or Moodle bulk download.

    Run it again to resume, or to regrade what changed. Exits 0 if every submission has a score.

    \b
    Example:
      greencheck-grade cohort lab.toml submissions --roster class.csv --out grades
    """
    from greencheck_grader.cohort import grading, outputs, terminal

    with Status() as status:
        cohort = grading.grade_cohort(rubric, folder, out, use_cache=not no_cache, progress=status, **choices)
        book = outputs.write_outputs(cohort.out, cohort.rows)
    show(terminal.render(book, cohort.earlier, cohort.reused))
    show(f"\nSaved in {one_line(str(out / 'grades.csv'))} and {one_line(str(out / 'index.html'))}")
    statuses = {standing.ruling.status for standing in book.standings}
    return 3 if "lab_error" in statuses else 1 if "error" in statuses else 0
