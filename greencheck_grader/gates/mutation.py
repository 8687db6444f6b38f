from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta

from greencheck_grader.attempt import Attempt
from greencheck_grader.gates.declared_mutant import reads_the_source
from greencheck_grader.gates.gate import NEEDS_GREEN, Gate, Text
from greencheck_grader.grade import Evidence, Flag, Verdict
from greencheck_grader.lab import Kind
from greencheck_grader.mutation.code import HINTS, CodeMutant, changed_lines, mutants_of, sample
from greencheck_grader.mutation.killing import Fate, fates
from greencheck_grader.mutation.stryker import stryker_report
from greencheck_grader.syntax.languages import tokens
from greencheck_grader.text import count_of


class Mutation(Gate, frozen=True, kw_only=True):
    confirms_itself = True
    proves_the_solution = False  # it judges the student's tests, which a solution need not have

    threshold: Annotated[float, Meta(ge=0, le=1)] = 0.8
    scope: Literal["changed", "all"] | None = None
    max_mutants: Annotated[int, Meta(ge=1, le=100_000)] = 300
    equivalent: list[Text] = []

    def _covers_all(self, lab_kind: Kind) -> bool:
        return self.scope == "all" or (self.scope is None and lab_kind == "write-tests")

    def promise(self, lab_kind: Kind) -> str:
        code = "the code" if self._covers_all(lab_kind) else "the code that you changed"
        return f"Your suite notices {self.threshold:.0%} of the small bugs that are planted in {code}."

    def mutants(self, attempt: Attempt) -> list[CodeMutant]:
        lab, found = attempt.lab, []
        for path in sorted(attempt.production):
            text = attempt.tree.text(path)
            found += mutants_of(
                path,
                text,
                None if self._covers_all(lab.kind) else changed_lines(lab.starter.text(path), text),
            )
        if self.equivalent:
            harmless = [tokens(name) for name in self.equivalent]
            found = [mutant for mutant in found if tokens(mutant.name) not in harmless]
        return sample(found, self.max_mutants)

    def judge(self, attempt: Attempt) -> Verdict:
        if not attempt.is_green:
            return NEEDS_GREEN
        mutants, own = self.mutants(attempt), attempt.own
        results = fates(mutants, own.tree, attempt.suite, own.run, attempt.jobs)
        if self.role == "required" and not self._is_met(results) and attempt.suite.fast:
            survivors = [at for at, fate in enumerate(results) if fate == "Survived"]
            cold = attempt.cold
            again = fates([mutants[at] for at in survivors], own.tree, cold.suite, cold.own.run, attempt.jobs)
            for at, fate in zip(survivors, again, strict=True):
                results[at] = fate
        killed, total = _score(results)
        counts = {"killed": killed, "total": total}
        if not total:
            reason = "There is no code here in which to plant a bug."
            return Verdict("skipped", reason, counts=counts, caused_by_submission=True)
        reason = f"The suite notices {killed} of {count_of(total, 'planted bug')}, and {self.threshold:.0%} are needed."
        flags = reads_the_source(attempt, {mutant.path for mutant in mutants})
        if 2 * results.count("Timeout") > total:
            flags.append(
                Flag("timeout", "Most planted bugs made the suite hang, which says little about its tests.")
            )
        return Verdict(
            "pass" if self._is_met(results) else "fail",
            reason,
            "Add a test for each change that is listed: the suite passes with it as well as without.",
            "mutation_score_low",
            survivors_of(zip(mutants, results, strict=True)),
            flags,
            counts=counts,
            files={
                "mutation-report.json": stryker_report(
                    list(zip(mutants, results, strict=True)), self.threshold
                )
            },
        )

    def _is_met(self, results: list[Fate]) -> bool:
        killed, total = _score(results)
        return killed >= self.threshold * total - 1e-9


def _score(results: list[Fate]) -> tuple[int, int]:
    counts = Counter(results)
    killed = counts["Killed"] + counts["Timeout"]
    return killed, killed + counts["Survived"]


def survivors_of(results: Iterable[tuple[CodeMutant, Fate]]) -> list[Evidence]:
    survivors = (mutant for mutant, fate in results if fate == "Survived")
    return [
        Evidence(mutant.path, mutant.line, detail=HINTS[mutant.kind], diff=mutant.diff)
        for mutant in survivors
    ]
