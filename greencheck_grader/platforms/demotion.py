"""Run as root, in front of a student's command: become another user, give up the network, and run it."""

import ctypes
import os
import signal
import sys

PR_SET_NO_NEW_PRIVS = 38


def demote(user: int, network: bool) -> None:
    if ctypes.CDLL(None).prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0:
        raise OSError("no_new_privs was refused")
    if not network:
        from greencheck_grader.runs.sandbox.landlock import refuse_network_sockets

        refuse_network_sockets()
    os.fchown(1, user, user)  # or the command could not open /dev/stdout
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)


if __name__ == "__main__":
    demote(int(sys.argv[1]), sys.argv[2] == "network")
    os.execv(sys.argv[3], sys.argv[3:])
