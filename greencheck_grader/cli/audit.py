"""`audit`: judge one series in a ledger."""

import json
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click

from greencheck_grader.audit.ledger import audit_ledger
from greencheck_grader.audit.records import RecordFile
from greencheck_grader.audit.result import AuditResult
from greencheck_grader.text import count_of, one_line

EXIT_FINDING = 4
ENTRIES_SHOWN = 6

json_option = click.option("--json", "as_json", is_flag=True, help="Print the results as a JSON list.")
skip_option = click.option(
    "--skip-bad-lines", is_flag=True, help="Leave out, and count, lines that are not JSON objects."
)


@click.command("audit")
@click.argument("ledger", type=click.Path(path_type=Path))
@click.option("--field", required=True, metavar="PATH", help="The metric. Dots descend, as in scores.total.")
@click.option("--count", metavar="PATH", help="How many things each row examined.")
@click.option("--fresh", metavar="PATH", help="A true/false flag that the metric might merely echo.")
@skip_option
@json_option
def command(
    ledger: Path, field: str, count: str | None, fresh: str | None, skip_bad_lines: bool, as_json: bool
) -> int:
    """Does a recorded metric carry any information?

    LEDGER is JSON Lines, a JSON array or CSV. Exits 0 on PASS, 4 on a finding and 1 on an error.

    \b
    Example:
      greencheck-grade audit runs.jsonl --field recall --count sampled
    """
    records = RecordFile(ledger, [name for name in (field, count, fresh) if name], skip_bad_lines)
    return conclude([audit_ledger(records, field, count_field=count, fresh_field=fresh)], records, as_json)


def conclude(results: Sequence[AuditResult], records: RecordFile, as_json: bool) -> int:
    """Print the results of reading a file. The last one decides the exit code."""
    if records.skip_bad_lines:
        results[-1].stats["skipped_lines"] = len(records.skipped_lines)
    if skipped := records.skipped_lines:
        results[-1].notes.append(f"Skipped {count_of(len(skipped), 'bad line')}, from line {skipped[0]}.")
    print_results(results, as_json)
    return 0 if results[-1].ok else EXIT_FINDING


def print_results(results: Sequence[AuditResult], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps([result.to_dict() for result in results]))
    else:
        click.echo("\n\n".join(map(_described, results)))


def _described(result: AuditResult) -> str:
    status = "ok  " if result.ok else "FAIL"
    samples = count_of(result.n_samples, "sample")
    details = [f"{finding.verdict}: {finding.detail}" for finding in result.findings]
    details += [f"note: {note}" for note in result.notes]
    details += [
        f"{name}: {_statistic(value)}"
        for name, value in result.stats.items()
        if name not in ("n_samples", "pairs") and value != {}
    ]
    head = f"{status}  {one_line(result.subject)}  ({samples})  {', '.join(result.verdicts)}"
    return "\n".join([head, *(f"      {one_line(detail, 600)}" for detail in details)])


def _statistic(value: Any) -> str:
    if isinstance(value, dict):
        shown = [f"{one_line(key, 40)} ({_statistic(value[key])})" for key in islice(value, ENTRIES_SHOWN)]
        rest = len(value) - len(shown)
        return ", ".join(shown) + (f" and {rest:,} more" if rest else "")
    if isinstance(value, float):
        return f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
