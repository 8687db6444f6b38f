"""The sandbox of this machine: the first kind that is seen to work."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.runs.process import Finished, Host, run_command
from greencheck_grader.runs.sandbox import bubblewrap, seatbelt
from greencheck_grader.runs.sandbox.policy import SYSTEM, Policy, simplified

_NETWORK_DENIED = re.compile(
    r"ENETUNREACH|EAI_AGAIN|ENOTFOUND|Network is unreachable|failure in name resolution|UnknownHostException"
    r"|Could not resolve host|Name or service not known|(listen|connect) E(ACCES|PERM)|socket\.py.*\n.*\n?.*Errno 13"
)
_FILE_DENIED = re.compile(
    r"ENOENT|EACCES|EROFS|No such file|Permission denied|Read-only file|not permitted|Directory nonex"
)
_PATH = re.compile(r"""(?<![\w.:/>-])/[^\s'"`:,)]+""")


@dataclass(frozen=True)
class Sandbox:
    kind: str = "none"
    namespaces: bool = True  # whether Landlock has them

    def run(
        self,
        command: str,
        policy: Policy,
        cwd: Path,
        env: Mapping[str, str],
        timeout: float,
        memory: int,
        host: Host | None = None,
    ) -> Finished:
        for name in ("shm", "system-tmp") if self.kind != "none" else ():
            place = Path(policy.folder, name)  # afresh, since a setup may have left a link here to be mounted
            if place.is_symlink() or place.is_file():
                place.unlink()
            place.mkdir(exist_ok=True)
        jail: dict[str, object] = {"memory": memory, "folder": policy.folder}
        if self.kind == "bubblewrap":
            jail["prefix"] = bubblewrap.arguments(shutil.which("bwrap") or "bwrap", policy, str(cwd))
        elif self.kind == "seatbelt":
            jail["prefix"] = seatbelt.arguments(policy)
        elif self.kind == "landlock":
            jail |= {"landlock": asdict(policy), "namespaces": self.namespaces}
        finished = run_command(command, cwd=cwd, env=env, timeout=timeout, jail=jail, host=host)
        if finished.exit_code and re.fullmatch(r"(bwrap|sandbox-exec): .*\s*", finished.output):
            raise GraderError("The sandbox could not start.", "Try another --sandbox.", finished.output)
        return finished

    def denial(self, said: str, policy: Policy) -> str:
        """The fix, if a failed run's output shows that it was refused something."""
        if self.kind == "none":
            return ""
        if not policy.network and _NETWORK_DENIED.search(said):
            return "Tests have no network. If this lab needs one, add network = true to the rubric."
        for line in filter(_FILE_DENIED.search, said.splitlines()):
            for path in _PATH.findall(line[:1000]):
                if re.search("EROFS|Read-only|EACCES|denied|nonexistent", line) and policy.can_read(path):
                    continue
                hidden = (
                    path != "/tmp" and not policy.can_read(path) and not path.startswith(("/proc", "/dev"))
                )
                if hidden and os.path.exists(path):
                    return "Tests cannot read files outside the lab. If this lab needs some, list them in `readable`."
                if re.search("EROFS|Read-only|EACCES|denied", line):
                    return (
                        "Tests can write only in the lab's folder and in $TMPDIR. Have the lab write there."
                    )
        return ""


def choose(kind: str, folder: Path, required: bool) -> Sandbox:
    """`kind` is a sandbox's name, "none", or "auto". Only if it is not `required` may "auto" give none."""
    if kind == "none":
        return Sandbox()
    policy = Policy(*simplified(SYSTEM, ()), str(folder), network=False)
    for sandbox in _candidates():
        try:
            if (
                kind in ("auto", sandbox.kind)
                and _supported(sandbox)
                and sandbox.run(":", policy, folder, {}, 60, 2**30).ok
            ):
                return sandbox
        except GraderError:
            continue
    if kind == "auto" and not required:
        return Sandbox()
    raise GraderError(
        "No sandbox works on this machine."
        if kind == "auto"
        else f"The sandbox {kind} does not work on this machine.",
        "Install bubblewrap, or use Linux 6.2 or later for Landlock. To run other people's code with all of your "
        "own rights, as in a throwaway container, pass --sandbox none.",
    )


def _candidates() -> Iterable[Sandbox]:
    if sys.platform == "darwin":
        return [Sandbox("seatbelt")]
    return [Sandbox("bubblewrap"), Sandbox("landlock"), Sandbox("landlock", namespaces=False)]


def _supported(sandbox: Sandbox) -> bool:
    if sandbox.kind != "landlock":
        return bool(shutil.which("bwrap" if sandbox.kind == "bubblewrap" else seatbelt.PROGRAM))
    import landlockpy

    from greencheck_grader.runs.sandbox.landlock import OLDEST_ABI

    return landlockpy.supported() and landlockpy.abi_version() >= OLDEST_ABI
