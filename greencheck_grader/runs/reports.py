"""Reading what runners report. Student code could have written any of it, so none of it is trusted to parse."""

import contextlib
import json
import os
import re
import stat
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from greencheck_grader.runs.printed import printed_results
from greencheck_grader.runs.process import Finished, shortened
from greencheck_grader.runs.results import SuiteRun, TestResult, Ticks
from greencheck_grader.text import printable

MAX_REPORT_BYTES = 16 * 2**20
_JEST_OUTCOMES = {"passed": "pass", "failed": "fail"}
_LOAD_ERROR = re.compile(r"(?m)^[ \t]{0,8}\w{0,40}Error\b.*")
_VARYING = re.compile(r"(?<= at 0x)[0-9a-f]{6,}|(?<= id=')\d{8,}")


class _Event(msgspec.Struct):
    event: str
    process: int = 0
    runner: str = ""


class _Told(NamedTuple):
    runners: list[str]
    results: list[TestResult]
    cut_short: bool
    foreign: set[str]


class _JestTest(msgspec.Struct, rename="camel"):
    title: str
    status: str
    ancestor_titles: list[str] = []
    failure_messages: list[str] | None = None


class _JestFile(msgspec.Struct, rename="camel"):
    name: str
    status: str = ""
    message: str = ""
    assertion_results: list[_JestTest] = []


class _JestReport(msgspec.Struct, rename="camel"):
    test_results: list[_JestFile]


