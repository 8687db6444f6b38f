"""A file as the flags read it: tokens without comments, and where its functions are."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from ast_grep_py import SgNode, SgRoot

from greencheck_grader.once import once
from greencheck_grader.syntax.inline import inline_spans
from greencheck_grader.syntax.languages import language_of
from greencheck_grader.syntax.nodes import of_kind, parts, text_of
from greencheck_grader.syntax.outline import span

MAX_CHARACTERS = 500_000
MAX_PARSED_LINE = 5000  # the parser takes time in proportion to its line to place each node

_JAVASCRIPT = (
    "comment",
    "string template_string regex",
    "function_declaration function_expression arrow_function method_definition",
)
_C = ("comment", "string_literal char_literal", "function_definition")
_KINDS = {  # comments, strings, functions
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "tsx": _JAVASCRIPT,
    "python": ("comment", "string", "function_definition"),
    "go": (
        "comment",
        "interpreted_string_literal raw_string_literal rune_literal",
        "function_declaration method_declaration",
    ),
    "rust": ("line_comment block_comment", "string_literal raw_string_literal char_literal", "function_item"),
    "java": ("line_comment block_comment", "string_literal character_literal", "method_declaration"),
    "c": _C,
    "cpp": (_C[0], f"{_C[1]} raw_string_literal", _C[2]),
    "ruby": ("comment", "string heredoc_body bare_string regex", "method singleton_method"),
    "bash": ("comment", "string raw_string ansi_c_string heredoc_body", "function_definition"),
}
_TOKEN = re.compile(
    r"""(?x) (?P<number> \d\w* (?:\.\d\w*)? ) | (?P<name> [^\W\d][\w$]* | \$[\w$]* )
    | (?P<mark> [=!]==? | [<>]= | [=-]> | \+\+ | [-+:]= | && | \|\| | :: | \.\.=? | \*\* | \S )"""
)
_QUOTED = re.compile(r""""(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?""")
_QUOTES = re.compile(r"""\A([\w$]{0,3}#{0,8}["'`]{1,3}|/)|(["'`]{1,3}#{0,8}|/[gimsux]{0,4})\Z""")
_NOT_PARAMETERS = {"self", "cls", "void", "mut", "const", "final"}

Span = tuple[int, int]


class Token(NamedTuple):
    kind: str  # "name", "number", "string" or "mark"
    text: str  # of a string, without its quotes
    start: int
    line: int

    @property
    def code(self) -> str:
        """Its text, unless it is a string: so that "(" is never taken for a bracket."""
        return "" if self.kind == "string" else self.text


class Function(NamedTuple):
    name: str
    start: int
    end: int
    ignores_arguments: bool


def blanked(text: str, spans: Iterable[Span]) -> str:
    pieces, at = [], 0
    for start, end in sorted(spans):
        if end > at:
            pieces += [text[at:start], re.sub(r"[^\n]", " ", text[max(start, at) : end])]
            at = end
    return "".join(pieces) + text[at:]


