"""Numbers, counts and flags, whether a record holds them as such or as text."""

import json
import math
import re
import sys
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from greencheck_grader.audit.records import BadValue
from greencheck_grader.text import one_line

Scalar = bool | int | float | str
RELATIVE_TOLERANCE = 1e-9

_WORDS: dict[str, Scalar | None] = {
    **dict.fromkeys(("", "null", "na", "n/a", "#n/a")),
    **dict.fromkeys(("nan", "inf", "-inf", "infinity", "-infinity"), math.nan),
    "true": True,
    "false": False,
}
_FLAGS: dict[Scalar, bool] = {1: True, 0: False, "yes": True, "no": False, "y": True, "n": False}
_WHOLE = re.compile(r"[+-]?[0-9]{1,300}")
_DECIMAL = re.compile(r"([+-]?(?:[0-9]+(?:[.,][0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?)(\s?%)?")
_AMBIGUOUS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def shown(value: Any) -> str:
    return one_line(json.dumps(value, ensure_ascii=False, default=str), 60)


def read_scalar(value: Any) -> Scalar | None:
    """None when absent, NaN when not finite. A list or an object is compared by its JSON text."""
    if isinstance(value, str):
        value = _from_text(value.strip())
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, (float, int, Real, Decimal)):
        number = value if type(value) is float else _plain_number(value)
        return number if abs(number) <= sys.float_info.max else math.nan
    return json.dumps(value, sort_keys=True, ensure_ascii=False, default=str)


def _plain_number(value: Any) -> float:
    return int(value) if isinstance(value, (int, Integral)) else float(value)


def _from_text(text: str) -> Scalar | None:
    word = text.lower().replace("\N{MINUS SIGN}", "-")
    if word in _WORDS:
        return _WORDS[word]
    if _WHOLE.fullmatch(word):
        return int(word)
    if not (decimal := _DECIMAL.fullmatch(word)):
        return text
    if "," in word and _AMBIGUOUS.fullmatch(decimal[1]):
        raise BadValue(
            f"the comma in {shown(text)} may mark decimals or thousands.",
            "Write numbers with a decimal point and no thousands separator.",
        )
    return float(decimal[1].replace(",", ".")) / (100 if decimal[2] else 1)


def read_count(value: Any, name: str) -> int | None:
    count = read_scalar(value)
    if count is None:
        return None
    grouped = isinstance(value, str) and _AMBIGUOUS.fullmatch(value.strip())  # 4.000 may mean 4000
    if isinstance(count, (bool, str)) or not count >= 0 or count % 1 or grouped:
        hint = "A count must be a whole number, 0 or more, with no thousands separator."
        raise BadValue(f'"{name}" is {shown(value)}.', hint)
    return int(count)


def read_flag(value: Any, name: str) -> bool | None:
    flag = read_scalar(value)
    if flag is None:
        return None
    meaning = _FLAGS.get(flag.lower() if isinstance(flag, str) else flag)
    if meaning is None:
        raise BadValue(f'"{name}" is {shown(value)}.', "A flag must be true or false, yes or no, 1 or 0.")
    return meaning


def near_duplicates(numbers: Iterable[float]) -> dict[float, float]:
    """Map each number that differs from a smaller one only by rounding to that smaller one."""
    merged = {}
    anchor = -math.inf
    for number in sorted(numbers):
        if math.isclose(anchor, number, rel_tol=RELATIVE_TOLERANCE) and not (
            _is_exact(anchor) and _is_exact(number)
        ):
            merged[number] = anchor
        else:
            anchor = number
    return merged


def _is_exact(number: float) -> bool:
    """Whole numbers carry no rounding, so two timestamps a second apart stay two values."""
    return isinstance(number, int) or (number.is_integer() and abs(number) < 2**53)
