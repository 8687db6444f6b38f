import csv
import json
import resource
import shutil
import subprocess
import sys

import pytest
from corpus import write_files
from small_lab import GRADER, SOLUTION, STARTER, cli, hand_in, make_lab, snapshot, wait_until

from greencheck_grader.cohort.entries import Entry
from greencheck_grader.cohort.roster import read_roster
from greencheck_grader.errors import GraderError


def sheet(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as lines:
        return {row["student"]: row for row in csv.DictReader(lines)}


def standing(out):
    return {student: (row["status"], row["score"]) for student, row in sheet(out).items()}


def grade_all(tmp_path, *options, **more):
    return cli("cohort", "lab/lab.toml", "class", *options, cwd=tmp_path, **more)


def make_class(tmp_path, size):
    make_lab(tmp_path)
    for number in range(size):
        hand_in(
            tmp_path / f"class/s{number:02}",
            {"double.py": f"def double(n):\n    return n * {2 + number % 2}  # {number}\n"},
        )


def test_every_entry_gets_a_row_whatever_the_others_do(tmp_path):
    make_lab(tmp_path, "timeout = 2\n")
    (
        hand_in(tmp_path / "class/checkout", git=True),
        hand_in(tmp_path / "class/=1+1"),
        hand_in(tmp_path / "class/twice"),
    )
    (
        hand_in(tmp_path / "class/hangs", {"double.py": "while True: pass"}),
        hand_in(tmp_path / "class/grades.csv", {}),
    )
    for name in ("zipped", "Twice"):
        shutil.make_archive(str(tmp_path / "class" / name), "zip", tmp_path / "class", "twice")
    write_files(tmp_path / "class", {"corrupt.zip": "PK", "notes.txt": ""})
    done = grade_all(tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert standing(tmp_path / ".lab") == {
        "'=1+1": ("pass", "100"),
        "checkout": ("pass", "100"),
        "corrupt": ("error", ""),
        "grades.csv": ("zero", "0"),
        "hangs": ("zero", "0"),
        "Twice": ("error", ""),
        "zipped": ("pass", "100"),
    }
    assert done.returncode == 1
    assert "Twice.zip and twice" in done.stdout
    assert "DEAD_GATE" in done.stdout
    assert json.loads((tmp_path / ".lab/hangs/grade.json").read_text())["zeros"][0] == "suite_timed_out"


def test_a_regrade_does_only_what_changed_and_says_what_moved(tmp_path):
    make_class(tmp_path, 4)
    assert grade_all(tmp_path).returncode == 0
    hand_in(tmp_path / "class/s01")
    (tmp_path / ".lab/s03/grade.json").write_text("{}")
    shown = grade_all(tmp_path).stdout
    assert "(2 unchanged)" in shown
    assert "s01: 0 -> 100, because the submission changed" in shown
    make_lab(tmp_path, tables="[gates.canary]\nweight = 5")
    assert "s00: 100 -> 105, because the rubric changed" in grade_all(tmp_path).stdout


def test_a_broken_lab_leaves_the_earlier_grades(tmp_path):
    make_class(tmp_path, 2)
    grade_all(tmp_path)
    before = snapshot(tmp_path / ".lab")
    make_lab(tmp_path, starter=STARTER | SOLUTION)
    assert (grade_all(tmp_path).returncode, snapshot(tmp_path / ".lab")) == (3, before)
    assert grade_all(tmp_path, "--out", "new").returncode == 3
    assert set(standing(tmp_path / "new").values()) == {("lab_error", "")}


def test_neither_jobs_nor_a_kill_changes_a_byte(tmp_path):
    make_class(tmp_path, 10)
    grade_all(tmp_path, "--out", "whole", "--jobs", "1", "--no-cache")
    command = [*GRADER, "cohort", "lab/lab.toml", "class", "--jobs", "3", "--no-cache"]
    with subprocess.Popen(command, cwd=tmp_path, env=None) as grader:
        wait_until((tmp_path / ".lab/s03/grade.json").exists)
        grader.kill()
    assert grade_all(tmp_path).returncode == 0
    assert snapshot(tmp_path / ".lab") == snapshot(tmp_path / "whole")


def test_canvas_and_moodle_downloads(tmp_path):
    make_lab(tmp_path)
    work, right = hand_in(tmp_path / "work"), SOLUTION["double.py"]
    write_files(
        tmp_path / "class",
        {"onea_LATE_11_501_double-1.py": right, "onea_LATE_11_502_notes.txt": "", "threec_13_link.html": ""},
    )
    write_files(
        tmp_path / "class",
        {"Four D_14_assignsubmission_file/double.py": right, "Four D_15_assignsubmission_file_double.py": ""},
    )
    for name in ("twob_12_503_lab", "Five E_16_assignsubmission_file_/lab"):
        shutil.make_archive(str(tmp_path / "class" / name), "zip", work)
    shutil.make_archive(str(tmp_path / "bulk"), "zip", tmp_path / "class")
    cli("cohort", "lab/lab.toml", "bulk.zip", cwd=tmp_path)
    rows = sheet(tmp_path / ".lab")
    assert {name: (row["score"], row["canvas_id"] or row["moodle_id"]) for name, row in rows.items()} == {
        "onea": ("100", "11"),
        "twob": ("100", "12"),
        "threec": ("", "13"),
        "Four D_14": ("100", "14"),
        "Four D_15": ("0", "15"),
        "Five E": ("100", "16"),
    }


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeffClass of 2027\r\n\r\n" + text.replace(",", ";").replace("\n", "\r\n"),
    ],
)
def test_a_roster_adds_ids_missing_rows_and_urls(saved, tmp_path):
    make_lab(tmp_path)
    hand_in(tmp_path / "class/web-lab1-one"), hand_in(tmp_path / "class/stranger")
    remote = hand_in(tmp_path / "remote", git=True)
    roster = f"Username,Student ID,Git URL,Branch\none,1,,\ntwo,2,,\nthree,3,{remote.as_uri()},main\nfour,4,ext::sh -c x,\n"
    (tmp_path / "roster.csv").write_bytes(saved(roster).encode())
    grade_all(tmp_path, "--roster", "roster.csv")
    assert {
        name: (row["status"], row["student_id"], row["roster"])
        for name, row in sheet(tmp_path / ".lab").items()
    } == {
        "web-lab1-one": ("pass", "1", ""),
        "two": ("missing", "2", ""),
        "three": ("pass", "3", ""),
        "four": ("error", "4", ""),
        "stranger": ("pass", "", "not listed"),
    }


