"""Small bugs planted in code, by its syntax. What is particular to a language is in its rulebook."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from ast_grep_py import SgNode

from greencheck_grader.mutation.engine import Mutant
from greencheck_grader.syntax.inline import inline_spans
from greencheck_grader.syntax.languages import comments, language_of, parse
from greencheck_grader.syntax.nodes import of_kind, parts
from greencheck_grader.syntax.outline import span
from greencheck_grader.syntax.rulebook import Mutations
from greencheck_grader.trees.tree import encode

# Each operator, and what it may be mistaken for.
_OPERATORS = {
    "arithmetic": "+ -, - +, * + /, / *, % *, // *, ** *, += -=, -= +=, *= +=, /= *=, ++ --, -- ++, << >>, >> <<",
    "boundary": "< <=, <= <, > >=, >= >, -lt -le, -le -lt, -gt -ge, -ge -gt",
    "comparison": "< >=, <= >, > <=, >= <, == !=, != ==, === !==, !== ===, in not_in, not_in in, is is_not, "
    "is_not is, -eq -ne, -ne -eq",
    "logic": "&& ||, || &&, and or, or and, & |, | &",
}
_SWAPS = [
    (kind, old.replace("_", " "), new.replace("_", " "))
    for kind, table in _OPERATORS.items()
    for old, *others in map(str.split, table.split(", "))
    for new in others
]
_BOOLEANS = {"true": "false", "false": "true", "True": "False", "False": "True"}
HINTS = {
    "arithmetic": "Add a test with numbers for which the two calculations differ.",
    "boundary": "Add a test with a value exactly on this boundary.",
    "comparison": "Add a test on each side of this comparison.",
    "logic": "Add a test for each part of this condition, in which that part alone decides the result.",
    "constant": "Add a test whose result depends on this exact value.",
    "string": "Add a test that checks this exact text.",
    "return": "Add a test that reaches this line and checks what is returned.",
    "statement": "Add a test that checks what this statement does.",
    "body": "Add a test that calls this function and checks what it does.",
}


@dataclass(frozen=True)
class CodeMutant:
    path: str
    source: str
    start: int
    end: int
    replacement: str
    kind: str

    @property
    def line(self) -> int:
        return self.source.count("\n", 0, self.start) + 1

    @property
    def padded(self) -> str:
        """The replacement with as many lines as it replaces, so that no other line moves."""
        return self.replacement + "\n" * self.source.count("\n", self.start, self.end)

    @property
    def lines(self) -> tuple[str, str]:
        """The whole lines that it touches, before and after."""
        head = self.source[self.source.rfind("\n", 0, self.start) + 1 : self.start]
        tail = self.source[self.end : self.end + 500].partition("\n")[0]
        return head[-500:] + self.source[self.start : self.end] + tail, head[-500:] + self.replacement + tail

    @property
    def name(self) -> str:
        """How a rubric marks it as equivalent. It has no line number, so it fits any student's code."""
        return " -> ".join(" ".join(text.split()) for text in self.lines)

    @property
    def diff(self) -> str:
        before, after = (text.splitlines()[:6] for text in self.lines)
        rows = [f"@@ line {self.line} @@", *(f"-{line}" for line in before), *(f"+{line}" for line in after)]
        return "\n".join(rows).encode(errors="replace").decode()

    def planted(self) -> Mutant:
        text = self.source[: self.start] + self.padded + self.source[self.end :]
        return Mutant(self.name, {self.path: encode(text)})


def mutants_of(path: str, text: str, lines: Collection[int] | None = None) -> list[CodeMutant]:
    """In the order of the file. With `lines`, only those that touch one of them."""
    language, root = language_of(path), parse(path, text)
    if not language or not root:
        return []
    rules = language.rules.mutations
    inert = [*comments(path, text), *inline_spans(path, text), *map(span, _inert(root, rules))]
    is_inert = bytearray(len(text) + 1)
    for start, end in inert:
        is_inert[start:end] = b"\1" * (end - start)
    found = {}
    for node, replacement, kind in _changes(root, rules):
        (start, end), extent = span(node), node.range()
        touched = range(extent.start.line + 1, extent.end.line + 2)
        in_scope = lines is None or any(line in lines for line in touched)
        if in_scope and not all(is_inert[start:end]) and replacement.split() != text[start:end].split():
            found[start, end, replacement] = CodeMutant(path, text, start, end, replacement, kind)
    return [found[key] for key in sorted(found)]


def _inert(root: SgNode, rules: Mutations) -> Iterator[SgNode]:
    """Imports, types and the like, where a change is no bug that a test should find."""
    yield from of_kind(root, *rules.inert) if rules.inert else ()
    yield from root.find_all(regex=rules.inert_text) if rules.inert_text else ()


def _changes(root: SgNode, rules: Mutations) -> Iterator[tuple[SgNode, str, str]]:
    def each(kinds: list[str]) -> list[SgNode]:
        return of_kind(root, *kinds) if kinds else []

    for node in each(rules.operations):
        for child in node.children():
            if not child.is_named() or child.kind() == "test_operator":
                yield from ((child, new, kind) for kind, old, new in _SWAPS if old == child.text())
                if child.text() in ("!", "not") and span(child)[0] == span(node)[0]:
                    yield child, "", "logic"
    for node in each(rules.literals):
        literal = node.text()
        if literal in _BOOLEANS:
            yield node, _BOOLEANS[literal], "logic"
        elif re.fullmatch(r"0|[1-9][\d_]{0,17}", literal):
            yield node, str(int(literal.replace("_", "")) + 1), "constant"
        elif re.fullmatch(r"\d*\.\d+", literal):
            yield node, f"{float(literal) + 1:.{len(literal.partition('.')[2])}f}", "constant"
        elif quoted := re.fullmatch(r"""(?s)(b?)[rf]*(["'`])(.*)\2""", literal):
            yield node, f"{quoted[1]}{quoted[2]}{'' if quoted[3] else 'changed'}{quoted[2]}", "string"
    for node in each(rules.returns):
        yield from ((value, rules.nothing, "return") for value in parts(node)[:1])
    for node in each(rules.statements):
        if re.match(rules.removable, node.text()):
            yield node, rules.no_statement, "statement"
    for node in each(rules.functions):
        body = node.field("body")
        statements = [
            statement
            for part in parts(body)
            for statement in (parts(part) if part.kind() == "statement_list" else [part])
        ]
        # Emptying a body of one statement would only repeat that statement's removal.
        if body and len(statements) > 1 and body.kind() in rules.bodies:
            yield body, rules.no_body, "body"


def changed_lines(before: str, after: str) -> set[int]:
    old, new = ([line.strip() for line in text.split("\n")] for text in (before, after))
    kept = {
        at + 1
        for _, start, size in SequenceMatcher(None, old, new).get_matching_blocks()
        for at in range(start, start + size)
    }
    return set(range(1, len(new) + 1)) - kept


def sample(mutants: list[CodeMutant], cap: int) -> list[CodeMutant]:
    """The same ones for the same code, whatever its comments and blank lines."""
    if len(mutants) <= cap:
        return mutants
    ranked = sorted(range(len(mutants)), key=lambda at: hashlib.sha256(encode(mutants[at].name)).digest())
    return [mutants[at] for at in sorted(ranked[:cap])]
