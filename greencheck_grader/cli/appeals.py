from pathlib import Path

import click

from greencheck_grader.cli import options
from greencheck_grader.cli.console import show
from greencheck_grader.text import count_of, inert, one_line

grades = click.argument("out", type=options.path)


@click.group()
def command() -> None:
    """List the appeals in a cohort's output folder, and record decisions in its decisions.toml.

    \b
    Example:
      greencheck-grade appeals list grades
    """


@command.command("list")
@grades
def list_appeals(out: Path) -> None:
    """List the appeals that you have put in OUT/appeals.

    \b
    Example:
      greencheck-grade appeals list grades
    """
    from greencheck_grader import ledger
    from greencheck_grader.appeals.gradebook import Gradebook
    from greencheck_grader.cohort import terminal

    book = Gradebook(out, ledger.current_rows(out))
    show(terminal.render_appeals(book) + terminal.section(terminal.UNAPPLIED, list(book.unapplied())))
    if not (out / ledger.APPEALS).is_dir():
        show(f"\nPut the files that students send in {one_line(str(out / ledger.APPEALS))}/.")


@command.command()
@grades
@click.argument("student")
@click.option("--waive", metavar="GATE", help="Count this failed gate as passed.")
@click.option("--score", type=float, metavar="N", help="Set the score.")
@click.option("--uphold", metavar="GATE", help="Let this gate's result, or this flag's, stand.")
@click.option("--reason", required=True, help="Why. The student sees it.")
def decide(
    out: Path, student: str, waive: str | None, score: float | None, uphold: str | None, reason: str
) -> None:
    """Record a decision on STUDENT's present submission. grade.json is not changed.

    \b
    Example:
      greencheck-grade appeals decide grades alice --waive canary --reason "Only a test's name changed."
    """
    from greencheck_grader import ledger
    from greencheck_grader.appeals.gradebook import Gradebook
    from greencheck_grader.cohort import outputs

    if [waive, score, uphold].count(None) != 2 or not reason.strip():
        raise click.UsageError("Give a --reason, and exactly one of --waive, --score and --uphold.")
    with ledger.locked_rows(out) as rows:
        ruling = Gradebook(out, rows).decide(student, reason, waive, score, uphold)
        outputs.write_outputs(out, rows)
    still = ", because another required gate failed" if waive and ruling.zeros else ""
    show(inert(f"{one_line(student)} now has {ruling.score} / {ruling.max_score}{still}."))
    show(f"Saved in {one_line(str(out / 'decisions.toml'))}, and shown in the sheet and the pages.")


@command.command()
@grades
def apply(out: Path) -> None:
    """Bring the sheet and the pages up to date, after you edit decisions.toml or add appeals.

    \b
    Example:
      greencheck-grade appeals apply grades
    """
    from greencheck_grader import ledger
    from greencheck_grader.cohort import outputs, terminal

    with ledger.locked_rows(out) as rows:
        book = outputs.write_outputs(out, rows)
    applied = count_of(sum(len(standing.ruling.decisions) for standing in book.standings), "decision")
    show(f"Applied {applied}." + terminal.section(terminal.UNAPPLIED, list(book.unapplied())))
