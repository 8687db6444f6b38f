"""Landlock, with namespaces where the kernel grants them. This runs between fork and exec in the warden."""

import contextlib
import ctypes
import errno
import fcntl
import os
import socket
import struct
from collections.abc import Iterator

from landlockpy import AccessFS, AccessNet, Ruleset, Scope

from greencheck_grader.runs.sandbox.policy import Policy, is_within

OLDEST_ABI = 3  # Linux 6.2. Before it, a confined process can still truncate any file.
libc = ctypes.CDLL(None, use_errno=True)
_NEW_MOUNTS, _NEW_IPC, _NEW_USER, _NEW_NETWORK = 0x20000, 0x8000000, 0x10000000, 0x40000000
_BIND_ALL, _PRIVATE_ALL = 0x5000, 0x44000
_MOUNT_SETATTR, _AT_CWD, _RECURSIVE = 442, -100, 0x8000
_READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
_WRITE = AccessFS(sum(AccessFS)) & ~(AccessFS.MAKE_BLOCK | AccessFS.MAKE_CHAR | AccessFS.IOCTL_DEV)
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
_SOCKET_CALL = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}  # audit architecture, call number


def confine(policy: Policy, namespaces: bool) -> None:
    writable = [policy.folder]
    if namespaces:
        _enter_namespaces(policy)
        writable += ["/tmp", "/dev/shm"]
    with Ruleset(handled_net=AccessNet.NONE, scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
        for path in (
            allowed for root in (*policy.readable, "/proc") for allowed in _around_hidden(root, policy)
        ):
            with contextlib.suppress(OSError):
                rules.allow_path(path, _READ_FILE | AccessFS.READ_DIR if os.path.isdir(path) else _READ_FILE)
        for device in filter(os.path.exists, _DEVICES):
            rules.allow_path(device, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        for path in writable:
            rules.allow_path(path, _WRITE)
        rules.restrict()
    drop_capabilities()
    if not policy.network and not namespaces:
        refuse_network_sockets()


def drop_capabilities() -> None:
    """Those that this process holds, and those that root would regain by running a program."""
    for capability in range(64):
        libc.prctl(24, capability, 0, 0, 0)
    checked(libc.capset(struct.pack("Ii", 0x20080522, 0), bytes(24)))


def _around_hidden(path: str, policy: Policy) -> Iterator[str]:
    """Landlock can only allow, so a hidden path is left out by allowing everything beside it."""
    if not any(is_within(hidden, path) for hidden in policy.hidden):
        yield path
    elif path not in policy.hidden:
        for entry in os.scandir(path):
            if not entry.is_symlink():
                yield from _around_hidden(entry.path, policy)


def checked(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _bind(source: str, target: str, flags: int = _BIND_ALL) -> None:
    checked(libc.mount(os.fsencode(source), os.fsencode(target), None, ctypes.c_ulong(flags), None))


def _set_read_only(path: str, read_only: bool) -> None:
    change = struct.pack("4Q", read_only, not read_only, 0, 0)
    flags = _RECURSIVE if read_only else 0
    checked(libc.syscall(_MOUNT_SETATTR, _AT_CWD, os.fsencode(path), flags, change, ctypes.c_size_t(32)))


def _enter_namespaces(policy: Policy) -> None:
    """A private loopback and /tmp, and read-only mounts, which stop the chmod that Landlock does not."""
    user, group, cwd = os.geteuid(), os.getegid(), os.getcwd()
    checked(libc.unshare(_NEW_USER | _NEW_MOUNTS | _NEW_IPC | (0 if policy.network else _NEW_NETWORK)))
    for name, text in (
        ("setgroups", "deny"),
        ("uid_map", f"{user} {user} 1"),
        ("gid_map", f"{group} {group} 1"),
    ):
        with open(f"/proc/self/{name}", "w") as setting:
            setting.write(text)
    _bind("none", "/", _PRIVATE_ALL)
    covered = [path for path in policy.readable if is_within(path, "/tmp") or is_within(path, "/dev/shm")]
    handles = {path: f"/proc/self/fd/{os.open(path, os.O_PATH)}" for path in (*covered, policy.folder)}
    _bind(f"{handles[policy.folder]}/shm", "/dev/shm")
    _bind(f"{handles[policy.folder]}/system-tmp", "/tmp")
    for path, handle in handles.items():
        os.makedirs(path if os.path.isdir(handle) else os.path.dirname(path), exist_ok=True)
        if not os.path.exists(path):
            os.close(os.open(path, os.O_CREAT))
        _bind(handle, path)
    for path in policy.hidden:  # all of /tmp is allowed, so what is hidden within it is covered instead
        if is_within(path, "/tmp") and os.path.exists(path) and not is_within(policy.folder, path):
            _bind(f"{policy.folder}/shm" if os.path.isdir(path) else os.devnull, path)
    _set_read_only("/", True)
    for path in (policy.folder, "/tmp", "/dev/shm"):
        _set_read_only(path, False)
    os.chdir(cwd)
    if not policy.network:
        with socket.socket() as any_socket:
            fcntl.ioctl(
                any_socket, 0x8914, struct.pack("16sH22x", b"lo", 0x41)
            )  # set its flags to "up, running"


def refuse_network_sockets() -> None:
    """A seccomp filter, since Landlock's own network rules need newer kernels than its file rules."""
    architecture, socket_call = _SOCKET_CALL[os.uname().machine]
    load, if_equal, if_at_least, answer = 0x20, 0x15, 0x35, 0x06
    program = [
        (load, 0, 0, 4),
        (if_equal, 0, 7, architecture),
        (load, 0, 0, 0),
        (if_at_least, 5, 0, 0x40000000),  # the x32 calls
        (if_equal, 4, 0, 425),  # io_uring, which can make sockets too
        (if_equal, 0, 2, socket_call),
        (load, 0, 0, 16),
        (if_equal, 0, 1, socket.AF_UNIX),
        (answer, 0, 0, 0x7FFF0000),
        (answer, 0, 0, 0x50000 | errno.EACCES),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    checked(libc.prctl(22, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0))
