"""What code does with a literal, going by the tokens around it. One set of rules serves every language."""

import re
from collections import defaultdict
from typing import Literal

from greencheck_grader.review.source import Token

# A key is matched against something. An operand is calculated with, or is a bound, a message or a module.
Role = Literal["key", "result", "operand"]

_EQUALS = {"==", "===", "!=", "!==", "is", "eq"}
_CALCULATES = {"<", ">", "<=", ">=", "*", "/", "%", "**", "..", "..=", "&"}
_OPENS_A_ROW = {"[", "{", ",", "put", "insert", "set"}
_MATCHES = re.compile(
    r"(?i)(deep|is)?equals?(ignorecase|fold)?|eql?|(str|mem)\w*cmp|strstr|contains|includes?|(starts?|ends?)_?with"
    r"|has(prefix|suffix)|(full)?match(es)?|test|search"
)
_ASIDE = re.compile(
    r"\w*(Error|Exception|Errorf|assert\w*)|panic|Err|New|expect|unreachable|require\w*|import|include|throw|raise"
    r"|from|get|getattr|hasattr|hasOwnProperty|debug|warn\w*|error|info|range"
)


def role_of(tokens: list[Token], first: int, last: int, opened: int, grammar: str) -> Role | None:
    """Of a literal or a pair of brackets, inside the bracket at `opened`. None leaves it to that bracket."""
    lead = first - 1 - (tokens[first - 1].code in ("-", "!"))
    lead -= (
        grammar == "ruby" and tokens[lead].code == "?" and tokens[lead].start + 1 == tokens[first].start
    )  # eql?(
    earlier, before = tokens[lead - 1], tokens[lead].code
    after, later = tokens[last + 1].code, tokens[last + 2].code
    is_scalar, is_call = first == last, tokens[first].code == "("
    if (is_scalar or is_call) and _ASIDE.fullmatch(before):
        return "operand"
    if is_scalar and (before in _CALCULATES or after in _CALCULATES):
        return "operand"
    if (
        is_scalar
        and before + after == "[]"
        and earlier.kind == "name"
        and earlier.text not in ("return", "in")
    ):
        return "key" if later == "=" else "operand"
    is_key = (
        before in {*_EQUALS, "case", "when"}
        or after in _EQUALS
        or (is_call and _MATCHES.fullmatch(before))
        or (after == "." and _MATCHES.fullmatch(later))
        or (after in ("=>", "->") and (is_scalar or grammar in ("rust", "ruby")))
        or (after == ":" and before in ("{", ",") and tokens[opened].code == "{")
        or (is_scalar and after in ("in", "|") and grammar != "bash")
        or (is_scalar and before == "=" and earlier.kind == "string" and grammar == "bash")
        or (is_scalar and lead == opened and after == "," and earlier.code in _OPENS_A_ROW)
    )
    return "key" if is_key else None


def matched_constants(tokens: list[Token]) -> set[int]:
    """Where the values start of names that are assigned once, and compared with something."""
    assigned, compared = defaultdict(list), set()
    for at, (before, name, after) in enumerate(zip(tokens, tokens[1:], tokens[2:], strict=False), 1):
        if name.kind == "name" and (after.code in ("=", ":=", "+=") or before.code == "define"):
            assigned[name.text].append(at + 1 + (before.code != "define"))
        elif (
            name.kind == "name"
            and after.code not in (".", "(", "[")
            and (before.code in {*_EQUALS, "case"} or after.code in _EQUALS)
        ):
            compared.add(name.text)
    return {places[0] for name, places in assigned.items() if len(places) == 1 and name in compared}