class Source:
    """Rust keeps tests among its code, so `part` says which of the two to read."""

    def __init__(self, path: str, text: str, part: Literal["code", "inline tests", "all"]) -> None:
        language = language_of(path)
        self.path = path
        self.grammar = language.grammar if language and language.grammar in _KINDS else ""
        text = text[:MAX_CHARACTERS].encode(errors="replace").decode()
        hidden: list[Span] = []
        self._functions: list[tuple[Span, Span, str, list[str]]] = []
        if self.grammar and max(map(len, text.split("\n"))) <= MAX_PARSED_LINE:
            root = SgRoot(text, self.grammar).root()
            comments, strings, functions = (of_kind(root, *kinds.split()) for kinds in _KINDS[self.grammar])
            if self.grammar == "python":
                comments += filter(_is_docstring, of_kind(root, "expression_statement"))
            hidden, quoted = [*map(span, comments)], [*map(span, strings)]
            self._functions = [*filter(None, map(_signature, functions))]
            tests = inline_spans(path, text)
        else:
            quoted, tests = [found.span() for found in _QUOTED.finditer(text)], []
        text = blanked(text, hidden)
        if part == "code":
            text = blanked(text, tests)
        elif part == "inline tests":
            edges = [0, *(edge for test in tests for edge in test), len(text)]
            text = blanked(text, zip(edges[::2], edges[1::2], strict=True))
        self.text, self.lines = text, text.split("\n")
        self._strings = [(start, end) for start, end in sorted(quoted) if text[start:end].strip()]
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", text))]

    def line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    @once
    def tokens(self) -> list[Token]:
        tokens, at, text = [], 0, self.text
        for start, end in [*self._strings, (len(text), len(text))]:
            if start >= at:
                for found in _TOKEN.finditer(text, at, start):
                    tokens.append(
                        Token(found.lastgroup or "", found[0], found.start(), self.line_at(found.start()))
                    )
                tokens.append(Token("string", _QUOTES.sub("", text[start:end]), start, self.line_at(start)))
                at = end
        return tokens[:-1]

    @once
    def functions(self) -> list[Function]:
        """The outermost ones, in order."""
        uses: dict[str, list[int]] = defaultdict(list)
        calls: dict[str, list[int]] = defaultdict(list)
        for found in re.finditer(r"(?<!\(void\))(?<!_ = )(?<!del )\b(\w+)(\()?", self.text):
            (calls if found[2] else uses)[found[1]].append(found.start())
        functions: list[Function] = []
        for (start, end), (body, _), name, parameters in sorted(self._functions):
            if not functions or start >= functions[-1].end:
                # Calling a callback reads nothing, but a function that takes only callbacks ignores nothing.
                data = [p for p in parameters if bisect_left(calls[p], body) == bisect_left(calls[p], end)]
                is_used = (bisect_left(uses[p], body) < bisect_left(uses[p], end) for p in parameters)
                functions.append(Function(name, start, end, bool(data) and not any(is_used)))
        return functions

    @once
    def lines_with(self) -> dict[str, list[int]]:
        """Where each name is used."""
        lines = defaultdict(list)
        for token in self.tokens:
            if token.kind == "name":
                lines[token.text].append(token.line)
        return dict(lines)

    def function_at(self, position: int) -> Function | None:
        at = bisect_right(self.functions, position, key=lambda function: function.start)
        return self.functions[at - 1] if at and position < self.functions[at - 1].end else None

    def block(self, line: int, limit: int = 200) -> range:
        """A line, and those after it that are indented further."""

        def depth(number: int) -> int:
            text = self.lines[number - 1][:200]
            return len(text) - len(text.lstrip()) if text.strip() not in ("", "{") else 1000

        end = line + 1
        while end <= min(len(self.lines), line + limit) and depth(end) > depth(line):
            end += 1
        return range(line, end)


@lru_cache(maxsize=128)
def read(path: str, text: str, part: Literal["code", "inline tests", "all"] = "code") -> Source:
    return Source(path, text, part)


def _is_docstring(statement: SgNode) -> bool:
    return [part.kind() for part in statement.named_children()] == ["string"]


def _without_type(parameter: SgNode) -> str:
    if not (kind := parameter.field("type")):
        return parameter.text()
    return " ".join(part.text() for part in parameter.children() if span(part) != span(kind))


def _signature(function: SgNode) -> tuple[Span, Span, str, list[str]] | None:
    head, body = function.field("declarator") or function, function.field("body")
    listed = head.field("parameters") or head.field("parameter")
    untyped = " ".join(map(_without_type, parts(listed)[:50])) or text_of(listed)
    parameters = set(re.findall(r"\b[^\W\d]\w*", untyped[:1000])) - _NOT_PARAMETERS
    name = text_of(head.field("name") or head.field("declarator"))[:200]
    return (span(function), span(body), name, sorted(parameters)) if body else None
