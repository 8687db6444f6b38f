"""Mutants that a rubric declares by the text that they replace."""

import re
from collections.abc import Iterable, Mapping

from greencheck_grader.mutation.engine import Mutant
from greencheck_grader.syntax.languages import TOKEN, syntax_errors, without_comments
from greencheck_grader.syntax.outline import Edit, apply
from greencheck_grader.trees.tree import LINK, Tree, encode

_OPERATOR = "<>=!&|+*"


def _whole_tokens(old: str) -> str:
    """Matches `old` however it is spaced, and never as a part of a longer name, number or operator."""
    first, last = old.strip()[0], old.strip()[-1]
    before = r"(?<![\w$.])" if first.isdigit() else r"(?<![\w$])" if re.match(r"[\w$]", first) else ""
    after = r"(?![\w$]|\.\d)" if re.match(r"[\w$]", last) else ""
    before += f"(?<![{_OPERATOR}])" if first in _OPERATOR else ""
    after += f"(?![=>&|{re.escape(last)}])" if last in _OPERATOR else ""
    pattern, previous = "", ""
    for token in TOKEN.findall(old):
        gap = r"\s+" if re.fullmatch(r"\w\w", previous[-1:] + token[0]) else r"\s*" if previous else ""
        pattern, previous = pattern + gap + ("[\"']" if token in "\"'" else re.escape(token)), token
    return before + pattern + after


def replacing(name: str, replacements: Mapping[str, str], tree: Tree, paths: Iterable[str]) -> Mutant:
    """All the replacements at once, so that two of them may swap."""
    pairs = sorted(replacements.items(), key=lambda pair: -len(pair[0]))
    pattern = re.compile("|".join(f"({_whole_tokens(old)})" for old, _ in pairs))
    changes = {}
    for path in sorted(paths):
        text = tree.text(path)
        if tree[path].mode != LINK and "\0" not in text and pattern.search(text):
            matches = pattern.finditer(without_comments(path, text))
            edits = [Edit(*match.span(), pairs[(match.lastindex or 1) - 1][1]) for match in matches]
            changes[path] = encode(apply(text, edits))
    return Mutant(name, {path: data for path, data in changes.items() if data != tree.data(path)})


def parses(mutant: Mutant, tree: Tree) -> bool:
    mutated = tree.changed(mutant.changes)
    return all(
        syntax_errors(path, mutated.text(path)) <= syntax_errors(path, tree.text(path))
        for path in mutant.changes
    )
