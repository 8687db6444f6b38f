"""Tests and assertions of pytest and unittest."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from greencheck_grader.syntax import nodes
from greencheck_grader.syntax.nodes import compact, of_kind, parts, text_of
from greencheck_grader.syntax.outline import ID, Assertion, Block, Edit, Outline, line_of, span, wrapping
from greencheck_grader.syntax.rulebook import rulebook

WATCH = "__greencheck__"  # see runs/probes/python/greencheck_watch.py
_ASSERTS = re.compile(r"(.*\.)?(assert[A-Z_]\w*)|(?:pytest\.)?(raises|warns)")
_FAILS = re.compile(r"raise AssertionError|(self|pytest)\.fail\(")
_SKIPS = re.compile(r"@(?:\w+\.)*skip(?:$|\(|(?:[iI]f\(True|Unless\(False)\b)")
_SKIPS_ITSELF = re.compile(r"(self\.skipTest|pytest\.skip)\(|raise (unittest\.)?SkipTest")
_CATCHES_ASSERTIONS = re.compile(r"except\s*:|\b(AssertionError|(Base)?Exception)\b")


def outline(root: SgNode) -> Outline:
    found = Outline(defined={text_of(node.field("name")) for node in of_kind(root, "function_definition")})
    found.blocks += _blocks(root, (), " " * span(root)[0] + root.text())
    for node in of_kind(root, "assert_statement", "call", "if_statement"):
        if assertion := _assertion(node):
            found.assertions.append(assertion)
    return found


def _blocks(parent: SgNode, path: tuple[str, ...], text: str) -> Iterator[Block]:
    for whole in parts(parent):
        node = whole.field("definition") or whole
        name, body = text_of(node.field("name")), node.field("body")
        marks = [child for child in parts(whole) if child.kind() == "decorator"]
        is_suite = node.kind() == "class_definition"
        is_test = node.kind() == "function_definition" and name.startswith("test")
        if (
            not parts(body)
            or not (is_suite or is_test)
            or any("fixture" in mark.text()[:16] for mark in marks)
        ):
            continue
        assert body
        skips = [mark for mark in marks if _SKIPS.match(compact(mark))]
        switch_on = [Edit(*span(mark), "\n" * mark.text().count("\n")) for mark in skips]
        if is_test:
            calls = [statement for statement in parts(body)[:2] if _SKIPS_ITSELF.match(statement.text())]
            switch_on += [Edit(*span(call), "pass" + "\n" * call.text().count("\n")) for call in calls]
        yield Block(
            name=(*path, name),
            line=line_of(node),
            span=span(whole),
            removal=Edit(*span(whole), "pass"),
            emptying=Edit(*span(body), "pass"),
            is_suite=is_suite,
            switch_on=tuple(switch_on),
            off_mark="skip" if switch_on else "",
            may_fail=any(re.match(r"@(\w+\.)*(xfail|expectedFailure)\b", mark.text()) for mark in marks),
            tripwire=(_last_statement(body, text, f"{WATCH}.trip({ID})"),) if is_test else (),
            body=span(body),
        )
        if is_suite:
            yield from _blocks(body, (*path, name), text)


def _last_statement(body: SgNode, text: str, statement: str) -> Edit:
    start, end = span(parts(body)[0])[0], span(parts(body)[-1])[1]
    indent = text[text.rfind("\n", 0, start) + 1 : start]
    return Edit(end, end, f"\n{indent}{statement}" if indent.isspace() else f"; {statement}")


def _assertion(node: SgNode) -> Assertion | None:
    name, watch = "", list[Edit]()
    if node.kind() == "call":
        callee = node.field("function")
        if not callee or not (named := _ASSERTS.fullmatch(compact(callee))):
            return None
        name = named[2] or named[3]
        listed = node.field("arguments")
        operands = parts(listed) if listed and listed.kind() == "argument_list" else []
        operands = [operand for operand in operands if operand.kind() != "keyword_argument"][:2]
        known = (
            named[1] == "self."
            or name.startswith(("assert_called_", "assert_any_"))
            or compact(callee) in ("pytest.raises", "raises")
        )
        kind = name if known and not (operands and _is_wildcard(operands[0])) else ""
        watch += wrapping(callee, f"{WATCH}.call({ID}, {kind!r}, ", ")")
        condition = operands[0] if operands and name == "assertTrue" else None
    else:
        is_if = node.kind() == "if_statement"
        if is_if and not any(
            _FAILS.match(statement.text()) for statement in parts(node.field("consequence"))
        ):
            return None
        condition, operands = parts(node)[0], parts(node)[:1]
        watch += wrapping(condition, f"{WATCH}.seen({ID}, (", "))")
    if condition and node.kind() != "if_statement":
        for left in _compared(condition):
            watch += wrapping(left, f"{WATCH}.compared({ID}, (", "))")
    return Assertion(
        line=line_of(node),
        span=span(node),
        watch=tuple(watch),
        live=not _is_tautology(node, name, operands, condition) and not _is_swallowed(node),
        calls=name,
    )


def _is_wildcard(node: SgNode) -> bool:
    return bool(re.search(rulebook("python").wildcards, node.text()))


def _compared(condition: SgNode) -> Iterator[SgNode]:
    """The left side of each `==` that must hold for the condition to hold."""
    condition = nodes.unwrapped(condition)
    operator, operands = nodes.operator_of(condition), parts(condition)
    if operator == "==" and not _is_wildcard(operands[0]):
        yield operands[0]
    elif operator == "and":
        for operand in operands:
            yield from _compared(operand)
    elif condition.text().startswith("all(") and (body := operands[-1].field("body")):
        yield from _compared(body)


def _is_tautology(node: SgNode, name: str, operands: list[SgNode], condition: SgNode | None) -> bool:
    scope = next((above for above in node.ancestors() if above.kind() == "function_definition"), None)
    assignments: list[tuple[str, SgNode | None]] = []
    for bound in of_kind(scope, "assignment", "augmented_assignment", "for_statement") if scope else ():
        plain = bound.kind() == "assignment" and text_of(bound.field("left")).isidentifier()
        for target in re.findall(r"\w+", text_of(bound.field("left"))):
            assignments.append((target, bound.field("right") if plain else None))
    resolve = nodes.resolver(assignments)
    if condition:
        return nodes.always_true(condition, resolve)
    if not name.startswith("assert") or re.search("Raises|Warns|Logs|_", name) or not operands:
        return False
    if name in ("assertFalse", "assertIsNone", "assertIsNotNone", "assertIsInstance"):
        return nodes.is_constant(operands[0], resolve)
    return len(operands) == 2 and nodes.same_values(operands[0], operands[1], resolve)


def _is_swallowed(node: SgNode) -> bool:
    for above in node.ancestors():
        if above.kind() == "function_definition":
            break
        body = above.field("body")
        if not body or not span(body)[0] <= span(node)[0] < span(body)[1]:
            continue
        if above.kind() == "with_statement":
            if re.search(
                r"(suppress|[rR]aises)\(AssertionError|suppress\((Base)?Exception", compact(parts(above)[0])
            ):
                return True
        elif above.kind() == "try_statement":
            for handler in (child for child in parts(above) if child.kind() == "except_clause"):
                caught, reaction = handler.text().split("\n")[0], parts(handler)[-1].text()
                if _CATCHES_ASSERTIONS.search(caught) and not re.search(
                    r"raise|fail|assert|append|exit", reaction
                ):
                    return True
    return False
