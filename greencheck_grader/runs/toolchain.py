"""The fixed environment of a run: enough to find the machine's toolchains, and nothing else of the user's."""

import contextlib
import os
import shlex
import shutil
import sys
from pathlib import Path

from greencheck_grader.once import once
from greencheck_grader.runs.process import run_command
from greencheck_grader.runs.sandbox.policy import SYSTEM, toolchain_paths

PROBES = Path(__file__).resolve().with_name("probes")
FIXED = {
    "CI": "true",
    "GOTOOLCHAIN": "local",
    "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
    "TZ": "UTC",
    "TERM": "dumb",
    "NO_COLOR": "1",
    "USER": "student",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "COREPACK_ENABLE_DOWNLOAD_PROMPT": "0",
    "npm_config_update_notifier": "false",
}
# Where a toolchain lies, and its place under the home folder when the variable is not set.
HOMES = {
    "JAVA_HOME": "",
    "GOROOT": "",
    "DOTNET_ROOT": "",
    "GEM_HOME": "",
    "PYENV_ROOT": ".pyenv",
    "RBENV_ROOT": ".rbenv",
    "RUSTUP_HOME": ".rustup",
    "ASDF_DATA_DIR": ".asdf",
    "MISE_DATA_DIR": ".local/share/mise",
    "VOLTA_HOME": ".volta",
}
_CHOICES = ("PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN", "DEVELOPER_DIR")
_REAL_PROGRAM = {"python": "-c 'import sys; print(sys.executable)'", "node": "-p process.execPath"}
_STAND_IN = """#!/bin/sh
case "${variable}" in "$GREENCHECK_{variable}"*) ;;
*) export {variable}="$GREENCHECK_{variable}${{{variable}:+{separator}${variable}}}" ;; esac
{more}[ -n "$VIRTUAL_ENV" ] && [ -x "$VIRTUAL_ENV/bin/{name}" ] && exec "$VIRTUAL_ENV/bin/{name}" "$@"
exec {program} "$@"
"""
# With our reporter added, Node crashes unless each one has a destination, and prints nothing unless one is for people.
_REPORTERS = """[ -n "$GREENCHECK_REPORT" ] && case " $* " in *" --test-reporter-destination"*) ;;
*" --test-reporter"*) set -- --test-reporter-destination=stdout "$@" ;;
*" --test "*) set -- --test-reporter=spec --test-reporter-destination=stdout "$@" ;; esac
"""
# JUnit 4's own runner names only the tests that fail.
_JAVA_STAND_IN = """#!/bin/sh
for word; do
    shift
    [ "$word" = org.junit.runner.JUnitCore ] && [ -n "$GREENCHECK_REPORT" ] && word={runner}
    set -- "$@" "$word"
done
exec {java} "$@"
"""


def _is_usable(folder: str) -> bool:
    return os.path.isabs(folder) and os.path.isdir(folder)


def _found(tool: str, *names: str) -> str | None:
    """The program itself: a version manager's stand-in is slow, and needs the user's home folder."""
    program = next(filter(None, map(shutil.which, names)), None)
    if program and ("/shims/" in program or "/.volta/" in program):
        answer = run_command(f"{shlex.quote(program)} {_REAL_PROGRAM[tool]}", cwd=Path.cwd(), timeout=60)
        return answer.output.strip().splitlines()[-1] if answer.ok and answer.output.strip() else program
    return program and os.path.abspath(program)