@pytest.mark.parametrize("note", ["Exported on 3 January", "Total: 24", "24 students", "Generated by Canvas"])
@pytest.mark.parametrize(
    "roster", ["username\nann\nbo\n", "name\nAnn Lee\nBo Roy\n", "id,first name\n1,Ann\n2,Bo\n"]
)
def test_a_note_under_a_roster_is_no_student(roster, note, tmp_path):
    (tmp_path / "class.csv").write_text(f"{roster}\n{note}\n")
    with pytest.raises(GraderError, match=f'class.csv, line 5: the last row, "{note}"'):
        read_roster(tmp_path / "class.csv")


@pytest.mark.parametrize(
    "roster",
    [
        "name\n李明\n王芳\nBo Roy\n",
        "name\nTeam 1\nTeam 2\nTeam 3\n",
        "name,id\nAnn Lee,1\nBo Roy,2\nAna de la Cruz,3\n",
        "name,id\nAnn Lee,1\nBo Roy,2\nHanded In\n",
    ],
)
def test_an_unusual_last_student_is_no_note(roster, tmp_path):
    (tmp_path / "class.csv").write_text(roster)
    assert len(read_roster(tmp_path / "class.csv", [Entry("lab1-handed-in")])) == 3


def test_ref_grades_one_branch_for_all(tmp_path):
    make_lab(tmp_path)
    write_files(hand_in(tmp_path / "class/late", {}, git=True), SOLUTION)
    grade_all(tmp_path, "--ref", "main")
    assert standing(tmp_path / ".lab") == {"late": ("zero", "0")}


def test_a_cluster_gives_the_same_grades_even_when_a_worker_is_killed(tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")
    make_class(tmp_path, 12)
    grade_all(tmp_path, "--out", "local")
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        options = ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        start = [sys.executable, "-m", "distributed.cli.dask_worker", address, *options]
        workers = [subprocess.Popen(start, cwd=tmp_path, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            wait_until(lambda: len(cluster.scheduler.workers) == 2)
            command = [*GRADER, "cohort", "lab/lab.toml", "class", "--scheduler", address, "--no-cache"]
            with subprocess.Popen(command, cwd=tmp_path) as grader:
                wait_until((tmp_path / ".lab/s02/grade.json").exists)
                workers[0].kill()
                assert grader.wait(120) == 0
        finally:
            for worker in workers:
                worker.kill(), worker.wait()
    assert (tmp_path / ".lab/ledger.jsonl").read_bytes() == (tmp_path / "local/ledger.jsonl").read_bytes()
