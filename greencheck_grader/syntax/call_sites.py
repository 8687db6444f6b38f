"""Where tests call the functions of the code, and how new arguments are written for those."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from ast_grep_py import SgNode

from greencheck_grader.syntax.expectations import Operand
from greencheck_grader.syntax.languages import parse, without_comments
from greencheck_grader.syntax.nodes import of_kind, parts, text_of
from greencheck_grader.syntax.outline import span
from greencheck_grader.syntax.rulebook import Calls, PlainType

_LENGTH = re.compile(r"(?i)n|.*(len|count|size|num).*|n_.*")
_OUTPUT = re.compile(r"(?i)(\w*_)?(out(put)?|res(ult)?s?|buf(fer)?|de?st)(_\w*)?")
_PYTHON_TYPES: dict[str, Any] = {"whole": int, "decimal": float, "truth": bool, "text": str}


class Parameter(NamedTuple):
    type: str
    plain: PlainType
    item: "Parameter | None" = None

    @property
    def width(self) -> int:
        """How many arguments it takes: two for a pointer and its length."""
        return 2 if self.plain.note else 1

    def read(self, printed: Any) -> Any:
        """A printed argument as the Python type that stands for its own. TypeError if it has none."""
        if self.item:
            return [self.item.read(item) for item in printed]
        if self.plain.kind == "any":
            return printed
        if self.plain.kind == "character":
            return printed if isinstance(printed, str) else chr(printed)
        if printed is None or isinstance(printed, str) != (self.plain.kind == "text"):
            raise TypeError
        return _PYTHON_TYPES[self.plain.kind](printed)

    def literal(self, value: Any, escapes: Mapping[str, str]) -> str:
        if self.item:
            items = ", ".join(self.item.literal(item, escapes) for item in value)
            return self.filled(self.plain.literal, value=items, count=str(len(value)))
        text = json.dumps(json.dumps(value) if self.plain.kind == "any" else value, ensure_ascii=False)
        if self.plain.kind == "character":
            text = "'" + text[1:-1].replace("'", "\\'") + "'"
        return self.filled(self.plain.literal, value=text.translate(str.maketrans(dict(escapes))))

    def filled(self, template: str, **values: str) -> str:
        return filled(template, type=self.type, inner=self.item.type if self.item else "", **values)


class Signature(NamedTuple):
    path: str
    parameters: list[Parameter] | None  # None if one is not plain
    has_state: bool


class CallSite(NamedTuple):
    path: str
    callee: str  # as the test spells it
    signature: Signature
    arguments: list[Operand]
    statement: int  # where the statement that holds the call starts
    rules: Calls


def filled(template: str, **values: str) -> str:
    """In one pass, so that a value is never taken for a template."""
    return re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), template)


def signatures(path: str, text: str, rules: Calls) -> Iterator[tuple[str, Signature]]:
    """The functions that give an answer, by name."""
    root, code = parse(path, text), without_comments(path, text)
    for function in of_kind(root, *rules.functions) if root else ():
        head: SgNode | None = function
        while head and not head.field("parameters"):  # C keeps them in a declarator
            head = head.field("declarator")
        owner = function.parent() if function.kind() == "arrow_function" else head
        name = owner and (owner.field("name") or owner.field("declarator"))
        body = function.field("body")
        if not (head and name and body):
            continue
        if re.search(rules.answers, " ".join(code[span(function)[0] : span(body)[0]].split())):
            parameters = _parameters(parts(head.field("parameters")), rules)
            yield name.text().split("::")[-1], Signature(path, parameters, bool(re.search(rules.state, code)))


def _parameters(declared: list[SgNode], rules: Calls) -> list[Parameter] | None:
    pending = [pair for node in declared for pair in _names_and_type(node)]
    found = []
    while pending:
        name, kind = pending.pop(0)
        is_written_to = _OUTPUT.fullmatch(name) and re.fullmatch(r"(?!const).*(\*|\[\])", kind)
        if is_written_to or not (parameter := _plain(kind, rules)):
            return None
        if parameter.width == 2 and not (pending and _LENGTH.fullmatch(pending.pop(0)[0])):
            return None
        found.append(parameter)
    return found


def _names_and_type(node: SgNode) -> list[tuple[str, str]]:
    names = [name.text() for name in node.field_children("name") or of_kind(node, "identifier")[:1]]
    untyped = re.sub(rf"\b({'|'.join(map(re.escape, names))}|mut|final)\b(?![.:]\S) ?[,:]?", "", node.text())
    return [(name, " ".join(untyped.split())) for name in names or [""]]


def _plain(kind: str, rules: Calls) -> Parameter | None:
    for plain in rules.types:
        if found := re.fullmatch(plain.match, kind):
            if plain.kind != "list":
                return Parameter(kind, plain)
            item = _plain(next(filter(None, found.groups())).strip(), rules)
            return Parameter(kind, plain, item) if item and item.width == 1 else None
    return None


def call_sites(path: str, text: str, known: Mapping[str, Signature], rules: Calls) -> Iterator[CallSite]:
    """The calls that stand in a statement, have plain arguments, and need no object that tests have changed."""
    root, code = parse(path, text), without_comments(path, text)
    names = root.find_all(regex=f"^({'|'.join(map(re.escape, known))})$") if root and known else []
    for name in (node for node in names if node.is_leaf() and "identifier" in node.kind()):
        signature, (start, end), above = known[name.text()], span(name), name.parent()
        listed = name.next() or (above and above.next())
        chain = [name, *name.ancestors()]
        statement = next((n for n, up in pairwise(chain) if up.kind() in rules.blocks), None)
        callee = re.search(rf"(?<![\w.:>@]){rules.receiver}\Z", code[max(0, start - 200) : start])
        if not (signature.parameters and statement and callee and listed and text_of(listed)[0] == "("):
            continue
        if signature.has_state and not re.match(r"new |[A-Z]", callee[0]):
            continue
        opened, closed = span(listed)
        arguments = [it for it in Operand(opened + 1, code[opened + 1 : closed - 1]).split(",") if it.text]
        if "parameter" not in listed.kind() and len(arguments) == sum(
            it.width for it in signature.parameters
        ):
            yield CallSite(path, callee[0] + code[start:end], signature, arguments, span(statement)[0], rules)
