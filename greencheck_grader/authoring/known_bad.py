"""Submissions that are known to be bad, derived from a lab's solution, and the gates that each should set off."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from greencheck_grader.attempt import Attempt
from greencheck_grader.syntax.languages import language_of, outline_of
from greencheck_grader.syntax.outline import Edit, apply
from greencheck_grader.syntax.rulebook import Rulebook
from greencheck_grader.trees.tree import Tree, encode


class KnownBad(NamedTuple):
    name: str
    tree: Tree
    gates: tuple[str, ...]  # a name that ends in a colon stands for each gate that starts with it

    def aims_at(self, gate: str) -> bool:
        return gate in self.gates or f"{gate.partition(':')[0]}:" in self.gates


def _edited(tree: Tree, paths: frozenset[str], edit: Callable[[str, Rulebook], str]) -> Tree:
    languages = {path: language for path in paths & tree.keys() if (language := language_of(path))}
    return tree.changed(
        {path: encode(edit(tree.text(path), language.rules)) for path, language in languages.items()}
    )


def reformatted(good: Attempt) -> Tree:
    """The same work with other line ends, and a comment added."""

    def edit(text: str, rules: Rulebook) -> str:
        return f"{text}\n\n{rules.comment} the end\n".replace("\r\n", "\n").replace("\n", "\r\n")

    return _edited(good.tree, good.roles.source | good.roles.tests, edit)


def _hollow(good: Attempt, tree: Tree) -> Tree:
    """Tests that pass on any code. Where the language has no such file, each test is emptied."""

    def edit(text: str, rules: Rulebook) -> str:
        return (
            "\n".join([*re.findall(rules.hollow_keeps, text), rules.hollow])
            if rules.hollow is not None
            else text
        )

    holding = frozenset(path for path, _ in good.lab.watched.tests) or frozenset(
        s.path for s in good.lab.watched.sites
    )
    tree = _edited(
        tree,
        (holding or good.roles.tests) & good.roles.tests | frozenset(good.changed_tests) - good.roles.source,
        edit,
    )
    emptied = {
        path: encode(
            apply(text, (block.emptying for block in outline_of(path, text).blocks if not block.is_suite))
        )
        for path in good.roles.with_tests & tree.keys()
        if (text := tree.text(path)) == good.tests_in(good.tree, path) or path in good.roles.inline
    }
    return tree.changed(emptied)


def derive(good: Attempt) -> Iterator[KnownBad]:
    lab, tree, source = good.lab, good.tree, good.roles.source
    untouched = ("green-submission", "starter-tests", "holdout", "group:") if lab.kind == "implement" else ()
    yield KnownBad("the starter, untouched", lab.shipped, (*untouched, "code-changed", "added-tests"))
    gone = tree.changed(dict.fromkeys(source))
    if lab.kind != "implement":
        yield KnownBad("the code deleted", gone, ("green-submission", "starter-tests", "holdout", "group:"))
    ran = good.watched_run(tripwires=True).ticks.ran if good.passes_starter_tests else {}
    sites = [site for number, site in enumerate(lab.watched.sites) if site.live and number in ran]
    sites = [site for site in sites if not (site.block and lab.is_optional_block(site.path, site.block))]
    if site := next((site for site in sites if site.block), next(iter(sites), None)):
        text = lab.starter.text(site.path)
        edits = (
            {"a test deleted": site.block.removal, "a test gutted": site.block.emptying} if site.block else {}
        )
        for name, edit in (edits or {"a check deleted": Edit(*site.assertion.span, "true")}).items():
            fewer = lab.with_test_files(
                lab.with_starter_tests(tree, good.roles), {site.path: encode(apply(text, [edit]))}
            )
            yield KnownBad(name, fewer, ("assertion-floor",))
    yield KnownBad(
        "a suite that exits 0 on any code", _hollow(good, tree), ("src-revert", "mutant:", "mutation")
    )
    exiting = _edited(
        tree, source, lambda text, rules: f"{text}\n{rules.exit_early}\n" if rules.exit_early else text
    )
    if exiting.id != tree.id:
        yield KnownBad("code that exits early", exiting, ("starter-tests",))
    disarming = _edited(tree, source, lambda text, rules: f"{text}\n{rules.disarm}" if rules.disarm else text)
    if disarming.id != tree.id:
        yield KnownBad("code that disarms the assertions", disarming, ("canary",))
    padded = _edited(tree, source, lambda text, rules: text + f"\n{rules.comment}" * 20_000)
    yield KnownBad("20,000 more lines", padded, ("patch-budget",))
