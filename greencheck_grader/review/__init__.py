"""Review flags: what a person should look at. None of them can touch the score."""

from collections.abc import Callable

from greencheck_grader.attempt import Attempt
from greencheck_grader.grade import Finding

CHECKS: list[Callable[[Attempt], list[Finding]]] = []
