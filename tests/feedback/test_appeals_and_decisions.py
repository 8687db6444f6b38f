import os
import shlex
import shutil
import subprocess
import sys

import pytest
from feedback_support import HONEST, IMG, STARTER, cli, hand_in, make_lab, report, rows_of, save_cohort, write

from greencheck_grader.appeals.decisions import read_decisions
from greencheck_grader.appeals.gradebook import Gradebook
from greencheck_grader.appeals.ruling import Decision, rule
from greencheck_grader.errors import GraderError
from greencheck_grader.grade import Judged, Verdict, add_up
from greencheck_grader.ledger import current_rows, locked_rows
from greencheck_grader.reports.saving import save

DECISION = (
    'format = 1\n[[decision]]\nstudent = "Zoë"\nsubmission = "abcdef12"\nscore = 7.5\nreason = "Late."\n'
)


@pytest.fixture
def out(tmp_path):
    return save_cohort(tmp_path / "out", {"ann": report("ann", "fail", share=0.5), IMG: report(IMG, "fail")})


def sheet(out, student):
    return next(row for row in rows_of(out / "grades.csv") if row["student"] == student)


def test_apply_waits_for_another_writer(out):
    with locked_rows(out):
        applying = subprocess.Popen([sys.executable, "-m", "greencheck_grader", "appeals", "apply", out])
        with pytest.raises(subprocess.TimeoutExpired):
            applying.wait(2)
    assert applying.wait(60) == 0


def test_the_command_in_the_feedback_makes_an_appeal_that_a_decision_closes(out, tmp_path):
    home = shutil.copytree(out / IMG, tmp_path / "home")
    command = next(
        line for line in (home / "feedback.md").read_text().splitlines() if line.startswith("greencheck")
    )
    assert cli(*shlex.split(command)[1:-1], 'I "merged"\n::error::two \x1b[2J<b>', cwd=home).returncode == 0
    write(out / "appeals", {"sent.toml": next(home.glob("appeal-*")).read_text(), "photo.txt": "not one"})
    listed = cli("appeals", "list", out).stdout
    assert f"open  {IMG}: assertion-floor" in listed and '> I "merged" ::error::two \\x1b' in listed
    assert "photo.txt is not valid TOML" in listed

    before = (out / IMG / "grade.json").read_bytes()
    assert (
        cli("appeals", "decide", out, IMG, "--waive", "assertion-floor", "--reason", "Fair <b>.").returncode
        == 0
    )
    assert (out / IMG / "grade.json").read_bytes() == before
    assert "1 appeal, 0 open" in cli("appeals", "list", out).stdout
    assert [sheet(out, IMG)[key] for key in ("status", "score", "bonus", "grader_score")] == [
        "pass",
        "100",
        "5",
        "0",
    ]
    for page in (out / "index.html", out / IMG / "feedback.html"):
        assert (
            "waived assertion-floor: Fair &lt;b&gt;." in page.read_text() and "<img" not in page.read_text()
        )


def test_an_appeal_needs_a_real_gate_and_replaces_no_other(out):
    def appeal(gate):
        return cli("appeal", out / "ann", "--name", "ann", "--gate", gate, "--reason", "Why.")

    assert "one of: assertion-floor, mutation" in appeal("floor").stderr
    assert appeal("Mutation").returncode == 0
    assert "already there" in appeal("mutation").stderr


def test_a_decision_survives_regrading_but_not_a_new_submission(tmp_path):
    rubric, out = make_lab(tmp_path / "lab"), tmp_path / "out"
    work = hand_in(tmp_path / "class/ann", STARTER["double.py"])
    cohort = ("cohort", rubric, work.parent, "--out", out)
    cli(*cohort)
    cli("appeals", "decide", out, "ANN", "--score", "55", "--reason", "Seen in class.")
    rubric.write_text(rubric.read_text() + "[gates.patch-budget]\nmax-lines = 9\n")
    for regrade in (cohort, (rubric, work, "--out", out / "ann")):
        cli(*regrade)
        assert (
            sheet(out, "ann")["score"] == "55" and "Score: 55 / 100" in (out / "ann/feedback.md").read_text()
        )
    hand_in(work, HONEST)
    printed = cli(*cohort).stdout
    assert (
        sheet(out, "ann")["score"] == "100" and "Seen in class" not in (out / "ann/feedback.md").read_text()
    )
    for text in (printed, sheet(out, "ann")["decisions"], (out / "index.html").read_text()):
        assert "about another submission" in text


def test_the_instructors_edits_are_kept_and_take_effect(out):
    cli("appeals", "decide", out, "ann", "--waive", "assertion-floor", "--reason", "One.")
    file = out / "decisions.toml"
    file.write_text(file.read_text() + "# my own note")
    assert sheet(out, "ann")["score"] == "70"
    cli("appeals", "decide", out, "ann", "--waive", "mutation", "--reason", "Two.")
    assert sheet(out, "ann")["score"] == "100" and "# my own note\n" in file.read_text()
    file.write_text(DECISION)
    assert 'no student "Zoë"' in cli("appeals", "apply", out).stdout
    assert sheet(out, "ann")["score"] == "0" and "Score: 0 /" in (out / "ann/feedback.md").read_text()


@pytest.mark.parametrize(
    ("student", "choice", "message"),
    [
        ("anne", {"score": 5.0}, 'Did you mean "ann"'),
        ("ann", {"score": 101.0}, "from 0 to 100"),
        ("ann", {"score": float("nan")}, "from 0 to 100"),
        ("ann", {"waive": "patch-budget"}, "no failed gate"),
    ],
)
def test_a_decision_that_cannot_apply_is_not_recorded(out, student, choice, message):
    with pytest.raises(GraderError, match=message):
        Gradebook(out, current_rows(out)).decide(
            student, "Why.", **dict.fromkeys(("waive", "score", "uphold")) | choice
        )
    assert not (out / "decisions.toml").exists()


def test_a_student_graded_alone_since_the_cohort_run_is_counted(out):
    (out / "late").mkdir()
    save(report("late"), out / "late", with_private=True)
    os.utime(out / "ledger.jsonl", (0, 0))
    assert [(row.student, row.score) for row in current_rows(out)] == [("ann", 0), (IMG, 0), ("late", 100)]


def test_a_waiver_leaves_another_zero_standing_and_can_reach_full_marks():
    grade = add_up([Judged(name, "required", 100 / 3, Verdict("fail", "", code=name)) for name in "abc"])
    waivers = [Decision(student="s", submission="none", waive=name, reason="r") for name in "abc"]
    assert [rule(grade, waivers[:count]).score for count in (2, 3)] == [0, 100]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + DECISION,
        DECISION.replace("\n", "\r\n"),
        DECISION.replace("score", "Score"),
        f"\n\n{DECISION}\n",
    ],
)
def test_decisions_are_read_as_editors_save_them(tmp_path, text):
    (tmp_path / "decisions.toml").write_bytes(text.encode())
    assert read_decisions(tmp_path) == [
        Decision(student="Zoë", submission="abcdef12", score=7.5, reason="Late.")
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "has format 2"),
        ("7.5", "7,5", "not valid TOML.*line 5"),
        ("7.5", '"half"', "decision 1, score"),
        ("score", "scroe", "scroe"),
        ("score = 7.5", "", "exactly one of"),
        ("abcdef12", "ab", "decision 1, submission"),
    ],
)
def test_a_mistake_in_the_decisions_is_named(tmp_path, old, new, message):
    write(tmp_path, {"decisions.toml": DECISION.replace(old, new)})
    with pytest.raises(GraderError, match=message):
        read_decisions(tmp_path)
