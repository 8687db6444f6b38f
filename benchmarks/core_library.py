"""Time `audit` and `mutate` beside greencheck 0.3.1, which is installed in a temporary environment.

Takes about five minutes, nearly all of it the peer's. Prints Markdown.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PEER = "greencheck==0.3.1"
OURS = [sys.executable, "-m", "greencheck_grader"]
GATE = "grep -q key_0 {target}/config.json"  # nearly free, so that the tool's own cost is what is timed


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} s CPU, {self.megabytes:,.0f} MB"


def measure(command: list[str], folder: Path) -> Cost:
    """Wall time, CPU time with children, and the peak memory of the largest process."""
    started = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - started
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in ((0, 4) if command[: len(OURS)] == OURS else (0, 1)):
        sys.exit(f"{command} exited {child.returncode}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak / 1e6)


def install_peer(folder: Path) -> list[str]:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", PEER], check=True)
    return [str(folder / "bin/greencheck")]


def print_row(job: str, ours: Cost, peer: Cost | None) -> None:
    ratio = f"{peer.seconds / ours.seconds:.1f}x" if peer else ""
    print(f"| {job} | {ours} | {peer or 'not run'} | {ratio} |", flush=True)


def time_audit(folder: Path, rows: int, peer: list[str] | None) -> None:
    numbers = random.Random(rows)
    with (folder / "ledger.jsonl").open("w") as ledger:
        ledger.writelines(f'{{"v": {row + numbers.random() / 2}}}\n' for row in range(rows))
    arguments = ["audit", "ledger.jsonl", "--field", "v"]
    ours = measure(OURS + arguments, folder)
    print_row(f"`audit`, {rows:,} distinct values", ours, peer and measure(peer + arguments, folder))


def time_mutate(folder: Path, lines: int, other_files: int, peer: list[str] | None) -> None:
    target = Path(tempfile.mkdtemp(dir=folder))
    config = {f"key_{number}": f"value number {number}" for number in range(lines - 2)}
    (target / "config.json").write_text(json.dumps(config, indent=2) + "\n")
    noise = random.Random(0)
    for number in range(other_files):
        asset = target / f"assets_{number // 100}" / f"{number}.bin"
        asset.parent.mkdir(exist_ok=True)
        asset.write_bytes(noise.randbytes(25_000))
    arguments = ["mutate", "--gate", GATE, "--target", target.name]

    def run(tool: list[str]) -> tuple[Cost, tuple[int, int]]:
        cost = measure([*tool, *arguments, "--report", "report.json"], folder)
        report = json.loads((folder / "report.json").read_text())
        (folder / "report.json").unlink()
        return cost, (report["caught_count"], report["escaped_count"])

    ours, counts = run(OURS)
    theirs, their_counts = run(peer) if peer else (None, counts)
    if counts != their_counts:
        sys.exit(f"The tools did different work: {counts} against {their_counts} caught and escaped.")
    beside = f" beside {other_files:,} files" if other_files else ""
    print_row(f"`mutate`, {lines:,}-line file{beside}, {sum(counts):,} mutants", ours, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peer", action="store_true", help="time only this package")
    parser.add_argument("--only", choices=("audit", "mutate"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        peer = None if options.no_peer else install_peer(folder / "peer")
        print("| job | greencheck-grade | greencheck 0.3.1 | speed-up |\n|---|---|---|---:|")
        if options.only != "mutate":
            for rows in (100, 10_000, 100_000, 1_000_000):
                time_audit(folder, rows, peer if rows <= 100_000 else None)
        if options.only != "audit":
            time_mutate(folder, 6, 0, peer)
            time_mutate(folder, 6, 2000, peer)
            time_mutate(folder, 50, 2000, peer)
            time_mutate(folder, 5000, 0, peer)


if __name__ == "__main__":
    main()
