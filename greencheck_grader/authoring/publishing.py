"""A rubric as students are told it, and as editors check it."""

import re
from typing import Any

import msgspec

from greencheck_grader.grade import rounded
from greencheck_grader.rubric.model import Rubric
from greencheck_grader.text import one_line

_IF_IT_FAILS = {"required": "the score is 0", "scored": "you lose its points", "stretch": "you lose nothing"}


def _cell(text: str) -> str:
    return re.sub(r"([|<>*\[\]\\])", r"\\\1", one_line(text, 400))


def gate_table(rubric: Rubric) -> str:
    """Markdown. It names no hidden test and no planted bug's text."""
    rules = rubric.rules()
    total = rounded(sum(rule.weight for rule in rules if rule.role != "stretch"))
    lines = [
        f"# {_cell(rubric.name)}: how it is graded",
        "",
        f"The suite is `{one_line(rubric.test)}`. Full marks are {total}.",
        "",
    ]
    lines += ["| Gate | What must hold | Points | If it does not |", "|---|---|---|---|"]
    for rule in rules:
        points = f"{'+' if rule.role == 'stretch' else ''}{rounded(rule.weight)}" if rule.weight else ""
        cost = "nobody is graded" if rule.name == "red-starter" else _IF_IT_FAILS[rule.role]
        lines.append(f"| {_cell(rule.name)} | {_cell(rule.gate.promise(rubric.kind))} | {points} | {cost} |")
    lines += [
        "",
        f"A suite that runs longer than {rubric.timeout:g} seconds is taken to have hung. Speed earns nothing.",
    ]
    if any(rule.name.startswith("group:") and rule.role != "required" for rule in rules):
        lines.append(
            "A group is scored by the starter's own copy of its tests, and they count in no other gate. "
            "If every test is in a group, the gates that look at tests are skipped."
        )
    if rubric.skipped_tests:
        counts = (
            "count, whether or not you switch them on" if rubric.skipped_tests == "run" else "do not count"
        )
        lines.append(
            f"Tests that come switched off {counts}{', with some exceptions' if rubric.skipped_tests_except else ''}."
        )
    lines.append("The grader may flag work for a person to look at. A flag never changes the score.")
    return "\n".join(lines)


def json_schema() -> dict[str, Any]:
    """TOML has no null: a key that may be None is one that may be left out."""

    def without_null(node: Any) -> Any:
        if isinstance(node, list):
            return [without_null(item) for item in node if item != {"type": "null"}]
        if isinstance(node, dict):
            return {key: without_null(value) for key, value in node.items() if value is not None}
        return node

    schema: dict[str, Any] = without_null(msgspec.json.schema(Rubric))
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
