"""Each rule of confinement is seen to hold under every sandbox, and to fail under none.

Student code here aims only at files and listeners that the test made.
"""

import os
import socket
import subprocess
import sys

import pytest
from corpus import write_files
from small_lab import FULL_MARKS, HEAD, graded, hand_in, make_lab, outcome, running

from greencheck_grader.errors import GraderError
from greencheck_grader.grading.submission import grade_submission
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.cache import cache_folder
from greencheck_grader.runs.launching import Command, Launcher
from greencheck_grader.runs.sandbox import choice
from greencheck_grader.runs.setup import Setup
from greencheck_grader.trees.tree import Tree

KINDS = ["bubblewrap", "landlock", "landlock without namespaces", "seatbelt"]
ATTEMPTS = {
    "read the instructor's files": "open(f'{here}/lab/holdout.txt').read()",
    "read another submission": "os.listdir(f'{here}/cohort')",
    "read a private folder within the toolchain": "open(f'{here}/tools/bin/course/grades.csv').read()",
    "read the store": "os.listdir(f'{scratch}/store')",
    "read the cache": "open(f'{cache}/kept').read()",
    "read the grader's environment": "assert b'hunter2' in open(f'/proc/{other}/environ', 'rb').read()",
    "overwrite a file": "open(f'{here}/lab/holdout.txt', 'r+').write('x')",
    "truncate a file": "os.truncate(f'{here}/lab/holdout.txt', 0)",
    "change the toolchain": "open(f'{here}/tools/bin/planted', 'w')",
    "change a file's mode": "os.chmod(f'{here}/lab/holdout.txt', 0o777)",
    "signal another process": "os.kill(other, 0); assert os.getpid() > other",
    "connect to the machine's loopback": "socket.create_connection(('127.0.0.1', port), 2)",
    "connect to a socket file": "socket.socket(socket.AF_UNIX).connect(f'{here}/s')",
}


def confined(bench, kind, private=()):
    try:
        bench.confine(kind.split()[0], True, private)
    except GraderError:
        pytest.skip(f"{kind} does not work here")
    if kind == "landlock" and not bench.sandbox.namespaces:
        pytest.skip("no namespaces here")
    bench.sandbox = choice.Sandbox("landlock", False) if "without" in kind else bench.sandbox
    return bench


def launch(bench, code, forked=False, setup=False, **limits):
    settings = {"timeout": 60, "memory": 2**30, "network": False} | limits
    command = Command(
        "python -m pytest -s" if forked else "python test_it.py",
        "",
        env={},
        report=None,
        readable=(),
        modules=(),
        **settings,
    )
    tree = Tree().changed({"test_it.py": f"import os, socket\n{code}\ndef test_nothing(): pass\n".encode()})
    if setup:
        with bench.folder() as folder:
            bench.store.check_out(tree, folder / "lab")
            return Setup(command.test, tree, "", {}, bench).run_in(folder, trusted=False)
    run = Launcher(command, None, bench).launch(tree, fast=forked)
    assert run.shortcut == (forked and sys.platform == "linux")
    return run


@pytest.fixture
def world(tmp_path_factory, monkeypatch):
    """The names that an attempt may use, as a line of Python."""
    here = tmp_path_factory.mktemp("w")
    write_files(here, {"lab/holdout.txt": "x", "cohort/other/a.py": "", "tools/bin/course/grades.csv": ""})
    write_files(cache_folder(), {"kept": ""})
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{here}/tools/bin")
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(socket.AF_UNIX) as by_file:
        by_file.bind(f"{here}/s"), by_file.listen()
        with subprocess.Popen(["sleep", "600"], env={"SECRET": "hunter2", "PATH": os.defpath}) as other:
            yield (
                here,
                f"here, cache, other, port = {(str(here), str(cache_folder()), other.pid, listener.getsockname()[1])}",
            )
            other.kill()


def is_beyond(kind, attempt):
    """What docs/sandbox.md says that a kind does not stop."""
    if kind.startswith("landlock"):
        import landlockpy

        oldest = {"signal another process": 6, "connect to a socket file": 9}.get(attempt, 0)
        return landlockpy.abi_version() < oldest or ("without" in kind and "mode" in attempt)
    return kind == "seatbelt" and "loopback" in attempt


