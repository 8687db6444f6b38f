"""Reading a rubric strictly. A mistake is told by file, key, what was expected and the nearest spelling."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args, get_origin

import msgspec
import tomli

from greencheck_grader.errors import GraderError, did_you_mean
from greencheck_grader.rubric.model import Rubric
from greencheck_grader.trees.tree import object_id

MAX_RUBRIC_BYTES = 2**20
_IN_TOML_TERMS = {
    r" \| null| \+ null": "",
    r"`str` matching regex '\\\\S'": "text that is not empty",
    r"`str` matching regex '\^\[0-9a.*'": "a commit id",
    r"`str` matching regex '\^\\\\w.*'": "a name of letters, digits, spaces, - and _",
    r"`array` of length >= 1": "a list that is not empty",
    r"`str`": "text in quotes",
    r"`array`": "a list in [brackets]",
    r"`object`": "a table",
    r"`bool`": "true or false",
    r"`int`": "a whole number",
    r"`float`": "a number",
    r"`str \| object`": "text in quotes or a table",
    r"`str \| array`": "text in quotes or a list",
}


@dataclass(frozen=True)
class RubricFile:
    rubric: Rubric
    path: Path
    id: str  # of what it says, however it was saved

    @property
    def folder(self) -> Path:
        return self.path.parent


def read_rubric(path: Path) -> RubricFile:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_RUBRIC_BYTES + 1)
    except OSError as error:
        near = did_you_mean(path.name, (other.name for other in path.parent.glob("*.toml")))
        hint = near or "The first argument is the lab's TOML file; `greencheck-grade init` writes one."
        raise GraderError(f"The rubric {path} cannot be read: {error.strerror}.", hint) from None
    rubric = parse_rubric(data, path.name)
    return RubricFile(
        rubric, path.parent.resolve() / path.name, object_id("blob", msgspec.json.encode(rubric))
    )


def parse_rubric(data: bytes, name: str) -> Rubric:
    if len(data) > MAX_RUBRIC_BYTES or data.startswith(b"PK\3\4"):
        raise GraderError(
            f"{name} is not a rubric of under 1 MB.", "Name the rubric first, then the submission."
        )
    try:
        table = tomli.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise GraderError(f"{name} is not UTF-8 text.", "Save it again with the encoding UTF-8.") from None
    except (tomli.TOMLDecodeError, RecursionError, ValueError) as error:
        hint = 'Text goes in straight "quotes", lists in [brackets], and each key comes once.'
        lines, number = data.decode().split("\n"), getattr(error, "lineno", 0)
        line = f" That line is {lines[number - 1][:100]!a}." if 0 < number <= len(lines) else ""
        raise GraderError(f"{name} is not valid TOML: {error}.{line}", hint) from None
    try:
        return msgspec.convert(_checked(table, Rubric, name, ""), Rubric)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at ")
        for wording, plainer in _IN_TOML_TERMS.items():
            problem = re.sub(wording, plainer, problem)
        where = re.sub(
            r"\[(\d+)\]", lambda index: f"[{int(index[1]) + 1}]", re.sub(r"[`$]\.?|\[\.\.\.\]", "", where)
        )
        raise GraderError(
            f"{name}: {f'{where}: ' if where else ''}{problem[0].lower()}{problem[1:]}."
        ) from None


def _options(annotation: Any) -> list[Any]:
    """The tables and the literal words that an annotation allows, at any depth."""
    if get_origin(annotation) is dict:
        return []
    is_table = (
        isinstance(annotation, type)
        and get_origin(annotation) is None
        and issubclass(annotation, msgspec.Struct)
    )
    if is_table or isinstance(annotation, str):
        return [annotation]
    return [option for argument in get_args(annotation) for option in _options(argument)]


def _checked(value: Any, annotation: Any, file: str, where: str) -> Any:
    """Spell keys with hyphens, and refuse unknown keys and words while we still know what they could be."""
    options = _options(annotation)
    if isinstance(value, list):
        return [
            _checked(item, annotation, file, f"{where}[{number}]") for number, item in enumerate(value, 1)
        ]
    if options and isinstance(options[0], str) and value not in options:
        expected = ", ".join(f'"{option}"' for option in options)
        raise GraderError(
            f"{file}: {where}: expected one of {expected}, got {value!r}.", did_you_mean(str(value), options)
        )
    if not isinstance(value, dict) or not options:
        return value
    fields = {field.encode_name: field for field in msgspec.structs.fields(options[0])}
    checked = {}
    for written, item in value.items():
        key, path = written.replace("_", "-"), f"{where}.{written}".lstrip(".")
        if key in checked:
            raise GraderError(f"{file}: {path} is given twice.", "Remove one of its two spellings.")
        if key not in fields:
            hint = did_you_mean(key, fields)
            if where and key in Rubric.__struct_encode_fields__:
                hint = "It belongs at the top of the file, above the first [table]."
            raise GraderError(f"{file}: unknown key {path}; expected one of {', '.join(fields)}.", hint)
        checked[key] = _checked(item, fields[key].type, file, path)
    if missing := [key for key, field in fields.items() if field.required and key not in checked]:
        place = f"in {where}" if where else "at the top of the file"
        raise GraderError(f"{file}: missing key {', '.join(missing)}.", f"Add it {place}.")
    return checked
