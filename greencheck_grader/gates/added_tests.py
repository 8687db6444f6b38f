from collections import Counter

from greencheck_grader.attempt import Attempt
from greencheck_grader.gates.gate import NEEDS_GREEN, Gate
from greencheck_grader.grade import Evidence, Verdict
from greencheck_grader.lab import Kind
from greencheck_grader.runs.results import TestId
from greencheck_grader.syntax.languages import tokens, without_comments
from greencheck_grader.syntax.watching import Watched
from greencheck_grader.text import count_of
from greencheck_grader.trees.tree import Tree

HINT = "Add a test, with an assertion, for a case that the starter's code gets wrong."


class AddedTests(Gate, frozen=True, kw_only=True):
    proves_the_solution = False  # a solution is usually production code alone

    def promise(self, lab_kind: Kind) -> str:
        ending = " and fails on the starter's" if lab_kind == "implement" else ""
        return f"You add a test that passes on your code{ending}."

    def judge(self, attempt: Attempt) -> Verdict:
        if not attempt.changed_tests:
            return _none("The tests are the starter's, with none added.")
        if not attempt.is_green:
            return NEEDS_GREEN
        if not attempt.own.run.tests:
            return _by_exit_status(attempt)
        given = [test.id for test in attempt.on_starter_tests.run.tests]
        names = Counter(test.name for test in attempt.own.run.passed) - Counter(test.name for test in given)
        hollow = _copied_or_empty(attempt)
        added = [test for test in attempt.own.run.passed if test.name in names and test not in hollow]
        if not added or len(attempt.own.run.tests) <= len(given):
            return _none("No new test checks anything that the starter's tests do not.")
        if attempt.lab.kind == "implement":
            passed_anyway = attempt.suite.run(attempt.own.tree.changed(attempt.revert.changes)).passed
            if not (telling := [test for test in added if test not in passed_anyway]):
                evidence = [Evidence(test.file or None, test=str(test)) for test in added]
                return _none("The added tests pass on the starter's code too.", evidence)
            return Verdict(
                "pass", f"{count_of(len(telling), 'added test')} failed on the starter's code, and passed."
            )
        return Verdict("pass", f"{count_of(len(added), 'added test')} passed.")


def _none(reason: str, evidence: list[Evidence] | None = None) -> Verdict:
    return Verdict("fail", reason, HINT, "no_tests_added", evidence or [])


def _by_exit_status(attempt: Attempt) -> Verdict:
    """Without names, an added test shows only as an added assertion or an added test file."""
    lab, own = attempt.lab, Watched(attempt.tree, attempt.roles.with_tests, attempt.roles.source)
    live = [sum(site.live for site in watched.sites) for watched in (own, lab.watched)]
    if live[0] > live[1] or (not live[1] and len(attempt.roles.tests) > len(lab.layout.starter.tests)):
        return Verdict(
            "pass", "The tests have grown, and pass. This runner does not say which fail on the starter."
        )
    if live[1]:
        return _none("The tests have no more assertions than the starter's.")
    return Verdict("skipped", "This runner does not name its tests, so added ones cannot be told apart.")


def _copied_or_empty(attempt: Attempt) -> set[TestId]:
    def body(tree: Tree, path: str, extent: tuple[int, int]) -> list[str]:
        return tokens(without_comments(path, tree.text(path))[slice(*extent)])

    own = Watched(attempt.tree, attempt.roles.with_tests, attempt.roles.source)
    given = [body(attempt.lab.starter, path, block.body) for path, block in attempt.lab.watched.tests]
    checking = {site.test for site in own.sites if site.live}
    hollow = [
        (path, block)
        for path, block in own.tests
        if body(attempt.tree, path, block.body) in given
        or (own.sites and checking.isdisjoint({(), block.name}))
    ]
    passed = attempt.own.run.passed
    return {
        test
        for test in passed
        for path, block in hollow
        if test.file in ("", path) and block.name == test.name
    }
