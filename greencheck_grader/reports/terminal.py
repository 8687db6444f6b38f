"""A grade as a beginner reads it: a line for each gate, then what failed and what to do next."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence

from click import style

from greencheck_grader.grade import Evidence, GateResult, Grade
from greencheck_grader.grading.grader import Report
from greencheck_grader.reports.wording import diff_of, mark_of, place_of, points_of
from greencheck_grader.text import inert, one_line, printable

SHOWN_EVIDENCE = 3
SHOWN_LOG_LINES = 15
_MARK_COLOURS = {"pass": "green", "FAIL": "red"}
_DIFF_COLOURS = {"+": "green", "-": "red"}


def render(report: Report, student: str, with_private: bool) -> str:
    """Styled text. Everything that a student wrote has been through `printable` or `one_line`."""
    grade = report.grade
    lines = [style(one_line(note, 400), fg="yellow") for note in grade.notes]
    if report.error:
        title = "The lab is broken, not the submission" if grade.status == "lab_error" else "Not graded"
        lines += [f"{style(title + ':', fg='red', bold=True)} {printable(report.error.reason)}"]
        lines += [*filter(None, [printable(report.error.hint)]), *_log(report.error.output)]
        return inert("\n".join(lines))
    lines += [f"{style(one_line(grade.lab or ''), bold=True)}: {one_line(student)} ({grade.evidence})", ""]
    width = max((len(gate.name) for gate in report.judged), default=0)
    lines += [_row(name, gate, width) for name, gate in grade.gates.items()]
    shown: list[object] = []
    for gate in report.judged:
        verdict = gate.verdict
        evidence = [*verdict.evidence, *(verdict.private if with_private else ())]
        # The same failing tests are not listed again under a second gate.
        if verdict.outcome == "fail" and (evidence or verdict.log or gate.name) not in shown:
            shown.append(evidence or verdict.log or gate.name)
            lines += ["", *_wrapped(f"{gate.name}: {verdict.reason}", bold=True), *evidence_lines(evidence)]
            if not any(item.test or item.detail or item.diff for item in evidence):
                lines += _log(verdict.log)
            lines += _wrapped(f"Next: {verdict.hint}", indent="  ")
    for flag in grade.review:
        lines += ["", *_wrapped(f"For a person to look at ({flag.code}): {flag.reason}", fg="yellow")]
        lines += evidence_lines(
            report.private.get(flag.code, flag.evidence) if with_private else flag.evidence
        )
    return inert("\n".join([*lines, "", score_line(grade)]))


def score_line(grade: Grade) -> str:
    score = style(
        f"Score: {grade.score} / {grade.max_score}", fg="red" if grade.zeros else "green", bold=True
    )
    if grade.zeros:
        return f"{score}, because a required gate failed ({', '.join(grade.zeros)})"
    bonus = f", and {grade.bonus} bonus" if grade.bonus else ""
    return score + bonus + (", with something to review" if grade.review else "")


def _row(name: str, gate: GateResult, width: int) -> str:
    mark = style(mark_of(gate), fg=_MARK_COLOURS.get(mark_of(gate), "yellow"))
    return f"  {mark}  {name:<{width}} {points_of(gate):>7}  {one_line(gate.reason)}"


def evidence_lines(evidence: Sequence[Evidence]) -> Iterator[str]:
    for item in evidence[:SHOWN_EVIDENCE]:
        place = place_of(item)
        if place or item.test:
            yield "  " + "  ".join(
                filter(None, [place and style(place, fg="cyan"), one_line(item.test or "")])
            )
        if item.detail:
            yield from _wrapped(item.detail, indent="    ")
        if item.expected is not None:
            yield f"    expected  {one_line(item.expected)}"
        if item.got is not None:
            yield f"    got       {one_line(item.got)}"
        for line in diff_of(item).splitlines():
            yield f"    {style(line, fg=_DIFF_COLOURS.get(line[:1]))}"
    if len(evidence) > SHOWN_EVIDENCE:
        yield f"  and {len(evidence) - SHOWN_EVIDENCE} more"


def _wrapped(text: str, indent: str = "", bold: bool | None = None, fg: str | None = None) -> list[str]:
    width = min(110, shutil.get_terminal_size((110, 0)).columns)
    lines = textwrap.wrap(one_line(text, 600), width, initial_indent=indent, subsequent_indent=indent or "  ")
    return [style(line, bold=bold, fg=fg) if bold or fg else line for line in lines]


def _log(output: str) -> list[str]:
    # The bar keeps a line from being read as the grader's own, or as a command by a CI service.
    lines = [line for line in printable(output).splitlines() if line.strip()]
    return [f"  | {line[:200]}" for line in lines[-SHOWN_LOG_LINES:]]
