"""The outline of a test file in any language whose tests and assertions are described by a rulebook."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from greencheck_grader.syntax import expectations
from greencheck_grader.syntax.expectations import Operand, Wrong
from greencheck_grader.syntax.nodes import of_kind, parts, text_of
from greencheck_grader.syntax.outline import (
    FILE,
    ID,
    Assertion,
    Block,
    Edit,
    Outline,
    line_of,
    span,
    wrapping,
)
from greencheck_grader.syntax.rulebook import AssertionRule, Rulebook, Watch


def outline(root: SgNode, code: str, rules: Rulebook) -> Outline:
    """`code` is the file's text with its comments blanked out."""
    found, watch = Outline(), rules.watch
    for block, expects_error in _blocks(root, code, rules):
        found.blocks.append(block)
        if expects_error:
            start = block.body[0] + 1
            found.assertions.append(
                Assertion(block.line, block.span, (Edit(start, start, _filled("{ran}", watch)),))
            )
    applicable = [rule for rule in rules.assertions if re.search(rule.file, code)]
    for node in of_kind(root, *{rule.kind for rule in applicable}):
        rule = next((rule for rule in applicable if _fits(rule, node, code)), None)
        if rule and (assertion := _assertion(node, rule, code, rules)):
            found.assertions.append(assertion)
    found.defined = set(re.findall(r"\b(?:void|def|macro_rules!)\s+(\w+)", code))
    if watch.after_header and (header := re.search(watch.after_header[0], code)):
        found.preamble.append(Edit(header.end(), header.end(), watch.after_header[1]))
    found.preamble.append(Edit(len(code), len(code), f"\n{_filled(watch.footer, watch)}", 2))
    return found


def marked_span(node: SgNode, marks: str) -> tuple[int, int]:
    """Where a node lies, together with the attributes that stand before it."""
    first = node
    while (before := first.prev()) and (before.kind() == marks or "comment" in before.kind()) and marks:
        first = before
    return span(first)[0], span(node)[1]


def _blocks(root: SgNode, code: str, rules: Rulebook) -> Iterator[tuple[Block, bool]]:
    if not (tests := rules.tests):
        return
    for node in of_kind(root, *tests.kinds):
        start, end = marked_span(node, tests.marks)
        text, body = code[start:end], node.field("body") or node.field("block")
        if not (named := re.search(tests.name, text)):
            continue
        marks = [mark for pattern in tests.off if (mark := re.search(pattern, text))]
        inside = span(body) if body else (end, end)
        block = Block(
            name=(next(filter(None, named.groups())),),
            line=line_of(node),
            span=(start, end),
            removal=Edit(start, end, ""),
            emptying=Edit(
                *inside, "{}" if text_of(body).startswith("{") else "do end" if node.field("block") else ""
            ),
            switch_on=tuple(Edit(start + mark.start(1), start + mark.end(1), "") for mark in marks),
            off_mark="skip" if marks else "",
            body=inside,
        )
        yield block, bool(re.search(tests.expects_error, text))


def _fits(rule: AssertionRule, node: SgNode, code: str) -> bool:
    if node.kind() != rule.kind:
        return False
    text = code[slice(*span(node.field("consequence") or node))]
    is_followed = re.compile(rule.then).match(code, span(node)[1])
    return bool(re.match(rule.match, text) and is_followed) and not re.match(rule.unless, text)


def _filled(template: str, watch: Watch) -> str:
    for name, letter in (("{entered}", "e"), ("{ran}", "r")):
        template = template.replace(name, watch.tick.replace("{tick}", f"{letter}{{id}}"))
    return template.replace("{id}", ID).replace("{file}", FILE)


def _operands(node: SgNode, rule: AssertionRule, code: str) -> list[Operand]:
    listed = node.field("arguments") or next(
        (part for part in parts(node) if part.kind() == "token_tree"), None
    )
    if not listed:
        return []
    start, end = span(listed)
    bracketed = listed.children()[0].kind() in "([{"
    arguments = Operand(start + bracketed, code[start + bracketed : end - bracketed]).split(",")
    if rule.operands and len(arguments) > max(rule.operands):
        return [arguments[at] for at in rule.operands] + arguments[max(rule.operands) + 1 :]
    return arguments


def _assertion(node: SgNode, rule: AssertionRule, code: str, rules: Rulebook) -> Assertion | None:
    watch, above = rules.watch, node.parent()
    assert above
    is_branch = rule.form in ("guard", "way out")
    if is_branch:
        target, around = node.field("condition") or node, watch.expression
    elif watch.statement and above.kind() == "expression_statement":
        target, around = above, watch.statement
    elif above.kind() == "lambda_expression":
        target, around = node, watch.in_lambda
    else:
        target, around = node, None if watch.statement else watch.expression
    if not around:
        return None
    live, wrong = _meaning(node, rule, code, rules)
    kind, pattern = rules.swallowed_by
    swallowed = any(
        outer.kind() == kind and re.search(pattern, code[span(node)[1] : span(outer)[1]])
        for outer in node.ancestors()
    )
    return Assertion(
        line=line_of(node),
        span=span(target if is_branch else node),
        watch=wrapping(target, *(_filled(text, watch) for text in around)),
        live=live and not swallowed,
        calls=re.split(r"\W", node.text())[0],
        wrong=wrong.edit if wrong else None,
        certainty=wrong.certainty if wrong else "guess",
    )


def _meaning(node: SgNode, rule: AssertionRule, code: str, rules: Rulebook) -> tuple[bool, Wrong | None]:
    """Whether the assertion can fail, and how to make it wrong."""
    operands = _operands(node, rule, code)
    if rule.form in ("guard", "way out"):
        start, end = span(node.field("condition") or node)
        condition = Operand(start, code[start:end])
        comparison, settler = ("!=", "&&") if rule.form == "guard" else ("==", r"\|\|")
        wrong = expectations.condition_made_wrong(condition, comparison, rules.negation)
        return not expectations.is_settled(condition, settler), wrong
    if rule.form == "shell":
        words = [
            word
            for word in parts(node if rule.kind == "command" else parts(node)[0])[1:]
            if word.kind() != "test_operator"
        ]
        got = next((at for at, word in enumerate(words) if "$" in word.text()), 0)
        # The word after the computed one, or else the word before. It may be a label, or this a mere branch.
        nearest = [
            word for word in (*words[got + 1 : got + 2], *words[got::-1][:2]) if "$" not in word.text()
        ] or words[-1:]
        return True, Wrong(Edit(end := span(nearest[0])[1], end, "1"), "guess") if nearest else None
    if rule.form == "true" and operands:
        wrong = expectations.condition_made_wrong(operands[0], "==", rules.negation)
        return not expectations.is_settled(operands[0], r"\|\|"), wrong
    if rule.form == "equal" and len(operands) > 1:
        wrong = expectations.one_of_two_changed(operands[0], operands[1])
        has_tolerance = len(operands) > 2 and not operands[2].text.startswith('"')
        wrong = wrong._replace(certainty="guess") if wrong and has_tolerance else wrong
        return not expectations.says_nothing(operands[0], operands[1]), wrong
    if rule.form == "expected" and operands:
        return True, expectations.changed_literal(operands[0])
    is_live = not operands or not all(operand.is_constant for operand in operands) or rule.kind == "call"
    is_negative = re.search(
        r"(?i)not|refute|wont|_ne\b|raise|throw",
        code[span(node)[0] : operands[0].start] if operands else "not",
    )
    wrongs = (expectations.text_made_wrong(operand, "guess") for operand in operands if not is_negative)
    return is_live, next(filter(None, wrongs), None)
