"""Whether copies of a lab can share a process: its code names nothing that could carry state between them."""

import re

from greencheck_grader.trees.layout import CODE
from greencheck_grader.trees.tree import Tree, suffix

_SHARES_STATE = re.compile(
    r"\b(globalThis|global|process|eval|Function|Reflect|setInterval|__proto__|prototype|only|mock)\b|Symbol\.for"
    r"|\b(Object|Array|String|Number|Math|Date|JSON|console|assert)(\.\w+)+\s*=[^=]|defineProperty|import\.meta"
    r"|await (test|it|describe|suite)\b|__(dir|file)name|require\.main|(import|require)\s*\((?![\"'])"
    r"""|\b(from|import|require)\s*\(?\s*["'](?!\.|(node:)?(test|assert|assert/strict|@jest/globals)["'])"""
)
MAX_COPIED_FILES = 100
# A late error fails a whole Node process, and we could not tell whose it was.
DEFERS = re.compile(r"\b(async|await|Promise|then|set(Timeout|Immediate)|queueMicrotask)\b|import\s*\(")
_STATELESS = (
    "__future__|abc|bisect|collections|copy|dataclasses|datetime|enum|fractions|functools|heapq|itertools|json|math"
    "|operator|pytest|re|statistics|string|textwrap|typing|unittest"
)
_PYTHON_IMPORT = re.compile(
    r"(?m)\bfrom[ \t]+(\w*)[\w.]*[ \t]+import\b|(?:^|[;:])[ \t]*import[ \t]+([^\n#;]+)"
)
_PYTHON_SHARES_STATE = re.compile(
    r"\b(__import__|__builtins__|(set|del)attr|globals|vars|exec|eval|patch|register|pytest_\w+)\b"
    rf"|\b({_STATELESS}|TestCase)(\.\w+)+\s*=[^=]"
)


def _code(tree: Tree) -> list[str]:
    return [tree.text(path) for path in tree if CODE.fullmatch(suffix(path))]


def node_keeps_to_itself(tree: Tree, *also_barred: re.Pattern[str]) -> bool:
    barred = (_SHARES_STATE, *also_barred)
    return len(tree) <= MAX_COPIED_FILES and not any(p.search(text) for text in _code(tree) for p in barred)


def python_keeps_to_itself(tree: Tree) -> bool:
    own = {
        "",
        *(part.removesuffix(".py") for path in tree if path.endswith(".py") for part in path.split("/")),
    }
    for text in _code(tree):
        for package, listed in _PYTHON_IMPORT.findall(text):
            names = re.findall(r"(?:^|,)\s*(\w+)", listed) if listed else [package]
            if not all(name in own or re.fullmatch(_STATELESS, name) for name in names):
                return False
    return len(tree) <= MAX_COPIED_FILES and not any(map(_PYTHON_SHARES_STATE.search, _code(tree)))
