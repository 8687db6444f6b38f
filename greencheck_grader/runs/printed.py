"""Per-test results of the runners that only print them: go test, cargo test, GoogleTest, Unity and TAP."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from greencheck_grader.runs.results import TestResult

_OUTCOMES: dict[str, Any] = {"PASS": "pass", "OK": "pass", "FAIL": "fail", "FAILED": "fail"}


def _bracketed(start: str, end: str, separator: str) -> Callable[[str], Iterator[TestResult]]:
    """For a runner that prints one line as a test starts, and one as it ends. Between them is what it said."""

    def read(output: str) -> Iterator[TestResult]:
        marks = list(re.finditer(f"{start}|{end}", output))
        said: dict[str, list[str]] = {}
        for mark, following in zip(marks, [*marks[1:], None], strict=False):
            if mark["started"]:
                said.setdefault(mark["started"], []).append(
                    output[mark.end() : following and following.start()]
                )
            elif said.get(mark["ended"]):
                outcome, message = _OUTCOMES.get(mark["outcome"], "skip"), said[mark["ended"]].pop().strip()
                yield TestResult(
                    "", tuple(mark["ended"].split(separator)), outcome, message * (outcome == "fail")
                )
        yield from (TestResult("", tuple(name.split(separator)), "unfinished") for name in said if said[name])

    return read


def _cargo(output: str) -> Iterator[TestResult]:
    """Code may print in the middle of a test's line, so failures are taken from the list that follows."""
    for section in re.split(r"(?m)^running \d+ tests?$", output)[1:]:
        failures = dict(
            re.findall(
                r"(?s)---- (\S+) stdout ----\n(.*?)(?:\n\n(?=----|\nfailures:)|stack backtrace|note: run)",
                section,
            )
        )
        listed = section.rpartition("\nfailures:\n")[2].split() if "\nfailures:\n" in section else []
        for name, word in re.findall(
            r"test ([\w:#]+)(?: - should panic)? \.\.\. ?(ignored|ok|FAILED)?", section
        ):
            outcome: Any = (
                "fail" if word == "FAILED" or name in listed else "skip" if word == "ignored" else "pass"
            )
            outcome = outcome if word or "\ntest result: " in section else "unfinished"
            message = re.sub(r"thread '.*' (\(\d+\) )?panicked at ", "", failures.get(name, "")).strip()
            yield TestResult("", tuple(name.split("::")), outcome, message)


def _unity(output: str) -> Iterator[TestResult]:
    for line, name, outcome, message in re.findall(
        r"\.c(?:pp)?:(\d{1,9}):(\w+):(PASS|FAIL|IGNORE):? ?(.*)", output
    ):
        yield TestResult("", (name,), _OUTCOMES.get(outcome, "skip"), message, int(line))


def _tap(output: str) -> Iterator[TestResult]:
    if re.search(r"(?m)^1\.\.\d+$", output):
        for failed, name, skipped in re.findall(
            r"(?m)^(not )?ok \d+ (?:- )?([^#\n]+)(# *(?i:skip|todo))?", output
        ):
            yield TestResult("", (name.strip(),), "skip" if skipped else "fail" if failed else "pass")


_READERS = {
    "go test": _bracketed(
        r"=== RUN +(?P<started>\S+)", r"--- (?P<outcome>PASS|FAIL|SKIP): (?P<ended>\S+) \(", "/"
    ),
    "cargo test": _cargo,
    "GoogleTest": _bracketed(
        r"\[ RUN +\] (?P<started>\S+)", r"\[ +(?P<outcome>OK|FAILED|SKIPPED) +\] (?P<ended>[^\s,]+)", "."
    ),
    "Unity": _unity,
    "TAP": _tap,
}


def printed_results(output: str) -> tuple[list[str], list[TestResult]]:
    for runner, read in _READERS.items():
        if results := list(read(output)):
            return [runner], results
    return [], []
