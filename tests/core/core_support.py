"""Helpers of the core library's tests. A test named `test_fault_N_...` pins a case that greencheck 0.3.1 gets wrong."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from greencheck_grader import audit_ledger

ROOT = Path(__file__).resolve().parents[2]
PYTHON = f"{shlex.quote(sys.executable)} -S"
DEMO = ROOT / "data" / "mutate-demo"
DEMO_GATE = f"{PYTHON} {shlex.quote(str(ROOT / 'case_study' / 'demo_gate.py'))} {{target}}"
PARSE_GATE = f"{PYTHON} -c 'import json, sys; json.load(open(sys.argv[1]))' {{target}}/config.json"


def cli(*arguments, cwd, **env):
    command = [sys.executable, "-m", "greencheck_grader", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env={**os.environ, **env}, capture_output=True, text=True)


def write_tree(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def judge(*values):
    return audit_ledger([{"v": value} for value in values], "v")
