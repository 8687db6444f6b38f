"""A warden that runs under the lab's Python with pytest loaded, and forks for each run.

No student code runs in this process, and no output passes through it: each run is a fresh copy, which
enters its own sandbox first and writes to a file. So a run can learn nothing of another.
"""

import atexit
import contextlib
import gc
import importlib
import io
import os
import shlex
import signal
import sys
import tempfile
import threading
import traceback
from importlib import metadata
from typing import Any, NoReturn

from greencheck_grader.runs import warden
from greencheck_grader.runs.fast import UNFIT
from greencheck_grader.runs.limits import set_own_limits
from greencheck_grader.runs.sandbox import joining


class _Fork:
    """As much of Popen as the warden uses."""

    stdout = None

    def __init__(self, job: dict[str, Any]) -> None:
        self.returncode: int | None = None
        self.pid = os.fork()
        if self.pid == 0:
            try:
                _become_pytest(job)
            except BaseException:
                traceback.print_exc()
            os._exit(UNFIT)

    def poll(self) -> int | None:
        return self.wait(os.WNOHANG)

    def wait(self, options: int = 0) -> int | None:
        if self.returncode is None and (ended := os.waitpid(self.pid, options))[0]:
            self.returncode = os.waitstatus_to_exitcode(ended[1])
        return self.returncode


def _become_pytest(job: dict[str, Any]) -> NoReturn:
    os.setsid()
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(job["output_file"], os.O_WRONLY | os.O_CREAT | os.O_APPEND), 1)
    os.dup2(1, 2)
    os.chdir(job["cwd"])
    set_own_limits()
    joining.enter(job["jail"])
    os.closerange(3, 4096)
    os.environ.clear()
    os.environ.update(job["env"], PWD=job["cwd"], **{warden.MARK: str(os.getppid())})
    tempfile.tempdir = None
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    words = shlex.split(job["argv"][-1])
    for name in [
        name
        for name in sys.modules
        if name.partition(".")[0] in ("greencheck_grader", "landlockpy", "psutil")
    ]:
        del sys.modules[name]
    sys.path[:] = [job["cwd"]] * (words[0] != "pytest") + _lab_path
    # A module of the lab's that bears the name of a loaded one would win in a cold run.
    names = (
        entry.removesuffix(".py")
        for entry in os.listdir()
        if entry.endswith(".py") or os.path.exists(f"{entry}/__init__.py")
    )
    if any(name in sys.modules for name in names):
        os._exit(UNFIT)
    importlib.reload(sys.modules["sitecustomize"])
    importlib.import_module("greencheck_pytest").install(sys.modules["_pytest.config"])
    pytest = sys.modules["pytest"]
    sys.argv = [os.path.join(pytest.__path__[0], "__main__.py"), *words[words.index("pytest") + 1 :]]
    # These change only the words of a failure, and those are always taken from a cold run.
    sys.argv += ["--tb=no", "--assert=plain"] if "--" not in words and not sys.flags.optimize else []
    try:
        status = int(pytest.main())
    except BaseException:  # such as sys.exit in a module that is being collected: rare enough to run cold
        os._exit(UNFIT)
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            os._exit(UNFIT)
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
    os._exit(status)


def _warm_up() -> None:
    """One session on a test of our own loads what pytest imports late, and reads the list of plugins once."""
    import pytest

    installed, read_again = list(metadata.distributions()), metadata.distributions
    for package in installed:
        known = {"entry_points": package.entry_points, "metadata": package.metadata}
        known["files"] = (
            package.files if any(entry.group == "pytest11" for entry in package.entry_points) else None
        )
        known = {name: value for name, value in known.items() if value is not None}
        package.__class__ = type("Distribution", (type(package),), known)
    metadata.distributions = lambda **search: read_again(**search) if search else iter(installed)
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        with open(f"{folder}/test_greencheck_warm.py", "w") as test:
            test.write("def test_warm():\n    assert [1] == [2]\n")
        pytest.main(
            [folder, "-c", os.devnull, "--rootdir", folder, "--capture=sys", "-p", "no:cacheprovider"]
        )
    sys.modules.pop("test_greencheck_warm", None)
    atexit._clear()
    gc.collect()
    gc.freeze()


_lab_path: list[str] = []


def main(lab_path: list[str]) -> None:
    """`sys.path` has the grader's folders at its end for now; `lab_path` is the one that tests get."""
    _lab_path[:] = lab_path
    grader_path, sys.path[:] = sys.path[:], lab_path
    _warm_up()
    sys.path[:] = grader_path
    warden.serve(_Fork)
    os._exit(0)  # the grader is waiting
