"""A view of the machine that holds only what the policy allows, with processes and a loopback of its own."""

import os

from greencheck_grader.runs.sandbox.policy import SYSTEM, Policy


def arguments(program: str, policy: Policy, cwd: str) -> list[str]:
    argv = [program, "--die-with-parent", "--unshare-all", "--cap-drop", "ALL"]
    argv += ["--share-net"] if policy.network else []
    argv += ["--proc", "/proc", "--dev", "/dev", "--bind", f"{policy.folder}/shm", "/dev/shm"]
    argv += ["--bind", f"{policy.folder}/system-tmp", "/tmp"]
    for path in sorted((*policy.readable, *policy.hidden), key=len):
        if path in policy.hidden:
            argv += ["--tmpfs", path] if os.path.isdir(path) else ["--ro-bind", os.devnull, path]
        elif path in SYSTEM and os.path.islink(path) and os.path.realpath(path).startswith("/usr/"):
            argv += ["--symlink", os.readlink(path), path]
        else:
            argv += ["--ro-bind-try", path, path]
    argv += ["--bind", policy.folder, policy.folder]
    for path in ("/", "/dev", *filter(os.path.isdir, policy.hidden)):
        argv += ["--remount-ro", path]
    # Root may write to these by ownership alone.
    for path in ("/proc/sys", "/proc/sysrq-trigger") if os.geteuid() == 0 else ():
        argv += ["--ro-bind-try", path, path]
    return [*argv, "--chdir", cwd, "--"]