def read_capped(path: Path) -> bytes:
    """A regular file's first bytes. A link or a pipe in its place gives nothing."""
    with contextlib.suppress(OSError), open(os.open(path, os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as stream:
        if stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            return stream.read(MAX_REPORT_BYTES)
    return b""


def read_run(finished: Finished, folder: Path, worktree: Path, junit: list[Path]) -> SuiteRun:
    """The run as told by our probes in `folder`, or by the JUnit files that the rubric names."""
    events = _read_events(folder)
    runners, results = events.runners, events.results
    if reported := [result for path in junit for result in junit_results(read_capped(path))]:
        runners, results = ["JUnit XML"], reported
    if not runners and not results and not finished.output_cut:
        runners, results = printed_results(finished.output)
    if runners and not results and finished.exit_code and (error := _LOAD_ERROR.search(finished.output)):
        results = [TestResult(message=error[0].strip())]  # Mocha and Jasmine end before they report it
    results = [_portable(result, worktree) for result in results]
    results.sort(key=lambda result: (result.file, result.name))
    return SuiteRun(
        finished.exit_code,
        _without_paths(shortened(finished.output), worktree),
        finished.seconds,
        finished.stopped,
        runner=min(runners, default=""),
        tests=tuple(result for result in results if result.name),
        broken=tuple(result for result in results if not result.name),
        cut_short=events.cut_short or any(result.outcome == "unfinished" for result in results),
        unobserved=finished.output_cut and not runners,
        foreign=tuple(sorted(events.foreign)),
        ticks=_ticks(read_capped(folder / "ticks")),
    )


def _read_events(folder: Path) -> _Told:
    """A probe appends lines of JSON to `events`, each with its `event`, its `process` and a TestResult's fields.

    `begin` (with `runner`) and `end` enclose a run. `start` and `test` enclose a test. `broken` is an error
    outside any test, and `foreign` names a module that was imported from outside the worktree.
    """
    runners: list[str] = []
    open_runs: Counter[int] = Counter()
    results: list[TestResult] = []
    started: dict[int, TestResult] = {}
    foreign = set()
    for line in read_capped(folder / "events").splitlines():
        with contextlib.suppress(ValueError, RecursionError, msgspec.MsgspecError):
            fields = json.loads(line)
            event, result = msgspec.convert(fields, _Event), msgspec.convert(fields, TestResult)
            if event.event == "begin":
                runners.append(event.runner)
                open_runs[event.process] += 1
                if written := read_capped(folder / f"{event.process}.json"):  # Jest's or Vitest's own report
                    results += _jest_results(written)
                    open_runs[event.process] -= 1
            elif event.event == "end":
                open_runs[event.process] -= 1
            elif event.event == "start":
                started[event.process] = replace(result, outcome="unfinished")
            elif event.event == "foreign":
                foreign.add(result.message)
            elif event.event in ("test", "broken"):
                started.pop(event.process, None)
                results.append(result if event.event == "test" else replace(result, name=()))
    return _Told(
        runners, [*results, *started.values()], any(count > 0 for count in open_runs.values()), foreign
    )


def _ticks(data: bytes) -> Ticks:
    ticks = Ticks()
    kinds = {b"e": ticks.entered, b"r": ticks.ran, b"a": ticks.accepted, b"t": ticks.tripped}
    for line, times in Counter(data.split()).items():
        if re.fullmatch(rb"[erat]\d{1,9}", line):
            kinds[line[:1]][int(line[1:])] = times
    return ticks


def _jest_results(data: bytes) -> list[TestResult]:
    results = []
    for file in msgspec.convert(json.loads(data), _JestReport).test_results:
        if file.status == "failed" and not any(test.status == "failed" for test in file.assertion_results):
            cause = re.sub(r"(?s)^\s*● Test suite failed to run|\n\s+at .*", "", printable(file.message))
            error = re.search(r"(?m)^\s*\w*Error: .*", cause)
            results.append(TestResult(file.name, message=(error[0] if error else cause).strip()))
        for test in file.assertion_results:
            message = printable("".join((test.failure_messages or [])[:1]))
            line = re.search(rf"{re.escape(os.path.basename(file.name))}:(\d{{1,9}})", message)
            compared = re.search(r"Expected: (.*)\nReceived: (.*)", message)
            fields = {
                "file": file.name,
                "name": [*filter(None, test.ancestor_titles), test.title],
                "outcome": _JEST_OUTCOMES.get(test.status, "skip"),
                "message": re.split(r"\n\s+at ", message)[0],
                "line": int(line[1]) if line else None,
                **({"expected": compared[1], "got": compared[2]} if compared else {}),
            }
            results.append(msgspec.convert(fields, TestResult))
    return results


def junit_results(data: bytes) -> Iterator[TestResult]:
    from xml.etree import ElementTree

    try:
        cases = [] if b"<!ENTITY" in data else list(ElementTree.fromstring(data).iter("testcase"))
    except (ElementTree.ParseError, ValueError, LookupError):
        return
    for case in cases:
        name = (*filter(None, [case.get("classname")]), case.get("name") or "unnamed")
        problem = next((child for child in case if child.tag in ("failure", "error")), None)
        if problem is not None:
            yield TestResult("", name, "fail", problem.get("message") or problem.text or "")
        else:
            # GoogleTest and CTest mark a disabled test by its status alone.
            skipped = case.find("skipped") is not None or case.get("status") in ("notrun", "disabled")
            yield TestResult("", name, "skip" if skipped else "pass")


def _without_paths(text: str, worktree: Path) -> str:
    text = text.replace(f"file://{worktree}/", "").replace(f"{worktree}/", "")
    return text.replace(str(worktree), ".").replace(str(worktree.parent), "..")


def _portable(result: TestResult, worktree: Path) -> TestResult:
    """The same result in every run: no temporary folder, and no memory address."""

    def cleaned(text: str) -> str:
        if text.isascii() and "/" not in text and "0x" not in text and "id=" not in text:
            return text
        return _VARYING.sub("...", _without_paths(text, worktree)).encode(errors="replace").decode()

    return replace(
        result,
        file=result.file and cleaned(os.path.normpath(result.file)),
        name=tuple(map(cleaned, result.name)),
        message=cleaned(result.message[:4000]),
        expected=result.expected and cleaned(result.expected),
        got=result.got and cleaned(result.got),
    )
