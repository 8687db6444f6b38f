"""Reading and writing the plain TOML files that people send and edit."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import tomli

from greencheck_grader.errors import GraderError
from greencheck_grader.text import printable

FORMAT = 1
MAX_BYTES = 4 * 2**20
Model = TypeVar("Model", bound=msgspec.Struct)


def as_toml(record: msgspec.Struct) -> str:
    values: Mapping[str, object] = msgspec.to_builtins(record)
    return "".join(
        f"{key} = {json.dumps(printable(value) if isinstance(value, str) else value, ensure_ascii=False)}\n"
        for key, value in values.items()
        if value is not None
    )


def read_text(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise GraderError(f"{path} is not a text file of under 4 MB.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise GraderError(f"{path} is not UTF-8 text.", "Save it again with the encoding UTF-8.") from None


def parse(text: str, model: type[Model], path: Path, hint: str) -> Model:
    try:
        table = _lowered(tomli.loads(text))
        if str(table.get("format", FORMAT)) != str(FORMAT):
            reason = f"{path} has format {table['format']!r}, and this version reads format {FORMAT}."
            raise GraderError(reason, "Upgrade greencheck-grade.")
        return msgspec.convert(table, model, strict=False)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at `$")
        problem = re.sub("Expected `str` matching regex.*", "It is empty, or not of the right form", problem)
        raise GraderError(f"{path}: {_in_words(where)}{problem}.", hint) from None
    except (ValueError, RecursionError) as error:
        hint = 'Text goes in straight "quotes", and each key comes once.'
        raise GraderError(f"{path} is not valid TOML: {error}.", hint) from None


def _lowered(value: Any) -> Any:
    if isinstance(value, list):
        return [_lowered(item) for item in value]
    if not isinstance(value, dict):
        return value
    lowered = {key.lower(): _lowered(item) for key, item in value.items()}
    if len(lowered) < len(value):
        raise ValueError(f"one of {', '.join(value)} is given twice")
    return lowered


def _in_words(where: str) -> str:
    """`.decision[0].score` is "decision 1, score: "."""
    steps = (step.partition("[") for step in where.strip(".`").split(".") if step)
    words = [f"{name} {int(index[:-1]) + 1}" if index else name for name, _, index in steps]
    return f"{', '.join(words)}: " if words else ""
