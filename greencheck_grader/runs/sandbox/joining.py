"""Confining the current process, for a run that is forked and never executes a new program."""

import fcntl
import json
import os
import subprocess
from pathlib import Path
from typing import Any

from greencheck_grader.runs.sandbox.landlock import checked, confine, drop_capabilities, libc
from greencheck_grader.runs.sandbox.policy import Policy

_OWNER_OF_NAMESPACE = 0xB701
_NO_NEW_PRIVILEGES = 38


def enter(jail: dict[str, Any]) -> None:
    if "landlock" in jail:
        confine(Policy(**jail["landlock"]), jail["namespaces"])
    elif "prefix" in jail:
        _join_bubblewrap(jail["prefix"])


def _join_bubblewrap(prefix: list[str]) -> None:
    """Have bubblewrap build its sandbox around a waiting shell, and step into that. Only the child returns."""
    cwd = os.getcwd()
    info, info_writer = os.pipe()
    waiting = [prefix[0], "--info-fd", str(info_writer), *prefix[1:], "/bin/sh", "-c", "echo; read _"]
    holder = subprocess.Popen(
        waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE, pass_fds=[info_writer], env={}
    )
    os.close(info_writer)
    if not holder.stdout or not holder.stdout.readline():
        raise OSError("bubblewrap did not start")
    inside = json.loads(os.read(info, 65536))["child-pid"]
    shell = Path(f"/proc/{inside}/task/{inside}/children").read_text().split()[0]
    kinds = ("mnt", "net", "ipc", "uts", "pid", "user")
    spaces = [os.open(f"/proc/{shell}/ns/{kind}", os.O_RDONLY) for kind in kinds]
    entered = {os.stat(f"/proc/self/ns/{kind}").st_ino for kind in kinds}
    # First the user namespace that owns the others, for the right to enter them. The shell's may lie within it.
    for space in (fcntl.ioctl(spaces[0], _OWNER_OF_NAMESPACE), *spaces):
        if os.fstat(space).st_ino not in entered:
            checked(libc.setns(space, 0))
            entered.add(os.fstat(space).st_ino)
    os.chdir(cwd)
    checked(libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0))
    drop_capabilities()
    if child := os.fork():  # only a child enters the namespace of processes
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        os._exit(status if status >= 0 else 128 - status)
