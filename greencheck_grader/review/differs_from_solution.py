"""Code that passes the starter's tests, and answers unlike the solution on inputs made from theirs."""

import json
import re
from typing import Any

import msgspec

from greencheck_grader.attempt import Attempt
from greencheck_grader.grade import Evidence, Finding, Flag
from greencheck_grader.review.generated.calls import Answer, Call, Question
from greencheck_grader.review.generated.comparison import Comparison, comparisons
from greencheck_grader.review.source import read
from greencheck_grader.syntax.languages import language_of
from greencheck_grader.text import one_line

FLAGGED_SHARE = 0.1
FEWEST_DIFFERENCES = 4
EXAMPLES = 3


def differs_from_solution(attempt: Attempt) -> list[Finding]:
    return [
        _finding(attempt, compared)
        for compared in comparisons(attempt)
        if len(compared.differences) >= max(FEWEST_DIFFERENCES, FLAGGED_SHARE * compared.inputs)
    ]


def _finding(attempt: Attempt, compared: Comparison) -> Finding:
    question, differences = compared.question, compared.differences
    is_python = not language_of(question.home[0]) or len(question.home) > 1
    name = question.name.removeprefix("default").lstrip(".") or question.home[0].split("/")[-1].split(".")[0]
    method = question.calls[0][-1].method
    file, line = _definition(attempt, question, method or re.split(r"[.:]", name)[-1])
    shortest = sorted(differences, key=lambda row: len(msgspec.json.encode(row.call)))[:EXAMPLES]
    public = [
        Evidence(file, line, detail=_call(name, row.call, is_python), got=_answer(row.got, is_python))
        for row in shortest
    ]
    private = [
        msgspec.structs.replace(evidence, expected=_answer(row.expected, is_python))
        for evidence, row in zip(public, shortest, strict=True)
    ]
    reason = (
        f"{name}{f'.{method}' if method else ''} answers differently from the instructor's solution on "
        f"{len(differences)} of {compared.inputs} new inputs, made from those in the starter's tests."
    )
    return Finding(Flag("differs_from_solution", reason, tuple(public)), private)


def _definition(attempt: Attempt, question: Question, name: str) -> tuple[str | None, int | None]:
    module = f"{question.home[0].replace('.', '/')}.py"
    paths = sorted(attempt.production, key=lambda path: (not path.endswith((question.home[0], module)), path))
    assigned = re.compile(rf"\b{re.escape(name)} ?[=:] ?(async|function|lambda|\(|\w+ ?=>)")
    for path in paths:
        source = read(path, attempt.tree.text(path))
        starts = [function.start for function in source.functions if function.name == name]
        if starts := starts or [found.start() for found in assigned.finditer(source.text)]:
            return path, source.line_at(starts[0])
    return next(iter(paths), None), None


def _call(name: str, call: Call, is_python: bool) -> str:
    text = f"new {name}" if call[0].method else name
    for at, step in enumerate(call):
        arguments = [_shown(value, is_python) for value in step.args or ()]
        arguments += [f"{key}={_shown(value, is_python)}" for key, value in step.named.items()]
        text += (f".{step.method}" if at else "") + ("" if step.args is None else f"({', '.join(arguments)})")
    return one_line(text, 400)


def _answer(answer: Answer, is_python: bool) -> str:
    return one_line(f"an error ({answer.error})" if answer.error else _shown(answer.value, is_python))


def _shown(value: Any, is_python: bool) -> str:
    """As the lab's language would spell it."""

    def spelled(fields: dict[str, Any]) -> Any:
        return tuple(fields["$tuple"]) if isinstance(fields.get("$tuple"), list) else fields

    text = json.dumps(value, ensure_ascii=False)
    return (
        repr(json.loads(text, object_hook=spelled))
        if is_python
        else text.replace('{"$undefined": null}', "undefined")
    )
