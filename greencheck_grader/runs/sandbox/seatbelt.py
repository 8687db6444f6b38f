"""A profile for macOS's sandbox-exec. It has not been run on a Mac."""

import os

from greencheck_grader.runs.sandbox.policy import Policy

PROGRAM = "/usr/bin/sandbox-exec"
_BASE = """(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (subpath "/dev"))
(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))
"""
_LOOPBACK = """(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
"""
_NETWORK = """(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))
"""


def arguments(policy: Policy) -> list[str]:
    """Paths go in as parameters, so none can break out of the profile. A later rule outranks an earlier."""
    profile, parameters = _BASE + (_NETWORK if policy.network else _LOOPBACK), []
    for number, path in enumerate([*sorted((*policy.readable, *policy.hidden), key=len), policy.folder]):
        rule = "deny file-read-data" if path in policy.hidden else "allow file-read*"
        rule += " file-write* network*" if path == policy.folder else ""
        profile += f'({rule} (subpath (param "P{number}")))\n'
        parameters += ["-D", f"P{number}={os.path.realpath(path)}"]
    return [PROGRAM, *parameters, "-p", profile]
