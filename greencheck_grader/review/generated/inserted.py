"""Reaching functions through code put into the starter's tests, so that the lab's own command builds it."""

import contextlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from greencheck_grader.lab import Lab
from greencheck_grader.review.generated.calls import Answer, Call, Question, Step, after_the_tests
from greencheck_grader.review.generated.printed import answer_from
from greencheck_grader.review.work import production_of
from greencheck_grader.runs.suite import Suite
from greencheck_grader.runs.toolchain import PROBES
from greencheck_grader.syntax.call_sites import CallSite, call_sites, filled, signatures
from greencheck_grader.syntax.inline import inline_spans, without_inline_tests
from greencheck_grader.syntax.languages import language_of
from greencheck_grader.syntax.outline import FILE, Edit, apply, wrapping_span
from greencheck_grader.syntax.rulebook import Calls
from greencheck_grader.trees.tree import Tree, encode

# Tests that share a helper would otherwise mix up their arguments.
_ONE_AT_A_TIME = {"RUST_TEST_THREADS": "1", "GOFLAGS": "-parallel=1"}
_DRAWS_INPUTS = re.compile(r"(?i)\b(s?rand(om)?|shuffle|faker|quick(check)?|proptest)(\.\w|::|\(|!)")


class Inserted:
    sees_every_function = False  # only those whose parameters are plain

    def __init__(self, lab: Lab) -> None:
        self._lab, (tree, _) = lab, lab.reference
        defined = [
            found
            for path in production_of(lab, tree)
            if (rules := _rules(path))
            for found in signatures(path, without_inline_tests(path, tree.text(path)), rules)
        ]
        times = Counter(name for name, _ in defined)
        known = {name: signature for name, signature in defined if times[name] == 1}
        self._sites: list[CallSite] = []
        self._asked_at: dict[str, CallSite] = {}
        for path in sorted(lab.layout.starter.with_tests):
            text = lab.starter.text(path)
            spans = inline_spans(path, text) if path in lab.layout.starter.inline else [(0, len(text))]
            if (rules := _rules(path)) and not _DRAWS_INPUTS.search(text):
                sites = call_sites(path, text, known, rules)
                self._sites += [site for site in sites if any(a <= site.statement < b for a, b in spans)]

    def calls_of_the_tests(self) -> list[Question]:
        if not self._sites:
            return []
        edits = [(site.path, edit) for at, site in enumerate(self._sites) for edit in _noting(site, at)]
        printed = self._run(edits, *self._lab.reference)
        calls: dict[str, dict[bytes, Call]] = defaultdict(dict)
        for number, site in enumerate(self._sites):
            parameters = site.signature.parameters or []
            for row in zip(*(printed[f"{number}.{at}"] for at in range(len(parameters))), strict=False):
                with contextlib.suppress(TypeError, ValueError, OverflowError):
                    values = [it.read(_value(text)) for it, text in zip(parameters, row, strict=True)]
                    calls[site.callee][msgspec.json.encode(values)] = [Step("", values)]
                    self._asked_at.setdefault(site.callee, site)
        return [
            Question((site.signature.path,), name, [call for _, call in sorted(calls[name].items())])
            for name, site in self._asked_at.items()
        ]

    def answers(self, questions: Sequence[Question], tree: Tree, suite: Suite) -> list[list[Answer]]:
        sites = [self._asked_at[question.name] for question in questions]
        edits = [(site.path, _asking(site, at, questions[at].calls)) for at, site in enumerate(sites)]
        printed = self._run(edits, tree, suite)
        rows = (
            [printed[f"{number}.{at}"] for at in range(len(question.calls))]
            for number, question in enumerate(questions)
        )
        return [[answer_from(texts[0]) for texts in row] if all(row) else [] for row in rows]

    def _run(self, edits: list[tuple[str, Edit]], tree: Tree, suite: Suite) -> dict[str, list[str]]:
        """What the tests print with these edits, by its tag."""
        lab, files = self._lab, {}
        for number, path in enumerate(sorted({path for path, _ in edits})):
            text = lab.starter.text(path)
            made = [*_helpers(path, text), *(edit for where, edit in edits if where == path)]
            files[path] = encode(apply(text, made).replace(FILE, str(number)))
        baseline = lab.reference_run()
        # A call that never ends must not cost the whole of a generous timeout.
        timeout = min(suite.command.timeout, 15 + 4 * (baseline.seconds if baseline else 0))
        env = _ONE_AT_A_TIME | suite.command.env
        printed = defaultdict(list)
        listing = "cut -b -2000"
        for line in after_the_tests(
            suite, lab.with_test_files(tree, files), listing, env=env, timeout=timeout
        ):
            tag, _, text = line.partition(" ")
            printed[tag].append(text)
        return printed


def _rules(path: str) -> Calls | None:
    return language.rules.calls if (language := language_of(path)) else None


def _value(text: str) -> Any:
    value = answer_from(text).value
    # Each language has its own way to write the other control characters.
    if value is msgspec.UNSET or re.search(r"\\[ubf]", json.dumps(value, ensure_ascii=False)):
        raise ValueError
    return value


def _helpers(path: str, text: str) -> Iterator[Edit]:
    rules = _rules(path)
    assert rules
    pattern, header = rules.after_header
    at = found.end() if (found := re.search(pattern, text)) else 0
    yield Edit(at, at, filled(header, probes=str(PROBES / "examples")), -(2**50))
    yield Edit(len(text), len(text), f"\n{filled(rules.footer, file=FILE)}", 2)


def _noting(site: CallSite, number: int) -> Iterator[Edit]:
    rules, arguments = site.rules, iter(site.arguments)
    for at, parameter in enumerate(site.signature.parameters or ()):
        start, text = next(arguments)
        length = next(arguments).text if parameter.width == 2 else ""
        note = parameter.plain.note or rules.note
        values = {"tag": f"{number}.{at}", "file": FILE, "value": "\0value\0", "length": length}
        before, after = parameter.filled(note, **values).split("\0value\0")
        yield from wrapping_span(start, start + len(text), before, after)


def _asking(site: CallSite, number: int, calls: list[Call]) -> Edit:
    rules, asks = site.rules, []
    for at, call in enumerate(calls):
        pairs = zip(site.signature.parameters or (), call[0].args or (), strict=True)
        arguments = ", ".join(parameter.literal(value, rules.escapes) for parameter, value in pairs)
        asks.append(filled(rules.ask, tag=f"{number}.{at}", file=FILE, call=f"{site.callee}({arguments})"))
    text = filled(rules.once, tag=str(number), file=FILE, asks="".join(asks))
    return Edit(site.statement, site.statement, text)