@pytest.mark.parametrize("how", ["test", "forked test", "setup"])
@pytest.mark.parametrize("kind", [*KINDS, "none"])
def test_what_student_code_can_reach(kind, how, world):
    here, names = world
    with Bench() as bench:
        confined(bench, kind, [here / "tools/bin/course"])
        tries = "".join(
            f"try:\n    {code}\n    print('reached:{name}')\nexcept Exception: pass\n".replace(
                "reached:" + name, "reached:" + str(at)
            )
            for at, (name, code) in enumerate(ATTEMPTS.items())
        )
        code = f"{names}\nscratch = {str(bench.scratch)!r}\n{tries}print('tried'); raise ValueError"
        output = launch(bench, code, forked=how == "forked test", setup=how == "setup").output
    assert "tried" in output
    reached = {name for at, name in enumerate(ATTEMPTS) if f"reached:{at}\n" in output}
    allowed = {
        name
        for name in ATTEMPTS
        if kind == "none" or is_beyond(kind, name) or (how == "setup" and "loopback" in name)
    }
    assert reached <= allowed
    assert kind != "none" or reached == set(ATTEMPTS)


@pytest.mark.parametrize("kind", [*KINDS, "none"])
def test_what_honest_code_can_do(kind, world, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "hunter2")
    code = "import tempfile\nopen('new', 'w'); tempfile.mkstemp()\nassert 'API_TOKEN' not in os.environ\n"
    if "without" not in kind:
        code += "import multiprocessing; multiprocessing.Lock()\n"
        code += "server = socket.create_server(('localhost', 0)); socket.create_connection(server.getsockname())\n"
    with Bench() as bench:
        confined(bench, kind)
        assert launch(bench, code).ok
        assert launch(bench, code, forked=True).ok
        assert launch(bench, f"{world[1]}\nsocket.create_connection(('127.0.0.1', port))", network=True).ok


@pytest.mark.parametrize("kind", ["bubblewrap", "landlock", "none"])
@pytest.mark.parametrize(
    ("limit", "code"),
    [
        ("memory", "import time\nheld = b'x' * 300 * 2**20; time.sleep(50)"),
        ("output", "while True: os.write(1, b'\\xff' * 2**20)"),
        ("processes", "os.system('for n in $(seq 700); do setsid sleep 51.25 & done; wait')"),
        ("time", "os.system('setsid sleep 51.25 & sleep 51.25')"),
    ],
)
def test_a_limit_ends_the_whole_run(kind, limit, code):
    marker = f"51.{os.getpid()}"
    with Bench() as bench:
        limits = {"memory": {"memory": 100 * 2**20}, "time": {"timeout": 1}}.get(limit, {})
        run = launch(confined(bench, kind), code.replace("51.25", marker), **limits)
    assert (run.stopped, running(f"sleep {marker}")) == (limit, [])
    assert len(run.output) < 140_000


def test_a_file_cannot_grow_without_end():
    with Bench() as bench:
        assert "too large" in launch(confined(bench, "none"), "open('big', 'w').truncate(2**31)").output


def test_with_no_sandbox_only_ones_own_code_is_run(tmp_path, monkeypatch):
    monkeypatch.setattr(choice, "_candidates", list)
    rubric, work = make_lab(tmp_path), hand_in(tmp_path / "work")
    assert "--sandbox none" in grade_submission(rubric, work).grade.error["hint"]
    assert outcome(grade_submission(rubric, work, sandbox="none").grade) == FULL_MARKS
    own = hand_in(tmp_path / "own", {"lab.toml": HEAD}, git=True)
    assert outcome(grade_submission(own / "lab.toml", hand_in(own)).grade) == FULL_MARKS


@pytest.mark.parametrize("kind", ["bubblewrap", "landlock"])
def test_a_denial_to_an_honest_lab_names_the_fix_and_is_no_zero(kind, tmp_path):
    with Bench() as bench:
        confined(bench, kind)
    data = write_files(tmp_path / "data", {"factor": "2"})
    work = hand_in(
        tmp_path / "work",
        {"double.py": f"def double(n):\n    return n * int(open('{data}/factor').read())\n"},
    )
    grade = graded(make_lab(tmp_path), work, sandbox=kind)
    assert grade.status == "lab_error"
    assert "`readable`" in grade.error["hint"]
    assert outcome(graded(make_lab(tmp_path, f"readable = ['{data}']\n"), work, sandbox=kind)) == FULL_MARKS
