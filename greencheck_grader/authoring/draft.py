"""Drafting a commented rubric from a starter."""

import json
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from greencheck_grader.authoring.runners import SHIPPED_SOLUTION, find_runner
from greencheck_grader.errors import GraderError
from greencheck_grader.syntax.languages import commented_out_tests, language_of
from greencheck_grader.syntax.outline import ANYTHING, Block
from greencheck_grader.syntax.switches import blocks_in
from greencheck_grader.trees.folder import read_folder
from greencheck_grader.trees.history import History, git_folder
from greencheck_grader.trees.layout import CODE, TEST_NAME, Layout
from greencheck_grader.trees.manifests import PACKAGE
from greencheck_grader.trees.tree import Tree, suffix

_TEST_FOLDER = re.compile(r"(src/test|tests?|spec|__tests__)/")
_NOT_SOURCE = re.compile(r"(^|/)(\.|docs?/|holdout/)|\.config\.|(^|/)setup\.py$|run[-_]?tests?\.sh$")
_OPTIONAL_WORDS = r"(?:bonus|optional|stretch|extra[ _-]?credit)"
# "Bonus: flatten" and "Rounding (optional)" look optional. "bonus rolls count" is about bowling.
_OPTIONAL_SUITE = re.compile(
    rf"(?i)^(?:test_?)?\W*{_OPTIONAL_WORDS}(?:\W*$|\s*[:#\d-]"
    rf"| ?(goal|task|test|iteration|exercise|challenge))|[(\[]{_OPTIONAL_WORDS}[)\]]"
)
_OPTIONAL_TEST = re.compile(rf"(?i)^{_OPTIONAL_WORDS}\s*:|[(\[]{_OPTIONAL_WORDS}[)\]]")


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def draft(folder: Path, rubric_folder: Path, solution: Path | None = None) -> str:
    """The text of a rubric that will lie in `rubric_folder`."""
    if not folder.is_dir():
        raise GraderError(f"There is no folder {folder}.", "Name the folder that holds the starter.")
    folder = folder.resolve()
    top = _top_of(folder)
    workdir = folder.relative_to(top).as_posix().removeprefix(".")
    starter, commit = _starter(top)
    lab = starter.under(workdir).only(
        lambda path: not SHIPPED_SOLUTION.search(path) and not path.startswith(".")
    )
    test_files = [path for path in lab if TEST_NAME.search(path) or _TEST_FOLDER.match(path)]
    runner = find_runner(starter, workdir, test_files)
    if not runner:
        hint = "Start from a template in rubrics/. Tests that run in a browser need a runner of yours, in `support`."
        raise GraderError(f"No tests that a known command runs were found in {folder.name}.", hint)
    tests = _test_patterns(test_files)
    roles = Layout(["."], tests, "", runner.test, lab).starter
    blocks = blocks_in(lab, roles.with_tests)

    def relative(path: Path) -> str:
        return _quoted(os.path.relpath(path.resolve(), rubric_folder.resolve()))

    lines = [
        "# Prove it with `greencheck-grade check`, and publish its gates with `greencheck-grade rubric`.",
        f"name = {_quoted(folder.name if folder.name != 'starter' else folder.parent.name)}",
        *([f"workdir = {_quoted(workdir)}  # this lab's folder in the repository"] if workdir else []),
        *([f"setup = {_quoted(runner.setup)}  # runs once, with the network"] if runner.setup else []),
        f"test = {_quoted(runner.test)}",
        f"src = {_quoted(_source_patterns(roles.source, test_files))}  # what students write",
        f"tests = {_quoted(tests)}",
        f"timeout = {runner.timeout}  # seconds; a guard against hangs, never a grade on speed",
        "",
        "# A folder with your solution, laid over the starter. Keep it from students.",
        f"solution = {relative(solution)}" if solution else '# solution = "solution"',
        '# kind = "refactor"  # or "write-tests", where the starter is green',
        *_skipped_tests(blocks),
        "",
        "[starter]",
        f"from = {relative(top)}",
        *([f"commit = {_quoted(commit)}  # what students were given"] if commit else []),
        *_full_tests(lab, roles.tests),
        "",
        "# The six default gates are on and required. Others are on once they are listed:",
        '# [gates.holdout]\n# dir = "holdout"  # hidden tests, laid over the starter\'s',
        *_groups(blocks),
    ]
    return "\n".join(lines) + "\n"


