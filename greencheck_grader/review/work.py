"""What the student wrote, what the lab gave them, and how a flag points at a line."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from greencheck_grader.attempt import Attempt
from greencheck_grader.grade import MAX_EVIDENCE, Evidence, Finding, Flag
from greencheck_grader.lab import Lab
from greencheck_grader.once import once
from greencheck_grader.review.source import Source, read
from greencheck_grader.text import one_line
from greencheck_grader.trees.tree import Tree, suffix

_RUN_AS_A_SCRIPT = re.compile(
    r"""(?x) \s* if\b (?!.*(\|\||\bor\b|\bnot\b|!=)) .{0,80} ( __name__\ *==\ *.__main__ | require\.main\ *==
    | ==\ *require\.main | !module\.parent | import\.meta\.(url|main|filename) | __FILE__ )"""
)
_PRINTS_OR_CHECKS = re.compile(r"\s*(console\.|print|puts\b|p |assert|fmt\.Print|System\.out)")
_SAMPLE = re.compile(r"""(?:const |let |var )?(\w+) ?= ?[\[{("']""")
_TEST_MODULE = re.compile(r"#\[cfg\(test\)\]\s{0,80}(?:pub )?mod (\w+);")


@dataclass(frozen=True)
class Written:
    """A file of the submission, with the lines that the starter does not have."""

    source: Source
    new: frozenset[int]
    has_tested_main: bool  # tests in another language can only reach the code through its `main`

    def new_lines(self) -> Iterator[tuple[int, str]]:
        return ((number, self.source.lines[number - 1]) for number in sorted(self.new))

    @once
    def demo(self) -> set[int]:
        """The lines that run only when the file is started by hand."""
        source = self.source
        if self.has_tested_main:
            return set()
        guards = [number for number, line in self.new_lines() if _RUN_AS_A_SCRIPT.match(line)]
        lines = {number for guard in guards for number in source.block(guard)}
        mains = [function for function in source.functions if function.name == "main"]
        callers = (source.function_at(token.start) for token in source.tokens if token.code == "main")
        if mains and all(caller is None or caller.name == "main" for caller in callers):
            for main in mains:
                lines.update(range(source.line_at(main.start), source.line_at(main.end) + 1))
        return lines

    def trials(self, called_by_tests: set[str]) -> set[int]:
        """Lines that print or check a tested function's answer, and the sample data that only they use."""
        source, uses = self.source, self.source.lines_with
        defined = {function.name for function in source.functions}
        defined.update(re.findall(r"\b(?:const|let|var) (\w+) =", source.text))
        calling = {line for name in defined & called_by_tests for line in uses.get(name, ())}
        firsts = (line for line in calling if _PRINTS_OR_CHECKS.match(source.lines[line - 1]))
        trials = {line for first in firsts for line in source.block(first, 20)}
        samples = {found[1]: first for first, line in self.new_lines() if (found := _SAMPLE.match(line))}
        for name, first in samples.items():
            elsewhere = [line for line in uses.get(name, ()) if line != first]
            if elsewhere and all(line in trials or line in self.demo for line in elsewhere):
                trials.update(source.block(first))
        return trials


def quoting(source: Source, line: int, detail: str) -> Evidence:
    return Evidence(source.path, line, detail=f"`{one_line(source.lines[line - 1].strip(), 120)}` {detail}")


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def is_text(tree: Tree, path: str) -> bool:
    return b"\0" not in (tree.data(path) or b"\0")[:8000]


def written(attempt: Attempt, paths: Iterable[str]) -> list[Written]:
    lab, tree = attempt.lab, attempt.tree
    tested = {_family(path) for path in lab.layout.starter.tests}
    files = []
    for path in sorted(paths):
        if tree.data(path) != lab.starter.data(path) and is_text(tree, path):
            source = read(path, tree.text(path))
            old = {"", *map(_squeezed, read(path, lab.starter.text(path)).lines)}
            new = (number for number, line in enumerate(source.lines, 1) if _squeezed(line) not in old)
            files.append(Written(source, frozenset(new), bool(tested) and _family(path) not in tested))
    return files


def written_code(attempt: Attempt) -> list[Written]:
    """The production files that the student added or changed."""
    rust = [path for path in attempt.production if suffix(path) == ".rs"]
    test_modules = {name for path in rust for name in _TEST_MODULE.findall(attempt.tree.text(path))}
    tests = {path for path in rust if not test_modules.isdisjoint(path.removesuffix(".rs").split("/")[1:])}
    return written(attempt, (path for path in attempt.production - tests if suffix(path) != ".md"))


def production_of(lab: Lab, tree: Tree) -> list[str]:
    roles = lab.layout.roles(tree)
    return sorted(roles.source | lab.layout.helpers(tree, roles))


def instructors_code(lab: Lab) -> list[Source]:
    """The starter's and the solution's production code. What they do, a student may do too."""

    def sources() -> list[Source]:
        trees = [lab.starter, *([lab.solved] if lab.solved else [])]
        files = ((tree, path) for tree in trees for path in production_of(lab, tree))
        return [read(path, tree.text(path)) for tree, path in files if is_text(tree, path)]

    found: list[Source] = lab.shared.get(instructors_code, sources)
    return found


def findings(code: str, reason: str, evidence: Sequence[Evidence]) -> list[Finding]:
    return [Finding(Flag(code, reason, tuple(evidence[:MAX_EVIDENCE])))] if evidence else []


def _squeezed(line: str) -> str:
    return "".join(line.replace('"', "'").split()).rstrip(";")


def _family(path: str) -> str:
    return re.sub(r"^\.[cm]?[jt]sx?$", ".js", re.sub(r"^\.(cc|cpp|cxx|h|hpp)$", ".c", suffix(path)))
