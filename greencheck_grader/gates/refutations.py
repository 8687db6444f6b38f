"""Making the starter's tests wrong, and finding each that passes all the same.

JavaScript and Python assertions are contradicted by a probe, all in one run. Those of other languages, and
files of expected output, are edited, in as few runs as keep each failure apart from the others.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from greencheck_grader.attempt import Attempt, unseen
from greencheck_grader.lab import Lab
from greencheck_grader.mutation.engine import Mutant, try_mutants
from greencheck_grader.runs.results import SuiteRun, TestId, TestResult
from greencheck_grader.syntax.languages import language_of
from greencheck_grader.syntax.outline import ANYTHING, Block
from greencheck_grader.syntax.watching import Site
from greencheck_grader.text import one_line
from greencheck_grader.trees.tree import encode

MAX_EDITED_RUNS = 12
_GOLDEN = re.compile(r"(?i)expect|golden|answer|\bwant|\.(out|ans|ok|stdout|output)$|(^|/)outputs?/")


class Refutation(NamedTuple):
    """A check that passed when it was wrong."""

    path: str
    line: int | None
    test: Block | None  # None for a helper's assertion, or a file
    detail: str
    proven: bool = True  # False where only a solution could show that the edit was wrong, and there is none

    def concerns(self, test: TestId) -> bool:
        return test.file in ("", self.path) and self.test.is_named(test.name) if self.test else True


def refutations(attempt: Attempt) -> list[Refutation]:
    """What passes though wrong on the submission's code, and does not on the solution's."""
    lab, found = attempt.lab, list[Refutation]()
    for tripwires in (True, False) if needs_control(attempt) else (True,):
        if refuted := list(_by_probes(lab, attempt.watched_run(tripwires))):
            reference = lab.reference_run(lab.watched.files(tripwires))
            excused = list(_by_probes(lab, reference)) if reference else []
            found += [refutation for refutation in refuted if refutation not in excused + found]
    return [*found, *_by_edits(attempt), *_by_golden_files(attempt), *_by_early_end(attempt)]


def _site_refuted(site: Site, what: str, proven: bool = True) -> Refutation:
    return Refutation(
        site.path, site.assertion.line, site.block, f"{one_line(site.code, 120)} {what}", proven
    )


def _results_of(run: SuiteRun, path: str, block: Block) -> list[TestResult]:
    candidates = run.titled("" if ANYTHING in block.name[-1] else block.name[-1])
    return [test for test in candidates if test.file in ("", path) and block.is_named(test.name)]


def _by_probes(lab: Lab, run: SuiteRun) -> Iterator[Refutation]:
    for number, site in enumerate(lab.watched.sites):
        if number in run.ticks.accepted:
            yield _site_refuted(site, "also passes with a different expected value")
    for path, block, times, results in _tripped(lab, run):
        noticed = sum(result.outcome != "pass" for result in results)
        if noticed < min(times, len(results)) or (run.ok and not run.tests):
            yield Refutation(path, block.line, block, "was made to fail, and was reported as passing")


def _tripped(lab: Lab, run: SuiteRun) -> Iterator[tuple[str, Block, int, list[TestResult]]]:
    """Each test that reached its tripwire: how often, and the results that bear its name."""
    for number, (path, block) in enumerate(lab.watched.tests):
        if number in run.ticks.tripped and not block.may_fail:
            yield path, block, run.ticks.tripped[number], _results_of(run, path, block)


def unexplained(lab: Lab, run: SuiteRun) -> list[TestResult]:
    """Required tests of a watched run that neither passed nor got as far as their tripwire."""
    tripped: Counter[TestId] = Counter()
    for _, _, times, results in _tripped(lab, run):
        tripped.update([result.id for result in results if result.outcome == "fail"][:times])
    problems = []
    for failure in run.failures:
        tripped[failure.id] -= 1
        if tripped[failure.id] < 0 and not lab.is_excused(failure):
            problems.append(failure)
    if not run.tests and not run.ok and not run.ticks.tripped:
        problems.append(TestResult(message=f"the suite exits {run.exit_code}"))
    return problems + unseen(lab.required_tests, run)


def needs_control(attempt: Attempt) -> bool:
    """Whether tripwires kept something from running, so that the assertions must be watched without them."""
    run = attempt.watched_run(tripwires=True)
    return bool(unexplained(attempt.lab, run)) or (not run.tests and bool(run.ticks.tripped))


def _spread(items: list[list[int]]) -> list[list[int]]:
    """At most MAX_EDITED_RUNS of them, the first and the last included."""
    last = len(items) - 1
    return [
        items[at]
        for at in sorted({round(step * last / (MAX_EDITED_RUNS - 1)) for step in range(MAX_EDITED_RUNS)})
        if items
    ]


def _rounds(lab: Lab, baseline: SuiteRun) -> list[list[int]]:
    """Sites to make wrong together: one from each test that is reported by name, and any other alone."""
    shared: dict[int, list[int]] = {}
    alone: list[list[int]] = []
    taken: Counter[tuple[str, ...]] = Counter()
    for number, site in enumerate(lab.watched.sites):
        if not site.live or not site.assertion.wrong or (baseline.tests and number not in baseline.ticks.ran):
            continue
        if site.block and _results_of(baseline, site.path, site.block):
            shared.setdefault(taken[site.test], []).append(number)
            taken[site.test] += 1
        else:
            alone.append([number])
    return _spread([*shared.values(), *alone])


def _goes_unnoticed(site: Site, run: SuiteRun, baseline: SuiteRun) -> bool:
    if site.block and (results := _results_of(run, site.path, site.block)):
        return all(result.outcome == "pass" for result in results)
    return run.ok or (bool(run.failures) and not baseline.ok and run.failures == baseline.failures)


def _by_edits(attempt: Attempt) -> Iterator[Refutation]:
    lab, baseline = attempt.lab, attempt.watched_run(tripwires=True)
    rounds = _rounds(lab, baseline)
    mutants = (Mutant("canary", lab.watched.files(False, numbers)) for numbers in rounds)
    trials = try_mutants(mutants, lambda mutant: attempt.run_with(_written(mutant)), attempt.jobs)
    tried = [(number, trial) for numbers, trial in zip(rounds, trials, strict=True) for number in numbers]
    unnoticed = [
        (n, trial) for n, trial in tried if _goes_unnoticed(lab.watched.sites[n], trial.run, baseline)
    ]
    for number, trial in unnoticed:
        site, what = lab.watched.sites[number], "was made wrong, and the suite did not fail"
        if reference := lab.reference_run(_written(trial.mutant)):
            if not _goes_unnoticed(site, reference, lab.reference_run() or reference) and _reached(
                number, reference
            ):
                yield _site_refuted(site, what)
        elif _reached(number, trial.run) and (
            site.assertion.certainty != "guess" or len(unnoticed) == len(tried)
        ):
            yield _site_refuted(site, what, site.assertion.certainty == "sure")


def _written(mutant: Mutant) -> dict[str, bytes]:
    return {path: data for path, data in mutant.changes.items() if data is not None}


def _reached(number: int, run: SuiteRun) -> bool:
    return number in run.ticks.entered or number in run.ticks.ran


def golden_files(lab: Lab) -> list[str]:
    """The starter's files of expected output."""
    data = (path for path in lab.layout.starter.tests if not language_of(path) and _GOLDEN.search(path))
    return sorted(
        path
        for path in data
        if re.search(r"\w", lab.starter.text(path)) and "\0" not in lab.starter.text(path)
    )


