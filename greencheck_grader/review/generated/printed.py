"""Reading a value as a test file printed it: JSON, or as near to it as Go's verbs and Rust's Debug come."""

import json
import re

import msgspec

from greencheck_grader.review.generated.calls import MAX_ANSWER_CHARACTERS, Answer

_TOKEN = re.compile(
    r"""(?x) (?P<text> "(?:[^"\\]|\\.)*" ) | '(?P<character> [^'\\] | \\. )' | (?P<opens> \w*\( | \w+\ \{ )
    | (?P<word> [\w.+-]+ ) (?P<key> (?=:) )? | ,(?=[\]})]) | \)"""
)
_QUOTES_IN_JSON = {"\\'": "'", '"': '\\"'}
_NO_VALUE = re.compile(r"None|null|[+-]?(?i:nan|inf(inity)?)")


def answer_from(printed: str) -> Answer:
    if printed.startswith(("!", "Err(")):
        return Answer(error=re.sub(r"\W.*", "", printed.lstrip("!"))[:60] or "error")
    if len(printed) > MAX_ANSWER_CHARACTERS:
        return Answer()
    bare = re.sub(r"^(?:Some|Ok)\((.*)\)$", r"\1", printed)
    try:
        return Answer(msgspec.json.decode(_TOKEN.sub(_as_json, bare)))
    except (msgspec.DecodeError, RecursionError):
        return Answer()


def _as_json(token: re.Match[str]) -> str:
    word = token["word"]
    if character := token["character"]:
        return f'"{_QUOTES_IN_JSON.get(character, character)}"'
    if token["opens"]:
        return "[" if token[0].endswith("(") else "{"
    if not word:
        return token["text"] or {",": "", ")": "]"}[token[0]]
    if token["key"] is None and re.fullmatch(r"0x[\da-f]+", word):
        return str(int(word, 16))
    if token["key"] is None and _NO_VALUE.fullmatch(word):
        return "null"
    return word if token["key"] is None and re.match(r"-?\d|(true|false)$", word) else json.dumps(word)
