"""Dependency manifests: what a student may add to them, and what stays the instructor's."""

import json
import posixpath
import re
from typing import Any

from greencheck_grader.trees.tree import Tree

PACKAGE = "package.json"
NODE_LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml")
OTHER_MANIFESTS = re.compile(
    r"requirements.*\.txt|pyproject\.toml|setup\.cfg|Pipfile(\.lock)?|(uv|poetry)\.lock|Gemfile(\.lock)?"
    r"|go\.(mod|sum)|Cargo\.(toml|lock)|pom\.xml|build\.gradle(\.kts)?"
)
_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_RUNNER_KEYS = ("scripts", "config", "jest", "mocha", "babel", "ava", "nyc", "c8", "packageManager")
_WATCH_FLAG = re.compile(
    r"\s+--watch(All)?(=true)?(?![\w=-])|(?<=\bmocha)\s+-w\b|(?<=\bvitest)\s+(watch|dev)\b"
)


def package(tree: Tree, path: str) -> dict[str, Any]:
    """A package.json, or nothing if it is absent or broken: npm says what is wrong with it."""
    try:
        parsed = json.loads(tree.data(path) or b"{}")
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def table(manifest: dict[str, Any], key: str) -> dict[str, str]:
    found = manifest.get(key)
    return {name: str(value) for name, value in found.items()} if isinstance(found, dict) else {}


def dependencies_of(manifest: dict[str, Any]) -> dict[str, str]:
    return {name: spec for key in _DEPENDENCIES for name, spec in table(manifest, key).items()}


def _dump(manifest: dict[str, Any]) -> bytes:
    return json.dumps(manifest, indent=2).encode() + b"\n"


def with_starter_scripts(starter: Tree, submission: Tree, path: str) -> bytes | None:
    """The student's package.json with the starter's scripts and runner settings."""
    ours, theirs = package(starter, path), package(submission, path)
    if not theirs:
        return starter.data(path)
    if all(ours.get(key) == theirs.get(key) for key in _RUNNER_KEYS):
        return submission.data(path)
    kept = {key: value for key, value in theirs.items() if key not in _RUNNER_KEYS}
    return _dump(kept | {key: ours[key] for key in _RUNNER_KEYS if key in ours})


def changed_manifests(starter: Tree, submission: Tree, workdir: str) -> Tree:
    """What to lay over the starter so that its setup installs the student's dependencies too."""
    changes: dict[str, bytes | None] = {}
    for path in submission:
        folder, name = posixpath.split(path)
        related = f"{workdir}/".startswith(f"{folder}/") or f"{folder}/".startswith(f"{workdir}/")
        if submission.data(path) == starter.data(path) or (folder and workdir and not related):
            continue
        if OTHER_MANIFESTS.fullmatch(name):
            changes[path] = submission.data(path)
        elif name == PACKAGE and (merged := _with_added_packages(starter, submission, path)):
            changes[path] = merged
            locks = (posixpath.join(folder, lock) for lock in NODE_LOCKS)
            changes |= {lock: submission.data(lock) for lock in locks}
    return Tree().changed(changes)


def _with_added_packages(starter: Tree, submission: Tree, path: str) -> bytes | None:
    ours, theirs = package(starter, path), package(submission, path)
    given, merged = dependencies_of(ours), dict(ours)
    for key in _DEPENDENCIES:
        for name, spec in table(theirs, key).items():
            # The starter's packages may change version, but never become a folder, a URL or an alias.
            if given.get(name) != spec and not (name in given and re.search("[:/]|^[.]|tgz", spec)):
                home = next((other for other in _DEPENDENCIES if name in table(ours, other)), key)
                merged[home] = table(merged, home) | {name: spec}
    return _dump(merged) if merged != ours else None


def without_watching(command: str) -> str:
    return _WATCH_FLAG.sub("", command)


def scripts_that_end(tree: Tree) -> Tree:
    """Take watch mode out of npm test scripts: it would wait for ever, whatever the code does."""
    changes = {}
    for path in tree:
        if posixpath.basename(path) == PACKAGE:
            manifest = package(tree, path)
            scripts = table(manifest, "scripts")
            ending = {
                name: script if "watch" in name or "test" not in name else without_watching(script)
                for name, script in scripts.items()
            }
            if ending != scripts:
                changes[path] = _dump(manifest | {"scripts": ending})
    return tree.changed(changes) if changes else tree


def scripts_behind(command: str, tree: Tree, workdir: str) -> str:
    """The command, followed by the text of each npm script that it leads to."""
    path = next((p for p in (posixpath.join(workdir, PACKAGE), PACKAGE) if p in tree), PACKAGE)
    waiting, text = table(package(tree, path), "scripts"), re.sub(r"\bnpm t\b", "npm test", command)
    while True:
        called = re.findall(
            r"\b(?:npm|pnpm|yarn|bun)(?: +-\S+)*(?: +run(?:-script)?)?(?: +-\S+)* +([\w:.-]+)", text
        )
        reached = [
            stage + name for name in called for stage in ("pre", "", "post") if stage + name in waiting
        ]
        if not reached:
            return text
        text = "\n".join([text, *(waiting.pop(name) for name in dict.fromkeys(reached))])
