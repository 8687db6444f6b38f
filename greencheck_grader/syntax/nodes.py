"""Questions about syntax trees whose answers are alike in every language."""

import re
from collections.abc import Callable, Sequence

from ast_grep_py import SgNode

_SCALAR = re.compile(r"""-?[\d._]+|True|False|None|true|false|null|"[^"]*"|'[^']*'""")
_ALWAYS_TRUE = re.compile(r"""True|true|!0|!false|not False|-?[1-9][\d._]*|"[^"]+"|'[^']+'""")
_TRUE_KINDS = {"tuple", "list", "dictionary", "set", "array", "object", "lambda", "arrow_function"}
_EQUALITIES = {"==", "===", "is", "<=", ">="}

Resolver = Callable[[SgNode], SgNode]


def of_kind(node: SgNode, *kinds: str) -> list[SgNode]:
    return node.find_all(any=[{"kind": kind} for kind in kinds])


def parts(node: SgNode | None) -> list[SgNode]:
    """A node's named children, less comments."""
    return [child for child in node.named_children() if child.kind() != "comment"] if node else []


def text_of(node: SgNode | None) -> str:
    return node.text() if node else ""


def compact(node: SgNode | None) -> str:
    return "".join(text_of(node).split())


def unwrapped(node: SgNode) -> SgNode:
    while node.kind() == "parenthesized_expression" and len(inner := parts(node)) == 1:
        node = inner[0]
    return node


def operator_of(node: SgNode) -> str:
    operator = node.field("operator") or node.field("operators")
    return text_of(operator) if len(parts(node)) == 2 else ""


def resolver(assignments: Sequence[tuple[str, SgNode | None]]) -> Resolver:
    """Sees through a name that is given a plain value, or another name, once and never again."""
    values: dict[str, SgNode | None] = {}
    for name, value in assignments:
        simple = value and (value.kind() == "identifier" or _SCALAR.fullmatch(value.text()))
        values[name] = value if simple and name not in values else None

    def resolve(node: SgNode) -> SgNode:
        node = unwrapped(node)
        for _ in range(3):
            node = (values.get(node.text()) if node.kind() == "identifier" else None) or node
        return node

    return resolve


def is_constant(node: SgNode, resolve: Resolver) -> bool:
    if re.search(r"\b(this|self)\b", node.text()):
        return False
    names = of_kind(node, "identifier")
    has_shorthand = node.text().count("{") and any(
        "shorthand" in child.kind() for child in node.find_all(regex=r"^\w+$")
    )
    return not has_shorthand and all(_SCALAR.fullmatch(resolve(name).text()) for name in names)


def _just_assigned(left: SgNode, right: SgNode) -> bool:
    """As in `expected = f(1)`, followed at once by a check that `f(1)` equals `expected`."""
    statement = next((above for above in left.ancestors() if above.kind().endswith("_statement")), None)
    before = re.sub(r"^(const|let|var) ", "", text_of(statement and statement.prev()))
    pairs = (f"{compact(left)}={compact(right)}", f"{compact(right)}={compact(left)}")
    return "".join(before.split()).rstrip(";") in pairs


def same_values(left: SgNode, right: SgNode, resolve: Resolver) -> bool:
    """Whether comparing the two says nothing about the code under test."""
    same = compact(resolve(left)) == compact(resolve(right)) or _just_assigned(left, right)
    return same or (is_constant(left, resolve) and is_constant(right, resolve))


def always_true(node: SgNode, resolve: Resolver) -> bool:
    node = resolve(node)
    operator, operands = operator_of(node), parts(node)
    if operator in ("or", "||"):
        return any(always_true(operand, resolve) for operand in operands)
    if operator in ("and", "&&"):
        return all(always_true(operand, resolve) for operand in operands)
    if operator in _EQUALITIES:
        return same_values(operands[0], operands[1], resolve)
    filled = node.kind() in _TRUE_KINDS and bool(operands) and "splat" not in operands[0].kind()
    return filled or bool(_ALWAYS_TRUE.fullmatch(node.text())) or is_constant(node, resolve)
