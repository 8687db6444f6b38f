import re
from dataclasses import replace

import pytest
from feedback_support import (
    HOSTILE,
    IMG,
    NOISY,
    SECRETS,
    cli,
    graded_cohort,
    hand_in,
    make_lab,
    report,
    rows_of,
)
from markdown_it import MarkdownIt

from greencheck_grader.errors import LabError
from greencheck_grader.grade import Evidence, Judged, Verdict, add_up
from greencheck_grader.grading.grader import Report, failed
from greencheck_grader.reports import terminal
from greencheck_grader.reports.saving import save

OUR_TAGS = {"h1", "h2", "h3", "p", "pre", "code", "table", "thead", "tbody", "tr", "th", "td"}
CI_COMMAND = re.compile(r"(?m)^\s*::|##\[|\x1b")


def rendered(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


def test_feedback_says_what_happened_and_what_to_do():
    text = (graded_cohort()[0] / IMG / "feedback.md").read_text()
    for part in (
        "Score: 0 / 100",
        "test_double.py:8",
        "Next: ",
        "appeal grade.json",
        "--gate green-submission",
    ):
        assert part in text


def test_no_file_for_a_student_holds_the_holdout_or_the_solution():
    out, _ = graded_cohort()
    assert "86421" in (out / "=1+1/private/holdout.log").read_text()
    public = [
        path for path in out.glob("*/**/*") if path.is_file() and "private" not in path.relative_to(out).parts
    ]
    assert sum(path.name.startswith("feedback") for path in public) == 8
    assert [(path, word) for path in public for word in SECRETS if word in path.read_text()] == []


def test_names_stay_text_in_the_sheet_and_the_terminal():
    out, printed = graded_cohort()
    assert {"'=1+1", IMG} < {row["student"] for row in rows_of(out / "grades.csv")}
    assert "warning::name" in printed and not CI_COMMAND.search(printed)


def test_one_grade_prints_no_command_and_gives_the_cohorts_bytes(tmp_path):
    done = cli(make_lab(tmp_path / "lab"), hand_in(tmp_path / IMG, NOISY), "--out", tmp_path / "out")
    assert "forged" in done.stdout and not CI_COMMAND.search(done.stdout)
    for name in ("feedback.md", "feedback.html"):
        assert (tmp_path / "out" / name).read_bytes() == (graded_cohort()[0] / IMG / name).read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        HOSTILE,
        "# a",
        "- a",
        "1. a",
        "> a",
        "**a** _a_ ~~a~~",
        "``<b>`",
        "`a``<b>`",
        "\\`<b>`",
        "`|<b>`",
        "a\n\n```\n<b>",
    ],
)
def test_markdown_stays_text(tmp_path, text):
    verdict = Verdict("fail", text, text, "code", [Evidence(text, 1, text, text, text, text, diff=text)])
    save(Report(add_up([Judged("gate", "required", 1, verdict)], lab="lab")), tmp_path, False, student=text)
    html = rendered((tmp_path / "feedback.md").read_text())
    assert set(re.findall(r"<(\w+)", html)) == OUR_TAGS
    assert html.count("<h1>") == 1 and html.count("<td>") == 4 and "\x1b" not in html


def test_a_surviving_mutant_is_a_diff(tmp_path):
    half = report("a", share=0.5)
    save(half, tmp_path, False)
    assert "```diff\n-a < b\n+a <= b\n```" in (tmp_path / "feedback.md").read_text()
    assert '<span class="added">+a &lt;= b</span>' in (tmp_path / "feedback.html").read_text()
    assert "\x1b[32m+a <= b" in terminal.render(half, "a", False)


def test_no_score_is_not_told_as_a_zero(tmp_path):
    save(failed(LabError("The starter is green.", "Mend it.")), tmp_path, False)
    text = (tmp_path / "feedback.md").read_text()
    assert "The lab is broken" in text and "Score" not in text


def test_a_gates_file_is_saved_and_a_stale_one_removed(tmp_path):
    plain = report("a")
    with_file = Judged("mutation", "stretch", 0, Verdict("pass", "", files={"mutation-report.json": b"{}"}))
    save(replace(plain, judged=[with_file]), tmp_path, False)
    assert (tmp_path / "mutation-report.json").read_bytes() == b"{}"
    save(plain, tmp_path, False)
    assert not (tmp_path / "mutation-report.json").exists()


def test_a_planted_link_is_not_written_through(tmp_path):
    (tmp_path / "victim").write_text("mine")
    (tmp_path / "feedback.md").symlink_to(tmp_path / "victim")
    (tmp_path / "feedback.html").mkdir()
    save(report("a"), tmp_path, False)
    assert (tmp_path / "victim").read_text() == "mine"
    assert all("Score: 100" in (tmp_path / name).read_text() for name in ("feedback.md", "feedback.html"))
