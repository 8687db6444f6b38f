"""New arguments, inside the domain that the tests' own arguments show."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import combinations
from random import Random
from typing import Any

import msgspec

from greencheck_grader.review.generated.calls import Call, Step

Slot = tuple[Hashable, ...]  # where a value lies: the method, the argument, and the way into it

_PART = re.compile(r"\d{1,15}|[^\W\d_]+|.", re.DOTALL)
_VOWELS = "aeiouyAEIOUY"
_PACKED = {  # whole numbers that stand for something else, such as 1745 or 20270104
    "no time of day": re.compile(r"(1?\d|2[0-3])[0-5]\d"),
    "no date": re.compile(
        r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|1\d|2[0-8])|\d{4}((0[^2]|1[0-2])(29|30)|(0[13578]|1[02])31)"
    ),
}


def new_calls(shown: Sequence[Call], vocabulary: Collection[str], wanted: int) -> list[Call]:
    """Recombinations first, then calls with changed values. `vocabulary` is what the solution spells out."""
    domain = _Domain(shown, vocabulary)
    seen, found = {*map(msgspec.json.encode, shown)}, list[Call]()
    for attempt in range(wanted * 4):
        call = domain.changed(shown[attempt % len(shown)], only_recombine=attempt < wanted // 3)
        if (key := msgspec.json.encode(call)) not in seen and len(found) < wanted and domain.holds(call):
            found.append(call)
        seen.add(key)
    return found


class _Domain:
    def __init__(self, shown: Sequence[Call], vocabulary: Collection[str]) -> None:
        self._random, self._vocabulary = Random(0), vocabulary
        letters = {word for word in vocabulary if len(word) == 1 and word.isalpha()}
        self._code = letters if len(letters) < 16 else set()  # such as Roman numerals, or bases of DNA
        self._alphabet = sorted(letters - self._code)  # the solution has a table of these, as for Morse code
        self._traits = {trait for call in shown for trait in _traits(call)}
        pools: dict[Slot, dict[bytes, Any]] = defaultdict(dict)
        for slot, value in (found for call in shown for step in call for found in _values_in(step)):
            pools[slot][msgspec.json.encode(value)] = value
            for at, part in enumerate(_PART.findall(value) if isinstance(value, str) else ()):
                pools[(*slot, self._kind(part, at))][part.encode()] = part
        self._pools = {slot: list(pool.values()) for slot, pool in pools.items()}
        # Texts that all have one length, such as boards or codes, keep it.
        lengths = {
            slot: [len(value) for value in pool if isinstance(value, str)]
            for slot, pool in self._pools.items()
        }
        self._lengths = {
            slot: sizes[0] for slot, sizes in lengths.items() if len(sizes) > 1 and len(set(sizes)) == 1
        }

    def holds(self, call: Call) -> bool:
        texts = ((slot, value) for step in call for slot, value in _values_in(step) if isinstance(value, str))
        keeps_lengths = all(self._lengths.get(slot, len(text)) == len(text) for slot, text in texts)
        return keeps_lengths and self._traits.issuperset(_traits(call))

    def changed(self, call: Call, only_recombine: bool) -> Call:
        def argument(slot: Slot, value: Any) -> Any:
            if self._random.random() < 0.4:
                value = self._pick([other for other in self._pools[slot] if type(other) is type(value)])
            return value if only_recombine or self._random.random() < 0.3 else self._varied(slot, value)

        return [
            Step(
                step.method,
                step.args and [argument((step.method, at), value) for at, value in enumerate(step.args)],
                {name: argument((step.method, name), value) for name, value in step.named.items()},
            )
            for step in call
        ]

    def _pick(self, choices: Sequence[Any]) -> Any:
        # Of the generator's methods, only `random` is promised to give the same in every version of Python.
        return choices[int(self._random.random() * len(choices))]

    def _varied(self, slot: Slot, value: Any) -> Any:
        """Collections keep their size, since nothing shows which other sizes are allowed."""
        if isinstance(value, list | dict):
            inner = list(_inside(slot, value))
            chosen = {self._pick(inner)[0] for _ in range(1 + len(inner) // 3)} if inner else ()
            items = {key: self._varied(where, item) if key in chosen else item for key, where, item in inner}
            return items if isinstance(value, dict) else list(items.values())
        alike = [other for other in self._pools[slot] if type(other) is type(value)]
        if isinstance(value, str):
            return self._text(slot, value) if self._random.random() < 0.8 else self._pick(alike)
        return self._number(value, alike) if _is_number(value) else self._pick(alike)

    def _number(self, value: float, shown: list[Any]) -> float:
        """Between two neighbours among the shown numbers, and about as round as they are."""
        if all(str(abs(number)) in self._vocabulary for number in shown):  # such as coins, or status codes
            return self._pick(shown)  # type: ignore[no-any-return]
        ordered = sorted(shown) if len(shown) > 1 else sorted([value, type(value)(value * 0.6)])
        at = self._pick(range(len(ordered) - 1))
        low, high = ordered[at : at + 2]
        if high > 10 * (abs(low) + 10):  # huge inputs may be slow, so few are asked for
            is_huge = self._random.random() < 0.25
            low, high = (high // 2, high) if is_huge else (low, 10 * (abs(low) + 10))
        if isinstance(value, float):
            digits = max(len(repr(number).partition(".")[2]) for number in shown)
            return round(float(low + (high - low) * self._random.random()), digits)
        common = math.gcd(*shown)
        step = next((step for step in (100, 10) if common % (step * 10) == 0 and common), 1)
        return int(low + int(self._random.random() * ((high - low) // step + 1)) * step)

    def _kind(self, part: str, at: int) -> Hashable:
        """Parts of one kind can stand for each other. Digits, and words that the solution knows, stay in place."""
        if part.isdecimal():
            return "digits", at, len(part)
        if not part.isalpha():
            return "mark", part
        is_known = part.lower() in self._vocabulary or self._code.issuperset(part.lower())
        return ("known", at) if is_known or len(part) == 1 else ("word", part.islower(), part.isupper())

    def _text(self, slot: Slot, text: str) -> str:
        parts = _PART.findall(text)
        changeable = [at for at, part in enumerate(parts) if part.isalnum()]
        if not changeable and len(parts) > 2:  # a picture, such as a row of a grid
            parts[self._pick(range(len(parts)))] = self._pick(parts)
        for at in sorted({self._pick(changeable) for _ in range(2)}) if changeable else ():
            part, kind = parts[at], self._kind(parts[at], at)
            alike = self._pools[(*slot, kind)]
            if part.isdecimal():
                parts[at] = str(self._number(int(part), sorted({*map(int, alike)}))).zfill(len(part))
            elif isinstance(kind, tuple) and kind[0] == "word" and self._random.random() < 0.6:
                where = self._pick(range(len(part)))
                letters = [
                    letter for word in alike for letter in word if letter.islower() == part[where].islower()
                ]
                letters += [letter if part[where].islower() else letter.upper() for letter in self._alphabet]
                # A word that loses its only vowel is one that tasks about spelling leave open.
                vowels = [letter for letter in letters if letter in _VOWELS]
                is_last_vowel = part[where] in _VOWELS and sum(map(_VOWELS.__contains__, part)) == 1
                parts[at] = (
                    part[:where] + self._pick(vowels if is_last_vowel else letters) + part[where + 1 :]
                )
            else:
                parts[at] = self._pick(alike)
        return "".join(parts)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**53


def _inside(slot: Slot, value: Any) -> Iterator[tuple[Any, Slot, Any]]:
    """A collection's keys, slots and items. A tuple, or a list of mixed types, is a record."""
    if isinstance(value, dict):
        yield from ((key, (*slot, key), item) for key, item in value.items())
    elif isinstance(value, list):
        is_record = (slot[-1] == "$tuple" and len(value) < 4) or len({*map(_sort_of, value)}) > 1
        yield from ((at, (*slot, at if is_record else "*"), item) for at, item in enumerate(value))