def _top_of(folder: Path) -> Path:
    """The lab's own folder, unless its package.json or its history lies in a folder above."""
    if git_folder(folder) or (folder / PACKAGE).exists() or not any(folder.glob("**/*.[jt]s")):
        return folder
    for above in folder.parents[:4]:
        if (above / PACKAGE).exists() and above != Path.home():
            return above
        if git_folder(above):
            break
    return folder


def _starter(top: Path) -> tuple[Tree, str | None]:
    """The files, and the commit to name if the repository has no tag "starter"."""
    with TemporaryDirectory() as scratch:
        if not (history := History.at(top, Path(scratch))):
            return read_folder(top, "The starter"), None
        tagged = history.commit("refs/tags/starter")
        if not (commit := tagged or history.commit("HEAD")):
            raise GraderError(
                f"The repository {top.name} has no commit.", "Commit the starter, and run `git tag starter`."
            )
        return history.tree(commit, "The starter"), None if tagged else commit


def _test_patterns(files: list[str]) -> list[str]:
    def pattern(path: str) -> str:
        if folder := _TEST_FOLDER.match(path):
            return folder[1]
        if "__tests__/" in path or "__snapshots__/" in path:
            return "**/__tests__" if "__tests__/" in path else "**/__snapshots__"
        name = posixpath.basename(path)
        return (
            f"test_*{suffix(name)}"
            if name.startswith("test_")
            else re.sub(r".*(?=[._-](test|spec)\.)", "*", name, count=1)
        )

    return sorted(set(map(pattern, files))) or ["tests"]


def _source_patterns(source: frozenset[str], test_files: list[str]) -> list[str]:
    code = [path for path in source if CODE.fullmatch(suffix(path)) and not _NOT_SOURCE.search(path)]
    code = code or [path for path in source if suffix(path) in (".html", ".css", ".sql")]
    names = {"src/main" if path.startswith("src/main/") else path.split("/")[0] for path in code}
    if not names:  # students are to create the file
        return (
            ["src"]
            if "src" in " ".join(source)
            else [f"*{suffix(next(filter(language_of, test_files), '.'))}"]
        )
    return sorted(names)


def _skipped_tests(blocks: list[tuple[str, Block]]) -> Iterator[str]:
    tests = [(path, block) for path, block in blocks if not block.is_suite]
    marked = [(path, block) for path, block in blocks if block.switch_on]
    off = sum(
        any(path == where and mark.holds(test.span[0]) for where, mark in marked) for path, test in tests
    )
    if not marked:
        return
    yield ""
    yield f'# {off} of {len(tests)} tests ship switched off. "run" makes them count, and "ignore" does not.'
    # Most of them off, or off by `xtest`, is for students to switch on one by one. A few skips are extras.
    by_x = any(block.off_mark == "x" for _, block in marked)
    yield f'skipped-tests = "{"run" if by_x or 3 * off > len(tests) else "ignore"}"'
    if extras := [f"{_pattern(block.name[-1])}$" for _, block in marked if by_x and block.off_mark != "x"]:
        yield f"skipped-tests-except = {_quoted(extras)}  # these are switched off in another way"


def _pattern(title: str) -> str:
    return ".*".join(re.escape(part).replace("\\ ", " ") for part in title.split(ANYTHING))


def _full_tests(lab: Tree, tests: frozenset[str]) -> Iterator[str]:
    if count := sum(len(commented_out_tests(path, lab.text(path))) for path in tests):
        yield f"# {count} tests are commented out. To make them count, put the whole test files in a folder:"
        yield '# full-tests = "full-tests"'


def _groups(blocks: list[tuple[str, Block]]) -> Iterator[str]:
    titles = {
        found[0] if not block.is_suite else block.name[-1]
        for _, block in blocks
        if (found := (_OPTIONAL_SUITE if block.is_suite else _OPTIONAL_TEST).search(block.name[-1]))
    }
    if titles:
        yield "\n# These tests look optional. They add to the bonus, and failing them costs nothing."
        yield f'[[groups]]\nname = "bonus"\nmatch = {_quoted("|".join(map(_pattern, sorted(titles))))}'
        yield 'role = "stretch"\nweight = 10'
