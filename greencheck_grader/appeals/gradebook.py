"""A cohort's grades as they stand: each saved grade, with the decisions and appeals about it."""

import contextlib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from greencheck_grader.appeals.appeal import Appeal, read_appeals
from greencheck_grader.appeals.decisions import DECISIONS, add_decision, read_decisions
from greencheck_grader.appeals.ruling import NO_SUBMISSION, Decision, Ruling, is_about, rule
from greencheck_grader.errors import GraderError, did_you_mean
from greencheck_grader.grade import Grade
from greencheck_grader.ledger import Row, read_grade, row_of
from greencheck_grader.text import one_line


@dataclass(frozen=True)
class Standing:
    row: Row  # what the grader said
    grade: Grade
    ruling: Ruling  # what counts
    is_saved: bool  # whether the student's folder holds this grade


@dataclass(frozen=True)
class Case:
    appeal: Appeal
    standing: Standing | None
    state: str  # "open", "decided" or "unmatched"
    remark: str

    @property
    def student(self) -> str:
        return self.standing.row.student if self.standing else one_line(self.appeal.student)


def _key(student: str) -> str:
    return unicodedata.normalize("NFC", " ".join(student.split())).casefold()


class Gradebook:
    def __init__(self, out: Path, rows: list[Row]) -> None:
        self.out, self.rows = out, rows
        self._usual_maximum = next((row.max_score for row in rows if row.max_score), None)
        self._decisions: dict[str, list[Decision]] = defaultdict(list)
        for decision in read_decisions(out):
            self._decisions[_key(decision.student)].append(decision)
        self.standings = [self._standing(row) for row in rows]
        self._by_name = {_key(standing.row.student): standing for standing in self.standings}

    @classmethod
    def of_student(cls, folder: Path) -> "Gradebook":
        """One grade, with the decisions of the cohort's folder that it lies in."""
        folder = folder.resolve()
        book = cls(folder.parent, [row_of(folder.name, {}, read_grade(folder / "grade.json"))])
        book._decisions.clear()  # the rest are about other students
        return book

    def _standing(self, row: Row) -> Standing:
        grade, is_saved = Grade(status=row.status, inputs=row.inputs), False
        with contextlib.suppress(GraderError):
            saved = read_grade(self.out / row.folder / "grade.json")
            # A student who is now missing may still have a grade from an earlier run.
            if (saved.status, saved.score) == (row.status, row.score):
                grade, is_saved = saved, True
        if row.score is not None and not is_saved:
            hint = "Run `greencheck-grade cohort` again."
            raise GraderError(f"The grade.json of {one_line(row.student)} is gone or damaged.", hint)
        return Standing(row, grade, self._ruling(grade, self._decisions.get(_key(row.student), [])), is_saved)

    def _ruling(self, grade: Grade, decisions: list[Decision]) -> Ruling:
        if decisions and grade.max_score is None:
            grade = structs.replace(grade, max_score=self._usual_maximum)
        return rule(grade, decisions)

    @property
    def lab(self) -> str:
        return next((standing.grade.lab for standing in self.standings if standing.grade.lab), "")

    def unapplied(self) -> Iterator[str]:
        for standing in self.standings:
            yield from (f"{standing.row.student}: {said}" for said in standing.ruling.unapplied)
        for key, decisions in self._decisions.items():
            if key not in self._by_name:
                yield f"{DECISIONS}: {self._unknown(decisions[0].student)}"

    def _unknown(self, student: str) -> GraderError:
        hint = did_you_mean(student, (row.student for row in self.rows)) or "Use the name in grades.csv."
        return GraderError(f'There is no student "{one_line(student)}".', hint)

    def decide(
        self, student: str, reason: str, waive: str | None, score: float | None, uphold: str | None
    ) -> Ruling:
        """Record a decision on the student's present submission, if it can be applied."""
        if not (standing := self._by_name.get(_key(student))):
            raise self._unknown(student)
        decision = Decision(
            student=standing.row.student,
            submission=standing.row.inputs.get("submission", NO_SUBMISSION),
            waive=waive,
            score=int(score) if score is not None and score.is_integer() else score,
            uphold=uphold,
            reason=reason,
        )
        ruling = self._ruling(standing.grade, [*standing.ruling.decisions, decision])
        if ruling.unapplied:
            raise GraderError(ruling.unapplied[0])
        if waive and ruling.status == "decided":
            hint = f"Set another score, or remove that decision from {DECISIONS}."
            raise GraderError("This student's score was set by hand, which outranks a waiver.", hint)
        add_decision(self.out, decision)
        return ruling

    def appeals(self) -> tuple[list[Case], list[str]]:
        """The appeals, open ones first, and what is wrong with each file that is not one."""
        found = list(read_appeals(self.out))
        cases = [self._case(appeal) for appeal in found if isinstance(appeal, Appeal)]
        cases.sort(key=lambda case: (("open", "unmatched", "decided").index(case.state), _key(case.student)))
        return cases, [str(error) for error in found if isinstance(error, GraderError)]

    def _case(self, appeal: Appeal) -> Case:
        named = self._by_name.get(_key(appeal.student))
        fits = [
            standing
            for standing in ([named] if named else self.standings)
            if is_about(appeal.submission, standing.row.inputs)
        ]
        if len(fits) != 1:
            other = "a self-check of other files" if appeal.mode == "self-check" else "another submission"
            names = ", ".join(standing.row.student for standing in fits[:5])
            remark = f"Its submission fits several students: {names}." if fits else f"It is about {other}."
            return Case(appeal, named, "unmatched", remark)
        gate = (appeal.gate or "").casefold()
        if answers := [decision for decision in fits[0].ruling.decisions if decision.gate in ("", gate)]:
            return Case(appeal, fits[0], "decided", f"You {answers[-1]}")
        result = fits[0].grade.gates.get(appeal.gate or "")
        return Case(
            appeal, fits[0], "open", f"The grader said: {result.reason if result else fits[0].row.note}"
        )