class Toolchain:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch

    @once
    def python(self) -> str:
        return _found("python", "python", "python3") or sys.executable

    @once
    def node(self) -> str | None:
        return _found("node", "node")

    @once
    def path(self) -> list[str]:
        folders = []
        for folder in filter(_is_usable, os.environ.get("PATH", os.defpath).split(os.pathsep)):
            for tool in ("python", "node"):
                if folder.endswith(("/shims", "/.volta/bin")) and shutil.which(tool) == f"{folder}/{tool}":
                    folders.append(os.path.dirname(getattr(self, tool)))
            folders.append(folder)
        return list(dict.fromkeys(folders))

    @once
    def variables(self) -> dict[str, str]:
        homes = {name: str(Path.home() / usual) for name, usual in HOMES.items() if usual}
        homes = {name: folder for name, folder in homes.items() if os.path.isdir(folder)}
        if any(Path.home().glob(".local/lib/python*")):
            homes["PYTHONUSERBASE"] = str(Path.home() / ".local")
        return homes | {
            name: os.environ[name]
            for name in (*HOMES, *_CHOICES)
            if _is_usable(os.environ.get(name, "")) or (name in _CHOICES and name in os.environ)
        }

    @once
    def fingerprint(self) -> list[object]:
        """Changes when a program on the path, or a package of one of its Pythons, is installed or removed."""
        folders = [*map(Path, self.path), Path.home() / ".local/bin"]
        patterns = ("lib/python*/*-packages", "lib/node_modules")
        folders += [
            found for folder in folders for pattern in patterns for found in folder.parent.glob(pattern)
        ]
        stamps: list[object] = [self.variables]
        for folder in folders:
            with contextlib.suppress(OSError):
                stamps.append((str(folder), folder.stat().st_mtime_ns))
        return stamps

    @once
    def readable(self) -> list[str]:
        """What of the machine a sandbox lets student code read."""
        homes = [folder for name, folder in self.variables.items() if name in HOMES]
        sites = Path.home().glob(".local/lib/python*")
        programs = [*self.path, os.path.dirname(self.python), *(f"{home}/bin" for home in homes)]
        return [
            *SYSTEM,
            *homes,
            *map(str, sites),
            *toolchain_paths(programs),
            str(PROBES),
            str(self.stand_ins),
        ]

    @once
    def stand_ins(self) -> Path:
        """Scripts that put our probes back on the way to a program, since commands often set those variables anew."""
        folder = self._scratch / "bin"
        folder.mkdir()
        found = {name: shutil.which(name, path=os.pathsep.join(self.path)) for name in ("python3", "pytest")}
        for name, program in {**found, "python": self.python, "node": self.node}.items():
            variable, separator = ("NODE_OPTIONS", " ") if name == "node" else ("PYTHONPATH", ":")
            fields = {
                "name": name,
                "variable": variable,
                "separator": separator,
                "more": _REPORTERS if name == "node" else "",
            }
            if program:
                (folder / name).write_text(_STAND_IN.format(program=shlex.quote(program), **fields))
                (folder / name).chmod(0o755)
        java = shutil.which("java", path=os.pathsep.join(self.path))
        if java and (Path(java).resolve().parent / "jshell").exists():  # a JDK that can run a source file
            runner = PROBES / "java/GreencheckJUnit.java"
            (folder / "java").write_text(
                _JAVA_STAND_IN.format(java=shlex.quote(java), runner=shlex.quote(str(runner)))
            )
            (folder / "java").chmod(0o755)
        return folder

    def environment(self, folder: Path, virtualenv: Path | None, observed: bool = False) -> dict[str, str]:
        """For a run in `folder`. If it is `observed`, our probes report on it."""
        env = {**FIXED, **self.variables, "HOME": str(folder / "home"), "TMPDIR": str(folder / "tmp")}
        env["PATH"] = os.pathsep.join(
            [str(self.stand_ins), *([f"{virtualenv}/bin"] if virtualenv else []), *self.path]
        )
        if virtualenv:
            env["VIRTUAL_ENV"] = str(virtualenv)
        if observed:
            env |= {"GREENCHECK_REPORT": str(folder / "report"), **_probe_variables()}
        return env


def _probe_variables() -> dict[str, str]:
    node = PROBES / "node"
    reporter = f"--test-reporter={(node / 'node-test.cjs').as_uri()} --test-reporter-destination=stderr"
    variables = {
        "NODE_OPTIONS": f'--require "{node}/preload.cjs" {reporter}',
        "PYTHONPATH": str(PROBES / "python"),
    }
    others = {"GOFLAGS": "-v -count=1", "RUBYLIB": str(PROBES / "ruby"), "RUBYOPT": "-rgreencheck_report"}
    return variables | others | {f"GREENCHECK_{name}": value for name, value in variables.items()}
