"""A warden that runs under the lab's Python with pytest loaded, and forks for each run.

No student code runs in this process, and no output passes through it: each run is a fresh copy, which
enters its own sandbox first and writes to a file. So a run can learn nothing of another.
"""

import atexit
import contextlib
import importlib
import os
import shlex
import signal
import sys
import tempfile
import threading
import traceback
from typing import Any, NoReturn

from greencheck_grader.runs import warden
from greencheck_grader.runs.fast import COPIES, UNFIT
from greencheck_grader.runs.fast.pytest_warming import warm_up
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
    ours = ("greencheck_grader", "landlockpy", "psutil")
    for name in [name for name in sys.modules if name.partition(".")[0] in ours]:
        del sys.modules[name]
    sys.path[:] = _lab_path
    importlib.reload(sys.modules["sitecustomize"])
    importlib.import_module("greencheck_pytest").install(sys.modules["_pytest.config"])
    words, copies = shlex.split(job["argv"][-1]), os.environ.pop(COPIES, "").splitlines()
    statuses = [
        _session(words, os.path.join(job["cwd"], copy), forget=bool(copies)) for copy in copies or [""]
    ]
    status = 0 if copies else statuses[0]
    if copies:
        print(COPIES, *statuses)
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            os._exit(UNFIT)
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
    os._exit(status)


def _session(words: list[str], folder: str, forget: bool) -> int:
    """Any error that escapes this, such as a sys.exit during collection, asks for a cold run."""
    os.chdir(folder)
    os.environ.pop("GREENCHECK_RUNNER", None)
    sys.path[:] = _lab_path if words[0] == "pytest" else [os.getcwd(), *_lab_path]
    modules = (name for name in os.listdir() if name.endswith(".py") or os.path.exists(f"{name}/__init__.py"))
    if any(name.removesuffix(".py") in sys.modules for name in modules):
        raise ImportError("in a cold run, a module of the lab's would win over one that is loaded already")
    pytest, loaded = sys.modules["pytest"], set(sys.modules)
    sys.argv = [os.path.join(pytest.__path__[0], "__main__.py"), *words[words.index("pytest") + 1 :]]
    # These change only the words of a failure, and those are always taken from a cold run.
    sys.argv += ["--tb=no", "--assert=plain"] if "--" not in words and not sys.flags.optimize else []
    if (status := int(pytest.main())) in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
        raise RuntimeError("the fault may be ours")
    for name in sys.modules.keys() - loaded if forget else ():
        if not (getattr(sys.modules[name], "__file__", None) or "").startswith(tuple(_lab_path)):
            del sys.modules[name]
    return status


_lab_path: list[str] = []


def main(lab_path: list[str]) -> None:
    """`sys.path` has the grader's folders at its end for now; `lab_path` is the one that tests get."""
    _lab_path[:] = lab_path
    grader_path, sys.path[:] = sys.path[:], lab_path
    warm_up()
    sys.path[:] = grader_path
    warden.serve(_Fork)
    os._exit(0)  # the grader is waiting
