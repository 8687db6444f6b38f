"""Telling from a starter's files how its tests are run."""

import json
import posixpath
import re
import shlex
from dataclasses import dataclass

from greencheck_grader.trees.manifests import PACKAGE, dependencies_of, package, table, without_watching
from greencheck_grader.trees.tree import Tree

_NODE_RUNNERS = {
    "react-scripts": "npx react-scripts test --watchAll=false",
    "vitest": "npx vitest run",
    "jest": "npx jest",
    "mocha": "npx mocha",
    "jasmine": "npx jasmine",
}
_BY_FILE = {
    "go.mod": "go test ./...",
    "Cargo.toml": "cargo test --no-fail-fast",  # or one red file hides the tests of the rest
    "pom.xml": "mvn -q -o test",
    "build.gradle": "gradle --offline test",
    "build.gradle.kts": "gradle --offline test",
    ".rspec": "rspec",
}
_SETUP_BY_FILE = {"pom.xml": "mvn -q test -Dmaven.test.failure.ignore"}
_SCRIPT = re.compile(r"((tests?|spec)/)?(run[-_]?tests?|tests?|run)\.sh")
SHIPPED_SOLUTION = re.compile(r"(?i)(^|/)(solutions?|answers?)/")


@dataclass(frozen=True)
class Runner:
    test: str
    setup: str | None = None
    timeout: int = 60


def find_runner(starter: Tree, workdir: str, tests: list[str]) -> Runner | None:
    """`tests` are the paths of the test files, from the lab's folder."""
    lab = starter.under(workdir)
    if any(re.search(r"\.[cm]?[jt]sx?$", path) for path in tests):
        in_browser = any(path.endswith("SpecRunner.html") for path in lab) and PACKAGE not in starter
        return None if in_browser else _node(starter, workdir, tests)
    if any(path.endswith(".py") for path in tests):
        return _python(lab, tests)
    for name, command in _BY_FILE.items():
        if name in lab:
            return Runner(*_with_packages(lab, name, command), timeout=180)
    if re.search(r"(?m)^test\s*:", lab.text("Makefile")):
        return Runner("make test")
    if script := next(filter(_SCRIPT.fullmatch, lab), None):
        return Runner(f"{'bash' if 'bash' in lab.text(script).partition(chr(10))[0] else 'sh'} {script}")
    if any(path.endswith("_spec.rb") for path in tests):
        return Runner("rspec")
    if any(path.endswith(".rb") for path in tests):
        return Runner(
            """ruby -Ilib -Itest -e 'Dir["**/{*_test,test_*}.rb"].sort.each { |file| require "./#{file}" }'"""
        )
    return None


def _with_packages(lab: Tree, manifest: str, command: str) -> tuple[str, str | None]:
    if manifest == "go.mod" and "require" in lab.text(manifest):
        return command, "go mod download"
    if manifest == "Cargo.toml" and re.search(r"dependencies\]\s*\w", lab.text(manifest)):
        return f"{command} --offline", "cargo fetch"
    return command, _SETUP_BY_FILE.get(manifest)


def _python(lab: Tree, tests: list[str]) -> Runner:
    requirements = [path for path in lab if re.fullmatch(r"requirements.*\.txt", path)]
    setup = (
        "pip install " + " ".join(f"-r {shlex.quote(path)}" for path in requirements)
        if requirements
        else None
    )
    texts = [lab.text(path) for path in tests if path.endswith(".py")]
    if any("pytest" in text or re.search(r"(?m)^(def test|class Test\w*:)", text) for text in texts):
        return Runner("python -m pytest -q", setup)
    folder = posixpath.dirname(tests[0])
    options = f" -s {shlex.quote(folder)}" if folder and f"{folder}/__init__.py" not in lab else ""
    options += " -p '*_test.py'" if any(path.endswith("_test.py") for path in tests) else ""
    path = "PYTHONPATH=src " if lab.under("src") and not any("src" in text for text in texts) else ""
    return Runner(f"{path}python -m unittest{' discover' if options else ''}{options}", setup)


def _node(starter: Tree, workdir: str, tests: list[str]) -> Runner:
    home = workdir if posixpath.join(workdir, PACKAGE) in starter else ""
    manifest = package(starter, posixpath.join(home, PACKAGE))
    packages, script = dependencies_of(manifest), table(manifest, "scripts").get("test", "")
    setup = (
        f"npm {'ci' if _lock_is_fresh(starter, home, packages) else 'install'} --no-audit --no-fund"
        if packages
        else None
    )
    name = next((name for name in _NODE_RUNNERS if name in script), None) or next(
        filter(packages.get, _NODE_RUNNERS), None
    )
    command = _NODE_RUNNERS[name] if name else "node --test"
    unusable = re.search(r"no test specified|corepack|pnpm|yarn|react-scripts|\bvitest$", script)
    if script and not unusable and script == without_watching(script) and home == workdir:
        command = "npm test"
    if name == "jest" and (home != workdir or any(map(SHIPPED_SOLUTION.search, starter.under(workdir)))):
        # Only this lab's tests, and not those of a solution that ships beside them.
        command = f"npx jest {shlex.quote(f'/{workdir}/') if home != workdir else ''}".strip()
        command += " --testPathIgnorePatterns /node_modules/ '/solutions?/'"
    elif (
        name in ("mocha", "jasmine") and command != "npm test" and not tests[0].startswith(("test/", "spec/"))
    ):
        command += f" {shlex.join(tests)}"
    return Runner(command, setup, 120 if packages else 60)


def _lock_is_fresh(starter: Tree, home: str, packages: dict[str, str]) -> bool:
    """`npm ci` refuses a lock file that does not agree with package.json."""
    try:
        locked = json.loads(starter.text(posixpath.join(home, "package-lock.json")))["packages"][""]
    except (ValueError, KeyError, TypeError):
        return False
    return dependencies_of(locked) == packages
