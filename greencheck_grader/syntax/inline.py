"""Tests that lie within a source file, as Rust's do. They are spliced, not swapped with their file."""

import re

from greencheck_grader.syntax.by_rules import marked_span
from greencheck_grader.syntax.languages import language_of, parse
from greencheck_grader.syntax.nodes import parts
from greencheck_grader.syntax.outline import Edit, apply, span


def inline_spans(path: str, text: str) -> list[tuple[int, int]]:
    language = language_of(path)
    rules = language.rules if language else None
    if not rules or not rules.inline or not rules.tests or not re.search(rules.inline, text):
        return []
    items = (node for node in parts(parse(path, text)) if node.kind() in ("mod_item", "function_item"))
    spans = ((marked_span(node, rules.tests.marks), span(node)[0]) for node in items)
    # A `#[cfg(test)]` function is a variant of production code; only modules and tests are spliced.
    return [
        (start, end)
        for (start, end), item in spans
        if re.search(rules.inline, marks := text[start:item])
        and ("cfg" not in marks or "mod " in text[item : item + 20])
    ]


def inline_tests(path: str, text: str) -> str:
    return "\n".join(text[start:end] for start, end in inline_spans(path, text))


def without_inline_tests(path: str, text: str) -> str:
    return apply(text, (Edit(start, end, "") for start, end in inline_spans(path, text)))


def spliced(path: str, code_from: str, tests_from: str) -> str:
    tests = inline_tests(path, tests_from)
    if tests == inline_tests(path, code_from):
        return code_from
    return f"{without_inline_tests(path, code_from).rstrip()}\n\n{tests}\n"
