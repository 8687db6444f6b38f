"""Time greencheck-grade beside its peers, with default settings, no result cache and two workers.

    python benchmarks/grading.py [--python PYTHON_3_12_OR_LATER] [--work DIR] [ROW...]

The peers are installed into the work folder. Each time is the best of --repeats, the two sides taking turns.
"""

import argparse
import compileall
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil
from sample_labs import build, invoices, surcharge, write

import greencheck_grader

GRADER = [sys.executable, "-m", "greencheck_grader"]
STUDENTS = 40


def run(command: str | list[str], cwd: Path, check: bool = True) -> str:
    done = subprocess.run(command, cwd=cwd, shell=isinstance(command, str), capture_output=True, text=True)
    if check and done.returncode:
        sys.exit(f"{command} failed in {cwd}:\n{done.stdout}{done.stderr}")
    return done.stdout


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def side_by_side(*actions: Callable[[], object]) -> list[float]:
    turns = [[seconds(action) for action in actions] for _ in range(options.repeats)]
    return [min(times) for times in zip(*turns, strict=True)]


def fresh(name: str) -> Path:
    shutil.rmtree(options.work / name, ignore_errors=True)
    (options.work / name).mkdir(parents=True)
    return options.work / name


def use_python(name: str, *packages: str) -> None:
    """Put an environment with just these packages first on the path, for both sides."""
    if not (options.work / name).exists():
        run([options.python, "-m", "venv", name], options.work)
        run([f"{name}/bin/pip", "install", "pytest", *packages], options.work)
    os.environ["PATH"] = f"{options.work / name / 'bin'}:{original_path}"


def cohort_row(title: str, lab, command: str, install: str = "") -> None:
    folder = fresh("cohort")
    rubric, cohort = build(lab, folder, STUDENTS)

    def ours() -> None:
        shutil.rmtree(os.environ["GREENCHECK_CACHE"], ignore_errors=True)
        run([*GRADER, "cohort", str(rubric), str(cohort), "--jobs", "2", "--no-cache"], folder)
        rows = [json.loads(line) for line in (folder / ".lab/ledger.jsonl").read_text().splitlines()]
        assert [(row["score"], row["review"]) for row in rows] == [(100, [])] * STUDENTS

    def by_hand(student: Path) -> None:
        copy = shutil.copytree(student, Path(tempfile.mkdtemp(dir=folder), "copy"))
        run(" && ".join(filter(None, [install, command, command, command])), copy)

    def theirs() -> None:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(by_hand, sorted(cohort.iterdir())))

    our_time, their_time = side_by_side(ours, theirs)
    print(f"| {title} | {our_time:.1f} s | {their_time:.1f} s | {their_time / our_time:.1f}x |", flush=True)


def single_row() -> None:
    folder = fresh("single")
    rubric, cohort = build(surcharge(), folder, 2)
    for student, title in zip(sorted(cohort.iterdir()), ("an added test", "no added test"), strict=True):
        ours, theirs = side_by_side(
            lambda: run([*GRADER, str(rubric), str(student), "--jobs", "2", "--no-cache"], folder),  # noqa: B023
            lambda: run("npm test && npm test && npm test", student),  # noqa: B023
        )
        print(
            f"| one surcharge submission, {title} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f}x |",
            flush=True,
        )


def mutation_lab(runner: str, copies: int = 1) -> Callable[[], int]:
    """Returns an action that grades it with the mutation gate, and counts the mutants."""
    lab, folder = invoices(runner, copies), fresh("mutation")
    for name in ("starter", "student"):
        write(folder / "lab" / name, lab.starter | lab.solution)
    gate = 'kind = "write-tests"\n[starter]\nfrom = "starter"\n[gates.mutation]\nmax-mutants = 100000\n'
    write(folder / "lab", {"lab.toml": lab.rubric + gate})
    command = [*GRADER, "lab/lab.toml", "lab/student", "--jobs", "2", "--no-cache", "--json"]
    return lambda: json.loads(run(command, folder))["gates"]["mutation"]["total"]


