"""Each bundle is unpacked and run. Its wheel is installed for real, with the dependencies of this environment."""

import json
import os
import re
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
import yaml
from feedback_support import HARDCODED, HONEST, NOISY, SECRETS, cli, commit, hand_in, make_lab, run, write

import greencheck_grader
from greencheck_grader.errors import GraderError
from greencheck_grader.grade import Judged, Verdict, add_up
from greencheck_grader.platforms.bundles import make_bundle
from greencheck_grader.platforms.classroom50 import scores
from greencheck_grader.platforms.packed import unpack
from greencheck_grader.platforms.wheel import own_wheel

OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_COMPILE": "0"}
CLASSROOM = {
    "CLASSROOM": "web",
    "ASSIGNMENT": "double",
    "ASSIGNMENT_TYPE": "individual",
    "OWNER": "ann",
    "SUBMISSION_TAG": "submit/1",
    "COMMIT_URL": "https://example.com/commit",
    "RELEASE_URL": "https://example.com/release",
}
# It passes only where it is confined, and tries to carry something from one run to the next.
SNOOPING = """\
import glob, os, socket

def refused(action, *arguments):
    try:
        action(*arguments)
    except OSError:
        return True

def double(n):
    assert os.getuid() and os.getgid() and not os.getgroups()
    assert refused(open, "{home}/source/lab.json") and refused(open, "{home}/results/results.json", "w")
    assert refused(os.listdir, "../../store") and refused(os.listdir, "{home}/cache/runs")
    assert refused(socket.socket) and not refused(open, "/dev/stdout", "w")
    open("/tmp/{home.name}.stash", "x").close() if n > 2 else None
    return n + n
"""


def test_the_wheel_holds_the_code_that_is_running(tmp_path):
    (tmp_path / "wheel.zip").write_bytes(own_wheel()[1])
    package, wheel = Path(greencheck_grader.__file__).parent, zipfile.ZipFile(tmp_path / "wheel.zip")
    for path in (
        package / "grade.py",
        package / "reports/assets/page.css",
        *package.glob("runs/probes/node/*.cjs"),
    ):
        assert wheel.read(str(path.relative_to(package.parent))) == path.read_bytes()
    assert not [name for name in wheel.namelist() if name.endswith(".pyc") or "/holdout/" in name]


@pytest.fixture(scope="module")
def container():
    """/autograder as Gradescope lays it out. setup.sh changes the machine, so only its install is done."""
    if sys.platform != "linux" or os.geteuid() != 0 or not os.path.exists("/usr/bin/python3"):
        pytest.skip("Gradescope runs an autograder as root, on Linux with /usr/bin/python3")
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        home.chmod(0o755)
        with tempfile.TemporaryDirectory() as lab:
            assert cli("bundle", "gradescope", make_lab(Path(lab)), "--out", home / "zip").returncode == 0
        with zipfile.ZipFile(home / "zip") as archive:
            archive.extractall(home / "source")
            assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        (home / "zip").unlink()
        assert run(["bash", "-n", home / "source/setup.sh"]).returncode == 0
        [wheel] = home.glob("source/*.whl")
        assert f"pip install source/{wheel.name}\n" in (home / "source/setup.sh").read_text()
        assert (
            run(
                [sys.executable, "-m", "pip", "install", "--target", home / "venv", wheel], **OFFLINE
            ).returncode
            == 0
        )
        yield home


def on_gradescope(home, files, **env):
    shutil.rmtree(home / "submission", ignore_errors=True)
    write(home / "submission", files)
    env = {"AUTOGRADER": str(home), "PATH": "/usr/bin:/bin", "PYTHONPATH": str(home / "venv"), **env}
    run(["bash", home / "source/run_autograder"], home, **env)
    results = json.loads((home / "results/results.json").read_text())
    formats = {"output_format", "test_output_format", "test_name_format"}
    assert results.keys() <= {"score", "output", "stdout_visibility", "extra_data", "tests", *formats}
    assert {results[key] for key in formats & results.keys()} == {"text"}
    for test in results["tests"]:
        assert test.keys() <= {"name", "status", "score", "max_score", "output"}
        assert test.get("status", "passed") in ("passed", "failed")
    return results


def test_gradescope_runs_student_code_unprivileged(container):
    results = on_gradescope(container, {"double.py": SNOOPING.format(home=container)})
    assert results["score"] == 100 and results["extra_data"]["gates"]["holdout"]["outcome"] == "pass"
    assert not os.path.exists(f"/tmp/{container.name}.stash")


def test_gradescope_shows_nothing_of_the_holdout(container):
    results = on_gradescope(container, {"double.py": HARDCODED})
    assert results["extra_data"]["gates"]["holdout"]["outcome"] == "fail"
    assert [word for word in SECRETS if word in json.dumps(results)] == []