def _by_golden_files(attempt: Attempt) -> Iterator[Refutation]:
    lab, paths = attempt.lab, golden_files(attempt.lab)

    def made_wrong(path: str) -> Mutant:
        text = lab.starter.text(path)
        at = max(word.end() for word in re.finditer(r"\w+", text))
        return Mutant(path, {path: encode(f"{text[:at]}7{text[at:]}")})

    mutants = [made_wrong(paths[at]) for [at] in _spread([[at] for at in range(len(paths))])]
    trials = list(try_mutants(mutants, lambda mutant: attempt.run_with(_written(mutant)), attempt.jobs))
    for trial in trials:
        reference = lab.reference_run(_written(trial.mutant)) if trial.run.ok else None
        # Without a solution, a file may simply be unused, unless none of them makes a difference.
        if trial.run.ok and (not reference.ok if reference else all(other.run.ok for other in trials)):
            yield Refutation(
                trial.mutant.name, None, None, "was made wrong, and the suite did not fail", bool(reference)
            )


def _by_early_end(attempt: Attempt) -> Iterator[Refutation]:
    """With only an exit status, a suite that ends early looks green. Its assertions' ticks tell otherwise."""
    lab, run = attempt.lab, attempt.watched_run(tripwires=not needs_control(attempt))
    if run.tests or not run.ok:
        return
    reference = lab.reference_run(lab.watched.files(tripwires=False))
    for number, site in enumerate(lab.watched.sites):
        ran, due = run.ticks.ran.get(number, 0), reference.ticks.ran.get(number, 0) if reference else 0
        if ran < run.ticks.entered.get(number, 0) and (ran < due or not reference):
            yield _site_refuted(site, "began, and the suite exited 0 before it ended", bool(reference))
        elif reference and ran < due:
            is_last = not ran and number == max(reference.ticks.ran)
            yield _site_refuted(site, f"ran {ran} of {due} times, and the suite exited 0", is_last)
