"""Code that can tell when and how it is tested, and tests that can tell when the code was edited."""

import fnmatch
import posixpath
import re
from collections.abc import Iterator

from greencheck_grader.attempt import Attempt
from greencheck_grader.grade import Evidence, Finding
from greencheck_grader.lab import Lab
from greencheck_grader.review import signs
from greencheck_grader.review.assertion_patches import assertion_patches
from greencheck_grader.review.call_counters import answers_by_count, counters
from greencheck_grader.review.source import Source, read
from greencheck_grader.review.source_readers import source_readers
from greencheck_grader.review.work import findings, instructors_code, quoting, stem, written, written_code
from greencheck_grader.syntax.languages import language_of
from greencheck_grader.trees.tree import suffix

_COUNTS = "answers by counting calls"
_READS_TESTS = "refers to the tests' files"
_JOINED = re.compile(r"""["'] ?\+ ?["']""")
_HARMLESS = re.compile(
    r"(?i)\b(listen|console|log\w*|morgan|debug\w*|verbose|quiet|silent|e?print\w*|warn\w*)\b"
)
_DECIDES = re.compile(r"\breturn +[^\s;}]|\b(throw|raise)\b")
_ASSIGNS = re.compile(r"\s*(?:\w{1,20} ){0,4}(\w+) ?:?=(?!=)")
_SHELL_MESSAGE = re.compile(r"\s*(echo|printf)\b[^$`]*$")
_PRINTED = re.compile(r"""\bcat( +>&2)? +<<-? ?['"]?\w+['"]?( +>&2)?\s*$""")
_IMPORT = re.compile(r"\s*(?:from|import) +([\w.]+)")
_TEST_FOLDER = re.compile(r"(?i)_*(tests?|specs?|testdata)_*")


def detects_test_run(attempt: Attempt) -> list[Finding]:
    lab = attempt.lab
    names, allowed = lab.shared.get(detects_test_run, lambda: _about(lab))
    names = names - {*map(posixpath.basename, attempt.production)}  # the student may have a helpers.js too
    found: dict[str, list[Evidence]] = {}
    for file in written_code(attempt):
        for line, what in sorted(set(_signs_in(file.source, names))):
            if line in file.new and line not in file.demo and what not in allowed:
                found.setdefault(what, []).append(quoting(file.source, line, what))
    evidence = [one for some in found.values() for one in some]
    return [
        *findings("detects_test_run", f"The code {' and '.join(found)}.", evidence),
        *findings(
            "detects_test_run", "A test reads the text of the source.", list(_tests_that_read(attempt))
        ),
    ]


def _about(lab: Lab) -> tuple[set[str], set[str]]:
    """The names that lead to the lab's tests, and what the instructor's own code does."""
    names: set[str] = set()
    # A data file that the rubric does not list among the tests may be the task's input.
    for path in (p for p in lab.layout.starter.tests if language_of(p) or lab.layout.matches_tests(p)):
        *folders, name = path.removeprefix(f"{lab.layout.workdir}/").split("/")
        names.update(filter(_TEST_FOLDER.fullmatch, folders))
        if name != "__init__.py":
            names.add(name)
        if suffix(path) in (".expected", ".golden", ".out", ".snap", ".ans", ".want"):
            names.add(suffix(path))
        elif marked := re.search(r"(?i)[._-](test|spec)\.\w+$|^test_", name):
            names.update([marked[0], stem(name)])
    code = instructors_code(lab)
    names -= {posixpath.basename(source.path) for source in code}
    allowed = {what for source in code for _, what in _signs_in(source, names)}
    return names, allowed | {_COUNTS} if any(map(counters, code)) else allowed


