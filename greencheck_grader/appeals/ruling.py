"""What the instructor's decisions make of one grade."""

from collections.abc import Sequence
from typing import Annotated

import msgspec

from greencheck_grader.errors import GraderError
from greencheck_grader.grade import Grade, Judged, Points, Verdict, add_up, rounded
from greencheck_grader.text import one_line

NO_SUBMISSION = "none"  # in place of a content id, where nothing was handed in or it could not be read
Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
ContentId = Annotated[str, msgspec.Meta(pattern=rf"(?i)^([0-9a-f]{{7,64}}|{NO_SUBMISSION})$")]


class Decision(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    student: Text
    submission: ContentId
    waive: Text | None = None
    score: Points | None = None
    uphold: Text | None = None
    reason: Text

    def __post_init__(self) -> None:
        if [self.waive, self.score, self.uphold].count(None) != 2:
            raise ValueError("Expected exactly one of `waive`, `score` and `uphold`")

    @property
    def gate(self) -> str:
        return (self.waive or self.uphold or "").strip().casefold()

    def __str__(self) -> str:
        verb = "waived" if self.waive else "upheld"
        done = f"{verb} {self.gate}" if self.gate else f"set the score to {self.score}"
        return one_line(f"{done}: {self.reason}", 2000)


class Ruling(msgspec.Struct, kw_only=True):
    status: str
    score: Points | None
    max_score: Points | None
    bonus: Points
    zeros: list[str]
    waived: list[str] = []
    decisions: list[Decision] = []
    unapplied: list[str] = []  # each with its cause


def is_about(submission: str, inputs: dict[str, str]) -> bool:
    return inputs.get("submission", NO_SUBMISSION).startswith(submission.lower())


def rule(grade: Grade, decisions: Sequence[Decision]) -> Ruling:
    """A waived gate counts as passed. A score that is set outranks every waiver, and the latest one stands."""
    ruling = Ruling(
        status=grade.status,
        score=grade.score,
        max_score=grade.max_score,
        bonus=grade.bonus,
        zeros=grade.zeros,
    )
    for decision in sorted(decisions, key=lambda decision: decision.score is not None):
        try:
            _apply(decision, grade, ruling)
            ruling.decisions.append(decision)
        except GraderError as error:
            ruling.unapplied.append(f'"{one_line(str(decision), 80)}" is not applied. {error}')
    return ruling


def _apply(decision: Decision, grade: Grade, ruling: Ruling) -> None:
    if not is_about(decision.submission, grade.inputs):
        now = grade.inputs.get("submission", NO_SUBMISSION)[:12]
        reason = f"It is about another submission ({decision.submission[:12]}, and now {now})."
        raise GraderError(reason, "Decide again, or remove it.")
    if decision.score is not None:
        if not 0 <= decision.score <= (grade.max_score or 1e6):
            raise GraderError(f"A score must be from 0 to {grade.max_score or 'the maximum'}.")
        ruling.status, ruling.score, ruling.zeros = "decided", rounded(decision.score), []
        return
    failed = [name for name, gate in grade.gates.items() if gate.outcome == "fail"]
    choices = failed if decision.waive else [*grade.gates, *(flag.code for flag in grade.review)]
    name = next((name for name in choices if name.casefold() == decision.gate), None)
    if name is None:
        what = "failed gate" if decision.waive else "gate or flag"
        hint = f"Name one of: {', '.join(choices)}." if choices else ""
        raise GraderError(f'This grade has no {what} "{one_line(decision.gate)}".', hint)
    if decision.waive:
        _waive(name, grade, ruling)


def _waive(name: str, grade: Grade, ruling: Ruling) -> None:
    waived = list(dict.fromkeys([*ruling.waived, name]))
    judged = []
    for gate_name, gate in grade.gates.items():
        share = gate.points / gate.weight if gate.weight else None
        verdict = (
            Verdict("pass", "")
            if gate_name in waived
            else Verdict(gate.outcome, "", code=gate_name, share=share)
        )
        judged.append(Judged(gate_name, gate.role, gate.weight, verdict))
    again = add_up(judged)
    # The weights in a grade are rounded, so they may not add up to its maximum.
    scale = grade.max_score / again.max_score if grade.max_score and again.max_score else 1
    ruling.status, ruling.bonus, ruling.waived = again.status, again.bonus, waived
    ruling.score = rounded((again.score or 0) * scale)
    if not again.zeros:
        ruling.zeros = []
