"""Rewriting test files so that each assertion reports when it runs, and if it takes a wrong answer."""

from collections.abc import Iterable
from dataclasses import dataclass

from greencheck_grader.syntax.languages import language_of, outline_of
from greencheck_grader.syntax.outline import ID, Assertion, Block, Edit, apply
from greencheck_grader.trees.tree import LINK, Tree, encode


@dataclass(frozen=True)
class Site:
    """An assertion, with where it stands."""

    path: str
    assertion: Assertion
    code: str
    test: tuple[str, ...]  # empty in a helper
    live: bool


class Watched:
    """Assertions and tests are known to the probes by their place in `sites` and `tests`."""

    def __init__(self, tree: Tree, paths: Iterable[str]) -> None:
        self._texts = {
            path: tree.text(path) for path in sorted(paths) if language_of(path) and tree[path].mode != LINK
        }
        self._outlines = {path: outline_of(path, text) for path, text in self._texts.items()}
        helpers = {name for outline in self._outlines.values() for name in outline.defined}
        self.sites: list[Site] = []
        self.tests: list[tuple[str, Block]] = []
        for path, outline in self._outlines.items():
            self.tests += [(path, block) for block in outline.blocks if not block.is_suite]
            for assertion in outline.assertions:
                if assertion.calls not in helpers:
                    around = outline.blocks_around(assertion.span[0])
                    test = around[-1].name if around and not around[-1].is_suite else ()
                    live = assertion.live and not any(block.may_fail for block in around)
                    self.sites.append(
                        Site(path, assertion, self._texts[path][slice(*assertion.span)], test, live)
                    )

    @property
    def has_wildcards(self) -> bool:
        languages = ((language_of(path), text) for path, text in self._texts.items())
        return any(
            language and language.wildcards and language.wildcards.search(text)
            for language, text in languages
        )

    def files(self, tripwires: bool) -> dict[str, bytes]:
        edits: dict[str, list[Edit]] = {}
        # The sign tells the probes whether an expected value may be a wildcard, which nothing contradicts.
        sign = "~" if self.has_wildcards else ""
        owners = [
            (site.path, f"{sign}{number}", site.assertion.watch) for number, site in enumerate(self.sites)
        ]
        if tripwires:
            owners += [(path, str(number), block.tripwire) for number, (path, block) in enumerate(self.tests)]
        for path, number, owned in owners:
            edits.setdefault(path, []).extend(
                edit._replace(text=edit.text.replace(ID, number)) for edit in owned
            )
        return {
            path: encode(apply(self._texts[path], [*self._outlines[path].preamble, *made]))
            for path, made in edits.items()
        }
