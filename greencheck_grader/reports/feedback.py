"""What a student is told. It is made from the grade alone, so it cannot hold private evidence."""

import shlex
from collections.abc import Iterator, Sequence

from greencheck_grader.appeals.ruling import Ruling
from greencheck_grader.grade import Evidence, Grade, Points
from greencheck_grader.reports.document import Block, Gates, Heading, Listing, Paragraph
from greencheck_grader.reports.wording import diff_of, evidence_text, mark_of, points_of
from greencheck_grader.text import one_line


def feedback(grade: Grade, student: str, ruling: Ruling | None = None) -> list[Block]:
    ruling = ruling if ruling and ruling.decisions else None
    waived = ruling.waived if ruling else []
    blocks: list[Block] = [Heading(1, f"{grade.lab}: {student}" if grade.lab else student)]
    blocks += (Paragraph(note, "notice") for note in grade.notes)
    if ruling and ruling.score is not None:
        blocks += [_score(ruling.score, ruling.max_score, ruling.bonus)]
    elif grade.score is not None:
        blocks += [_score(grade.score, grade.max_score, grade.bonus)]
    if ruling:
        blocks += (Paragraph(f"Your instructor {decision}", "notice") for decision in ruling.decisions)
    blocks += map(Paragraph, outcome(grade, ruling))
    rows = [
        ("waived", name, "", gate.reason)
        if name in waived
        else (mark_of(gate), name, points_of(gate), gate.reason)
        for name, gate in grade.gates.items()
    ]
    blocks += [Gates(rows)] if rows else []
    return [*blocks, *_failures(grade, waived), *_flags(grade)]


def _score(score: Points, max_score: Points | None, bonus: Points) -> Paragraph:
    text = f"Score: {score}" + (f" / {max_score}" if max_score is not None else "")
    return Paragraph(text + (f", and {bonus} bonus" if bonus else ""), "score" if score else "score zero")


def outcome(grade: Grade, ruling: Ruling | None = None) -> Iterator[str]:
    """What the number alone does not say."""
    if grade.error:
        broken = " The lab is broken, not your work." if grade.status == "lab_error" else ""
        yield f"The grader gave no score, which is not a zero.{broken}"
        yield " ".join(grade.error.values()).strip()
    elif (ruling or grade).zeros:
        waived = ruling.waived if ruling else []
        failed = [
            name for name, gate in grade.gates.items() if mark_of(gate) == "FAIL" and name not in waived
        ]
        yield f"The score is 0 because a required gate failed: {', '.join(failed)}."
    elif ruling:
        yield f"The grader's own score was {grade.score} / {grade.max_score}."
    elif any(
        gate.outcome == "skipped" and gate.weight and gate.role != "stretch" for gate in grade.gates.values()
    ):
        yield f"A skipped gate costs nothing: the others are scaled to {grade.max_score}."


def evidence_blocks(evidence: Sequence[Evidence]) -> Iterator[Block]:
    for item in evidence:
        if text := evidence_text(item):
            yield Listing(text)
        if item.diff:
            yield Listing(diff_of(item), "diff")


def _failures(grade: Grade, waived: list[str]) -> Iterator[Block]:
    failed = [item for item in grade.gates.items() if item[1].outcome == "fail" and item[0] not in waived]
    if failed:
        yield Heading(2, "What to do next")
    first_shown: dict[tuple[Evidence, ...], str] = {}
    for name, gate in sorted(failed, key=lambda item: ("required", "scored", "stretch").index(item[1].role)):
        yield Heading(3, f"{name} (optional)" if gate.role == "stretch" else name)
        yield Paragraph(gate.reason)
        if gate.evidence and (first := first_shown.setdefault(tuple(gate.evidence), name)) != name:
            yield Paragraph(f"The evidence is the same as for {first}.")
        else:
            yield from evidence_blocks(gate.evidence)
        if gate.hint:
            yield Paragraph(f"Next: {gate.hint}", "next")


def _flags(grade: Grade) -> Iterator[Block]:
    if grade.review:
        yield Heading(2, "For a person to look at")
        yield Paragraph("The grader was unsure of these. They do not change the score.")
    for flag in grade.review:
        yield Heading(3, flag.code)
        yield Paragraph(flag.reason)
        yield from evidence_blocks(flag.evidence)


def how_to_appeal(grade: Grade, student: str) -> list[Block]:
    gate = next((name for name, gate in grade.gates.items() if gate.outcome == "fail"), "GATE")
    words = [
        "--name",
        one_line(student),
        *(["--gate", gate] if grade.gates else []),
        "--reason",
        "WHY IT IS WRONG",
    ]
    blocks: list[Block] = [
        Heading(2, "How to appeal"),
        Paragraph(
            "A script can be wrong. Run this beside `grade.json`, and send your instructor the file it writes."
        ),
        Listing(f"greencheck-grade appeal grade.json {shlex.join(words)}", "sh"),
    ]
    if submission := grade.inputs.get("submission"):
        text = f"Or write to them with the gate, your reason and this submission's id, `{submission[:12]}`."
        blocks.append(Paragraph(text))
    return blocks
