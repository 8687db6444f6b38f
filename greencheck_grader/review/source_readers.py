"""Tests that look at the source's text, and so notice any change to it without testing what it does."""

import posixpath
import re
from collections.abc import Collection, Iterator

from greencheck_grader.review.signs import READS_A_FILE
from greencheck_grader.review.source import Source

_INSPECTS = re.compile(
    r"\bgetsource(lines)?\(|\bget_source\(|\.co_(code|consts)\b|\bdis\.(dis|Bytecode|get_instructions)\("
    r"""|\bgit["', ]{1,4}(diff|status|hash-object)|\bFunction\.prototype\.toString|\bInstructionSequence\b"""
)
_LOCATES = re.compile(
    r"\w\.__file__|\bget(source)?file\(|\.__spec__\.origin|\bco_filename|\bsource_location\b"
)
_BESIDE = re.compile(r"\b(with_name|with_suffix|parents?|dirname)\b")
_AS_TEXT = re.compile(
    r"(?<![\w.])([\w.]{1,80})\.toString\(\)|\bString\(([\w.]{1,80})\)|\$\{([\w.]{1,80})\} ?`"
)
_RUNS = re.compile(r"\b(sh|bash|python3?|node|ruby|executable|source|eval|exec|runIn\w+)\b|^\s*\. ")
_NAMED = re.compile(r"(\w{1,80})(?::[^=]{1,40})? ?:?=(?!=)|\bfor \(?(?:const |let )?(\w{1,80}) (?:in|of)\b")


def source_readers(test: Source, paths: Collection[str], functions: Collection[str]) -> Iterator[int]:
    """The lines of a test file that read one of these source files, or one of these functions as text."""
    names = {posixpath.basename(path) for path in paths}
    names |= {f"*{posixpath.splitext(path)[1]}" for path in paths if test.grammar != "bash"}
    # Variables that hold a source file's path, and the tests' own functions that read a file.
    holders: set[str] = set()
    bodies = {function.name: test.text[function.start : function.end] for function in test.functions}
    helpers = {name for name, body in bodies.items() if READS_A_FILE.search(body) and not _RUNS.search(body)}
    for number, line in enumerate(test.lines, 1):
        words = set(re.findall(r"\w+", line))
        is_located = _LOCATES.search(line) and not _BESIDE.search(line)
        names_source = is_located or names & set(re.findall(r"[\w*.-]+", line)) or holders & words
        as_text = {"".join(found).rpartition(".")[2] for found in _AS_TEXT.findall(line)}
        if _INSPECTS.search(line) or (test.grammar != "bash" and any(name in functions for name in as_text)):
            yield number
        elif (names_source or "require.resolve(" in line) and not _RUNS.search(line):
            before = test.lines[number - 2].rstrip()[-200:] if number > 1 else ""
            if helpers & words or READS_A_FILE.search(f"{before} {line}" if before.endswith("(") else line):
                yield number
            elif (named := _NAMED.search(line)) and not re.search(r"\b(require|import\w*|spec_\w+)\(", line):
                holders.add(named[1] or named[2])
