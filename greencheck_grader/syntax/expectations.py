"""Making an assertion's expectation wrong by editing its text, where no probe can do it as the test runs."""

import re
from typing import NamedTuple

from greencheck_grader.syntax.outline import Certainty, Edit

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_LITERAL = re.compile(
    rf"""{_STRING}|'(?:[^'\\\n]|\\.)*'|(?<![\w.])\d[\d_]*(?:\.\d+)?(?![\dxXbeE])|\b(?:true|false)\b"""
)
_WRAPPERS = re.compile(
    r"\b(Some|Ok|Err|None|vec|List|Arrays|of|asList|String|from|to_string|eql?|contain_exactly|match_array|nil|null|NULL|[LFUlfu])\b"
)


class Operand(NamedTuple):
    start: int
    text: str

    @property
    def is_constant(self) -> bool:
        return not re.search(r"[A-Za-z_$@]", _WRAPPERS.sub("", _LITERAL.sub("", self.text)))

    def split(self, separator: str) -> list["Operand"]:
        """At each separator that is outside brackets and strings."""
        pieces, depth, start = [], 0, 0
        for token in re.finditer(rf"""{_STRING}|'(?:[^'\\\n]|\\.)*'|[()\[\]{{}}]|{separator}""", self.text):
            depth += (token[0] in "([{") - (token[0] in ")]}")
            if depth == 0 and re.fullmatch(separator, token[0]):
                pieces.append((start, token.start()))
                start = token.end()
        cut = [(at, self.text[at:end]) for at, end in [*pieces, (start, len(self.text))]]
        return [Operand(self.start + at + len(text) - len(text.lstrip()), text.strip()) for at, text in cut]

    def replaced(self, text: str) -> Edit:
        return Edit(self.start, self.start + len(self.text), text, 1)


class Wrong(NamedTuple):
    edit: Edit
    certainty: Certainty


def literals(code: str, start: int = 0) -> list[Operand]:
    return [Operand(start + found.start(), found[0]) for found in _LITERAL.finditer(code)]


def text_made_wrong(expected: Operand, certainty: Certainty) -> Wrong | None:
    """Lengthen its last string or regular expression."""
    texts = list(re.finditer(rf"{_STRING}|'[^'\n]{{2,}}'|(?<![\w)])/[^/\n]+/", expected.text))
    end = expected.start + texts[-1].end() - 1 if texts else 0
    return Wrong(Edit(end, end, "~"), certainty) if texts else None


def changed_literal(expected: Operand) -> Wrong | None:
    """The same type and about the same size, so that the test still compiles."""
    if not (found := _LITERAL.search(expected.text)):
        return None
    old = found[0]
    if old in ("true", "false"):
        new = "false" if old == "true" else "true"
    elif old[0] in "\"'":
        is_character = old[0] == "'" and len(old) in (3, 4)
        new = ("'?'" if old == "'~'" else "'~'") if is_character else f"{old[:-1]}~{old[-1]}"
    else:
        new = (
            f"{float(old.replace('_', '')) * 2 + 1000:.1f}"
            if "." in old
            else str(int(old.replace("_", "")[:40]) ^ 1)
        )
    return Wrong(
        Operand(expected.start + found.start(), old).replaced(new),
        "sure" if expected.is_constant else "likely",
    )


def one_of_two_changed(left: Operand, right: Operand) -> Wrong | None:
    constants = [operand for operand in (right, left) if operand.is_constant]
    # Where both sides are calls, a changed argument is wrong only if a solution is seen to say so.
    builders = [operand for operand in (right, left) if re.match(r"new |[A-Z]", operand.text)]
    return next(filter(None, map(changed_literal, constants or builders)), None)


def condition_made_wrong(condition: Operand, operator: str, negation: str) -> Wrong | None:
    if re.fullmatch(rf"(?s)!strcmp\(.*, ?{_STRING}\)|strcmp\(.*, ?{_STRING}\) ?== ?0", condition.text):
        return text_made_wrong(condition, "sure")
    sides = condition.split(operator) if len(condition.split(r"\|\||&&")) == 1 else []
    if len(sides) == 2 and (wrong := one_of_two_changed(*sides)):
        return wrong
    return Wrong(condition.replaced(negation.format(condition.text)), "sure") if negation else None


def says_nothing(left: Operand, right: Operand) -> bool:
    return left.text.split() == right.text.split() or (left.is_constant and right.is_constant)


def is_settled(condition: Operand, joiner: str) -> bool:
    """Whether a condition's value is known without running the code. `joiner` is the operator that one side settles."""
    for part in condition.split(joiner):
        sides = part.split("==|!=")
        if part.is_constant or (len(sides) == 2 and says_nothing(*sides)):
            return True
    return False