def test_gradescope_gets_a_result_with_no_score_when_the_grader_dies(container, tmp_path):
    write(tmp_path, {"greencheck_grader.py": "raise SystemExit(9)"})
    results = on_gradescope(container, {"double.py": HONEST}, PYTHONPATH=str(tmp_path))
    assert "score" not in results and "did not finish" in results["output"]


def obeyed(printed):
    """The lines that the Actions runner would take for commands."""
    unfenced = re.sub(r"(?ms)^::stop-commands::(\w+)$.*?^::\1::$", "", printed)
    return [line for line in unfenced.splitlines() if line.lstrip().startswith("::") or "##[" in line]


def assert_public(folder):
    material = unpack(next(folder.rglob("lab.json")))
    assert material.folders == {} and material.solution_commit is None
    contents = [file.data for tree in material.starters.values() for file in tree.values()]
    contents += [path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".whl"]
    assert [word for word in SECRETS for data in contents if word.encode() in data] == []


@pytest.mark.parametrize(("code", "score"), [(HONEST, 100), (NOISY, 0)], ids=["honest", "noisy"])
def test_classroom50(tmp_path, code, score):
    assert (
        "leaves out: holdout" in cli("bundle", "classroom50", make_lab(tmp_path / "lab"), cwd=tmp_path).stdout
    )
    shutil.rmtree(tmp_path / "lab")
    assert_public(tmp_path / "autograder")
    checkout = commit(write(hand_in(tmp_path / "checkout", code), {"result.json": "forged", "pip.py": "1/0"}))
    done = run([sys.executable, tmp_path / "autograder/autograder.py"], checkout, **OFFLINE, **CLASSROOM)
    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads((checkout / "result.json").read_text())
    rows = result.pop("tests")
    assert result == {
        "schema": "classroom50/result/v1",
        "classroom": "web",
        "assignment": "double",
        "assignment_type": "individual",
        "owner": "ann",
        "submission": "submit/1",
        "release": CLASSROOM["RELEASE_URL"],
        "datetime": "2030-05-06T05:08:09Z",
        "commit": CLASSROOM["COMMIT_URL"],
        "review": CLASSROOM["COMMIT_URL"],
        "score": score,
        "max-score": 100,
    }
    assert [sum(row[key] for row in rows) for key in ("score", "max-score")] == [score, 100]
    assert all(row["passed"] for row in rows) == bool(score)
    assert "also has holdout" in (checkout / "release-body.md").read_text()


@pytest.mark.parametrize(("weight", "share", "total"), [(100 / 3, 1, 100), (100 / 3, 0.5, 83), (1, 0.1, 70)])
def test_classroom50_scores_are_whole_and_add_up(weight, share, total):
    judged = [
        Judged(str(at), "scored", weight, Verdict("pass", "", share=part))
        for at, part in enumerate([1, 1, share])
    ]
    result = scores(add_up(judged))
    assert (result["score"], result["max-score"]) == (total, 100)
    assert all(type(row["score"]) is int and row["score"] <= row["max-score"] for row in result["tests"])


def test_a_public_bundle_refuses_a_holdout_inside_the_starter(tmp_path):
    rubric = make_lab(tmp_path)
    shutil.move(tmp_path / "holdout", tmp_path / "starter/secret")
    rubric.write_text(rubric.read_text() + 'dir = "starter/secret"\n')
    with pytest.raises(GraderError, match="lies inside the starter"):
        make_bundle("classroom50", rubric)


def test_github_workflow(tmp_path):
    checkout, packages = tmp_path / "checkout", tmp_path / "packages"
    cli("bundle", "github", make_lab(tmp_path / "lab"), "--out", checkout)
    assert_public(checkout)
    commit(hand_in(checkout, NOISY))
    steps = yaml.safe_load((checkout / ".github/workflows/greencheck.yml").read_text())["jobs"]["self-check"][
        "steps"
    ]
    assert steps[0]["with"] == {"persist-credentials": False}
    path = os.pathsep.join([str(packages / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]])
    env = {"PATH": path, "PIP_TARGET": str(packages), "PYTHONPATH": str(packages), **OFFLINE}
    env["GITHUB_STEP_SUMMARY"] = str(tmp_path / "summary")
    install, check = (
        run(["bash", "-e", "-c", step["run"]], checkout, **env) for step in steps if "run" in step
    )
    assert (install.returncode, check.returncode) == (0, 2)
    assert obeyed(check.stdout)[0].startswith("::error file=test_double.py,line=8,title=green-submission::")
    assert all(re.match(r"::error (file|title)=", line) for line in obeyed(check.stdout + check.stderr))
    assert (
        "Self-check" in (tmp_path / "summary").read_text()
        and "Score: 0 / 100" in (tmp_path / "summary").read_text()
    )
