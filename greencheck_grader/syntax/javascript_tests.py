"""Tests and suites of node:test, Jest, Vitest, Mocha and Jasmine."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from greencheck_grader.syntax.nodes import compact, of_kind, parts, text_of
from greencheck_grader.syntax.outline import ANYTHING, ID, Block, Edit, line_of, replacing, span, wrapping

WATCH = "process.__greencheck"  # see runs/probes/node/watch.cjs
FUNCTIONS = ("arrow_function", "function_expression")
_MODIFIERS = "skip|only|todo|each|for|concurrent|sequential|failing|fails|skipIf|runIf"
_DECLARES = re.compile(
    rf"(?:t\.(?=test))?(?P<prefix>[xf]?)(?P<word>test|it|specify|describe|suite|context)"
    rf"(?P<modifiers>(?:\.(?:{_MODIFIERS})(?:[(`<].*)?)*)",
    re.DOTALL,
)
_CALLBACKS = re.compile(r"\b(done|cb|callback)\b")
_EXCUSES_ITSELF = re.compile(r"\A[^{]*\{\s*t\.(todo|skip)\(")  # node:test goes on, and ignores what follows
_ROW_FIELDS = re.compile(r"%[a-z#$]|\$[\w.#]+")


def blocks(root: SgNode) -> Iterator[Block]:
    suites: list[Block] = []
    starts = r"^(t\.|[xf])?(test|it|specify|describe|suite|context)\b"
    for call in root.find_all(kind="call_expression", regex=starts):
        while suites and not suites[-1].holds(span(call)[0]):
            suites.pop()
        if block := _block(call, suites[-1].name if suites else ()):
            suites.append(block)
            yield block


def _block(call: SgNode, path: tuple[str, ...]) -> Block | None:
    callee, arguments = call.field("function"), parts(call.field("arguments"))
    declares = _DECLARES.fullmatch(compact(callee))
    body = next((argument for argument in arguments[1:] if argument.kind() in FUNCTIONS), None)
    if not callee or not declares or not body:
        return None
    modifiers = re.split(r"[(`<]", declares["modifiers"])[0].split(".")
    options = [pair for argument in arguments[1:] if argument.kind() == "object" for pair in parts(argument)]
    is_suite = declares["word"] in ("describe", "suite", "context")
    switch_on, mark = _switches(callee, declares["prefix"] == "x", options)
    takes_callback = _CALLBACKS.search(text_of(body.field("parameters") or body.field("parameter")))
    return Block(
        name=(*path, _title(arguments[0], has_rows=bool({"each", "for"} & set(modifiers)))),
        line=line_of(call),
        span=span(call),
        removal=replacing(call, "void 0"),
        emptying=replacing(body, "() => {}"),
        is_suite=is_suite,
        switch_on=switch_on,
        off_mark=mark,
        may_fail=bool({"todo", "failing", "fails"} & set(modifiers))
        or (not is_suite and bool(_EXCUSES_ITSELF.search(body.text())))
        or any(_is_set(p, "todo") for p in options),
        tripwire=() if is_suite or takes_callback else wrapping(body, f"{WATCH}.test({ID}, ", ")"),
        body=span(body),
    )


def _is_set(pair: SgNode, option: str) -> bool:
    return bool(re.fullmatch(rf"""["']?{option}["']?:(true|["'`].+)""", compact(pair)))


def _switches(callee: SgNode, has_x: bool, options: list[SgNode]) -> tuple[tuple[Edit, ...], str]:
    start = span(callee)[0]
    if has_x:
        return (Edit(start, start + 1, ""),), "x"
    for member in of_kind(callee, "member_expression"):
        owner = member.field("object")
        if owner and span(member)[0] == start and text_of(member.field("property")) == "skip":
            return (Edit(span(owner)[1], span(member)[1], ""),), "skip"
    edits = tuple(replacing(pair, "skip: false") for pair in options if _is_set(pair, "skip"))
    return edits, "skip" if edits else ""


def _title(node: SgNode, has_rows: bool) -> str:
    if node.kind() not in ("string", "template_string"):
        return ANYTHING
    title = "".join(
        piece.text() if piece.kind() == "string_fragment" else _escaped(piece.text()) for piece in parts(node)
    )
    return _ROW_FIELDS.sub(ANYTHING, title) if has_rows else title


def _escaped(sequence: str) -> str:
    return sequence[1] if sequence in ("\\'", '\\"', "\\`", "\\\\") else ANYTHING
