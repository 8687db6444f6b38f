"""A gate is the model of its own rubric table, and a way to judge an attempt."""

from collections.abc import Iterable
from typing import Annotated, ClassVar

import msgspec

from greencheck_grader.attempt import Attempt
from greencheck_grader.grade import Evidence, Role, Verdict
from greencheck_grader.lab import Kind, Lab
from greencheck_grader.runs.results import TestResult
from greencheck_grader.text import one_line

Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
Weight = Annotated[float, msgspec.Meta(ge=0, le=1_000_000)]
EVERY_KIND: tuple[Kind, ...] = ("implement", "refactor", "write-tests")

NEEDS_GREEN = Verdict("skipped", "It needs a green suite.", caused_by_submission=True)
NO_REQUIRED_TESTS = Verdict("skipped", "Every test is in a group, which is scored by itself.")
INSTRUCTOR_ONLY = Verdict("skipped", "Only the instructor has its files.")


class Table(msgspec.Struct, frozen=True, kw_only=True, rename="kebab", forbid_unknown_fields=True):
    pass


class Gate(Table, frozen=True, kw_only=True):
    on_by_default: ClassVar[tuple[Kind, ...]] = ()  # in these kinds of lab, and then it is required
    applies_to: ClassVar[tuple[Kind, ...]] = EVERY_KIND
    usual_weight: ClassVar[float] = 0
    proves_the_solution: ClassVar[bool] = True  # whether a solution that fails it is a broken lab
    confirms_itself: ClassVar[bool] = False  # if not, its bad news from a fast path is judged again cold

    enabled: bool = True
    role: Role | None = None
    weight: Weight | None = None

    def folders(self) -> list[str]:
        """The instructor's folders that it reads from `lab.material`."""
        return []

    def promise(self, lab_kind: Kind) -> str:
        """What must hold, as it is told to students."""
        raise NotImplementedError

    def check_lab(self, lab: Lab) -> None:
        """Raise LabError if it could not judge anyone fairly."""

    def judge(self, attempt: Attempt) -> Verdict:
        raise NotImplementedError


def evidence_of(results: Iterable[TestResult]) -> list[Evidence]:
    def detail(result: TestResult) -> str | None:
        if result.outcome == "unfinished" and not result.message:
            return "started and did not finish"
        return None if result.expected is not None else one_line(result.message, 300) or None

    return [
        Evidence(
            result.file or None,
            result.line,
            str(result.id) or None,
            detail(result),
            result.expected,
            result.got,
        )
        for result in results
    ]
