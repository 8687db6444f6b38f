"""Code whose answer depends on how many calls came before."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from greencheck_grader.review.source import Function, Source

_NAME = r"(?<![\w.])(\w{1,60}(?:\.(?!fetch_|Add|\w*ncrement)\w{1,60})?)"
_STEPS = re.compile(
    rf"{_NAME}(?:\[\S{{1,20}}\])? ?(?:\+\+(?!\w)|\+= ?1\b|\.(?:fetch_add|Add|getAndIncrement|incrementAndGet)\("
    rf"|= ?(?:\(?\1 ?\+ ?1\b|(?:!|not )\1\b))|\+\+ ?{_NAME}"
)
_TAKES = re.compile(rf"\bnext\({_NAME}|{_NAME}\.(?:shift|pop|popleft|poll|next|remove)\b")
_ASSIGNED = re.compile(
    rf"{_NAME}(?:\[\d*\]|: ?[\w\[\]&;<> ]{{1,40}}?| int)? ?:?=(?![=>])(?! ?(?:\(|!|not )?\1\b)"
)
_PLAIN = r"""(?:-?\d[\w.]*|"[^"\n]*"|'[^'\n]*'|(?i:true|false|null|none|nil))"""
_LIST = re.compile(rf"[\[{{(]\s*{_PLAIN}\s*,\s*{_PLAIN}\s*[,\]}})]")
_INDEXED = re.compile(rf"(?:{_NAME}|\])\[(?:\+\+|\()?{_NAME}")
_SWITCHED = re.compile(rf"\b(?:switch|match|case) ?\(?(?:\+\+)?{_NAME}")
_COMPARED = re.compile(rf"{_NAME}(?:\+\+)? ?[=!]==? ?[1-9]")


def counters(source: Source) -> dict[Function, set[str]]:
    """The variables that each function steps, and that outlive its call."""
    steps = list(_STEPS.finditer(source.text))
    if not steps:
        return {}
    outside = {token.text.lstrip("$") for token in source.tokens if not _is_local(source, token.start)}
    reset = {found[1] for found in _ASSIGNED.finditer(source.text) if _is_local(source, found.start())}
    stepped = defaultdict(set)
    for found in steps:
        name, function = found[1] or found[2], source.function_at(found.start())
        sigil = source.text[found.start() - 1 : found.start()]
        if not function or name in reset:
            continue
        if name.startswith(("this.", "self.")) or sigil == "@":
            lasts = function.ignores_arguments  # an object may well count what is done to it
        else:
            lasts = name.split(".")[0] in outside
        if lasts:
            stepped[function].add(name)
    return stepped


def answers_by_count(source: Source) -> Iterator[int]:
    """The lines on which a count of calls, or a list that is used up, picks the answer."""
    stepped, taken = counters(source), list(_TAKES.finditer(source.text))
    lists = _fixed_lists(source) if stepped or taken else {}
    for function, names in stepped.items():
        lines = source.text[function.start : function.end].split("\n")
        for number, line in enumerate(lines, source.line_at(function.start)):
            choosers = _SWITCHED.findall(line)
            for name, index in _INDEXED.findall(line):
                if function.ignores_arguments or lists.get(name, False):
                    choosers.append(index)
            if any("return" in source.lines[later - 1][:500] for later in source.block(number, 2)):
                choosers += re.findall(_NAME, line) if function.ignores_arguments else _COMPARED.findall(line)
            if not names.isdisjoint(choosers):
                yield number
    for found in taken:
        name, taker = found[1] or found[2], source.function_at(found.start())
        if taker and name in lists and (taker.ignores_arguments or lists[name]):
            yield source.line_at(found.start())


def _fixed_lists(source: Source) -> dict[str, bool]:
    """The lists of plain values that outlive a call, and whether each holds truth values."""
    assigned = list(_ASSIGNED.finditer(source.text))
    times = Counter(found[1] for found in assigned)
    return {
        found[1]: bool(re.match(r"(?i).\s*(true|false)", listed[0]))
        for found in assigned
        if times[found[1]] == 1
        and not _is_local(source, found.start())
        and (listed := _LIST.search(source.text, found.end(), found.end() + 120))
    }


def _is_local(source: Source, position: int) -> bool:
    before = source.text[max(0, position - 40) : position].rpartition("\n")[2]
    lasts = re.search(r"\b(static|global) [\w :]*$|\b(def|function) $", before)
    return bool(source.function_at(position)) and not lasts
