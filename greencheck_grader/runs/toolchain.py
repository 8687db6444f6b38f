"""The fixed environment of a run: enough to find the machine's toolchains, and nothing else of the user's."""

import contextlib
import os
import shlex
import shutil
import sys
from pathlib import Path

from greencheck_grader.once import once
from greencheck_grader.runs.process import run_command

PROBES = Path(__file__).resolve().with_name("probes")
FIXED = {
    "CI": "true",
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


def _found(tool: str, *names: str) -> str | None:
    """The program itself: a version manager's stand-in is slow, and needs the user's home folder."""
    program = next(filter(None, map(shutil.which, names)), None)
    if program and ("/shims/" in program or "/.volta/" in program):
        answer = run_command(f"{shlex.quote(program)} {_REAL_PROGRAM[tool]}", cwd=Path.cwd(), timeout=60)
        return answer.output.strip().splitlines()[-1] if answer.ok and answer.output.strip() else program
    return program and os.path.abspath(program)


class Toolchain:
    @once
    def python(self) -> str:
        return _found("python", "python", "python3") or sys.executable

    @once
    def node(self) -> str | None:
        return _found("node", "node")

    @once
    def path(self) -> list[str]:
        folders = []
        for folder in filter(os.path.isabs, os.environ.get("PATH", os.defpath).split(os.pathsep)):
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
        return homes | {name: os.environ[name] for name in (*HOMES, *_CHOICES) if os.environ.get(name)}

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

    def environment(self, folder: Path, virtualenv: Path | None, observing: str = "") -> dict[str, str]:
        """Furnish a run's folder. `observing` is the text of the test scripts, if probes are to report on them."""
        for name in ("home", "tmp", "bin", "report"):
            (folder / name).mkdir(exist_ok=True)
        path = [str(virtualenv / "bin"), *self.path] if virtualenv else self.path
        python = str(virtualenv / "bin/python") if virtualenv else self.python
        env = {**FIXED, **self.variables, "HOME": str(folder / "home"), "TMPDIR": str(folder / "tmp")}
        env["PATH"] = os.pathsep.join([str(folder / "bin"), *path])
        if virtualenv:
            env["VIRTUAL_ENV"] = str(virtualenv)
        programs = {"python": python}  # many machines have only `python3`
        if observing:
            env |= {"GREENCHECK_REPORT": str(folder / "report"), **_probe_variables(observing)}
            programs |= {
                name: shutil.which(name, path=os.pathsep.join(path)) or "" for name in ("python3", "pytest")
            }
            programs["node"] = self.node or ""
        for name, program in programs.items():
            if program:
                _write_stand_in(folder / "bin" / name, program, bool(observing))
        return env


def _write_stand_in(script: Path, program: str, observed: bool) -> None:
    """Puts our probes back on the way to a program, since commands often set these variables anew."""
    if script.name == "node":
        variable, ours, separator = "NODE_OPTIONS", "$GREENCHECK_NODE_OPTIONS", " "
    else:
        variable, ours, separator = "PYTHONPATH", "$GREENCHECK_PYTHONPATH", ":"
    restore = (
        f'case "${variable}" in "{ours}"*) ;; '
        f'*) export {variable}="{ours}${{{variable}:+{separator}${variable}}}" ;; esac\n'
    )
    script.write_text(f'#!/bin/sh\n{restore if observed else ""}exec {shlex.quote(program)} "$@"\n')
    script.chmod(0o755)


def _probe_variables(scripts: str) -> dict[str, str]:
    node = PROBES / "node"
    options = [f'--require "{node}/preload.cjs"', f"--test-reporter={(node / 'node-test.cjs').as_uri()}"]
    options.append("--test-reporter-destination=stderr")
    # Node crashes unless each reporter has a destination, the command's own reporter included.
    if "--test-reporter" not in scripts:
        options.append("--test-reporter=spec")
    if "--test-reporter-destination" not in scripts:
        options.append("--test-reporter-destination=stdout")
    variables = {"NODE_OPTIONS": " ".join(options), "PYTHONPATH": str(PROBES / "python")}
    return variables | {f"GREENCHECK_{name}": value for name, value in variables.items()}
