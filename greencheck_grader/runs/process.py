"""The one way that this package runs a command: timed, capped, and with nothing left running."""

import atexit
import contextlib
import marshal
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from greencheck_grader.errors import GraderError

CUT = "\n[output cut]\n"  # as the warden marks it
KEPT_BYTES = 64 * 1024  # of each end of a command's output


def shortened(output: str) -> str:
    return output if len(output) <= 2 * KEPT_BYTES else output[:KEPT_BYTES] + CUT + output[-KEPT_BYTES:]


@dataclass(frozen=True)
class Finished:
    exit_code: int
    output: str
    seconds: float
    stopped: str = ""  # the limit that ended the command, if one did

    @property
    def timed_out(self) -> bool:
        return self.stopped == "time"

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and not self.stopped

    @property
    def output_cut(self) -> bool:
        return CUT in self.output

    @property
    def could_not_start(self) -> bool:
        """The shell found no such program, or could not execute it."""
        return self.exit_code in (126, 127)


@dataclass(frozen=True)
class Host:
    """The program that a warden runs as, and its environment."""

    argv: tuple[str, ...]
    env: tuple[tuple[str, str], ...] | None = None


PACKAGE_PATH = (*map(os.path.abspath, sys.path), str(Path(__file__).parents[2]))
_PLAIN = Host((sys.executable, "-I", "-S", str(Path(__file__).with_name("warden.py")), *PACKAGE_PATH))


class _Warden:
    def __init__(self, host: Host) -> None:
        self._process = subprocess.Popen(
            host.argv,
            env=None if host.env is None else dict(host.env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if host is _PLAIN else subprocess.DEVNULL,
            cwd="/",
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._jobs, self._replies = self._process.stdin, self._process.stdout

    def run(self, job: Mapping[str, object]) -> Finished:
        try:
            self._jobs.write(marshal.dumps(dict(job)))
            self._jobs.flush()
            reply = marshal.load(self._replies)
        except (EOFError, OSError, ValueError):
            if _interrupted.is_set():
                raise KeyboardInterrupt from None
            raise GraderError("The process that supervises commands was killed.", "Run again.") from None
        if "error" in reply:
            raise GraderError(f"A command could not be started: {reply['error']}.")
        return Finished(**{**reply, "output": reply["output"].decode(errors="replace")})

    def stop(self) -> None:
        with contextlib.suppress(OSError):
            self._jobs.close()
        self._process.wait()

    def close(self) -> None:
        self.stop()
        self._replies.close()


_idle: dict[Host, list[_Warden]] = {}
_busy: set[_Warden] = set()
_lock = threading.Lock()
_interrupted = threading.Event()


def run_command(
    command: str,
    *,
    cwd: Path,
    timeout: float,
    env: Mapping[str, str] | None = None,
    jail: Mapping[str, object] | None = None,
    host: Host | None = None,
) -> Finished:
    """Run a shell command with no input.

    Without `env` it inherits the caller's environment. `jail` comes from a Sandbox; without it there are no limits.
    """
    job = {
        "argv": ["/bin/sh", "-c", command],
        "cwd": os.path.abspath(cwd),
        "env": dict(os.environ if env is None else env),
        "timeout": timeout,
        "output_file": jail
        and f"{jail['folder']}/report/output",  # for a host, which must not see the output
        "jail": dict(jail or {}),
        "kept": 4 * 2**20 if jail else KEPT_BYTES,  # some runners' results are read from what they print
    }
    with _lock:
        if _interrupted.is_set():
            raise KeyboardInterrupt
        idle = _idle.setdefault(host or _PLAIN, [])
        warden = idle.pop() if idle else _Warden(host or _PLAIN)
        _busy.add(warden)
    try:
        finished = warden.run(job)
    except BaseException:
        warden.close()
        raise
    finally:
        with _lock:
            _busy.discard(warden)
    with _lock:
        if not _interrupted.is_set():
            idle.append(warden)
    return finished


def start_warden() -> None:
    """Have one ready, so that it starts up while the caller does other work."""
    with _lock:
        _idle.setdefault(_PLAIN, []).append(_Warden(_PLAIN))


@contextlib.contextmanager
def commands_interrupted() -> Iterator[None]:
    """End every running command, and start no new one inside the block."""
    with _lock:
        nested = _interrupted.is_set()
        _interrupted.set()
        running = list(_busy)
    try:
        for warden in running:
            warden.stop()
        yield
    finally:
        if not nested:
            _interrupted.clear()


@atexit.register
def close_idle_wardens() -> None:
    with _lock:
        wardens = [idle.pop() for idle in _idle.values() for _ in list(idle)]
    for warden in wardens:
        warden.close()
