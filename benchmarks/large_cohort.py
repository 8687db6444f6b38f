"""Grade a large cohort in which one submission in twenty misbehaves, with only 256 open files.

    python benchmarks/large_cohort.py [STUDENTS]

It grades a tenth of them, then all, then all again with a SIGKILL halfway, and then regrades 200 unchanged.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from sample_labs import write

LABS = Path(__file__).parent.parent / "labs/split-bill"
RUBRIC = f"""name = "large"\ntest = "python -m unittest"\nsrc = ["bill.py"]\ntests = ["test_*.py"]
timeout = 1\nmax-memory-mb = 300\nsolution = "{LABS}/solution"\n[starter]\nfrom = "{LABS}/starter"\n"""
TROUBLE = {
    "hangs": "while True: pass",
    "floods": "while True: print('x' * 100_000)",
    "forks": "import os, time\nfor _ in range(11): os.fork()\ntime.sleep(60)",
    "eats-memory": "import time\nheld = [b'x' * 2**20 for _ in range(900)]\ntime.sleep(60)",
    "corrupt": None,
}


def build(folder: Path, students: int, misbehaving: bool = True) -> dict[str, str]:
    """Returns the status that each student should get."""
    solution, tests = (LABS / "solution/bill.py").read_text(), (LABS / "starter/test_bill.py").read_text()
    expected = {}
    for number in range(students):
        trouble = list(TROUBLE)[number // 20 % 5] if misbehaving and number % 20 == 7 else ""
        name = f"{number:04}{trouble}"
        if trouble == "corrupt":
            write(folder / "class", {f"{name}.zip": "PK and nothing else"})
        else:
            code = f"{TROUBLE.get(trouble, solution)}\n# {number}\n"
            write(folder / "class" / name, {"bill.py": code, "test_bill.py": tests})
        expected[name] = {"": "pass", "corrupt": "error"}.get(trouble, "zero")
    write(folder, {"lab.toml": RUBRIC})
    return expected


def grade(folder: Path, out: str, kill_at: str = "") -> tuple[float, int]:
    """Seconds, and the peak megabytes of the grader with its wardens."""
    command = [
        sys.executable,
        "-m",
        "greencheck_grader",
        "cohort",
        "lab.toml",
        "class",
        "--jobs",
        "2",
        "--out",
        out,
    ]
    env, started, peak = (
        os.environ | {"GREENCHECK_CACHE": str(folder / f"cache-{out}"), "TMPDIR": str(folder)},
        time.monotonic(),
        0,
    )
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    grader = psutil.Popen(command, cwd=folder, env=env, **quiet)
    while grader.poll() is None:
        try:
            peak = max(peak, sum(process.memory_info().rss for process in (grader, *grader.children())))
            if kill_at and (folder / out / kill_at / "grade.json").exists():
                grader.kill()
            grader.wait(0.1)
        except psutil.Error:
            continue
    return time.monotonic() - started, peak >> 20


def contents(folder: Path) -> dict[Path, bytes]:
    """Logs aside: how much a flood printed before it was stopped varies."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".log")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def main(students: int) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    with tempfile.TemporaryDirectory() as scratch:
        for size in (students // 10, students):
            folder = Path(scratch, str(size))
            expected = build(folder, size)
            seconds, megabytes = grade(folder, "whole")
            rows = [json.loads(line) for line in (folder / "whole/ledger.jsonl").read_text().splitlines()]
            wrong = sum(row["status"] != expected[row["student"]] or bool(row["review"]) for row in rows)
            left = sum(scratch in (process.info["cwd"] or "") for process in psutil.process_iter(["cwd"]))
            print(
                f"{len(rows)} rows, {wrong} wrong, {left} processes left, {seconds:.0f} s, {megabytes} MB",
                flush=True,
            )
        grade(folder, "killed", kill_at=f"{students // 2:04}")
        grade(folder, "killed")
        differing = {
            str(path) for path, _ in contents(folder / "killed").items() ^ contents(folder / "whole").items()
        }
        print(
            "After SIGKILL halfway and a rerun, these files differ:", sorted(differing) or "none", flush=True
        )
        build(folder := Path(scratch, "unchanged"), 200, misbehaving=False)
        print(
            "200 students: {:.1f} s, then {:.1f} s unchanged".format(
                *(grade(folder, "out")[0] for _ in range(2))
            )
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
