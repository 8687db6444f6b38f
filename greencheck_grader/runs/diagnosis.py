"""Telling, from what a red run printed, whether any test had the chance to fail."""

import re

from greencheck_grader.runs.results import SuiteRun

_BUILD_ERROR = re.compile(
    r"ModuleNotFoundError|ImportError|SyntaxError|IndentationError|ERR_(MODULE_NOT_FOUND|REQUIRE_ESM|UNKNOWN_FILE)"
    r"|Cannot find (module|package)|Failed to (resolve|load|parse)|(require|module|exports) is not defined"
    r"|undefined reference|Undefined symbols|error(\[E\d+\]| TS\d+):|:\d+(:\d+)?: (fatal )?error|could not compile"
    r"|\[(build|setup) failed\]|COMPILATION ERROR|No rule to make target|LoadError"
)
_NO_TESTS = re.compile(
    r"no tests ran|Ran 0 tests|No tests? (files )?found|No specs found|Could not find '|file or directory not found"
    r"|Missing script|No rule to make target .test|no test files|can't open file|Start directory is not importable"
    r"|no test specified|Could not read package\.json|cannot open \S+: No such file"
)
_NOT_FOUND = re.compile(r"(?m)([^\s:]+): (?:command )?not found$|env: .?([\w.-]+).?: No such file")
_NO_MODULE = re.compile(r"No module named '?(\w+)|Cannot find (?:module|package) '(@?\w[^':]*)'")


def failed_to_build(run: SuiteRun) -> bool:
    return not run.ok and bool(_BUILD_ERROR.search(run.said))


def found_no_tests(run: SuiteRun) -> bool:
    if run.tests or run.broken or run.stopped:
        return False
    return bool(run.runner and not run.cut_short) or (bool(_NO_TESTS.search(run.output)) and not run.ok)


def missing_programs(run: SuiteRun) -> list[str]:
    return ["".join(names) for names in _NOT_FOUND.findall(run.output)] if not run.ok else []


def missing_modules(run: SuiteRun) -> list[str]:
    return ["".join(names) for names in _NO_MODULE.findall(run.said)] if not run.ok else []
