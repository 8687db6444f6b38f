"""For a container in which we are root and no sandbox can be counted on: student code runs as another user."""

import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.cache import cache_folder
from greencheck_grader.runs.process import Finished, run_command
from greencheck_grader.runs.sandbox.choice import Sandbox
from greencheck_grader.runs.sandbox.policy import Policy

USER_ID = 52_000  # and its group's
_SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")


@dataclass(frozen=True)
class OtherUser(Sandbox):
    kind: str = "other-user"

    def run(
        self,
        command: str,
        policy: Policy,
        cwd: Path,
        env: Mapping[str, str],
        timeout: float,
        memory: int,
        host: object = None,
    ) -> Finished:
        prefix = [
            sys.executable,
            "-I",
            "-m",
            f"{__package__}.demotion",
            str(USER_ID),
            "network" if policy.network else "",
        ]
        jail = {"memory": memory, "folder": policy.folder, "prefix": prefix}
        subprocess.run(["chown", "-hR", f"{USER_ID}:{USER_ID}", policy.folder], check=True)
        try:
            return run_command(command, cwd=cwd, env=env, timeout=timeout, jail=jail)
        finally:
            # Later runs may read what was installed, but not change it.
            subprocess.run(["chown", "-hR", "0", policy.folder], check=True)
            subprocess.run(["chmod", "-R", "go-w,g+rX", policy.folder], check=True)
            # A run that saw the holdout must leave nothing for one whose output the student sees.
            left = ["find", *filter(os.path.isdir, _SHARED_FOLDERS), "-maxdepth", "1", "-uid", str(USER_ID)]
            subprocess.run([*left, "-exec", "rm", "-rf", "{}", "+"], stderr=subprocess.DEVNULL)
            subprocess.run(["ipcrm", "--all"], user=USER_ID, cwd="/", stderr=subprocess.DEVNULL)


def confine_to_other_user(bench: Bench) -> None:
    """The bench must run one command at a time, and cold: runs share the user, and a warm one would be root."""
    if os.geteuid() != 0:
        raise GraderError("The autograder must start as root, to run student code as another user.")
    bench.confine("none", False, [])
    bench.sandbox = OtherUser()
    for folder in (bench.scratch / "store", cache_folder() / "runs"):
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
    for folder in (bench.scratch, cache_folder(), cache_folder() / "setups"):
        folder.mkdir(exist_ok=True)
        folder.chmod(0o711)
    with bench.folder() as folder:
        trial = bench.sandbox.run(":", bench.policy(folder, network=False), folder, {}, 60, 2**30)
    if not trial.ok:
        raise GraderError(
            "Student code cannot be confined in this container.", "Tell your instructor.", trial.output
        )
