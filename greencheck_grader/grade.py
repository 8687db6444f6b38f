"""Verdicts, the grade that they add up to, and its arithmetic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from greencheck_grader.errors import GraderError
from greencheck_grader.version import __version__

FORMAT = 1
MAX_EVIDENCE = 10
EXIT_CODES = {"pass": 0, "error": 1, "zero": 2, "lab_error": 3}

Points = int | float  # whole numbers are written, and read back, without a decimal point
Role = Literal["required", "scored", "stretch"]
Outcome = Literal["pass", "fail", "skipped"]


class Evidence(msgspec.Struct, frozen=True, omit_defaults=True):
    file: str | None = None
    line: int | None = None
    test: str | None = None
    detail: str | None = None
    expected: str | None = None
    got: str | None = None
    diff: str | None = None


class Flag(msgspec.Struct, frozen=True, omit_defaults=True):
    """Something that a person should look at. It never changes the score."""

    code: str
    reason: str
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class Finding:
    flag: Flag
    private: Sequence[Evidence] = ()  # for the instructor alone


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str
    hint: str = ""
    code: str = ""  # for `zeros`, if the gate is required and failed
    evidence: Sequence[Evidence] = ()
    flags: Sequence[Flag] = ()
    share: float | None = None  # of the weight, where a gate gives partial credit
    counts: Mapping[str, int] = field(default_factory=dict)
    caused_by_submission: bool = False  # of a skip
    log: str = ""  # a command's output: it varies from run to run, so it stays out of the grade
    private: Sequence[Evidence] = ()  # for the instructor alone, like `private_log`
    private_log: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict)  # by name, to be saved beside the grade


@dataclass(frozen=True)
class Judged:
    name: str
    role: Role
    weight: float
    verdict: Verdict

    @property
    def points(self) -> float:
        share = self.verdict.share
        return self.weight * (share if share is not None else self.verdict.outcome == "pass")


class GateResult(msgspec.Struct, omit_defaults=True):
    outcome: Outcome
    role: Role
    weight: Points
    points: Points
    reason: str
    hint: str
    evidence: list[Evidence] = []
    killed: int | None = None
    passed: int | None = None
    total: int | None = None


class Grade(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    lab: str | None = None
    mode: Literal["instructor", "self-check"] = "instructor"
    status: str
    score: Points | None = None
    earned: Points | None = None
    max_score: Points | None = None
    bonus: Points = 0
    zeros: list[str] = []
    review: list[Flag] = []
    scores: dict[str, int | None] = {}
    gates: dict[str, GateResult] = {}
    evidence: str | None = None
    tests_run: int | None = None  # of the starter's, where the runner names them
    failed_tests: list[str] = []
    notes: list[str] = []
    error: dict[str, str] | None = None
    grader: str = __version__
    inputs: dict[str, str] = {}

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=2) + b"\n"


def rounded(points: float) -> float:
    points = round(points, 2)
    return int(points) if points == int(points) else points


def add_up(judged: Sequence[Judged], flags: Sequence[Flag] = (), **about: Any) -> Grade:
    counted = [gate for gate in judged if gate.role != "stretch"]
    examined = [gate for gate in counted if gate.verdict.outcome != "skipped"]
    zeros = [g.verdict.code for g in counted if g.role == "required" and g.verdict.outcome == "fail"]
    max_score, examined_weight = (sum(gate.weight for gate in gates) for gates in (counted, examined))
    if max_score and not examined_weight and not zeros:
        raise GraderError(
            "Every gate that carries weight was skipped, so there is no score to give.",
            "Grade this one by hand, or give weight to a gate that applies to it.",
        )
    earned = sum(gate.points for gate in examined) * max_score / examined_weight if examined_weight else 0
    review = [*(flag for gate in judged for flag in gate.verdict.flags), *flags]
    review += [
        Flag("gate_skipped", f"{gate.name} could not judge this submission: {gate.verdict.reason}")
        for gate in counted
        if gate.verdict.caused_by_submission and not gate.verdict.flags and not zeros
    ]
    return Grade(
        status="zero" if zeros else "pass",
        score=0 if zeros else rounded(earned),
        earned=rounded(earned),
        max_score=rounded(max_score),
        bonus=0 if zeros else rounded(sum(gate.points for gate in judged if gate.role == "stretch")),
        zeros=list(dict.fromkeys(zeros)),
        review=list(dict.fromkeys(review)),
        scores=_mutant_scores(judged),
        gates={gate.name: _result(gate) for gate in judged},
        **about,
    )


def _mutant_scores(judged: Sequence[Judged]) -> dict[str, int | None]:
    killed = {"pass": 1, "fail": 0, "skipped": None}
    return {
        f"killed_{gate.name.removeprefix('mutant:')}_mutant": killed[gate.verdict.outcome]
        for gate in judged
        if gate.name.startswith("mutant:")
    }


def _result(gate: Judged) -> GateResult:
    verdict = gate.verdict
    evidence = list(verdict.evidence[:MAX_EVIDENCE])
    weight, points = rounded(gate.weight), rounded(gate.points)
    return GateResult(
        verdict.outcome, gate.role, weight, points, verdict.reason, verdict.hint, evidence, **verdict.counts
    )
