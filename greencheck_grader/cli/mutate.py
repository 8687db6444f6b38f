"""`mutate`: damage a validator's input and list what it lets through."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from greencheck_grader.errors import LabError
from greencheck_grader.files import write_atomically
from greencheck_grader.mutation.report import DEFAULT_REPORT, KEPT_FOLDER, MutationReport, check_report_path
from greencheck_grader.mutation.validator import mutate
from greencheck_grader.text import count_of, printable

EXIT_ESCAPE = 4
SKIPPED_SHOWN = 5
_PATH = click.Path(path_type=Path)


@click.command("mutate", context_settings={"show_default": True})
@click.option("--gate", required=True, metavar="CMD", help="A shell command; {target} stands for the copy.")
@click.option("--target", required=True, type=_PATH, help="A file or folder that the gate accepts.")
@click.option("--workdir", default=".", type=_PATH, help="Where the gate runs.")
@click.option(
    "--timeout", default=120.0, type=click.FloatRange(0, min_open=True), help="Seconds for one run."
)
@click.option("--workers", default=4, type=click.IntRange(1), help="The most runs at one time.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Run only the first N mutants.")
@click.option("--structured", is_flag=True, help="Mutate keys and values, so that JSON and TOML still parse.")
@click.option("--report", "report_path", default=DEFAULT_REPORT, type=_PATH, help="Where the report goes.")
@click.option("--keep", is_flag=True, help=f"Save each escaped copy under {KEPT_FOLDER}/.")
@click.option("--json", "as_json", is_flag=True, help="Print only the report.")
def command(report_path: Path, as_json: bool, **options: Any) -> int:
    """Does your validator ever say no?

    Runs the gate, unconfined, on an untouched copy of the target and then on each damaged copy. Exits 0 if
    it rejects them all, 4 if not, 3 if it rejects the untouched copy and 1 on an error.

    \b
    Example:
      greencheck-grade mutate --gate "python check.py {target}" --target config/
    """
    check_report_path(report_path)
    if not as_json:
        options["on_trial"] = lambda name, fate: click.echo(f"{fate:11} {_name(name)}")
    report = mutate(**options, exclude=[report_path])
    text = report.to_json()
    write_atomically(report_path, f"{text}\n".encode())
    if as_json:
        click.echo(text)
    if not report.baseline_ok:
        status = "" if report.baseline_exit_code is None else f" (exit {report.baseline_exit_code})"
        raise LabError(
            f"The baseline failed: the gate did not accept an untouched copy{status}, so no mutant was run.",
            "Check the command, the workdir and the target.",
            report.baseline_output_head,
        )
    if not as_json:
        click.echo("\n".join([*_summary(report), "", f"Report: {_name(str(report_path))}"]))
    return 0 if report.ok else EXIT_ESCAPE


def _name(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def _summary(report: MutationReport) -> list[str]:
    lines = ["", f"caught {len(report.caught)} / {report.mutants_run}"]
    if report.partial:
        lines.append(f"Partial run: {report.mutants_run:,} of {report.mutants_total:,} mutants.")
    if report.syntax_only:
        lines.append(
            f"{len(report.syntax_only):,} of those caught were absent or unparsable files (syntax_only)."
        )
    for reason, count in Counter(report.skipped.values()).items():
        files = [_name(file) for file, why in report.skipped.items() if why == reason][:SKIPPED_SHOWN]
        rest = f" and {count - len(files):,} more" if count > len(files) else ""
        lines.append(f"Not mutated ({reason}): {', '.join(files)}{rest}")
    lines += [f"Warning: {warning}" for warning in report.warnings]
    for title, names in (
        ("To review: the gate accepted {}. Each is a missing rule or a harmless change.", report.escaped),
        ("Undecided: the gate timed out on {}.", report.timed_out),
        ("Undecided: the gate could not run (exit 126 or 127) on {}.", report.errored),
        ("Undecided: no copy could be made for {}.", report.build_errors),
    ):
        if names:
            lines += [
                "",
                title.format(count_of(len(names), "mutant")),
                *(f"  {_name(name)}" for name in names),
            ]
    if report.kept:
        lines += ["", f"The escaped copies are under {KEPT_FOLDER}/."]
    return lines
