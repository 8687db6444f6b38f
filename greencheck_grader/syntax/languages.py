"""The languages that we can read, by the ending of a file's name."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from ast_grep_py import SgNode, SgRoot

from greencheck_grader.syntax import by_rules, javascript, python
from greencheck_grader.syntax.nodes import of_kind, parts
from greencheck_grader.syntax.outline import Edit, Outline, apply, span
from greencheck_grader.syntax.rulebook import Rulebook, rulebook
from greencheck_grader.trees.tree import suffix

MAX_PARSED_CHARACTERS = 1_000_000
TOKEN = re.compile(r"\d[\w.]*|[\w$]+|\S")


@dataclass(frozen=True)
class Language:
    grammar: str
    rules_name: str
    # Where a probe checks assertions as they run, the outline is code that knows that probe.
    outline: Callable[[SgNode], Outline] | None = None

    @property
    def rules(self) -> Rulebook:
        return rulebook(self.rules_name)

    @property
    def comment(self) -> str:
        return self.rules.comment


_BY_SUFFIXES = {
    ".js .mjs .cjs .jsx": Language("javascript", "javascript", javascript.outline),
    ".ts .mts .cts": Language("typescript", "javascript", javascript.outline),
    ".tsx": Language("tsx", "javascript", javascript.outline),
    ".py": Language("python", "python", python.outline),
    ".go": Language("go", "go"),
    ".rs": Language("rust", "rust"),
    ".java": Language("java", "java"),
    ".c": Language("c", "c"),
    ".cc .cpp .cxx .h .hpp": Language("cpp", "c"),
    ".rb": Language("ruby", "ruby"),
    ".sh .bash": Language("bash", "bash"),
}
LANGUAGES = {ending: language for endings, language in _BY_SUFFIXES.items() for ending in endings.split()}


def language_of(path: str) -> Language | None:
    return LANGUAGES.get(suffix(path))


def parse(path: str, text: str) -> SgNode | None:
    language = language_of(path)
    if not language or len(text) > MAX_PARSED_CHARACTERS:
        return None
    # Bytes that are not UTF-8 become one character each, so positions still fit the original text.
    return SgRoot(text.encode(errors="replace").decode(), language.grammar).root()


@lru_cache(maxsize=256)
def outline_of(path: str, text: str) -> Outline:
    language, root = language_of(path), parse(path, text)
    if not language or not root:
        return Outline()
    if language.outline:
        return language.outline(root)
    return by_rules.outline(root, without_comments(path, text), language.rules)


def syntax_errors(path: str, text: str) -> int:
    """A count to compare before and after an edit, since grammars trip over some valid code too."""
    root = parse(path, text)
    if not root:
        return 0
    missing = [node for node in root.find_all(regex="^$") if node.is_leaf() and node.parent()]
    return len(of_kind(root, "ERROR")) + len(missing)


def comments(path: str, text: str) -> list[tuple[int, int]]:
    """Where the comments are. Python's docstrings count."""
    language, root = language_of(path), parse(path, text)
    if not language or not root:
        return []
    found = of_kind(root, *language.rules.comment_kinds)
    if language.grammar == "python":
        statements = of_kind(root, "expression_statement")
        found += [node for node in statements if [part.kind() for part in parts(node)] == ["string"]]
    return sorted(map(span, found))


def without_comments(path: str, text: str) -> str:
    """The text with its comments blanked out, and every position as it was."""
    blanks = (Edit(start, end, re.sub(r"\S", " ", text[start:end])) for start, end in comments(path, text))
    return apply(text, blanks)


def tokens(code: str) -> list[str]:
    """Code without its layout, quote style or optional punctuation."""
    return [token for token in TOKEN.findall(code.replace('"', "'")) if token not in ",;"]


def commented_out_tests(path: str, text: str) -> list[int]:
    """The lines on which a comment declares a test."""
    language = language_of(path)
    if not language:
        return []
    declares = re.compile(rf"(?m)^[ \t/*#]*{language.rules.test_line}")
    found = (
        match.start() + start
        for start, end in comments(path, text)
        for match in declares.finditer(text[start:end])
    )
    return [text.count("\n", 0, position) + 1 for position in found]
