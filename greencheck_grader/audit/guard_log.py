"""A guard's log, which holds either single events or one row of counts for each day."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from itertools import chain, takewhile
from typing import Any, NamedTuple

from greencheck_grader.audit.fields import get_path
from greencheck_grader.audit.guards import (
    FIRE_EVENT,
    HEALTH_EVENT,
    audit_gate,
    audit_gate_counts,
    checked_counts,
    event_key,
    without_key,
)
from greencheck_grader.audit.records import BadValue, Record, Records
from greencheck_grader.audit.result import AuditResult
from greencheck_grader.audit.values import read_count, shown
from greencheck_grader.text import count_of

DAILY_COLUMNS = ("date", "events", "firings")
_DATE = re.compile(r"\s*(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")


class Day(NamedTuple):
    date: str
    events: int
    firings: int
    health: int


class _Resumed(Records):
    """The records of `source`, of which the first has been looked at already."""

    def __init__(self, source: Records, records: Iterator[Record]) -> None:
        super().__init__(records)
        self._source = source

    @property
    def where(self) -> str:
        return self._source.where


def audit_gate_log(
    records: Iterable[Record],
    event_field: str = "event",
    fire_event: str = FIRE_EVENT,
    subject: str = "<gate>",
    health_event: str = HEALTH_EVENT,
) -> list[AuditResult]:
    """The last result judges the whole log. Daily rows put the days before the first firing ahead of it."""
    source = Records.of(records)
    stream = iter(source)
    first = next(stream, None)
    if first is None:
        return [audit_gate_counts(0, 0, subject=subject)]
    rows = _Resumed(source, chain([first], stream))
    if get_path(first, event_field) is not None or not first.keys() & {"events", "firings", "by_event"}:
        return [audit_gate(rows, event_field, fire_event, subject, health_event)]
    for key in ("date", "events"):
        if key not in first:
            return [without_key(subject, key, [first], 'Daily rows need "date", "events" and "firings".')]
    with rows.reading():
        days = sorted(_read_day(row, event_key(fire_event), event_key(health_event)) for row in rows)

    fired = next((day.date for day in days if day.firings), None)
    if fired is None:
        return [_judge(days, f"{subject}, all")]
    silent = list(takewhile(lambda day: day.date < fired, days))
    whole = _judge(days, f"{subject}, all", fired, len({day.date for day in silent}))
    return [_judge(silent, f"{subject}, first"), whole] if any(day.events for day in silent) else [whole]


def _judge(days: list[Day], label: str, fired: str | None = None, silent: int | None = None) -> AuditResult:
    dates, events, firings, health = zip(*days, strict=True)
    subject = f"{label} {count_of(len(set(dates)), 'day')}"
    window = f"{dates[0]} to {dates[-1]}"
    return audit_gate_counts(sum(events), sum(firings), sum(health), subject, fired, window, silent)


def _read_day(row: Record, fire_event: str, health_event: str) -> Day:
    day, by_event = _read_date(row.get("date")), _by_event(row)
    counts = by_event or Counter()
    named = counts[fire_event]
    firings = read_count(row.get("firings"), "firings")
    if fire_event != FIRE_EVENT:
        if by_event is None:
            hint = 'Add "by_event" to each day, or leave out --fire-event to use "firings".'
            raise BadValue(f'there is no "by_event" to count "{fire_event}" from.', hint)
        firings = named
    elif firings is None and by_event is not None:
        firings = named
    elif firings is not None and named > firings:
        raise BadValue(
            f'"firings" is {firings}, but "by_event" has {named} of "{fire_event}".', "Check both."
        )
    return Day(day, *checked_counts(row.get("events"), firings, counts[health_event]))


def _read_date(value: Any) -> str:
    if found := _DATE.match(str(value)):
        with suppress(ValueError):
            return date(*map(int, found.groups())).isoformat()
    raise BadValue(f'"date" is {shown(value)}.', "Write each day's date year first, as 2026-09-19.")


def _by_event(row: Record) -> Counter[str] | None:
    """The day's counts by name, from an object or from a sheet's `by_event.NAME` columns."""
    given = row.get("by_event")
    if given is None or given == "":
        given = {
            key.partition(".")[2]: row[key] for key in row if key.lower().startswith("by_event.")
        } or None
    if given is None:
        return None
    if not isinstance(given, Mapping):
        raise BadValue(f'"by_event" is {shown(given)}.', "Write an object, or columns named by_event.NAME.")
    counts: Counter[str] = Counter()
    for name, count in given.items():
        counts[event_key(name)] += read_count(count, f"by_event.{name}") or 0
    return counts
