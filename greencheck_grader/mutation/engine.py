"""Change some files, run a check, and see whether the check noticed."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Generic, TypeVar

from greencheck_grader.runs.parallel import in_parallel
from greencheck_grader.runs.process import Finished

Evidence = TypeVar("Evidence", bound=Finished)


@dataclass(frozen=True)
class Mutant:
    name: str
    changes: Mapping[str, bytes | None]  # new content by relative path; None deletes the file


class Fate(Enum):
    CAUGHT = "caught"
    ESCAPED = "escaped"
    TIMED_OUT = "timed_out"
    ERRORED = "errored"  # the check itself could not run, which is no rejection


@dataclass(frozen=True)
class Trial(Generic[Evidence]):
    mutant: Mutant
    run: Evidence

    @property
    def fate(self) -> Fate:
        if self.run.timed_out:
            return Fate.TIMED_OUT
        if self.run.could_not_start:
            return Fate.ERRORED
        return Fate.ESCAPED if self.run.ok else Fate.CAUGHT


def distinct(mutants: Iterable[Mutant], original: Callable[[str], bytes | None]) -> Iterator[Mutant]:
    """Drop each mutant that changes nothing, or whose result equals an earlier one's."""
    seen: set[tuple[tuple[str, bytes | None], ...]] = {()}
    for mutant in mutants:
        result = tuple(
            (path, None if data is None else hashlib.sha256(data).digest())
            for path, data in sorted(mutant.changes.items())
            if data != original(path)
        )
        if result not in seen:
            seen.add(result)
            yield mutant


def try_mutants(
    mutants: Iterable[Mutant], check: Callable[[Mutant], Evidence], workers: int = 1
) -> Iterator[Trial[Evidence]]:
    """Run `check` on each mutant, in order. The caller has already seen it pass unmutated."""
    return in_parallel(lambda mutant: Trial(mutant, check(mutant)), mutants, workers)
