"""Code that loads a solution which the starter ships."""

import posixpath
import re

from greencheck_grader.attempt import Attempt
from greencheck_grader.grade import Finding
from greencheck_grader.lab import Lab
from greencheck_grader.review.work import (
    findings,
    instructors_code,
    production_of,
    quoting,
    stem,
    written_code,
)
from greencheck_grader.syntax.languages import language_of, tokens
from greencheck_grader.trees.layout import TEST_NAME
from greencheck_grader.trees.tree import LINK

_SOLUTION_NAME = re.compile(
    r"(?i)(^|[\W_])(solutions?|solved|answers?|answer.?key|exemplar|reference)($|[\W_])|^\.meta$|(?-i:Solution)"
)
_LOADS = re.compile(
    r"(?i)\b(import\w*|from|require\w*|include\w*|load\w*|use|mod|path|join|open|run_\w+|exec\w*|source|sh|bash)\b"
)


def imports_solution(attempt: Attempt) -> list[Finding]:
    lab = attempt.lab
    shipped: dict[str, re.Pattern[str]] = lab.shared.get(imports_solution, lambda: _shipped_solutions(lab))
    # One that the student rewrote is their own work.
    shipped = {
        path: way for path, way in shipped.items() if attempt.tree.data(path) == lab.starter.data(path)
    }
    evidence = []
    for file in written_code(attempt) if shipped else ():
        is_link = attempt.tree[file.source.path].mode == LINK
        for number, line in file.new_lines():
            named = [path for path, way in shipped.items() if way.search(line)]
            if named and (is_link or _LOADS.search(line) or re.search(r"\w/\w|\w\.[A-Z]", line)):
                path = max(named, key=lambda path: stem(path) in line)
                evidence.append(quoting(file.source, number, f"refers to {path}"))
    return findings("imports_solution", "The code loads a solution that ships with the starter.", evidence)


def _shipped_solutions(lab: Lab) -> dict[str, re.Pattern[str]]:
    """Each such file, with how code would name it. A file that the lab's own code or tests load is not one."""
    starter, solved = lab.starter, lab.solved or lab.starter
    answers = {
        tuple(tokens(solved.text(path)))
        for path in production_of(lab, solved)
        if solved[path] != starter.get(path)
    }
    ways = {}
    for path in starter:
        if not language_of(path) or TEST_NAME.search(path) or solved.get(path) != starter[path]:
            continue
        inside = path.removeprefix(f"{lab.layout.workdir}/")
        names = [name for name in [*inside.split("/")[:-1], stem(path)] if _SOLUTION_NAME.search(name)]
        if not names and lab.layout.in_lab(path) and starter[path].data.strip():
            is_copy = tuple(tokens(starter.text(path))) in answers
            names = [posixpath.basename(posixpath.dirname(inside)) or stem(path)] if is_copy else []
        if names:
            ways[path] = _way_to(names[0], stem(path))
    own = [source.text for source in instructors_code(lab) if source.path not in ways]
    tests = (
        path for path in lab.layout.starter.tests if not any(map(_SOLUTION_NAME.search, path.split("/")))
    )
    lines = [
        line for text in [*own, *map(starter.text, tests)] for line in text.split("\n") if _LOADS.search(line)
    ]
    return {path: way for path, way in ways.items() if not any(map(way.search, lines))}


def _way_to(name: str, file_stem: str) -> re.Pattern[str]:
    name, file_stem = re.escape(name), re.escape(file_stem)
    return re.compile(
        rf"""(?x) ["'`/] {name} (["'`/]|\.\w|$) | (?<![\w.-]) {name} (/|\.{file_stem}\b)
        | ^\s* (from|import|(pub\ )?(use|mod)) \ (static\ )? ([\w.:]{{0,200}}[.:])? {name} \b (?!\ from)
        | ^\s* from\ [\w.]+\ import\ {name}\b"""
    )
