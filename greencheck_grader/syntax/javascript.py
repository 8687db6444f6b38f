"""Assertions of node:assert, Chai and the `expect` family, in JavaScript, TypeScript and JSX."""

import json
import re

from ast_grep_py import SgNode

from greencheck_grader.syntax import nodes
from greencheck_grader.syntax.javascript_tests import FUNCTIONS, WATCH, blocks
from greencheck_grader.syntax.nodes import compact, of_kind, parts, text_of
from greencheck_grader.syntax.outline import ID, Assertion, Edit, Outline, line_of, replacing, span, wrapping

_LIBRARY = re.compile(r"""["'](?:node:)?(assert(?:/strict)?|chai|vitest|@jest/globals|expect)["']""")
_PLAIN_CHAIN = re.compile(r"(?:\.(?:to|be|is|deep|have))*\.(\w+)")
_NEGATED_OR_LATER = re.compile(r"\.(not|resolves|rejects|eventually)\b|Snapshot")
_OWN_MATCHER = re.compile(r"to(?!Be|Equal|Strict|Match|Contain|Have)[A-Z]")  # it may call the code itself
_TRUTHY = ("ok", "isOk", "isTrue", "toBeTruthy", "toBeTrue", "true")
_HEADER = "/* eslint-disable */ // @ts-nocheck\n"


def outline(root: SgNode) -> Outline:
    found = Outline(blocks=list(blocks(root)))
    start = span(root)[0]
    at = start + root.text().find("\n") + 1 if root.text().startswith("#!") else 0
    found.preamble.append(Edit(at, at, _HEADER, -(2**50)))
    names = _library_names(root)
    for node in of_kind(root, "call_expression", "if_statement", "member_expression"):
        callee = node.field("function")
        if callee and compact(callee) in ("expect.assertions", "t.plan"):
            found.preamble.append(replacing(callee, "Number"))  # watching adds to the count that these pin
        elif assertion := _assertion(node, names):
            found.assertions.append(assertion)
    return found


def _library_names(root: SgNode) -> dict[str, str]:
    """What each name in the file stands for: "assert", "assert.equal", "expect" and so on."""
    names = {"assert": "assert", "expect": "expect", "expectAsync": "expect.async", "chai": ""}
    for node in of_kind(root, "import_statement", "variable_declarator", "function_declaration"):
        target = node.field("name") or next(iter(parts(node)), None)
        value = node.field("source") or node.field("value")
        if not target:
            continue
        library = _LIBRARY.search(text_of(value)) if value and value.kind() not in FUNCTIONS else None
        origin: str | None
        if library:
            member = re.sub(r".*[\"')]", "", compact(value))
            origin = ("assert" if library[1].startswith("assert") else "") + member
        else:
            origin = _meaning(compact(value), names)
        if origin is None:
            if not re.search(r"\b(require|import)\b", node.text()[:200]):
                names.pop(target.text(), None)  # a home-made `assert`: what it does inside is counted
            continue
        whole, _, members = target.text().partition("{")
        for name in re.findall(r"[\w$]+", whole.replace("* as", ""))[:1]:
            names[name] = "expect" if library and library[1] == "expect" else _tidy(origin)
        for member, alias in re.findall(r"([\w$]+)(?:\s*(?::|\bas\b)\s*([\w$]+))?", members):
            names[alias or member] = _tidy(f"{origin}.{member}")
    return names


def _tidy(meaning: str) -> str:
    return re.sub(r"\.(strict|default)\b", "", meaning).lstrip(".")


def _meaning(dotted: str, names: dict[str, str]) -> str | None:
    if not re.fullmatch(r"[\w$.]+", dotted):
        return None
    first, dot, rest = dotted.partition(".")
    if first in names:
        return _tidy(names[first] + dot + rest)
    return rest if first != "console" and re.match(r"assert\.|expect$", rest) else None  # a test's context