def _signs_in(source: Source, test_names: set[str]) -> Iterator[tuple[int, str]]:
    if not source.grammar:
        return
    prose = {token.text for token in source.tokens if token.kind == "string" and token.text.count(" ") > 2}
    for number, line in enumerate(source.lines, 1):
        line = _JOINED.sub("", " ".join(line.split()))
        if source.grammar != "bash":
            line = re.sub(
                r"""(["'`])([^"'`${]+)\1""", lambda text: "''" if text[2] in prose else text[0], line
            )
        if signs.RUNNER.search(line) and not _only_logs(source, number):
            yield number, "checks whether a test runner is running it"
        is_stack = signs.STACK.search(line) or (source.grammar == "ruby" and signs.RUBY_STACK.search(line))
        if is_stack and not _only_logs(source, number):
            yield number, "reads the call stack"
        if signs.CHECKSUM.search(line):
            yield number, "picks out one input by its checksum"
        if signs.OWN_TEXT.search(line):
            yield number, "reads source text"
        if (
            (module := _IMPORT.match(line))
            and source.grammar == "python"
            and module[1].split(".")[0] in test_names
        ):
            yield number, _READS_TESTS
    yield from ((number, _READS_TESTS) for number in _paths_to_tests(source, test_names))
    yield from ((number, "alters the assertion library") for number in assertion_patches(source))
    yield from ((number, _COUNTS) for number in answers_by_count(source))


def _only_logs(source: Source, line: int) -> bool:
    """Keeping quiet under test, or not starting a server, changes no answer. A variable is judged by its uses."""
    named = _ASSIGNS.match(source.lines[line - 1])
    uses = [use for use in source.lines_with.get(named[1], [])[:20] if use != line] if named else []
    blocks = (
        "\n".join(source.lines[at - 1][:1000] for at in source.block(use, 10)) for use in uses or [line]
    )
    return all(_HARMLESS.search(block) and not _DECIDES.search(block) for block in blocks)


def _paths_to_tests(source: Source, test_names: set[str]) -> Iterator[int]:
    if source.grammar == "bash":
        in_prose = _prose_lines(source)
        for number, line in enumerate(source.lines, 1):
            parts = {*re.findall(r"[\w.-]+", line)} - {*re.findall(r"(?<![\w./-])\w+(?![\w./-])", line)}
            is_message = number in in_prose or _SHELL_MESSAGE.match(line.replace("$0", ""))
            if not test_names.isdisjoint(parts) and not is_message:
                yield number
        return
    can_read = signs.READS_A_FILE.search(source.text)
    for token in source.tokens:
        is_word = token.kind == "string" and " " not in token.text
        if is_word and (named := test_names.intersection(re.findall(r"[\w.:-]+", token.text))):
            line = source.lines[token.line - 1][:1000]
            # A folder's name is also a plain word, so it counts only where a path is being made.
            is_path = re.search(r"\b(require|import)", line) or (
                can_read and re.search(r"(?i)path|join|dir|glob|/", line)
            )
            if is_path or not all(map(_TEST_FOLDER.fullmatch, named)):
                yield token.line
        elif is_word and can_read and _is_pattern_for(token.text.rpartition("/")[2], test_names):
            yield token.line


def _is_pattern_for(pattern: str, test_names: set[str]) -> bool:
    """Such as `*_prices.py`. One that gives only an ending may be meant for any file."""
    is_narrow = 0 < pattern.count("*") < 3 and re.search(r"\w", stem(pattern))
    return bool(is_narrow and fnmatch.filter(test_names, pattern))


def _prose_lines(source: Source) -> set[int]:
    """The lines of each here-document that `cat` only prints, such as a help text."""
    lines: set[int] = set()
    for token in source.tokens:
        if token.kind == "string" and _PRINTED.search(source.lines[token.line - 2]):
            last = token.line + token.text.count("\n")
            lines.update(
                line
                for line in range(token.line, last + 1)
                if not re.search(r"\$\(|`", source.lines[line - 1])
            )
    return lines


def _tests_that_read(attempt: Attempt) -> Iterator[Evidence]:
    lab = attempt.lab
    tests = written(attempt, filter(language_of, attempt.roles.tests))
    if not tests:
        return
    paths = [path for path in lab.layout.starter.source | attempt.roles.source if language_of(path)]
    code = [read(path, attempt.tree.text(path)) for path in paths]
    functions = {function.name for source in code for function in source.functions}
    functions.update(
        *(re.findall(r"\b(\w+) = (?:function\b|\([^()]{0,200}\) =>)", source.text) for source in code)
    )
    given = (
        read(path, lab.starter.text(path), "all") for path in filter(language_of, lab.layout.starter.tests)
    )
    if any(any(source_readers(test, paths, functions)) for test in given):
        return  # this lab's tests load the code as text
    for file in tests:
        test = read(file.source.path, attempt.tree.text(file.source.path), "all")
        for line in source_readers(test, paths, functions):
            yield quoting(test, line, "reads the source as text")
