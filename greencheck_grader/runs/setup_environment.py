"""What `setup` has and tests do not: the user's registry and proxy settings, and a place to install into."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from greencheck_grader.errors import LabError
from greencheck_grader.runs.process import run_command
from greencheck_grader.runs.sandbox.policy import SYSTEM

_NETWORK_VARIABLES = re.compile(
    r"(?i)(https?|no|all)_proxy|npm_config_(registry|.*proxy|cafile|strict.ssl|_auth.*)|(yarn|corepack)_npm_registry.*"
    r"|pip_(index_url|extra_index_url|cert|trusted_host|find_links|no_index|default_timeout|proxy)"
    r"|uv_(.*index.*|native_tls)|go(proxy|sumdb|private|nosumdb)|cargo_(http|registries)_.*"
    r"|ssl_cert_(file|dir)|(requests|curl)_ca_bundle|node_extra_ca_certs|git_ssl_cainfo"
)
_SETTINGS_FILES = (
    ".npmrc",
    ".config/pip/pip.conf",
    ".pip/pip.conf",
    ".config/uv/uv.toml",
    ".m2/settings.xml",
)
_CREDENTIAL = re.compile(r"(?i)_auth|token|password|secret")
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/\s@]+@")
_DESTINATION = re.compile(r"\s*(prefix|cache(-dir)?|target|user)\s*=")

_MAKE_VIRTUALENV = """
import os, site, sys, sysconfig, venv
folder = sys.argv[1]
venv.create(folder, symlinks=True)
outer = [path for path in sys.path if path.endswith("-packages")]
own = os.path.join(folder, "lib", "python%d.%d" % sys.version_info[:2], "site-packages")
with open(os.path.join(own, "outer.pth"), "w") as paths:
    paths.write("\\n".join(outer))
for script, module in ("pip", "pip"), ("pip3", "pip"), ("pytest", "pytest"):
    with open(os.open(os.path.join(folder, "bin", script), os.O_CREAT | os.O_WRONLY, 0o755), "w") as text:
        text.write("#!/bin/sh\\nexec python -c 'import sys, runpy; del sys.path[0]; "
                   "runpy.run_module(\\"%s\\", run_name=\\"__main__\\")' \\"$@\\"\\n" % module)
"""


def network_settings(home: Path, with_credentials: bool) -> dict[str, str]:
    """Copy the registry settings into `home`, and return those that are variables.

    Credentials are left out where a student's code or packages take part in the install.
    """

    def allowed(text: str) -> str:
        lines = [line for line in text.splitlines() if not _DESTINATION.match(line)]
        if not with_credentials:
            lines = [_LOGIN_IN_URL.sub("", line) for line in lines if not _CREDENTIAL.search(line)]
        return "\n".join(lines)

    for name in _SETTINGS_FILES:
        if (Path.home() / name).is_file():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(allowed((Path.home() / name).read_text(errors="replace")))
    names = [name for name in os.environ if _NETWORK_VARIABLES.fullmatch(name)]
    return {
        name: allowed(os.environ[name]) for name in names if with_credentials or not _CREDENTIAL.search(name)
    }


def local_sources(home: Path, env: Mapping[str, str]) -> list[str]:
    """The certificates and folders of packages that the settings name, and that a sandbox must let setup read."""
    texts = [(home / name).read_text() for name in _SETTINGS_FILES if (home / name).is_file()]
    texts += [f"={value}" for name, value in env.items() if _NETWORK_VARIABLES.fullmatch(name)]
    named = re.findall(r"""(?:file://|[=\s]["']?)(/[^/\s"'][^\s"']*)""", "\n".join(texts))
    return sorted({path for path in named if os.path.exists(path) and not path.startswith(SYSTEM)})


def forget_network_settings(home: Path) -> None:
    for name in _SETTINGS_FILES:
        if (home / name).parent.resolve().is_relative_to(home):
            (home / name).unlink(missing_ok=True)


def make_virtualenv(python: str, folder: Path) -> None:
    """An environment that sees the packages of `python` and takes new ones, so `pip` never changes the user's."""
    made = run_command(
        shlex.join([python, "-c", _MAKE_VIRTUALENV, str(folder)]), cwd=folder.parent, timeout=120
    )
    if not made.ok:
        raise LabError(
            "Python could not make a virtual environment.", "Install its venv module.", made.output
        )
