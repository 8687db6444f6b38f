"""A small process that runs one command at a time and outlives none of its descendants.

As a subreaper it inherits children that leave their process group. When its standard input
closes, because the grader was interrupted or killed, it ends the command and exits.
"""

import contextlib
import marshal
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

MARK = "GREENCHECK_RUN"
PR_SET_CHILD_SUBREAPER = 36


class Output:
    """The first and last bytes of a stream of any length."""

    def __init__(self, kept: int) -> None:
        self._kept, self._head, self._tail = kept, bytearray(), bytearray()
        self.size = 0

    def read_from(self, descriptor: int) -> bool:
        chunk = os.read(descriptor, 1 << 16)
        room = self._kept - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        del self._tail[: -self._kept]
        self.size += len(chunk)
        return bool(chunk)

    def kept(self) -> bytes:
        return bytes(self._head + (b"\n[output cut]\n" if self.size > 2 * self._kept else b"") + self._tail)


def has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def end_descendants(child: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    if child.poll() is None:  # it had not made its group yet
        os.kill(child.pid, signal.SIGKILL)
    child.wait()
    for _ in range(20 if sys.platform == "linux" else 0):  # a sandbox's own first process takes a moment
        if not has_children():
            return
        time.sleep(0.0005)
    import psutil

    if sys.platform != "linux":  # no subreaper: strays are known by the mark that they inherit
        for process in psutil.process_iter(["environ"]):
            if (process.info["environ"] or {}).get(MARK) == str(os.getpid()):
                with contextlib.suppress(psutil.Error):
                    process.kill()
    while has_children():
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error, OSError):
                os.killpg(os.getpgid(process.pid), signal.SIGKILL)
        time.sleep(0.001)


def preparation(jail: dict[str, Any]) -> Callable[[], None]:
    """What the child does to itself before it runs the command."""
    from greencheck_grader.runs.limits import set_own_limits

    if "landlock" not in jail:
        return set_own_limits
    from greencheck_grader.runs.sandbox.landlock import confine
    from greencheck_grader.runs.sandbox.policy import Policy

    def prepare() -> None:
        set_own_limits()
        confine(Policy(**jail["landlock"]), jail["namespaces"])

    return prepare


def execute(job: dict[str, Any]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [*job["jail"].get("prefix", ()), *job["argv"]],
        cwd=job["cwd"],
        env={**job["env"], MARK: str(os.getpid())},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        preexec_fn=preparation(job["jail"]) if job["jail"] else None,
    )


def supervise(
    job: dict[str, Any], start: Callable[[dict[str, Any]], Any], child_ended: int
) -> dict[str, Any]:
    from greencheck_grader.runs.limits import SECONDS_BETWEEN_GLANCES, Meter

    started, jail = time.monotonic(), job["jail"]
    meter = Meter(jail["memory"], jail["folder"]) if jail else None
    child, output, stopped = start(job), Output(job["kept"]), ""
    pipes = [child.stdout.fileno()] if child.stdout else []
    try:
        while child.poll() is None:
            left = started + job["timeout"] - time.monotonic()
            with contextlib.suppress(OSError):
                output.size = output.size if child.stdout else os.path.getsize(job["output_file"])
            if stopped := "time" if left <= 0 else meter.exceeded(output.size) if meter else "":
                break
            pause = min(left, SECONDS_BETWEEN_GLANCES if meter else 60)
            ready = select.select([0, child_ended, *pipes], [], [], pause)[0]
            if 0 in ready:
                sys.exit()
            if child_ended in ready:
                os.read(child_ended, 4096)
            pipes = [pipe for pipe in pipes if pipe not in ready or output.read_from(pipe)]
    finally:
        end_descendants(child)
    while pipes and select.select(pipes, [], [], 0)[0] and output.read_from(pipes[0]):
        pass
    if child.stdout:
        child.stdout.close()
    seconds = time.monotonic() - started
    return {"exit_code": child.returncode, "stopped": stopped, "output": output.kept(), "seconds": seconds}


def serve(start: Callable[[dict[str, Any]], Any] = execute) -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    child_ended, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            job = marshal.load(sys.stdin.buffer)
            try:
                reply = supervise(job, start, child_ended)
            except (OSError, ValueError, subprocess.SubprocessError) as error:
                reply = {"error": str(error)}
            marshal.dump(reply, sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    sys.path[:] = sys.argv[1:]
    __import__("greencheck_grader.runs.limits")  # while no job is waiting
    serve()
    os._exit(0)  # the grader is waiting
