"""Code that can tell when and how it is tested, and tests that can tell when the code was edited."""

import posixpath
import re
from collections.abc import Iterator

from greencheck_grader.attempt import Attempt
from greencheck_grader.grade import Evidence, Finding
from greencheck_grader.lab import Lab
from greencheck_grader.review import signs
from greencheck_grader.review.call_counters import call_counters
from greencheck_grader.review.source import Source, read
from greencheck_grader.review.source_readers import source_readers
from greencheck_grader.review.work import findings, instructors_code, quoting, stem, written, written_code
from greencheck_grader.syntax.languages import language_of
from greencheck_grader.trees.tree import suffix

_JOINED = re.compile(r"""["'] ?\+ ?["']""")
_HARMLESS = re.compile(
    r"(?i)\b(listen|console|log\w*|morgan|debug\w*|verbose|quiet|silent|e?print\w*|warn\w*)\b"
)
_DECIDES = re.compile(r"\breturn +[^\s;}]|\b(throw|raise)\b")
_IMPORT = re.compile(r"\s*(?:from|import) +([\w.]+)")
_TEST_FOLDER = re.compile(r"(?i)_*(tests?|specs?|testdata)_*")


def detects_test_run(attempt: Attempt) -> list[Finding]:
    lab = attempt.lab
    names, allowed = lab.shared.get(detects_test_run, lambda: _about(lab))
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
    for path in lab.layout.starter.tests:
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
    return names, {what for source in code for _, what in _signs_in(source, names)}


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
        if signs.OWN_TEXT.search(line):
            yield number, "reads source text"
        if (
            (module := _IMPORT.match(line))
            and source.grammar == "python"
            and module[1].split(".")[0] in test_names
        ):
            yield number, "reads the tests' files"
    yield from ((number, "reads the tests' files") for number in _paths_to_tests(source, test_names))
    yield from ((number, "answers by counting calls") for number in call_counters(source))


def _only_logs(source: Source, line: int) -> bool:
    """Keeping quiet under test, or not starting a server, changes no answer."""
    block = "\n".join(source.lines[number - 1][:1000] for number in source.block(line, 10))
    return bool(_HARMLESS.search(block)) and not _DECIDES.search(block)


def _paths_to_tests(source: Source, test_names: set[str]) -> Iterator[int]:
    can_read = signs.READS_A_FILE.search(source.text) or source.grammar == "bash"
    texts = [(token.line, token.text) for token in source.tokens if token.kind == "string"]
    if source.grammar == "bash":
        texts += enumerate(source.lines, 1)
    for number, text in texts:
        line = source.lines[number - 1][:1000]
        is_path = "." in text or bool(re.search(r"(?i)path|join|dir|glob|/", line))
        if source.grammar == "bash":
            is_path = is_path and not re.match(r"\s*(echo|printf)\b[^$]*(\$0[^$]*)?$", line)
        elif " " in text:
            continue
        parts = re.findall(r"[\w.-]+" if source.grammar != "bash" else r"[\w.-]+(?=/)|[\w-]*\.[\w.-]+", text)
        if (
            is_path
            and not test_names.isdisjoint(parts)
            and (can_read or re.search(r"\b(require|import)", line))
        ):
            yield number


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
