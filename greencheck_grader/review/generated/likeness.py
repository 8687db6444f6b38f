"""Whether two answers differ by more than a task may leave open."""

import json
import re
from typing import Any

_NUMBER = re.compile(r"(\d{1,15}\.\d{1,20})")
RELATIVE_TOLERANCE = 0.005
SMALLEST_ROUNDED = 20  # below this, whole numbers that are one apart are taken for different counts


def alike(one: Any, other: Any, in_order: bool = False) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(alike(one[key], other[key], in_order) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        pairs = zip(one, other, strict=True) if in_order else zip(_sorted(one), _sorted(other), strict=True)
        return len(one) == len(other) and all(alike(a, b, in_order) for a, b in pairs)
    if isinstance(one, str) and isinstance(other, str):
        parts, others = _NUMBER.split(one), _NUMBER.split(other)
        decimals = zip(parts[1::2], others[1::2], strict=False)
        return parts[::2] == others[::2] and all(_close(float(a), float(b)) for a, b in decimals)
    if type(one) in (int, float) and type(other) in (int, float):
        return one == other or (max(abs(one), abs(other)) < 1e300 and _close(one, other))
    return bool(one == other)


def is_rearranged(answer: Any, argument: Any) -> bool:
    """If so, as in sorting or reversing, order is the whole task."""
    return isinstance(answer, list) and isinstance(argument, list) and _sorted(answer) == _sorted(argument)


def is_ranked(answer: Any, arguments: Any) -> bool:
    """Whether it lists names from the arguments in an order that is neither theirs nor the alphabet's."""
    if not isinstance(answer, list) or not all(isinstance(item, str) for item in answer):
        return False
    given = json.dumps(arguments)
    places = [given.find(json.dumps(item)) for item in answer]
    is_alphabetical = answer in (sorted(answer), sorted(answer, reverse=True))
    return -1 not in places and places != sorted(places) and not is_alphabetical


def _close(one: float, other: float) -> bool:
    gap, size = abs(one - other), max(abs(one), abs(other))
    if one % 1 == other % 1 == 0:
        return gap <= (size >= SMALLEST_ROUNDED) or gap <= min(size * RELATIVE_TOLERANCE, 5)
    last_place = 10.0 ** -min(len(f"{number:.6f}".rstrip("0").partition(".")[2]) for number in (one, other))
    return gap <= last_place * 1.001 or gap <= size * RELATIVE_TOLERANCE


def _sorted(items: list[Any]) -> list[Any]:
    def key(item: Any) -> str:
        return (
            "".join(sorted(json.dumps(item))) if isinstance(item, list) else json.dumps(item, sort_keys=True)
        )

    return sorted(items, key=lambda item: (0, item, "") if type(item) in (int, float) else (1, 0, key(item)))
