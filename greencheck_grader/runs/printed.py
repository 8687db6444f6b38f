"""Per-test results of the runners that only print them: go test, cargo test, GoogleTest, Unity and TAP."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from greencheck_grader.runs.results import TestResult

_OUTCOMES: dict[str, Any] = {"PASS": "pass", "OK": "pass", "FAIL": "fail", "FAILED": "fail"}
_TAP_POINT = re.compile(
    r"(?m)^(?P<failed>not )?ok(?= |$)(?: \d+(?= |$))?(?: -(?= |$))?"
    r"(?P<description>(?:\\.|(?<=\S)#|[^#\n])*)(?P<excused># *(?i:skip|todo))?"
)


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
                name = tuple(mark["ended"].split(separator))
                yield TestResult("", name, outcome, message if outcome == "fail" else "")
        yield from (TestResult("", tuple(name.split(separator)), "unfinished") for name in said if said[name])

    return read


_go_text = _bracketed(
    r"=== RUN +(?P<started>\S+)", r"--- (?P<outcome>PASS|FAIL|SKIP): (?P<ended>\S+) \(", "/"
)


def _go(output: str) -> Iterator[TestResult]:
    """With -json, the same lines come wrapped in events."""

    def unwrapped(event: re.Match[str]) -> str:
        with contextlib.suppress(ValueError, RecursionError):
            return str(json.loads(event[0]).get("Output", ""))
        return event[0]

    return _go_text(re.sub(r'(?m)^\{("Time":"[^"\n]*",)?"Action":.*\n?', unwrapped, output))


def _cargo(output: str) -> Iterator[TestResult]:
    """Code may print in the middle of a test's line, so failures are taken from the list that follows."""
    for section in re.split(r"(?m)^running \d+ tests?$", output)[1:]:
        failures = dict(
            re.findall(
                r"(?s)---- (\S+) stdout ----\n(.*?)(?:\n\n(?=----|\nfailures:)|stack backtrace|note: run)",
                section,
            )
        )
        _, has_list, ending = section.rpartition("\nfailures:\n")
        listed = ending.partition("\ntest result: ")[0].split() if has_list else []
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
    """A test's number and description are both optional, and `\\#` in a description starts no directive."""
    if not re.search(r"(?m)^1\.\.\d+ *(#.*)?$", output):
        return
    for position, point in enumerate(_TAP_POINT.finditer(output), 1):
        name = re.sub(r"\\([\\#])", r"\1", point["description"]).strip() or f"test {position}"
        yield TestResult("", (name,), "skip" if point["excused"] else "fail" if point["failed"] else "pass")


_READERS = {
    "go test": _go,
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
