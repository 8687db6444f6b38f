"""`gate`: has a guard ever refused anything?"""

from pathlib import Path

import click

from greencheck_grader.audit.guard_log import DAILY_COLUMNS, audit_gate_log
from greencheck_grader.audit.guards import FIRE_EVENT, HEALTH_EVENT
from greencheck_grader.audit.records import RecordFile
from greencheck_grader.cli.audit import conclude, json_option, skip_option


@click.command("gate", context_settings={"show_default": True})
@click.argument("log", type=click.Path(path_type=Path))
@click.option("--fire-event", default=FIRE_EVENT, metavar="NAME", help="The event that is a refusal.")
@click.option(
    "--health-event", default=HEALTH_EVENT, metavar="NAME", help="The event that is a sign of life."
)
@click.option("--event-field", default="event", metavar="PATH", help="Where a row holds its event's name.")
@skip_option
@json_option
def command(
    log: Path, fire_event: str, health_event: str, event_field: str, skip_bad_lines: bool, as_json: bool
) -> int:
    """Has a guard ever refused anything?

    LOG holds one row an event, or one row a day with date, events and firings. Exits 0 if the guard
    fired anywhere in the log, 4 if not and 1 on an error.

    \b
    Example:
      greencheck-grade gate guard.jsonl --fire-event denied
    """
    records = RecordFile(log, [event_field, *DAILY_COLUMNS], skip_bad_lines)
    return conclude(
        audit_gate_log(records, event_field, fire_event, log.name, health_event), records, as_json
    )