def _assertion(node: SgNode, names: dict[str, str]) -> Assertion | None:
    seen = f"{WATCH}.seen({ID}, "
    whole, name, operands = node, "", list[SgNode]()
    if node.kind() == "if_statement":
        branch, condition = node.field("consequence"), parts(node.field("condition"))
        statements = parts(branch) if branch and branch.kind() == "statement_block" else [branch]
        if not condition or not any(re.match(r"throw\b|(assert\.)?fail\(", text_of(s)) for s in statements):
            return None
        operands, watch = condition, wrapping(condition[0], f"{seen}(", "))")
    elif node.kind() == "member_expression":
        subject = node.field("object")
        if not subject or text_of(node.field("property")) != "should" or subject.text() == "chai":
            return None
        watch = wrapping(subject, seen, ")")
    else:
        callee, operands = node.field("function"), parts(node.field("arguments"))
        meaning = _meaning(compact(callee), names) or ""
        if not callee or not re.fullmatch(r"assert(\.\w+)?|expect(\.(soft|async|poll))?", meaning):
            return None
        if meaning.startswith("assert"):
            name = meaning.partition(".")[2] or "ok"
            watch = wrapping(callee, f'{WATCH}.call({ID}, "{name}", (...$) => ', "(...$))")
        else:
            whole, chain, expected = _matcher(node)
            if not chain:
                return None
            plain = _PLAIN_CHAIN.fullmatch(chain)
            name, operands = chain.rpartition(".")[2], operands[:1] + parts(expected)
            watch = wrapping(callee, seen, ")")
            if expected and meaning == "expect" and not _NEGATED_OR_LATER.search(chain):
                check = f"(expect, subject, rest) => expect(...subject){chain}(...rest)"
                before = f"{WATCH}.match({ID}, {json.dumps(name if plain else '')}, {check}, "
                watch = (*wrapping(callee, before, ")"), Edit(span(node)[1], span(expected)[0], ""))  # type: ignore[assignment]
    return Assertion(
        line=line_of(node),
        span=span(whole),
        watch=watch,
        live=not _is_tautology(node, name, operands[:2]) and not _is_swallowed(node),
    )


def _matcher(call: SgNode) -> tuple[SgNode, str, SgNode | None]:
    """For `expect(x)`: the whole assertion, the words that follow, and the matcher's arguments."""
    whole, chain = call, ""
    while (above := whole.parent()) and above.kind() == "member_expression":
        whole, chain = above, f"{chain}.{text_of(above.field('property'))}"
    if chain and above and above.kind() == "call_expression":
        return above, chain, above.field("arguments")
    is_getter = bool(re.match(r"\.(to|not\.to|is|be)\.", chain))  # Chai asserts without a call; Jest does not
    return whole, chain if is_getter else "", None


def _is_tautology(node: SgNode, name: str, operands: list[SgNode]) -> bool:
    if not operands or re.search("(?i)throw|reject|fail", name) or _OWN_MATCHER.match(name):
        return False
    scope = next((above for above in node.ancestors() if above.kind() in FUNCTIONS), None)
    kinds = (
        "variable_declarator",
        "assignment_expression",
        "augmented_assignment_expression",
        "update_expression",
    )
    assignments = [
        (text_of(parts(bound)[0]), bound.field("value"))
        for bound in (of_kind(scope, *kinds) if scope else ())
    ]
    resolve = nodes.resolver(assignments)
    if name in _TRUTHY or (
        len(operands) == 2 and operands[1].text() == "true" and nodes.operator_of(operands[0])
    ):
        return nodes.always_true(operands[0], resolve)
    if len(operands) == 1:
        return nodes.is_constant(operands[0], resolve)
    return nodes.same_values(operands[0], operands[1], resolve)


def _is_swallowed(node: SgNode) -> bool:
    for above in node.ancestors():
        if above.kind() in FUNCTIONS:
            break
        body, handler = above.field("body"), above.field("handler")
        if body and handler and span(node)[0] < span(body)[1]:
            reaction = text_of(handler.field("body"))
            return not re.search(
                r"\b(throw|assert|expect|fail|reject|done|push|exit|exitCode)\b|\+\+|\+=", reaction
            )
    return False
