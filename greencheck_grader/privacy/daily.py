"""An event log reduced to counts, so that no single event is published."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timezone
from sys import intern
from typing import Any

from greencheck_grader.audit.guards import event_key
from greencheck_grader.audit.records import BadValue, Records
from greencheck_grader.audit.values import read_scalar, shown

COLUMNS = ("event", "ts", "tool")


def reduce_log(records: Records, fire_event: str) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """One row for each UTC day that has events, and a summary. The log must not be empty."""
    fire_event = event_key(fire_event)
    events, tools = [], []
    with records.reading():
        for record in records:
            if not (name := event_key(record.get("event"))):
                raise BadValue('there is no "event".', 'Each row needs "event" and "ts".')
            events.append((_moment(record.get("ts")), intern(name)))
            if tool := record.get("tool"):
                tools.append(intern(str(tool)))
    if not events:
        return [], {}
    by_day: dict[Any, list[str]] = defaultdict(list)
    for moment, name in events:
        by_day[moment.date()].append(name)
    first = min((moment for moment, name in events if name == fire_event), default=None)
    before = [name for moment, name in events if first is None or moment < first]
    silent_days = [names for day, names in by_day.items() if first is None or day < first.date()]
    daily = [
        {
            "by_event": _totals(names),
            "date": str(day),
            "events": len(names),
            "firings": names.count(fire_event),
        }
        for day, names in sorted(by_day.items())
    ]
    return daily, {
        "days_covered": len(daily),
        "days_with_zero_firings_before_first_fire": len(silent_days),
        "events_in_zero_firing_days": sum(map(len, silent_days)),
        "event_totals_in_zero_firing_days": _totals(name for names in silent_days for name in names),
        "event_totals": _totals(name for _, name in events),
        "event_totals_before_first_fire": _totals(before),
        "events_before_first_fire": len(before),
        "first_fire_utc": first and first.isoformat(),
        "tool_totals": _totals(tools),
        "total_events": len(events),
        "total_firings": sum(name == fire_event for _, name in events),
        "window_end_utc": max(events)[0].isoformat(),
        "window_start_utc": min(events)[0].isoformat(),
    }


def _totals(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items()))


def _moment(value: Any) -> datetime:
    seconds = read_scalar(value)
    if isinstance(seconds, (int, float)) and not isinstance(seconds, bool):
        with suppress(ValueError, OverflowError, OSError):
            return datetime.fromtimestamp(seconds, timezone.utc)
    raise BadValue(f'"ts" is {shown(value)}.', "It must be seconds since 1970, such as 1790000000.")
