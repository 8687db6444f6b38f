"""Per-test results from pytest."""

from __future__ import annotations

import os
from typing import Any

from greencheck_report import emit, end, failure, is_outermost

_batches: list[object] = []


def install(config_module: Any) -> None:
    config_module.default_plugins += (__name__,)
    if plan := os.environ.pop("GREENCHECK_MUTANTS", None):  # now, so that it sees what conftest.py imports
        _batches.append(__import__("greencheck_mutants").MutantSession(plan))


def pytest_configure(config: Any) -> None:
    if _batches:
        config.pluginmanager.register(_batches.pop(), "greencheck-mutants")
    elif is_outermost():
        # Neither changes whether the suite is red, and we need every test's result.
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0
        config.pluginmanager.register(_Reporter(config), "greencheck-reporter")
        emit("begin", runner="pytest")


class _Reporter:
    def __init__(self, config: Any) -> None:
        self.root = config.rootpath
        self.interrupted = False
        self.compared: tuple[object, object] | None = None
        self.failures: dict[str, dict[str, Any]] = {}
        self.outcome: dict[str, str] = {}

    def named(self, node_id: str) -> dict[str, Any]:
        head, bracket, row = node_id.partition("[")
        file, *name = head.split("::") if "::" in head else [node_id]
        if name:
            name[-1] += bracket + row
        return {"file": str(self.root / file), "name": name}

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        self.compared = (left, right) if op == "==" else None

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.compared = None
        emit("start", **self.named(nodeid))

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        error = call.excinfo or next(iter(getattr(item, "_excinfo", None) or ()), None)
        if error and item.nodeid not in self.failures:
            self.failures[item.nodeid] = failure(error.value, self.named(item.nodeid)["file"], self.compared)

    pytest_runtest_makereport.pytest_impl = {"tryfirst": True}  # type: ignore[attr-defined]

    def pytest_runtest_logreport(self, report: Any) -> None:
        seen = self.outcome.get(report.nodeid)
        if report.failed:
            self.outcome[report.nodeid] = "fail"
            crash = getattr(report.longrepr, "reprcrash", None)
            self.failures.setdefault(
                report.nodeid, {"message": str(getattr(crash, "message", report.longrepr))}
            )
        elif report.skipped and not seen:
            self.outcome[report.nodeid] = "skip"
        elif report.passed and report.when == "call" and seen != "fail" and not hasattr(report, "context"):
            self.outcome[report.nodeid] = "pass"

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        outcome, details = self.outcome.pop(nodeid, "skip"), self.failures.pop(nodeid, {})
        emit("test", outcome=outcome, **self.named(nodeid), **(details if outcome == "fail" else {}))

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            cause = [line[1:].strip() for line in str(report.longrepr).splitlines() if line.startswith("E ")]
            emit("broken", message="\n".join(cause), **self.named(report.nodeid))

    def pytest_keyboard_interrupt(self) -> None:
        self.interrupted = True  # by pytest.exit too

    def pytest_sessionfinish(self) -> None:
        if not self.interrupted:
            end()
