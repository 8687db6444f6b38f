"""What one run of student code may use. The warden imports this, so it stays light."""

import contextlib
import os
import resource
import time

MAX_PROCESSES = 512
MAX_OUTPUT_BYTES = 256 * 2**20
MAX_FILE_BYTES = 2**30
MAX_DISK_BYTES = 4 * 2**30
SECONDS_BETWEEN_GLANCES = 0.02
_SECONDS_BETWEEN_COUNTS = 0.25


def _tasks_on_machine() -> int:
    with contextlib.suppress(OSError), open("/proc/loadavg") as load:
        return int(load.read().split()[3].partition("/")[2])
    return 0


def set_own_limits() -> None:
    """What the kernel enforces by itself. It runs in the child."""
    os.nice(10)  # so that the warden gets the processor when a run floods it
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: MAX_FILE_BYTES}
    if tasks := _tasks_on_machine():
        limits[resource.RLIMIT_NPROC] = (
            tasks + 8 * MAX_PROCESSES
        )  # counts the user's threads: only a backstop
    for kind, limit in limits.items():
        with contextlib.suppress(ValueError):  # it is lower already
            resource.setrlimit(kind, (limit, limit))


class Meter:
    """Watches the descendants of this process, all together."""

    def __init__(self, memory: int, folder: str) -> None:
        self._memory, self._folder = memory, folder
        self._tasks, self._free = _tasks_on_machine(), self._free_bytes()
        self._counted = time.monotonic()

    def _free_bytes(self) -> int:
        disk = os.statvfs(os.path.dirname(self._folder))
        return disk.f_bavail * disk.f_frsize

    def exceeded(self, output_bytes: int) -> str:
        """The limit that has been passed, if one has."""
        if output_bytes > MAX_OUTPUT_BYTES:
            return "output"
        tasks = _tasks_on_machine()
        if time.monotonic() - self._counted < _SECONDS_BETWEEN_COUNTS and tasks - self._tasks < MAX_PROCESSES:
            return ""
        import psutil

        self._tasks, self._counted = tasks, time.monotonic()
        processes, used = psutil.Process().children(recursive=True), 0
        if len(processes) > MAX_PROCESSES:
            return "processes"
        for process in processes:
            with contextlib.suppress(psutil.Error):
                memory = process.memory_info()
                used += memory.rss - getattr(memory, "shared", 0)
        if used > self._memory:
            return "memory"
        return "disk space" if self._free - self._free_bytes() > MAX_DISK_BYTES else ""
