from xml.etree import ElementTree

import pytest
from feedback_support import IMG, cli, graded_cohort, report, rows_of, save_cohort

from greencheck_grader.errors import GraderError
from greencheck_grader.grading.grader import failed
from greencheck_grader.platforms import canvas, moodle
from greencheck_grader.platforms.exporting import open_grades
from greencheck_grader.platforms.filling import Choices

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 10 (90),Lab 1 (81),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only)
"Lee, Ann",11,s1,alee,A,3,,50
"Roy, Zoë",12,s2,zroy,A,4,19,50
=1+1,13,s3,one,A,,,
"Bad, Zip",14,s4,bad,A,,,
"Late, Lou",15,s5,lou,A,,12,
"""
MOODLE = """\
Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 7,Ann Lee,alee@example.com,,20.00,-,- keep this
Participant 8,Zoë Roy,zroy@example.com,,20.00,-,
Participant 9,=1+1,one@example.com,,20.00,-,
Participant 10,Zip Bad,bad@example.com,,20.00,-,
"""
SAVED_AS = {
    "as it is": lambda text: text,
    "by Excel": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "semicolons": lambda text: text.replace(",", ";").replace("; ", ", ").replace(".00", ",00"),
    "title and gaps": lambda text: "Autumn term\n\n" + text.replace("\n", "\n,,\n"),
    "a stray last line": lambda text: text + "exported today\n",
    "a last line with a number": lambda text: text + "Exported on 7 January\n",
    "as numbers": lambda text: text.replace(",11,", ",11.0,").replace("20.00", "2.0E+01"),
    "lower case": lambda text: text.split("\n", 1)[0].lower() + "\n" + text.split("\n", 1)[1],
}


@pytest.fixture
def out(tmp_path):
    reports = {
        "x": report("x", share=0.5),
        "zoe-roy": report("z", "fail"),
        "=1+1": report("1"),
        "bad": failed(GraderError("It is not a zip.")),
    }
    return save_cohort(tmp_path / "out", reports, {"x": {"canvas_id": "11", "moodle_id": "7"}})


def filled(platform, out, text, **choices):
    (out / "sheet.csv").write_bytes(text.encode())
    return platform.fill(open_grades(out), out / "sheet.csv", Choices(**choices)).data.decode().splitlines()


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_canvas(out, saved_as):
    header, *rows = filled(canvas, out, SAVED_AS[saved_as](CANVAS))
    assert header.replace("lab", "Lab") == "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (81)"
    assert rows == [
        "Points Possible,,,,,20",
        '"Lee, Ann",11,s1,alee,A,14',
        '"Roy, Zoë",12,s2,zroy,A,0',
        "'=1+1,13,s3,one,A,20",
        '"Bad, Zip",14,s4,bad,A,',
        '"Late, Lou",15,s5,lou,A,12',
    ]


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_moodle_worksheet(out, saved_as):
    assert filled(moodle, out, SAVED_AS[saved_as](MOODLE)) == [
        "Identifier,Full name,Email address,Grade,Last modified (grade)",
        "Participant 7,Ann Lee,alee@example.com,14,-",
        "Participant 8,Zoë Roy,zroy@example.com,0,-",
        "Participant 9,'=1+1,one@example.com,20,-",
        "Participant 10,Zip Bad,bad@example.com,,-",
    ]


def test_moodle_in_another_language_for_a_team_and_from_the_gradebook(out):
    german = 'ID,Name,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\nTeilnehmer/in7,Ann Lee,,"10,00",-\n'
    assert filled(moodle, out, german, column="Bewertung")[1] == "Teilnehmer/in7,7,-"
    teams = (
        "Identifier,Group,Grade,Maximum Grade,Last modified (grade)\nP 7,y,,10,-\nP 1,x,,10,-\nP 2,x,,10,-\n"
    )
    assert filled(moodle, out, teams)[1:] == ["P 7,,-", "P 1,7,-", "P 2,7,-"]
    gradebook = "First name,Last name,Email address,Assignment: Lab 1 (Real)\n"
    gradebook += "Zoë,Roy,z@example.com,-\nA,B,a@example.com,-\n"
    assert filled(moodle, out, gradebook, out_of=10)[1:] == ["Zoë,Roy,z@example.com,0", "A,B,a@example.com,-"]


def test_bonus_is_added_on_request_and_an_excuse_stands(out):
    assert [
        row.rpartition(",")[2]
        for row in filled(canvas, out, CANVAS.replace(",19,", ",EX,"), with_bonus=True)[2:5]
    ] == ["15", "EX", "21"]
    assert filled(moodle, out, MOODLE, with_bonus=True)[3].endswith(",20,-")


@pytest.mark.parametrize(
    ("platform", "text", "message"),
    [
        (canvas, CANVAS.replace("Lab 1 (81)", "Quiz (81)"), 'No column.*"Lab 10'),
        (canvas, CANVAS.replace("Lab 10", "Lab 1"), "Several columns"),
        (canvas, CANVAS.replace("20.00", '"1,000"'), "--out-of"),
        (canvas, CANVAS + '"Roy, Zoe",16,,,A,,,\n', "more than one row"),
        (canvas, CANVAS.replace('"Roy, Zoë",12', '"Roy, Zoë",11'), "ID 11"),
        (canvas, MOODLE, "lacks Canvas's columns"),
        (moodle, CANVAS, "lacks Moodle's column"),
        (moodle, MOODLE.replace("Maximum Grade", "Scale"), "on a scale"),
    ],
)
def test_a_sheet_that_cannot_be_filled_for_sure_is_refused(out, platform, text, message):
    with pytest.raises(GraderError, match=message):
        filled(platform, out, text)


def test_the_command_exports_decisions_names_the_unlisted_and_spares_the_download(out):
    cli("appeals", "decide", out, "bad", "--score", "50", "--reason", "By hand.")
    sheet = out.with_name("canvas.csv")
    sheet.write_text(CANVAS.replace("=1+1", "Else"), encoding="utf-8")
    done = cli("export", "canvas", out, sheet)
    assert done.returncode == 1 and "no row for them\n  =1+1" in done.stdout
    assert [row["Lab 1 (81)"] for row in rows_of(out / "canvas-import.csv")] == [
        "20",
        "14",
        "0",
        "",
        "10",
        "12",
    ]
    assert "would replace" in cli("export", "canvas", out, sheet, "--out", sheet).stderr


def test_a_self_check_is_refused(tmp_path):
    out = save_cohort(tmp_path, {"ann": report("ann", mode="self-check")})
    for folder in (out, out / "ann"):
        done = cli("export", "junit", folder)
        assert done.returncode == 1 and "self-check" in done.stderr and not (folder / "junit.xml").exists()


def test_junit_keeps_a_null_score_empty_and_text_as_text(out, tmp_path):
    cli("export", "junit", out)
    root = ElementTree.parse(out / "junit.xml").getroot()
    assert [root.get(name) for name in ("tests", "failures", "errors")] == ["10", "2", "1"]
    assert [found.get("value") for found in root.iterfind(".//property[@name='score']")] == [
        "70",
        "0",
        "100",
        "",
    ]
    cli("export", "junit", graded_cohort()[0], "--out", tmp_path / "real.xml")
    real = ElementTree.parse(tmp_path / "real.xml")
    assert "<script>" in real.findtext(f"testsuite[@name='{IMG}']/testcase/failure")
    assert "hidden_case" not in (tmp_path / "real.xml").read_text()
