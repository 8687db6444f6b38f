"""A pytest session that swaps each mutant's code into the live functions, and runs the tests that call them."""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
import time
from collections.abc import Iterator
from inspect import CO_OPTIMIZED
from types import CodeType, FunctionType
from typing import Any

from greencheck_report import emit


class _Hang(BaseException):
    pass


def _raise_hang(*_: object) -> None:
    raise _Hang


def _differences(old: CodeType, new: CodeType) -> Iterator[tuple[CodeType, CodeType]]:
    """The outermost functions that differ. Raises ValueError if code that runs at import does."""
    if old.co_flags & CO_OPTIMIZED:
        yield from [(old, new)] if old != new else []
        return
    if (old.co_code, old.co_names, len(old.co_consts)) != (new.co_code, new.co_names, len(new.co_consts)):
        raise ValueError
    for before, after in zip(old.co_consts, new.co_consts):  # noqa: B905
        if isinstance(before, CodeType) and isinstance(after, CodeType):
            yield from _differences(before, after)
        elif repr(before) != repr(after):
            raise ValueError


def _place(code: CodeType) -> tuple[str, int, str]:
    return code.co_filename, code.co_firstlineno, code.co_name


class MutantSession:
    def __init__(self, plan: str) -> None:
        with open(plan, encoding="utf-8") as text:
            self.mutants = json.load(text)["mutants"]
        self.paths = {os.path.abspath(path) for _, path, *_ in self.mutants}
        self.called: set[tuple[str, int, str]] = set()
        sys.settrace(self.note_call)

    def note_call(self, frame: Any, event: str, argument: object) -> None:
        if frame.f_code.co_filename in self.paths:
            self.called.add(_place(frame.f_code))

    def outcome(self, item: Any, seconds: float = 60) -> str:
        """Fixtures of every scope are made anew for each test, so that they see the mutant too."""
        item._initrequest()
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            try:
                item.ihook.pytest_runtest_setup(item=item)
                item.ihook.pytest_runtest_call(item=item)
            finally:
                item.ihook.pytest_runtest_teardown(item=item, nextitem=None)
            for recorded in vars(item).pop("_excinfo", None) or ():  # how a unittest case fails
                raise recorded.value
        except _Hang:
            return "unfinished"
        except BaseException as error:
            is_failure = isinstance(error, Exception) or type(error).__name__ == "Failed"
            return (
                "fail"
                if is_failure and type(error).__name__ not in ("SkipTest", "Exit", "MemoryError")
                else "skip"
            )
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            vars(item).pop("_excinfo", None)
            item._report_sections.clear()
        return "pass"

    def observe(self, items: list[Any]) -> Iterator[tuple[set[Any], float | None]]:
        for item in items:
            self.called, started = set(), time.process_time()
            passed = self.outcome(item) == "pass" and not item.get_closest_marker("xfail")
            yield self.called, time.process_time() - started if passed else None

    def pytest_runtestloop(self, session: Any) -> bool:
        signal.signal(signal.SIGPROF, _raise_hang)
        # What ran at import, or does not run alike twice (behind a cache), has left results that no swap undoes.
        untouchable, witnesses = self.called, {}  # type: ignore[var-annotated]
        first, second = list(self.observe(session.items)), list(self.observe(session.items))
        sys.settrace(None)
        for item, (called, before), (again, seconds) in zip(session.items, first, second):  # noqa: B905
            untouchable |= called ^ again
            for place in again if before is not None and seconds is not None else ():
                witnesses.setdefault(place, []).append((item, 0.05 + 50 * (seconds or 0)))
        live: dict[Any, list[FunctionType]] = {}
        for found in gc.get_objects():
            if type(found) is FunctionType and found.__code__.co_filename in self.paths:
                live.setdefault(_place(found.__code__), []).append(found)
        originals: dict[str, tuple[str, CodeType]] = {}
        for number, path, start, end, text in self.mutants:
            emit("start", name=[str(number)])
            path, outcome = os.path.abspath(path), "skip"
            try:
                if path not in originals:
                    with open(path, encoding="utf-8", newline="") as file:
                        source = file.read()
                    originals[path] = source, compile(source, path, "exec", dont_inherit=True)
                source, code = originals[path]
                mutated = compile(source[:start] + text + source[end:], path, "exec", dont_inherit=True)
                [(old, new)] = _differences(code, mutated)
                if _place(old) not in untouchable and all(f.__code__ == old for f in live[_place(old)]):
                    outcome = self.attempt(live[_place(old)], old, new, witnesses[_place(old)])
            except (SyntaxError, ValueError, KeyError):
                pass
            emit("test", name=[str(number)], outcome=outcome)
        return True

    def attempt(self, functions: list[FunctionType], old: CodeType, new: CodeType, tests: list[Any]) -> str:
        outcome = "pass"
        try:
            for function in functions:
                function.__code__ = new
            for witness in tests:
                if (outcome := self.outcome(*witness)) != "pass":
                    break
        finally:
            for function in functions:
                function.__code__ = old
        if outcome == "fail":
            tests.insert(0, tests.pop(tests.index(witness)))  # it is likely to kill the next one too
            return "fail" if self.outcome(*witness) == "pass" else "skip"
        return outcome
