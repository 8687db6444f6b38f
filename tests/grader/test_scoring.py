"""What `add_up` makes of verdicts, beyond the properties of its arithmetic."""

import json

import pytest

from greencheck_grader.errors import GraderError
from greencheck_grader.grade import EXIT_CODES, Evidence, Flag, Judged, Verdict, add_up

PASSED = Judged("passed", "required", 10, Verdict("pass", "It holds."))
FAILED = Judged("failed", "required", 0, Verdict("fail", "", code="why"))
EXTRA = Judged("extra", "stretch", 8, Verdict("fail", "", share=0.25))


def test_exit_codes_are_the_contracts():
    assert EXIT_CODES == {"pass": 0, "error": 1, "zero": 2, "lab_error": 3}


def test_only_stretch_gates_earn_a_bonus_and_a_zero_has_none():
    assert (add_up([PASSED]).bonus, add_up([PASSED, EXTRA]).bonus) == (0, 2)
    assert add_up([PASSED, EXTRA, FAILED]).bonus == 0


def test_a_gate_that_the_submission_skipped_is_flagged_once_and_never_beside_a_zero():
    def review(*more, **skip):
        skipped = Judged("other", "scored", 5, Verdict("skipped", "No way.", **skip))
        return add_up([PASSED, skipped, *more]).review

    own = Flag("own", "Its own reason.")
    assert review(caused_by_submission=True) == [
        Flag("gate_skipped", "other could not judge this submission: No way.")
    ]
    assert review(caused_by_submission=True, flags=[own]) == [own]
    assert review() == review(FAILED, caused_by_submission=True) == []


def test_each_declared_mutant_has_a_score():
    mutants = [Judged(f"mutant:{it}", "stretch", 0, Verdict(it, "")) for it in ("pass", "fail", "skipped")]
    assert add_up([PASSED, *mutants]).scores == {
        "killed_pass_mutant": 1,
        "killed_fail_mutant": 0,
        "killed_skipped_mutant": None,
    }


def test_the_json_has_its_format_and_at_most_ten_pieces_of_evidence():
    many = Judged("many", "scored", 1, Verdict("fail", "", evidence=[Evidence("a.py")] * 11))
    written = add_up([PASSED, many]).to_json()
    grade = json.loads(written)
    assert written.endswith(b"}\n")
    assert (grade["format"], grade["mode"], len(grade["gates"]["many"]["evidence"])) == (1, "instructor", 10)
    assert grade["gates"]["passed"]["hint"] == ""


def test_with_nothing_examined_the_error_says_what_to_do():
    with pytest.raises(GraderError, match=r"(?s)was skipped.*by hand"):
        add_up([Judged("only", "scored", 1, Verdict("skipped", ""))])
