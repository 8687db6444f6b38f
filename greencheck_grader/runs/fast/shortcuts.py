"""A quicker way to run the same tests: no npm in between, no second Node, or a pytest that is already loaded."""

import os
import posixpath
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from greencheck_grader.runs.fast.pytest_plugins import without_idle_plugins
from greencheck_grader.trees.layout import CODE
from greencheck_grader.trees.manifests import PACKAGE, package, table
from greencheck_grader.trees.tree import LINK, Tree, suffix

_NPM_TEST = re.compile(r"npm (t|test|run test)( --silent| -s)?")
_PLAIN_WORDS = re.compile(r"""[\w@%+=:,./ -]*('[^']*'[\w@%+=:,./ -]*)*""")
_SEES_ITS_LAUNCHER = re.compile(r"\bnpm_|INIT_CWD|NODE_TEST_|execArgv|orig_argv")
_PYTEST = re.compile(r"(python3? -m )?pytest( .*)?")
_PLAIN_JEST = re.compile(r"jest( (-i|--runInBand|--verbose|--silent|--ci|--no-cache|--watchAll=false))*")
_MAY_SET_PYTEST = re.compile(r"\.(py|toml|ini|cfg)$")
# What `node --test` runs when it is given no files.
_NODE_FINDS = re.compile(r"(^|/)(test/.*|test|test-[^/]*|[^/]*[._-]test)\.[cm]?js$")
_NODE_MAY_FIND = re.compile(r"(?i)test")


@dataclass(frozen=True)
class Shortcut:
    command: str
    forks_pytest: bool = False
    is_plain_jest: bool = False  # with no option that could change a result
    node_files: tuple[str, ...] = ()  # the test files, where they are run by node:test and nothing else


def find_shortcut(
    command: str, env: dict[str, str], tree: Tree, workdir: str, packages: Path | None
) -> Shortcut | None:
    """`packages` is the tree that setup installed into, if there was a setup."""
    lab = tree.under(workdir)
    if any(_SEES_ITS_LAUNCHER.search(lab.text(path)) for path in lab if CODE.fullmatch(suffix(path))):
        return None
    if _PYTEST.fullmatch(command) and _PLAIN_WORDS.fullmatch(command):
        texts = (f"{path}\n{tree.text(path)}" if _MAY_SET_PYTEST.search(path) else path for path in tree)
        lean = without_idle_plugins(command, "\n".join([command, repr(env), *texts]))
        return Shortcut(lean, forks_pytest=True) if sys.platform == "linux" else None
    script = _without_npm(command, tree, workdir)
    if script is None or not _PLAIN_WORDS.fullmatch(script):
        return None
    if files := _node_test_files(script, lab):
        each = "".join(f"node {shlex.quote(f'./{path}')} || status=1; " for path in files)
        return Shortcut(f"status=0; {each}exit $status", node_files=files)
    program = script.partition(" ")[0]
    for folder in (workdir, "") if packages and script != command else ():
        if packages and (packages / folder / "node_modules/.bin" / program).exists():
            programs = os.path.relpath(posixpath.join(folder, "node_modules/.bin"), workdir or ".")
            return Shortcut(
                f'PATH="$PWD"/{shlex.quote(programs)}:$PATH {script}',
                is_plain_jest=bool(_PLAIN_JEST.fullmatch(script)),
            )
    return None


def _without_npm(command: str, tree: Tree, workdir: str) -> str | None:
    """What npm or npx would run, if it would run nothing else and no setting could change how."""
    if not command.startswith(("npm ", "npx ")):
        return command
    settings = (tree.text(path) for path in tree if posixpath.basename(path) == ".npmrc")
    if any(
        not re.match(r"\s*($|[#;]|(audit|fund|package-lock|save\S*)\s*=)", line)
        for text in settings
        for line in text.splitlines()
    ):
        return None
    if command.startswith("npx "):
        return command.removeprefix("npx ")
    scripts = table(package(tree, posixpath.join(workdir, PACKAGE)), "scripts")
    return (
        scripts.get("test")
        if _NPM_TEST.fullmatch(command) and not {"pretest", "posttest"} & scripts.keys()
        else None
    )


def _node_test_files(script: str, lab: Tree) -> tuple[str, ...]:
    words = script.split()
    if words[:2] != ["node", "--test"] or any(file.mode == LINK for file in lab.values()):
        return ()
    if words[2:]:
        return tuple(words[2:]) if all(word in lab and word.endswith("js") for word in words[2:]) else ()
    found = tuple(filter(_NODE_FINDS.search, lab))
    # Versions of Node disagree about TypeScript, hidden files and letter case.
    doubtful = (
        path
        for path in lab
        if re.search(r"\.[cm]?[jt]s$", path) and _NODE_MAY_FIND.search(path)
        if path.endswith("ts")
        or "/." in f"/{path}"
        or (path not in found and _NODE_FINDS.search(path.lower()))
    )
    return () if any(doubtful) else found
