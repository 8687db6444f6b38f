"""Dotted paths into records."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import islice
from typing import Any

from greencheck_grader.text import one_line

RECORDS_SAMPLED = 20  # for suggestions


def get_path(record: Any, dotted: str) -> Any:
    """The value at `a.b.0`, or None. A key may itself hold dots; the longest key that leads on wins."""
    if isinstance(record, (dict, Mapping)):
        found = record.get(dotted)
        cut = len(dotted)
        while found is None and (cut := dotted.rfind(".", 0, cut)) >= 0:
            if (inner := record.get(dotted[:cut])) is not None:
                found = get_path(inner, dotted[cut + 1 :])
        return found
    head, dot, rest = dotted.partition(".")
    if isinstance(record, (list, tuple)) and head.isdecimal() and int(head) < len(record):
        return get_path(record[int(head)], rest) if dot else record[int(head)]
    return None


def _paths(value: Any, prefix: str = "", depth: int = 8) -> Iterator[str]:
    if depth and isinstance(value, (Mapping, list)):
        for key, inner in value.items() if isinstance(value, Mapping) else enumerate(value[:1]):
            yield from _paths(inner, f"{prefix}{key}.", depth - 1)
    else:
        yield prefix[:-1]


def nearest_fields(dotted: str, records: Iterable[Any]) -> list[str]:
    known = {path.lower(): path for record in records for path in islice(_paths(record), 500)}
    nested = [path for path in known if path.endswith(f".{dotted.lower()}")]
    near = nested + get_close_matches(dotted.lower(), known) or list(known)
    return [known[path] for path in dict.fromkeys(near) if known[path] != dotted][:5]


def missing_field(dotted: str, records: Iterable[Any]) -> str:
    """Say that no record has `dotted`, and what some of them have instead."""
    names = ", ".join(f'"{one_line(name)}"' for name in nearest_fields(dotted, records))
    return f'No record has a value at "{dotted}".' + (f" Nearest fields: {names}." if names else "")
