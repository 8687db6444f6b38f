"""Leaving out pytest's own plugins where a lab shows no sign of using them. Setting them up is a third of a short run.

A wrong guess can only make a run red, and bad news from a fast path is asked for again in a cold run.
"""

import re

_SIGNS_OF_USE = {
    "cacheprovider stepwise": r"cache_dir|[(,]\s*cache\b|\.cache\b|--(lf|ff|nf|sw|last|failed|new|step|cache)",
    "doctest": r"doctest|(^|/)test[^/\n]*\.txt",
    "faulthandler": "faulthandler",
    "junitxml": "junit|record_",
    "legacypath": "tmpdir|testdir|fspath|rootdir|inifile|startdir|invocation_dir",
    "logging": "log[g_-]|caplog",
    "monkeypatch": "monkeypatch",
    "pastebin setuponly setupplan": "--pastebin|--setup",
    "recwarn": "recwarn",
    "threadexception unraisableexception": "(?i:warn)|-W",
    "tmpdir": "tmp|basetemp",
}


def without_idle_plugins(command: str, everything_said: str) -> str:
    """`everything_said` is the text and names of the lab's files, with its command and environment."""
    idle = [names for names, signs in _SIGNS_OF_USE.items() if not re.search(signs, everything_said, re.M)]
    options = "".join(f" -p no:{name}" for names in idle for name in names.split())
    return command.replace("pytest", f"pytest{options}", 1)
