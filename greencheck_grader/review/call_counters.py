"""Code whose answer depends on how many calls came before."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from greencheck_grader.review.source import Source

_NAME = r"(?<![\w.])((?:\w{1,60}\.)?\w{1,60})"
_STEPS = re.compile(
    rf"{_NAME}(?:\[0\])? ?(?:\+\+|\+= ?1\b|\.(?:fetch_add|Add|getAndIncrement|incrementAndGet)\()|\+\+ ?{_NAME}"
    rf"|{_NAME} ?= ?\(?\3 ?\+ ?1\b"
)
_TAKES = re.compile(rf"\bnext\({_NAME}|{_NAME}\.(?:shift|pop|popleft|poll|next|remove)\b")
_ASSIGNED = re.compile(rf"{_NAME}(?:\[\d*\]|: ?[\w\[\]&;<> ]{{1,40}}?| int)? ?:?=(?![=>])(?! ?\(?\1 ?\+)")
_PLAIN = r"""(?:-?\d[\w.]*|"[^"\n]*"|'[^'\n]*'|(?i:true|false|null|none|nil))"""
_LIST = re.compile(rf"[\[{{(]\s*{_PLAIN}\s*,\s*{_PLAIN}\s*[,\]}})]")
_TRUTH = re.compile(r"(?i)\b(true|false)\b")


def call_counters(source: Source) -> Iterator[int]:
    """The lines on which state that outlives a call picks one of several fixed answers."""
    if not _STEPS.search(source.text) and not _TAKES.search(source.text):
        return
    assigned = list(_ASSIGNED.finditer(source.text))
    local = {found[1] for found in assigned if _is_local(source, found.start())}
    times = Counter(found[1] for found in assigned)
    lists = {
        found[1]
        for found in assigned
        if times[found[1]] == 1 and _LIST.search(source.text, found.end(), found.end() + 120)
    }
    lasting = {token.text for token in source.tokens if not _is_local(source, token.start)}
    counters = defaultdict(set)
    for found in _STEPS.finditer(source.text):
        name, function = found[1] or found[2] or found[3], source.function_at(found.start())
        is_field = (
            name.startswith(("this.", "self.")) or source.text[found.start() - 1 : found.start()] == "@"
        )
        lasts = function and function.ignores_arguments if is_field else name.split(".")[0] in lasting
        if function and lasts and name not in local:
            counters[function].add(name)
    for function, names in counters.items():
        first = source.line_at(function.start)
        for number, line in enumerate(source.text[function.start : function.end].split("\n"), first):
            chosen_by = _choosers(line, lists, function.ignores_arguments)
            if not names.isdisjoint(chosen_by) and _answers(source, number, function.ignores_arguments):
                yield number
    for found in _TAKES.finditer(source.text):
        function = source.function_at(found.start())
        if function and function.ignores_arguments and (found[1] or found[2]) in lists - local:
            yield source.line_at(found.start())


def _is_local(source: Source, position: int) -> bool:
    before = source.text[max(0, position - 40) : position].rpartition("\n")[2]
    return bool(source.function_at(position)) and not re.search(r"\b(static|global|def|function) ", before)


def _choosers(line: str, lists: set[str], ignores_arguments: bool) -> list[str]:
    """The names on a line that may choose an answer: by comparison, or as the index into a fixed list."""
    indexed = re.findall(rf"(?:{_NAME}|\])\[(?:\+\+|\()?{_NAME}", line)
    compared = re.findall(rf"{_NAME}(?:\+\+)? ?===? ?[1-9]|\b(?:switch|match) ?\(?(?:\+\+)?{_NAME}", line)
    if ignores_arguments:
        return (
            re.findall(_NAME, line)
            if indexed or compared or re.search(r"\breturn\b.*(%|[<>]|\bin\b)", line)
            else []
        )
    return [index for name, index in indexed if name in lists and _TRUTH.search(line)] + [
        a or b for a, b in compared
    ]


def _answers(source: Source, line: int, ignores_arguments: bool) -> bool:
    block = " ".join(source.lines[number - 1][:500] for number in source.block(line, 3))
    return ignores_arguments or bool(re.search(rf"\breturn {_PLAIN}", block))
