"""Handing a pytest run to a host that has pytest loaded."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.fast import COPIES, UNFIT
from greencheck_grader.runs.process import PACKAGE_PATH, Finished, Host
from greencheck_grader.runs.reports import read_capped
from greencheck_grader.runs.sandbox.policy import Policy

_START = """import sys
del sys.path[0]
lab_path = sys.path[:]
sys.path += [path for path in sys.argv[1:] if "lib/python" not in path or path.endswith("-packages")]
from greencheck_grader.runs.fast.pytest_host import main
main(lab_path)"""
_OF_ONE_RUN = ("HOME", "TMPDIR", "GREENCHECK_REPORT", "GREENCHECK_ROOT", "GREENCHECK_MUTANTS", COPIES)
_unfit: set[Host] = set()  # such as a Python that is too old for our code, or has no pytest


def run_forked(
    bench: Bench, command: str, policy: Policy, cwd: Path, env: dict[str, str], timeout: float, memory: int
) -> Finished | None:
    """None if this run needs the literal command after all."""
    toolchain = bench.toolchain
    python = f"{env['VIRTUAL_ENV']}/bin/python" if "VIRTUAL_ENV" in env else toolchain.python
    program = shutil.which(command.split()[0], path=os.pathsep.join(toolchain.path)) or python
    shared = {name: value for name, value in env.items() if name not in _OF_ONE_RUN}
    shared |= {"HOME": str(bench.scratch), "TMPDIR": str(bench.scratch)}
    host = Host((python, "-c", _START, *PACKAGE_PATH), tuple(sorted(shared.items())))
    is_same_python = os.path.dirname(program) == os.path.dirname(toolchain.python)
    if host in _unfit or not is_same_python or env["PYTHONPATH"] != env["GREENCHECK_PYTHONPATH"]:
        return None
    try:
        finished = bench.sandbox.run(command, policy, cwd, env, timeout, memory, host)
    except GraderError:
        _unfit.add(host)
        return None
    output = read_capped(Path(policy.folder, "report/output")).decode(errors="replace")
    return None if finished.exit_code == UNFIT else replace(finished, output=output)
