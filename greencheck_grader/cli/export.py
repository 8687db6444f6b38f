from importlib import import_module
from pathlib import Path
from typing import Any

import click

from greencheck_grader.cli import options
from greencheck_grader.cli.console import show
from greencheck_grader.text import count_of, one_line


@click.command()
@click.argument("platform", type=click.Choice(["canvas", "moodle", "junit"], case_sensitive=False))
@click.argument("grades", type=options.path)
@click.argument("sheet", type=options.path, required=False)
@click.option("--out", type=options.path, help="The file to write. [default: one in GRADES]")
@click.option(
    "--column", metavar="TITLE", help="The assignment's column. [default: the one named like the lab]"
)
@click.option(
    "--out-of",
    type=click.FloatRange(0.01, 1e6),
    metavar="N",
    help="The assignment's points. [default: the sheet's]",
)
@click.option("--with-bonus", is_flag=True, help="Add each student's bonus to the score.")
def command(platform: str, grades: Path, sheet: Path | None, out: Path | None, **choices: Any) -> int:
    """Export the output folder GRADES, decisions included: as JUnit XML, or into the SHEET that you
    downloaded from Canvas or Moodle.

    A student without a score is left as the sheet has them. Exits 1 if one with a score has no row.

    \b
    Examples:
      greencheck-grade export canvas grades gradebook.csv --column "Lab 3"
      greencheck-grade export moodle grades worksheet.csv
      greencheck-grade export junit grades --out junit.xml
    """
    from greencheck_grader.cohort.terminal import UNAPPLIED, section
    from greencheck_grader.platforms import exporting, filling, junit

    if (platform == "junit") != (sheet is None):
        raise click.UsageError("canvas and moodle need the SHEET that you downloaded, and junit takes none.")
    book = exporting.open_grades(grades)
    unapplied = section(UNAPPLIED, list(book.unapplied()))
    out = out or grades / (f"{platform}-import.csv" if sheet else "junit.xml")
    if not sheet:
        exporting.write_export(out, junit.junit_xml(book.lab, book.standings))
        show(f"Saved {count_of(len(book.rows), 'student')} in {one_line(str(out))}{unapplied}")
        return 0
    module = import_module(f"greencheck_grader.platforms.{platform}")
    filled: filling.Filled = module.fill(book, sheet, filling.Choices(**choices))
    exporting.write_export(out, filled.data, sheet)
    show(
        f'Saved {count_of(filled.count, "score")} under "{one_line(filled.column)}" in {one_line(str(out))}'
        + section("Left as they are in the sheet", filled.left, 10)
        + section("Not exported, because the sheet has no row for them", filled.unlisted)
        + unapplied
    )
    return 1 if filled.unlisted else 0
