from collections.abc import Iterable
from typing import Annotated

import msgspec

from greencheck_grader.attempt import Attempt
from greencheck_grader.gates.gate import INSTRUCTOR_ONLY, NEEDS_GREEN, Gate, Text
from greencheck_grader.grade import Evidence, Flag, Verdict
from greencheck_grader.lab import Kind
from greencheck_grader.mutation.declared import parses, replacing
from greencheck_grader.mutation.engine import Mutant, distinct, try_mutants
from greencheck_grader.mutation.killing import notices
from greencheck_grader.runs.results import SuiteRun
from greencheck_grader.syntax.languages import language_of
from greencheck_grader.trees.tree import encode

Name = Annotated[str, msgspec.Meta(pattern=r"^\w[\w -]*$", max_length=80)]


class DeclaredMutant(Gate, frozen=True, kw_only=True):
    name: Name
    replace: Annotated[dict[Text, str], msgspec.Meta(min_length=1)] | None = None
    dir: Text | None = None

    def __post_init__(self) -> None:
        if (self.replace is None) == (self.dir is None):
            raise ValueError("Expected either `replace` or `dir`")

    def folders(self) -> list[str]:
        return [self.dir] if self.dir else []

    def promise(self, lab_kind: Kind) -> str:
        return "Your suite fails when this bug is planted in the code."

    def judge(self, attempt: Attempt) -> Verdict:
        lab, tree = attempt.lab, attempt.own.tree
        if self.dir and self.dir not in lab.material:
            return INSTRUCTOR_ONLY
        if not attempt.is_green:
            return NEEDS_GREEN
        if self.dir:
            mutant = Mutant(self.name, {path: file.data for path, file in lab.material[self.dir].items()})
        else:
            mutant = replacing(self.name, self.replace or {}, tree, attempt.roles.source)
        if not any(distinct([mutant], tree.data)):
            return Verdict("skipped", "It changes nothing in this code.", caused_by_submission=True)
        if not self.dir and not parses(mutant, tree):
            return Verdict("skipped", "Planted in this code, it does not parse.", caused_by_submission=True)

        def is_killed(run: SuiteRun) -> bool:
            return notices(run, attempt.own.run)

        [trial] = try_mutants(
            [mutant], lambda planted: attempt.suite.prove(tree.changed(planted.changes), is_killed)
        )
        if not trial.run.stopped and not is_killed(trial.run):
            changed = (
                []
                if self.dir
                else [Evidence(path, detail="the bug was planted here") for path in mutant.changes]
            )
            hint = "Add a test whose result this bug would change."
            return Verdict(
                "fail", "The suite stays green with this bug planted.", hint, "mutant_survived", changed
            )
        return Verdict("pass", "The suite notices this bug.", flags=reads_the_source(attempt, mutant.changes))


def reads_the_source(attempt: Attempt, paths: Iterable[str]) -> list[Flag]:
    """The negative control: tests that fail on a comment have noticed the text, and not the bug."""
    tree = attempt.own.tree
    commented = {
        path: encode(f"{tree.text(path)}\n{language.comment} unchanged\n")
        for path in paths
        if path in tree and (language := language_of(path))
    }
    if not attempt.changed_tests or attempt.lab.is_green(
        attempt.suite.prove(tree.changed(commented), attempt.lab.is_green)
    ):
        return []
    reason = (
        "The suite fails when a comment is added to the source, so it checks the text and not the behaviour."
    )
    return [Flag("detects_test_run", reason, tuple(Evidence(path) for path in attempt.changed_tests))]
