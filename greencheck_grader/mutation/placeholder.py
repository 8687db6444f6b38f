"""Putting a path into the user's shell command."""

import re
import shlex

PLACEHOLDER = "{target}"
_TOKEN = re.compile(r"""\{target\}|\\[^{]|\$\(|["'`()]""")
_CLOSER = {"$(": ")", "(": ")", "`": "`", '"': '"', "'": "'"}


def substitute(command: str, path: str) -> str:
    """Replace each `{target}` so that the shell reads `path` as it is, inside quotes or outside."""
    word = shlex.quote(path)
    if word == path:
        return command.replace(PLACEHOLDER, path)
    awaited = [""]  # what closes each open quote or substitution

    def replace(found: re.Match[str]) -> str:
        token, inside = found[0], awaited[-1]
        if token == PLACEHOLDER:
            return f"{inside}{word}{inside}" if inside in ("'", '"') else word
        if token == inside or (inside == "'" and token == "\\'"):
            awaited.pop()
        elif inside != "'" and token in (("$(", "`") if inside == '"' else _CLOSER):
            awaited.append(_CLOSER[token])
        return token

    return _TOKEN.sub(replace, command)
