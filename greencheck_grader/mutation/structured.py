"""Operators whose mutants still parse, so that they test a gate's rules and not its parser."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from greencheck_grader.mutation.documents import PROSE, SETTINGS, Document, Edit, Line
from greencheck_grader.mutation.members import json_members, toml_members
from greencheck_grader.mutation.operators import blanked_word, excerpt, sections

_SECTION = re.compile(r"\[[^\[\]]+\]\s*(?:[#;].*)?")
_PHRASE = re.compile(r"""\s*(?:- +)?("[^"]+"|'[^']+'|[A-Za-z_][\w.:/-]*)(?:\s*=\s*|:\s+)(\S.*)""")


def structured_edits(document: Document, lines: list[Line]) -> list[Edit] | None:
    """Mutants of every key and item of valid JSON, JSON Lines or TOML. None for any other file."""
    if not document.parses:
        return None
    try:
        members = (toml_members if document.suffix == ".toml" else json_members)(document.text)
    except RecursionError:
        return None
    starts = [line.start for line in lines]
    edits = []
    for path, whole, span in members:
        place = f"{document.path}:{bisect_right(starts, (span or whole)[0])}:{'.'.join(path)}"
        edits.append(Edit(f"{'drop-key' if span else 'drop-table'}:{place}", *whole))
        if span:
            value = document.text[span[0] : span[1]]
            edits.append(Edit(f"empty-value:{place}", *span, _emptied(value)))
            edits.append(Edit(f"wrong-type:{place}", *span, "1" if value[0] in "\"'" else '"text"'))
    return edits


def _emptied(value: str) -> str:
    if value[0] in "[{":
        return value[0] + value[-1] if value[1:-1].strip() else value
    if value[0] in "\"'":
        return value if value == value[0] * 6 else value[0] * 2
    return blanked_word(value.replace("_", "")) or value  # a date has no empty form


def settings_edits(document: Document, lines: list[Line]) -> Iterator[Edit]:
    """What the line operators miss in INI, YAML and front matter: sections, and values of several words."""
    if document.suffix not in SETTINGS | PROSE:
        return
    for first, last in sections(lines, [line.number for line in lines if _SECTION.fullmatch(line.text)]):
        yield Edit(f"drop-table:{document.path}:{first.number}:{excerpt(first)}", first.start, last.end)
    for line in lines:
        if (found := _PHRASE.fullmatch(line.text.rstrip())) and found[2][0] not in "[{|>&#":
            value, (start, end) = found[2], found.span(2)
            blank = value[0] * 2 if value[0] in "\"'" else blanked_word(value)
            name = f"empty-value:{document.path}:{line.number}:{found[1]}"
            yield Edit(name, line.start + start, line.start + end, blank)
