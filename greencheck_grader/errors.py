"""The two expected errors. A student's failure is a value, never one of these."""

from collections.abc import Iterable
from difflib import get_close_matches


class GraderError(Exception):
    """The job could not be done: bad usage, bad input, or a fault of the machine."""

    status = "error"
    exit_code = 1

    def __init__(self, reason: str, hint: str = "", output: str = "") -> None:
        super().__init__(reason, hint, output)
        self.reason = reason
        self.hint = hint
        # What a command printed. It is shown, but kept out of grades: it varies and may be private.
        self.output = output

    def __str__(self) -> str:
        return f"{self.reason} {self.hint}".strip()


class LabError(GraderError):
    """The instructor's material is broken, so nothing can be said about a student."""

    status = "lab_error"
    exit_code = 3


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest right spelling, or "" when none is near."""
    by_lower = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word.lower(), by_lower, n=1)
    return f'Did you mean "{by_lower[near[0]]}"?' if near else ""
