"""What one run of a suite showed."""

import posixpath
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from greencheck_grader.once import once
from greencheck_grader.runs.process import Finished


class TestId(NamedTuple):
    file: str  # "" where the runner does not say
    name: tuple[str, ...]  # suites first

    def __str__(self) -> str:
        return ("::" if self.file.endswith(".py") else " > ").join(self.name)

    @property
    def spellings(self) -> list[str]:
        """The full name, in each of the ways that runners print it."""
        if not self.file.endswith(".py"):
            return [" ".join(self.name), " > ".join(self.name)]
        module = posixpath.basename(self.file).removesuffix(".py")
        return [str(self), f"{self.file}::{self}", ".".join((module, *self.name))]


@dataclass(frozen=True)
class TestResult:
    """A test's outcome. With no name, it is an error that kept a file's tests from running."""

    file: str = ""
    name: tuple[str, ...] = ()
    outcome: Literal["pass", "fail", "skip", "unfinished"] = "fail"
    message: str = ""
    line: int | None = None
    expected: str | None = None
    got: str | None = None

    @property
    def id(self) -> TestId:
        return TestId(self.file, self.name)


def _bare(title: str) -> str:
    return title.partition("[")[0].partition("(")[0]


@dataclass(frozen=True)
class Ticks:
    """What watched tests reported, by the numbers that `syntax.watching` gave them."""

    entered: dict[int, int] = field(default_factory=dict)
    ran: dict[int, int] = field(default_factory=dict)
    accepted: dict[int, int] = field(default_factory=dict)
    tripped: dict[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class SuiteRun(Finished):
    runner: str = ""  # "" when the exit status is all the evidence
    tests: tuple[TestResult, ...] = ()
    broken: tuple[TestResult, ...] = ()
    cut_short: bool = False  # a runner began and never came to its end
    foreign: tuple[str, ...] = ()  # production modules that were imported from outside the worktree
    ticks: Ticks = field(default_factory=Ticks)
    setup_failed: bool = False
    flaky: bool = False  # red at first and green when repeated
    unobserved: bool = False  # green only without our reporter
    cached: bool = False
    shortcut: bool = False  # made by a fast path, not by the literal command
    denial: str = ""  # the fix, if the sandbox seems to have refused it something

    def titled(self, title: str) -> list[TestResult]:
        """The tests whose own name, less any row or parameters, is this. For "", all of them."""
        return self._by_title.get(_bare(title), []) if title else list(self.tests)

    @once
    def _by_title(self) -> dict[str, list[TestResult]]:
        index: dict[str, list[TestResult]] = {}
        for test in self.tests:
            index.setdefault(_bare(test.name[-1]), []).append(test)
        return index

    @property
    def said(self) -> str:
        return "\n".join([self.output, *(failure.message for failure in self.failures)])

    @property
    def passed(self) -> list[TestId]:
        return [test.id for test in self.tests if test.outcome == "pass"]

    @property
    def failures(self) -> list[TestResult]:
        return [*self.broken, *(test for test in self.tests if test.outcome in ("fail", "unfinished"))]
