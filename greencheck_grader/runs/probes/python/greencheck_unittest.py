"""Per-test results from unittest, which has no reporter option: its result class is wrapped."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

from greencheck_report import emit, end, failure, is_outermost


class _Reporter:
    """Each method is called just before the method of that name on the outermost TestResult."""

    def __init__(self) -> None:
        self.result: Any = None
        self.current: dict[str, Any] | None = None

    def named(self, test: Any) -> dict[str, Any]:
        kind, method = type(test), getattr(test, "_testMethodName", "")
        if kind.__module__ == "unittest.loader":  # stands in for a module that did not load
            return {"file": os.path.abspath(method.replace(".", os.sep) + ".py"), "name": []}
        if kind.__module__ == "doctest":
            return {"name": [test.id()]}
        file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        return {"file": os.path.abspath(file), "name": [kind.__name__, method]}

    def startTest(self, test: Any) -> None:
        self.current = {**self.named(test), "outcome": "skip"}
        if self.current["name"]:
            emit("start", **self.current)

    def addSuccess(self, test: Any) -> None:
        if self.current:
            self.current["outcome"] = "pass"

    def addError(self, test: Any, error: Any) -> None:
        if self.current is None:  # in setUpClass or setUpModule
            emit("broken", **failure(error[1], ""))
        elif self.current["outcome"] != "fail":
            self.current.update(failure(error[1], self.current.get("file", "")), outcome="fail")

    addFailure = addError

    def addUnexpectedSuccess(self, test: Any) -> None:
        if self.current:
            self.current.update(outcome="fail", message="It passes, but is marked as an expected failure.")

    def addSubTest(self, test: Any, subtest: Any, error: Any) -> None:
        if error:
            self.addError(test, error)

    def stopTest(self, test: Any) -> None:
        if self.current and self.current["name"]:
            emit("test", **self.current)
        elif self.current and self.current["outcome"] == "fail":
            emit(
                "broken", file=self.current["file"], message=self.current["message"].strip().splitlines()[-1]
            )
        self.current = None

    def stopTestRun(self) -> None:
        if sys.exc_info()[1] is None:
            end()


def install(unittest: Any) -> None:
    reporter = _Reporter()
    start = unittest.TestResult.startTestRun

    def start_run(result: Any) -> None:
        if is_outermost():
            reporter.result, result.failfast = result, False
            emit("begin", runner="unittest")
        start(result)

    def wrap(original: Callable[..., Any], ours: Callable[..., None]) -> Callable[..., Any]:
        def method(result: Any, *arguments: Any) -> Any:
            if result is reporter.result:
                ours(*arguments)
            return original(result, *arguments)

        return method

    unittest.TestResult.startTestRun = start_run
    for name in (name for name in dir(reporter) if name.startswith(("start", "add", "stop"))):
        setattr(unittest.TestResult, name, wrap(getattr(unittest.TestResult, name), getattr(reporter, name)))
