"""What watched assertions call. Each runs as written, and is then repeated with a wrong expectation.

The repeat uses the value that the code already gave, so nothing runs twice, and one value that
passes both proves that the assertion cannot fail. A negative number means that the tests use wildcards.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable
from itertools import islice
from os import write
from typing import Any

from greencheck_report import FOLDER

FAR = 982_451_653_000_003  # beyond any tolerance
MAX_REPEATS = 200  # for each assertion
_SCALARS = (type(None), bool, int, float, complex, str, bytes)
_EQUAL = {
    f"assert{kind}Equal"
    for kind in ("", "Almost", "Count", "Dict", "List", "MultiLine", "Sequence", "Set", "Tuple")
} | {"assertIs"}
# Arguments that each other assertion must refuse.
_REFUSED: dict[str, tuple[object, ...]] = {
    "assertTrue": (False,),
    "assertFalse": (True,),
    "assertIsNone": (0,),
    "assertIsNotNone": (None,),
    "assertNotEqual": (0, 0),
    "assertIsNot": (None, None),
    "assertIn": (0, ()),
    "assertNotIn": (0, (0,)),
    "assertIsInstance": (0, str),
    "assertGreater": (0, 1),
    "assertGreaterEqual": (0, 1),
    "assertLess": (1, 0),
    "assertLessEqual": (1, 0),
    "assertRegex": ("a", "b"),
    **dict.fromkeys(
        ("assert_called_with", "assert_called_once_with", "assert_any_call"), (FAR, "wrong", FAR)
    ),
}
_RAISES = {"raises": 1, "assertRaises": 1, "assertRaisesRegex": 2}  # how many arguments describe the error

_ticks = os.open(os.path.join(FOLDER, "ticks"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
_repeats: Counter[int] = Counter()


class _Stranger:
    pass


def _tick(kind: bytes, site: int) -> None:
    write(_ticks, b"%s%d\n" % (kind, max(site, ~site)))


def _is_plain(value: Any, depth: int = 0) -> bool:
    kind = type(value)
    if kind in _SCALARS or depth > 8:
        return kind in _SCALARS
    items = (
        value.values() if kind is dict else value if kind in (list, tuple, set, frozenset) else [_Stranger]
    )
    return all(item is not _Stranger and _is_plain(item, depth + 1) for item in islice(items, 1000))


def _wrong(value: Any, nested: bool = False) -> Any:
    """A value of the same shape in which every part differs."""
    kind = type(value)
    if kind is bool and not nested:
        return not value
    if kind in (int, float):
        return kind(-FAR if value > 0 else FAR)
    if kind in (str, bytes):
        return value[:20] + ("~wrong" if kind is str else b"~wrong")
    if kind is dict and value:
        return {key: _wrong(item, True) for key, item in islice(value.items(), 20)}
    if kind in (list, tuple, set, frozenset) and value:
        return kind(_wrong(item, True) for item in islice(value, 20))
    return _Stranger()


def _expect_refusal(site: int, check: Callable[..., object], *arguments: object) -> None:
    try:
        accepted = bool(check(*arguments))
    except BaseException:  # pytest's own failures are not Exceptions
        return
    if accepted:
        _tick(b"a", site)


def _may_repeat(site: int) -> bool:
    _repeats[site] += 1
    return _repeats[site] <= MAX_REPEATS


def _contradict(site: int, check: Callable[[Any, Any], object], left: object, right: object) -> None:
    _contradict_narrowly(site, left, right)
    _contradict_narrowly(site, right, left)
    if _is_plain(right):
        _expect_refusal(site, check, left, _wrong(right))
    if site >= 0 and _is_plain(left):
        _expect_refusal(site, check, _wrong(left), right)
    elif site >= 0 and not _is_plain(right):
        _expect_refusal(site, check, left, _Stranger())


def _contradict_narrowly(site: int, left: object, right: Any) -> None:
    """A kind of number or text that the code made up may refuse a far value, and equal all that are near."""
    if isinstance(left, str) and not _is_plain(left) and type(right) is str:
        _expect_refusal(site, lambda: right.lower() != right.lower()[::-1] and left == right[::-1])
    if isinstance(left, (int, float)) and not _is_plain(left) and type(right) in (int, float):
        step = max(1, abs(right) // 100)
        _expect_refusal(site, lambda: left == right - step and left == right + step)


def seen(site: int, value: object) -> object:
    _tick(b"r", site)
    return value


class compared:
    """Stands for the left side of an `==`."""

    def __init__(self, site: int, value: object) -> None:
        self.site, self.value = site, value

    def __eq__(self, other: object) -> Any:
        outcome = self.value == other
        if outcome and _may_repeat(self.site):
            _contradict(self.site, lambda left, right: left == right, self.value, other)
        return outcome


def call(site: int, name: str, assertion: Callable[..., Any]) -> Callable[..., Any]:
    def watched(*arguments: Any, **options: Any) -> Any:
        def passes(*replaced: object) -> bool:
            assertion(*replaced, *arguments[2:], **options)
            return True

        def passes_without_an_error() -> bool:
            with assertion(*arguments[: _RAISES[name]]):
                pass
            return True

        _tick(b"r", site)
        outcome = assertion(*arguments, **options)
        if not _may_repeat(site):
            return outcome
        if name in _EQUAL and len(arguments) > 1:
            _contradict(site, passes, arguments[0], arguments[1])
        elif name in _REFUSED:
            _expect_refusal(site, lambda: assertion(*_REFUSED[name]) is None)
        elif name in _RAISES:
            _expect_refusal(site, passes_without_an_error)
        return outcome

    return watched


def trip(test: int) -> None:
    _tick(b"t", test)
    raise AssertionError("greencheck made this test fail on purpose")
