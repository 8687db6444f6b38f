"""Review flags: what a person should look at. None of them can touch the score."""

from collections.abc import Callable

from greencheck_grader.attempt import Attempt
from greencheck_grader.grade import Finding
from greencheck_grader.review import (
    detects_test_run,
    differs_from_solution,
    hardcoded_fixture,
    imports_solution,
)

CHECKS: list[Callable[[Attempt], list[Finding]]] = [
    hardcoded_fixture.hardcoded_fixture,
    detects_test_run.detects_test_run,
    imports_solution.imports_solution,
    differs_from_solution.differs_from_solution,
]