def _sort_of(value: Any) -> type:
    return float if type(value) is int else type(value)


def _arguments(step: Step) -> list[tuple[Slot, Any]]:
    return [((step.method, key), value) for key, value in [*enumerate(step.args or ()), *step.named.items()]]


def _values_in(step: Step) -> Iterator[tuple[Slot, Any]]:
    pending = _arguments(step)
    while pending:
        slot, value = pending.pop()
        yield slot, value
        pending += [(where, item) for _, where, item in _inside(slot, value)]


def _traits(call: Call) -> Iterator[Hashable]:
    """What may put a call outside the domain: no new call has a trait that all the tests' calls lack."""
    for step in call:
        yield from _relations(_arguments(step))
        times = Counter((slot, msgspec.json.encode(value)) for slot, value in _values_in(step))
        yield from ((slot, "repeats") for (slot, _), count in times.items() if count > 1)
        for slot, value in _values_in(step):
            if isinstance(value, dict):
                yield from _relations([(where, item) for _, where, item in _inside(slot, value)][:8])
            elif isinstance(value, list) and len(value) > 1:
                yield from _traits_of_list(slot, value)
            elif type(value) is int and value > 100:
                yield from ((slot, name) for name, form in _PACKED.items() if not form.fullmatch(str(value)))


def _traits_of_list(slot: Slot, items: list[Any]) -> Iterator[Hashable]:
    if len({*map(msgspec.json.encode, items)}) < len(items):
        yield slot, "repeats within"
    if all(map(_is_number, items)) and items != sorted(items):
        yield slot, "unsorted"
    if all(isinstance(item, list | str) for item in items) and len({*map(len, items)}) > 1:
        yield slot, "ragged"


def _relations(values: list[tuple[Slot, Any]]) -> Iterator[Hashable]:
    for (one, first), (other, second) in combinations(values, 2):
        sized = [value for value in (first, second) if isinstance(value, list | str)]
        numbers = [value for value in (first, second) if _is_number(value)]
        if len(numbers) == 2:
            yield one, other, "order", (first > second) - (first < second)
        elif len(sized) == 2 and type(first) is type(second):
            yield one, other, "same length", len(first) == len(second)
        elif sized and numbers:
            yield one, other, "within", numbers[0] <= len(sized[0])
        for item, items in ((first, second), (second, first)):
            if isinstance(items, list) and not isinstance(item, list):
                yield one, other, "among", item in items
