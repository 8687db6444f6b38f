"""Has a guard ever refused anything?"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from greencheck_grader.audit.fields import RECORDS_SAMPLED, get_path, missing_field
from greencheck_grader.audit.records import BadValue, Record, Records
from greencheck_grader.audit.result import DEAD_GATE, NO_DATA, AuditResult
from greencheck_grader.audit.values import read_count, shown
from greencheck_grader.errors import GraderError, did_you_mean
from greencheck_grader.text import count_of

FIRE_EVENT = "block_issued"
HEALTH_EVENT = "self_change"


def event_key(name: Any) -> str:
    """Event names are compared without regard to letter case or padding."""
    if isinstance(name, (dict, list)):
        raise BadValue(
            f"the event is {shown(name)}, not a name.", "Point --event-field at the name inside it."
        )
    return "" if name is None else str(name).strip().casefold()


def checked_counts(events: Any, firings: Any, health: Any) -> tuple[int, int, int]:
    counts: list[int] = []
    for name, value in (("events", events), ("firings", firings), ("health events", health)):
        count = read_count(value, name)
        if count is None:
            raise BadValue(f'"{name}" is missing.', "Write 0 if there were none.")
        if counts and count > counts[0]:
            raise BadValue(f"{count:,} {name} cannot be among {count_of(counts[0], 'event')}.", "Check both.")
        counts.append(count)
    return counts[0], counts[1], counts[2]


def audit_gate_counts(
    total_events: int,
    firings: int,
    health_events: int = 0,
    subject: str = "<gate>",
    first_fire: str | None = None,
    window: Any = None,
    silent_days_before_first_fire: int | None = None,
    note: str = "",
) -> AuditResult:
    """Judge a guard by its totals. Health events show that it ran, never that it can refuse."""
    try:
        total_events, firings, health_events = checked_counts(total_events, firings, health_events)
    except BadValue as error:
        raise GraderError(f"{subject}: {error.args[0]}", *error.args[1:]) from None
    counts = {"total_events": total_events, "firings": firings, "health_events": health_events}
    context = {
        "first_fire": first_fire,
        "window": window,
        "silent_days_before_first_fire": silent_days_before_first_fire,
    }
    stats = counts | {name: value for name, value in context.items() if value is not None}
    result = AuditResult(subject, total_events, stats, notes=[note] if note else [])
    if not total_events:
        result.add_finding(NO_DATA, "There are no events.")
    elif not firings:
        result.add_finding(
            DEAD_GATE,
            f"No firing in {count_of(total_events, 'event')} ({count_of(health_events, 'health event')}). "
            "Give the guard an input that it must refuse.",
            **counts,
        )
    elif first_fire is not None:
        result.notes.append(f"{count_of(firings, 'firing')}, the first on {first_fire}.")
    return result


def audit_gate(
    events: Iterable[Record],
    event_field: str = "event",
    fire_event: str = FIRE_EVENT,
    subject: str = "<gate>",
    health_event: str = HEALTH_EVENT,
) -> AuditResult:
    """Count a log of single events, then judge it as `audit_gate_counts` does."""
    rows = Records.of(events)
    names: Counter[str] = Counter()
    unnamed_records: list[Record] = []
    with rows.reading():
        for record in rows:
            name = event_key(get_path(record, event_field))
            names[name] += 1
            if not name and len(unnamed_records) < RECORDS_SAMPLED:
                unnamed_records.append(record)
    unnamed = names.pop("", 0)
    if unnamed and not names:
        return without_key(subject, event_field, unnamed_records, "Name the right one with --event-field.")
    firings = names[event_key(fire_event)]
    result = audit_gate_counts(names.total(), firings, names[event_key(health_event)], subject)
    if unnamed:
        result.notes.append(f'Left out: {count_of(unnamed, "record")} without "{event_field}".')
    if not firings and (near := did_you_mean(fire_event, names)):
        result.notes.append(f'No event is named "{fire_event}". {near}')
    return result


def without_key(subject: str, key: str, records: Iterable[Record], hint: str) -> AuditResult:
    result = AuditResult(subject, 0)
    result.add_finding(NO_DATA, f"{missing_field(key, records)} {hint}", missing_key=key)
    return result