def mutation_row(peer: str, runner: str, files: dict[str, str], theirs: Callable[[Path], int]) -> None:
    lab, counts = invoices(runner), {}
    ours, folder = mutation_lab(runner), options.work / "peers/lab"

    def their_turn() -> None:
        counts["theirs"] = theirs(write(fresh("peers/lab"), lab.starter | lab.solution | files) and folder)

    our_time, their_time = side_by_side(lambda: counts.update(ours=ours()), their_turn)
    our_rate, their_rate = counts["ours"] / our_time, counts["theirs"] / their_time
    cells = f"{our_rate:.0f}/s ({counts['ours']}) | {their_rate:.0f}/s ({counts['theirs']})"
    print(f"| mutants on {runner}, against {peer} | {cells} | {our_rate / their_rate:.1f}x |", flush=True)


def mutmut_row() -> None:
    use_python("pytest")
    use_python("mutmut", "mutmut>=3,<4")

    def theirs(folder: Path) -> int:
        return int(re.findall(r"\d+/(\d+) ", run("mutmut run --max-children 2", folder))[-1])

    mutation_row("mutmut", "pytest", {"setup.cfg": "[mutmut]\npaths_to_mutate=src/\n"}, theirs)


def moonbuggy_row() -> None:
    use_python("moonbuggy", "moonbuggy")

    def theirs(folder: Path) -> int:
        run("moonbuggy --no-cache --jobs 2 --source src", folder, check=False)  # it exits 1 if any survive
        return len((folder / ".moonbuggy/results.jsonl").read_text().splitlines())

    mutation_row("moonbuggy", "pytest", {}, theirs)


def stryker_row() -> None:
    peers = write(options.work / "peers", {"package.json": "{}"})
    run("npm install @stryker-mutator/core@9 @stryker-mutator/tap-runner@9", peers)
    for runner, more in (("tap", {"tap": {"testFiles": ["test/*.test.js"]}}), ("command", {})):
        command = {"commandRunner": {"command": "node test/invoices.test.js"}}
        settings = {"testRunner": runner, "concurrency": 2, "reporters": ["json"], **command, **more}

        def theirs(folder: Path) -> int:
            run("../node_modules/.bin/stryker run", folder)
            files = json.loads((folder / "reports/mutation/mutation.json").read_text())["files"]
            return sum(len(file["mutants"]) for file in files.values())

        mutation_row(
            f"Stryker's {runner} runner", "node:test", {"stryker.conf.json": json.dumps(settings)}, theirs
        )


def growth_row() -> None:
    use_python("pytest")
    for runner in ("pytest", "node:test"):
        for copies in (1, 10):
            with ThreadPoolExecutor(1) as pool:
                started, peak = time.perf_counter(), 0
                grading = pool.submit(mutation_lab(runner, copies))
                while not wait([grading], 0.05).done:
                    with contextlib.suppress(psutil.Error):
                        peak = max(peak, *(it.memory_info().rss for it in psutil.Process().children(True)), 0)
            mutants, took = grading.result(), time.perf_counter() - started
            print(
                f"| {runner}, {copies} times the lab | {mutants} mutants | {took:.1f} s | {peak >> 20} MB |",
                flush=True,
            )


ROWS: dict[str, Callable[[], object]] = {
    "surcharge": lambda: cohort_row(f"{STUDENTS} surcharge submissions", surcharge(), "npm test"),
    "single": single_row,
    "pytest": lambda: (
        use_python("pytest"),
        cohort_row(f"{STUDENTS} pytest submissions", invoices("pytest"), "python -m pytest -q"),
    ),
    "jest": lambda: cohort_row(f"{STUDENTS} Jest submissions", invoices("jest"), "npm test", "npm install"),
    "mutmut": mutmut_row,
    "moonbuggy": moonbuggy_row,
    "stryker": stryker_row,
    "growth": growth_row,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--python", default=sys.executable, help="for the pytest labs; moonbuggy needs 3.12")
    parser.add_argument("--work", type=Path, help="keep the peers' installs here")
    parser.add_argument("--repeats", type=int, default=3)
    options, original_path = parser.parse_args(), os.environ["PATH"]
    for slowing in ("NODE_EXTRA_CA_CERTS", "PYTHONDONTWRITEBYTECODE"):  # as on a user's machine
        os.environ.pop(slowing, None)
    compileall.compile_dir(Path(greencheck_grader.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        options.work = write(options.work or Path(scratch), {".keep": ""}).resolve()
        os.environ["GREENCHECK_CACHE"] = str(options.work / "cache")
        print("| Work | greencheck-grade | Against | Ratio |\n|---|---|---|---|")
        for row in options.rows or ROWS:
            ROWS[row]()
