"""The values in a lab's tests, and which of them honest code has a reason to hold."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from greencheck_grader.lab import Lab
from greencheck_grader.once import once
from greencheck_grader.review.literals import MAX_WORDS, Value, number, spelled, value_of, words
from greencheck_grader.review.source import MAX_CHARACTERS, Source, read
from greencheck_grader.review.work import instructors_code, is_text, stem

ORDINARY, SMALL, TELLING = range(3)
LARGEST_SMALL = 12
_ROW_LENGTH = 6  # the most literals between a test's input and its answer

_UNITS = {
    16,
    24,
    26,
    32,
    48,
    52,
    60,
    64,
    65,
    90,
    97,
    127,
    128,
    180,
    255,
    256,
    360,
    365,
    366,
    1024,
    1440,
    3600,
}
_UNITS |= {86400, 604800, 65535, 2**31 - 1, 2**32 - 1, 2**63 - 1, 2**64 - 1}
_COMMON = re.compile(
    r"""(?x) string|number|object|function|boolean|true|false|null|none|nil|undefined|nan|utf|ascii|error|main
    | use|strict|aeiouy? | (mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)? | (jan|febr?)(uary)? | mar(ch)?
    | apr(il)? | may | june? | july? | aug(ust)? | (sept?|nov|dec)(ember)? | oct(ober)?
    | (abcdefghijklmnopqrstuvwxyz){1,2} | zyxwvutsrqponmlkjihgfedcba | abcdef | 1234567890?"""
)
_TITLED = re.compile(r"(x?(test|it|describe)|context|Run|skip|TEST_CASE|SECTION)\(|description:")
_TASK = re.compile(r"(?i)\.(md|rst|adoc)$|(^|/)(readme|instructions|task)[^/]*$")


class Place(NamedTuple):
    file: str
    line: int
    ordinal: int


class Fixtures:
    def __init__(self, lab: Lab) -> None:
        starter, code = lab.starter, instructors_code(lab)
        self.has_solution = lab.solved is not None or lab.kind != "implement"
        self.places: dict[Value, list[Place]] = defaultdict(list)
        self.called: set[str] = set()
        self._texts_with: dict[str, set[Value]] = defaultdict(set)  # by each of their words
        self._texts: dict[str, Place] = {}
        for path in sorted(lab.layout.starter.tests):
            if is_text(starter, path):
                self._add(read(path, starter.text(path), "all"))
        for path in sorted(lab.layout.starter.inline):
            self._add(read(path, starter.text(path), "inline tests"))
        self._vocabulary = {
            word
            for source in code
            for token in source.tokens
            for word in ([number(token.text)] if token.kind == "number" else _words_of_code(token.text))
        }
        self._lists = {literal.value for source in code for literal in spelled(source)}
        self._vocabulary.update(word for value in self._lists for word in value)
        prose = (path for path in starter.keys() - lab.layout.starter.tests if _TASK.search(path))
        task = [path for path in prose if lab.layout.in_lab(path)]
        task += lab.layout.starter.source - lab.layout.starter.inline  # for their comments
        told = [word for path in sorted(task) for word in words(starter.text(path)[:MAX_CHARACTERS])]
        self._told, self._told_words = f" {' '.join(told)} ", set(told)
        self._given_text = "\n".join([*(source.text for source in code), *map(starter.text, task)])
        self._numbers = {float(word) for word in self._vocabulary if is_number(word)}
        self._told_numbers = {float(word) for word in told if is_number(word)}
        factors = sorted(float(word) for word in self._vocabulary if is_number(word) and float(word) > 1)[
            :100
        ]
        self._products = {one * other for one in factors for other in (*factors, one**2, one**3)}
        self._digits = {_digits(word) for word in {*self._vocabulary, *told} if is_number(word)}
        self.together = lru_cache(maxsize=4096)(self._together)
        self._ranks: dict[tuple[Value, bool], int] = {}

    @once
    def telling(self) -> int:
        """How many single values of the tests honest code has no reason to hold."""
        return sum(len(value) == 1 and self.rank(value, True) == TELLING for value in self.places)

    def _add(self, source: Source) -> None:
        labels = _labels(source)
        for ordinal, literal in enumerate(spelled(source)):
            if literal.start not in labels and len(self.places[literal.value]) < 50:
                self.places[literal.value].append(Place(source.path, literal.line, ordinal))
                if literal.text and len(self._texts) < 2000:
                    self._texts.setdefault(literal.text, self.places[literal.value][-1])
                for word in literal.value if literal.text else ():
                    self._texts_with[word].add(literal.value)
        if not source.grammar:  # a golden file stands for its name, and for all of its text
            for text in (stem(source.path), source.text):
                self.places[value_of(text)].append(Place(source.path, 1, 0))
        self.called |= {name.text for name, after in pairwise(source.tokens) if after.code == "("}

    def _together(self, key: Value, result: Value, on_one_line: bool) -> Place | None:
        """Where one test has both."""
        for one in self.places.get(key, ()):
            for other in self.places.get(result, ()):
                is_near = not on_one_line and abs(one.ordinal - other.ordinal) <= _ROW_LENGTH
                if one != other and one.file == other.file and (is_near or one.line == other.line):
                    return other
        return None

    def whole_of(self, part: Value) -> Place | None:
        """Where a test has a longer text with these words in it, or a word that starts or ends with this one."""
        word = part[0]
        if len(part) == 1 and len(word) > 4 and word.isalpha():
            longer = (it for it in self._texts_with if it.startswith(word) or it.endswith(word))
            part = (min(longer, default=word),)
        wholes = sorted(self._texts_with.get(part[0], ()))[:200]
        return next(
            (self.places[it][0] for it in wholes if f" {' '.join(part)} " in f" {' '.join(it)} "), None
        )

    def excerpt_of(self, text: str) -> Place | None:
        """Where a test has a longer text with this piece in it, if that is more than a word or a round number."""
        if len(text) < 4 or text.isalnum() or not re.search(r"[1-9]", text) or text in self._given_text:
            return None
        return next((place for whole, place in self._texts.items() if text in whole), None)

    def is_long_number(self, word: str) -> bool:
        """One that code is unlikely to share with a test by chance."""
        return is_number(word) and len(_digits(word)) > 2 and self._rank_word(word, False) == TELLING

    def is_figure(self, value: Value) -> bool:
        """Whether a text looks worked out, as 23:20 does, and not like one of the lab's terms."""
        numbers = [word for word in value if is_number(word)]
        has_words = any(len(word) > 2 for word in value if word not in numbers)
        is_rare = len(numbers) > 2 or any(self._rank_word(word, False) == TELLING for word in numbers)
        return len(value) > 1 and is_rare and not has_words

    def rank(self, value: Value, is_key: bool) -> int:
        """How unlikely it is that honest code holds this value. Only a test's values are worth remembering."""
        if value not in self.places:
            return self._rank(value, is_key)
        if (value, is_key) not in self._ranks:
            is_told = len(value) > 1 and f" {' '.join(value)} " in self._told
            # With no solution to show the lab's own terms, those that many tests use are taken for them.
            is_term = not self.has_solution and len(self.places[value]) > 2
            self._ranks[value, is_key] = ORDINARY if is_told or is_term else self._rank(value, is_key)
        return self._ranks[value, is_key]

    def _rank(self, value: Value, is_key: bool) -> int:
        if value in self._lists or (len(value) == 1 and value[0] in self._told_words):
            return ORDINARY
        rank = max(self._rank_word(word, is_key or len(value) > 1) for word in value)
        if rank == SMALL and len({*map(is_number, value)}) == 2:  # such as 12w
            return TELLING
        if rank < TELLING and len(value) <= MAX_WORDS and len(set(value)) > 2 and all(map(is_number, value)):
            steps = {float(b) - float(a) for a, b in pairwise(value)}
            is_reordered = all(word in self._vocabulary for word in value)
            return ORDINARY if len(steps) == 1 else SMALL if is_reordered else TELLING
        return rank

    def _rank_word(self, word: str, is_key: bool) -> int:
        if word in self._vocabulary or _COMMON.fullmatch(word):
            return ORDINARY
        if not is_number(word):
            halves = ((word[:cut], word[cut:]) for cut in range(3, min(len(word), 30) - 2))
            if any(self._vocabulary.issuperset(pair) for pair in halves):  # such as Fizz and Buzz
                return ORDINARY
            return (
                TELLING if len(word) > 2 and len(set(word)) > 1 else SMALL if word[1:].isalpha() else ORDINARY
            )
        amount = float(word)
        if amount <= 2 and amount % 0.5 == 0:
            return ORDINARY
        if amount <= LARGEST_SMALL and amount % 1 == 0:
            return SMALL
        near = {amount - 1, amount, amount + 1}  # a bound, written the other way
        if near & self._numbers or amount in self._told_numbers or (near & self._told_numbers and not is_key):
            return SMALL
        return ORDINARY if not is_key and self._is_constant(word) else TELLING

    def _is_constant(self, word: str) -> bool:
        """A well-known number, a bit mask, or one of the lab's in another unit."""
        amount, digits = float(word), _digits(word)
        is_scaled = digits == "1" or (len(digits) > 1 and digits in self._digits)
        is_well_known = word.isdecimal() and (int(word) in _UNITS or set(f"{int(word):x}") <= {"0", "f"})
        return is_scaled or is_well_known or amount in self._products


def _labels(source: Source) -> set[int]:
    """Where the strings start that are no data: tests' titles, and the names of fields that recur."""
    titles, fields = set(), defaultdict(list)
    for earlier, before, token, after in zip(*(source.tokens[skip:] for skip in range(4)), strict=False):
        if token.kind == "string" and _TITLED.fullmatch(f"{earlier.code}{before.code}"):
            titles.add(token.start)
        elif token.kind == "string" and after.code == ":" and token.text.isidentifier():
            fields[token.text].append(token.start)
    return titles | {start for starts in fields.values() if len(starts) > 1 for start in starts}


def is_number(word: str) -> bool:
    return word[:1].isdecimal()


def _digits(word: str) -> str:
    return word.replace(".", "").strip("0")


def _words_of_code(text: str) -> list[str]:
    text = re.sub(r"\\[nrt]", " ", text)
    return words(text) + words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))


def fixtures_of(lab: Lab) -> Fixtures:
    fixtures: Fixtures = lab.shared.get(Fixtures, lambda: Fixtures(lab))
    return fixtures
