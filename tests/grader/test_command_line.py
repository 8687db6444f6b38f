import json
import os
import pty
import signal
import subprocess
import uuid

import pytest
from small_lab import GRADER, SOLUTION, cli, hand_in, make_lab, running, snapshot, wait_until

from greencheck_grader.authoring.samples import keep_labs, samples_of


def test_each_status_has_its_exit_code_and_a_grade_file(tmp_path):
    make_lab(tmp_path), make_lab(tmp_path / "green", starter={"test_a.py": "", "double.py": ""})
    hand_in(tmp_path / "good"), hand_in(tmp_path / "bad", {})
    cases = [
        ("lab", "good", 0, "pass"),
        ("lab", "bad", 2, "zero"),
        ("green/lab", "good", 3, "lab_error"),
        ("lab", "absent", 1, "error"),
    ]
    for lab, student, code, status in cases:
        done = cli(f"{lab}/lab.toml", student, "--json", cwd=tmp_path)
        assert (done.returncode, json.loads(done.stdout)["status"]) == (code, status)
        assert (tmp_path / ".lab" / student / "grade.json").read_text() == done.stdout


@pytest.mark.parametrize("arguments", [["--bogus"], ["chekc"], ["lab.toml", "--jobs", "0"], ["cohort"]])
def test_bad_usage_never_exits_2(arguments, tmp_path):
    done = cli(*arguments, cwd=tmp_path)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)


def test_the_same_inputs_give_the_same_bytes_anywhere(tmp_path):
    wrong = {
        "double.py": "def double(number):\n    return object() if number > 0 else open(__file__ + 'x')\n"
    }
    grades = set()
    for place, options in (("one", []), ("two words", ["--jobs", "1", "--no-cache", "--cold"])):
        rubric = make_lab(tmp_path / place)
        grades.add(
            cli(rubric, hand_in(tmp_path / place / "work", wrong), "--json", *options, cwd=tmp_path).stdout
        )
    [grade] = grades
    assert "FileNotFoundError" in grade
    assert "/tmp" not in grade


def test_a_failure_shows_the_line_expected_got_and_what_next(tmp_path):
    shown = cli(make_lab(tmp_path), hand_in(tmp_path / "work", {}), cwd=tmp_path).stdout
    assert "test_double.py:8  DoubleTest::test_two\n    expected  4\n    got       2\n  Next: " in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_ours_alone_and_obeys_no_color(variables, coloured, tmp_path):
    work = hand_in(
        tmp_path / "work", {"double.py": "def double(number):\n    raise ValueError('\\x1b]0;title\\x07')\n"}
    )
    env = (
        {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        | {"TERM": "xterm"}
        | variables
    )
    ours, theirs = pty.openpty()
    subprocess.run([*GRADER, make_lab(tmp_path), work], cwd=tmp_path, stdout=theirs, env=env)
    shown = os.read(ours, 1 << 16)
    assert (b"\x1b[" in shown, b"\x1b]" in shown) == (coloured, False)


def test_output_is_never_written_through_a_link(tmp_path):
    (tmp_path / "precious").mkdir()
    (tmp_path / "precious/grade.json").write_text("mine")
    rubric, work = make_lab(tmp_path), hand_in(tmp_path / "work", {})
    (work / ".lab").symlink_to(tmp_path / "precious")
    assert cli(rubric, cwd=work).returncode == 2
    (work / ".lab/grade.json").unlink()
    (work / ".lab/grade.json").symlink_to(tmp_path / "precious/grade.json")
    assert cli(rubric, cwd=work).returncode == 2
    assert list(snapshot(tmp_path / "precious").values()) == [b"mine"]


def test_the_holdout_stays_private(tmp_path):
    hidden = "import unittest, double\nclass T(unittest.TestCase):\n  def test_secret(s): s.assertEqual(double.double(4321), 9876)"
    rubric, work = (
        make_lab(tmp_path, tables="[gates.holdout]", holdout={"test_more.py": hidden}),
        hand_in(tmp_path / "work"),
    )
    cli(rubric, work, "--out", "out", cwd=tmp_path), cli(rubric, cwd=work)
    for folder, expected in ((tmp_path / "out", {"private"}), (work / ".lab", set())):
        secrets = (b"4321", b"9876", b"test_secret")
        assert {
            path.parts[0] for path, data in snapshot(folder).items() if any(s in data for s in secrets)
        } == expected


def test_verify_flags_a_difference(tmp_path):
    chance = {"double.py": "import os\ndef double(number):\n    return os.urandom(8).hex()\n"}
    for files, flags in ((SOLUTION, []), (chance, ["flaky"])):
        done = cli(make_lab(tmp_path), hand_in(tmp_path / "work", files), "--verify", "--json", cwd=tmp_path)
        assert [flag["code"] for flag in json.loads(done.stdout)["review"]] == flags


@pytest.mark.parametrize("sandbox", ["auto", "none"])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_ending_the_grader_ends_its_runs_and_leaves_the_work_alone(ending, sandbox, tmp_path):
    marker = uuid.uuid4().hex
    code = f"import os\nos.system('setsid python -c \"import time; time.sleep(99)\" {marker} & sleep 99')\n"
    work, scratch = hand_in(tmp_path / "work", {"double.py": code}, git=True), tmp_path / "tmp"
    scratch.mkdir()
    before, env = snapshot(work), os.environ | {"TMPDIR": str(scratch)}
    command = [*GRADER, make_lab(tmp_path), work, "--sandbox", sandbox]
    with subprocess.Popen(
        command, cwd=tmp_path, env=env, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)
    ) as grader:
        wait_until(lambda: running(marker))
        grader.send_signal(ending)
        assert grader.wait(30) == (-9 if ending == signal.SIGKILL else 130)
    wait_until(lambda: not running(marker), 10)
    assert snapshot(work) == before
    assert ending == signal.SIGKILL or not any(scratch.iterdir())


def test_the_demo_explains_each_sample(tmp_path):
    done = cli("demo", cwd=tmp_path)
    assert done.returncode == 0
    assert all(about["why"] in done.stdout for about in samples_of("split-bill").values())
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("lab", ["split-bill", "surcharge"])
def test_kept_labs_are_repositories_whose_samples_get_their_grades(lab, tmp_path):
    keep_labs(tmp_path)
    if lab == "surcharge" and subprocess.call("command -v npm", shell=True):
        pytest.skip("needs npm")
    assert cli("cohort", "lab.toml", "cohort", cwd=tmp_path / lab).returncode == 0
    rows = map(json.loads, (tmp_path / lab / ".lab/ledger.jsonl").read_text().splitlines())
    got = {row["student"]: "flagged" if row["review"] and row["score"] else row["status"] for row in rows}
    assert got == {path.name: about["expect"] for path, about in samples_of(lab).items()}
    assert (tmp_path / lab / "cohort/honest/.git").is_dir()
