"""Rewriting test files so that each assertion reports when it runs, and if it takes a wrong answer."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from greencheck_grader.once import Memo
from greencheck_grader.syntax.inline import inline_spans
from greencheck_grader.syntax.languages import language_of, outline_of, tokens
from greencheck_grader.syntax.outline import FILE, ID, Assertion, Block, Edit, apply
from greencheck_grader.trees.tree import LINK, Tree, encode


@dataclass(frozen=True)
class Site:
    """An assertion, with where it stands."""

    path: str
    assertion: Assertion
    code: str
    block: Block | None  # None in a helper
    live: bool

    @property
    def wording(self) -> str:
        """Its code, whatever the layout."""
        return " ".join(tokens(self.code))

    @property
    def test(self) -> tuple[str, ...]:
        return self.block.name if self.block else ()


class Watched:
    """Assertions and tests are known to the probes by their place in `sites` and `tests`."""

    def __init__(self, tree: Tree, paths: Iterable[str], source: Collection[str] = ()) -> None:
        """In the `source` files among the `paths`, only inline tests are watched."""
        self._texts = {
            path: tree.text(path) for path in sorted(paths) if language_of(path) and tree[path].mode != LINK
        }
        self._outlines = {path: outline_of(path, text) for path, text in self._texts.items()}
        helpers = {name for outline in self._outlines.values() for name in outline.defined}
        self._files: Memo[dict[str, bytes]] = Memo()
        self.sites: list[Site] = []
        self.tests: list[tuple[str, Block]] = []
        for path, outline in self._outlines.items():
            text = self._texts[path]
            spans = inline_spans(path, text) if path in source else [(0, len(text))]
            self.tests += [(path, block) for block in outline.blocks if not block.is_suite]
            for assertion in outline.assertions:
                start, end = assertion.span
                if assertion.calls not in helpers and any(low <= start < high for low, high in spans):
                    around = outline.blocks_around(start)
                    test = around[-1] if around and not around[-1].is_suite else None
                    live = assertion.live and not any(block.may_fail for block in around)
                    self.sites.append(Site(path, assertion, text[start:end], test, live))

    @property
    def paths(self) -> list[str]:
        return list(self._texts)

    @property
    def has_wildcards(self) -> bool:
        languages = ((language_of(path), text) for path, text in self._texts.items())
        return any(language and re.search(language.rules.wildcards, text) for language, text in languages)

    def files(self, tripwires: bool, wrong: Collection[int] = ()) -> dict[str, bytes]:
        """The watched files, with the expectations of the `wrong` sites edited."""
        return self._files.get((tripwires, *wrong), lambda: self._edited(tripwires, wrong))

    def _edited(self, tripwires: bool, wrong: Collection[int]) -> dict[str, bytes]:
        edits: dict[str, list[Edit]] = {}
        # The sign tells the probes that an expected value may be a wildcard, which nothing contradicts.
        sign = "~" if self.has_wildcards else ""
        for number, site in enumerate(self.sites):
            language = language_of(site.path)
            name = f"{sign if language and language.outline else ''}{number}"
            edits.setdefault(site.path, []).extend(_filled(site.assertion.watch, ID, name))
            if number in wrong and site.assertion.wrong:
                edits[site.path].append(site.assertion.wrong)
        for number, (path, block) in enumerate(self.tests if tripwires else ()):
            if block.tripwire:
                edits.setdefault(path, []).extend(_filled(block.tripwire, ID, str(number)))
        return {
            path: encode(
                apply(self._texts[path], _filled([*self._outlines[path].preamble, *made], FILE, str(number)))
            )
            for number, (path, made) in enumerate(sorted(edits.items()))
        }


def _filled(edits: Iterable[Edit], mark: str, value: str) -> list[Edit]:
    return [edit._replace(text=edit.text.replace(mark, value)) for edit in edits]
