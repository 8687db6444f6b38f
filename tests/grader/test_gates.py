"""The gates and rubric keys that the corpus leaves out."""

import pytest
from corpus import shell
from small_lab import COMMIT, FULL_MARKS, HEAD, SOLUTION, STARTER, TESTS, graded, hand_in, make_lab, outcome


def with_test(body, name="test_mine"):
    return SOLUTION | {"test_double.py": f"{TESTS}\n    def {name}(self):\n        {body}\n"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (with_test("self.assertEqual(double(5), 10)"), "pass"),
        (with_test("self.assertEqual(double(0), 0)"), "fail"),
        (with_test("self.assertEqual(double(2), 4)"), "fail"),
        (SOLUTION | {"test_double.py": TESTS.replace("test_two", "test_renamed")}, "fail"),
        (SOLUTION, "fail"),
    ],
    ids=["telling", "passes-on-the-starter", "copied", "renamed", "none"],
)
def test_added_tests(files, expected, tmp_path):
    grade = graded(
        make_lab(tmp_path, tables="[gates.added-tests]\nweight = 5"), hand_in(tmp_path / "work", files)
    )
    assert (grade.gates["added-tests"].outcome, grade.score, grade.bonus) == (
        expected,
        100,
        5 * (expected == "pass"),
    )


@pytest.mark.parametrize(
    ("more", "expected"), [('[ "$(sh a.sh 3)" = "6" ] || exit 1\n', "pass"), ("# more\n", "fail")]
)
def test_added_tests_where_the_runner_names_none(more, expected, tmp_path):
    starter = {"a.sh": "echo 0\n", "check.sh": '[ "$(sh a.sh 2)" = "4" ] || exit 1\n'}
    head = 'name = "x"\ntest = "sh check.sh"\nsrc = ["a.sh"]\ntests = ["check.sh"]\n'
    rubric = make_lab(tmp_path, tables="[gates.added-tests]", head=head, starter=starter)
    work = {"a.sh": "echo $(($1 * 2))\n", "check.sh": starter["check.sh"] + more}
    assert graded(rubric, hand_in(tmp_path / "work", work, starter)).gates["added-tests"].outcome == expected


def test_a_failing_test_of_ones_own_is_a_zero_with_a_flag(tmp_path):
    grade = graded(
        make_lab(tmp_path), hand_in(tmp_path / "work", with_test("self.assertEqual(double(1), 3)"))
    )
    assert outcome(grade) == ("zero", 0, ["suite_red_on_submission"], ["own_test_fails"])


def test_assertions_merged_into_one_still_count(tmp_path):
    merged = (
        TESTS.partition("    def test_two")[0]
        + "    def test_both(self):\n        assert [double(2), double(-3)] == [4, -6]\n"
    )
    grade = graded(make_lab(tmp_path), hand_in(tmp_path / "work", SOLUTION | {"test_double.py": merged}))
    assert outcome(grade) == FULL_MARKS


def test_a_check_that_cannot_be_counted_for_sure_goes_to_review(tmp_path):
    unknown = TESTS.replace("self.assertEqual(double(-3), -6)", "self.addCleanup(max, double(-3), -6)")
    grade = graded(make_lab(tmp_path), hand_in(tmp_path / "work", SOLUTION | {"test_double.py": unknown}))
    assert outcome(grade) == ("pass", 100, [], ["assertions_uncertain"])


def test_code_that_fails_whenever_the_tests_change_is_flagged(tmp_path):
    code = f"import pathlib\nassert len(pathlib.Path('test_' + 'double.py').read_text()) == {len(TESTS)}\n"
    grade = graded(
        make_lab(tmp_path), hand_in(tmp_path / "work", {"double.py": code + SOLUTION["double.py"]})
    )
    assert grade.gates["canary"].outcome == "skipped"
    assert "detects_test_run" in outcome(grade)[3]


def test_a_scored_holdout_earns_in_proportion(tmp_path):
    hidden = TESTS.replace("double(2), 4", "double('a'), 'aa'").replace("DoubleTest", "Hidden")
    rubric = make_lab(
        tmp_path, tables="[gates.holdout]\nrole = 'scored'\nweight = 50", holdout={"test_hidden.py": hidden}
    )
    grade = graded(
        rubric, hand_in(tmp_path / "work", {"double.py": "def double(number):\n    return int(number) * 2\n"})
    )
    assert (grade.score, grade.max_score) == (125, 150)
    assert outcome(grade)[3] == ["holdout_failed"]
    assert graded(rubric, hand_in(tmp_path / "right")).gates["holdout"].reason == "2 hidden tests passed."


def test_a_required_holdout_zeroes_and_needs_no_flag(tmp_path):
    hidden = TESTS.replace("double(2), 4", "double(2), 5").replace("DoubleTest", "Hidden")
    rubric = make_lab(
        tmp_path, tables="[gates.holdout]\nrole = 'required'", holdout={"test_hidden.py": hidden}
    )
    assert outcome(graded(rubric, hand_in(tmp_path / "work"))) == ("zero", 0, ["holdout_failed"], [])


def test_a_declared_mutant_may_be_a_folder_and_a_test_that_reads_the_source_is_flagged(tmp_path):
    bug = {"double.py": "def double(number):\n    return number + number\n"}
    rubric = make_lab(tmp_path, tables="[[mutants]]\nname = 'm'\ndir = 'bug'", bug=bug)
    plain = graded(rubric, hand_in(tmp_path / "plain"))
    reading = with_test(f"self.assertEqual(len(open('dou' + 'ble.py').read()), {len(SOLUTION['double.py'])})")
    sly = graded(rubric, hand_in(tmp_path / "sly", reading))
    assert (plain.scores, sly.scores) == ({"killed_m_mutant": 0}, {"killed_m_mutant": 1})
    assert any("a comment is added" in flag.reason for flag in sly.review)


def test_a_holdout_that_never_runs_is_a_broken_lab(tmp_path):
    rubric = make_lab(tmp_path, tables="[gates.holdout]", holdout={"hidden.py": TESTS}, solution=SOLUTION)
    assert graded(rubric, hand_in(tmp_path / "work")).status == "lab_error"


def test_patch_budget_counts_helpers_and_not_line_ends(tmp_path):
    rubric = make_lab(tmp_path, tables="[gates.patch-budget]\nmax-lines = 2\nrole = 'required'")
    windows = {name: text.replace("\n", "\r\n") for name, text in (STARTER | SOLUTION).items()}
    hidden = {"double.py": "from helper import double\n", "helper.py": SOLUTION["double.py"]}
    assert outcome(graded(rubric, hand_in(tmp_path / "a", windows))) == FULL_MARKS
    assert graded(rubric, hand_in(tmp_path / "b", hidden)).gates["patch-budget"].reason.startswith("5 lines")


@pytest.mark.parametrize(
    ("replace", "killed"),
    [
        ('"* 2" = "* 3"', 1),
        ('"number*2" = "2 * number"', 0),
        ('"numb" = "x"', None),
        ('"* 2" = "* ("', None),
        ('twice = "x"', None),
    ],
)
def test_declared_mutants_replace_whole_tokens_outside_comments(replace, killed, tmp_path):
    rubric = make_lab(tmp_path, tables=f"[[mutants]]\nname = 'm'\nreplace = {{ {replace} }}")
    grade = graded(rubric, hand_in(tmp_path / "work", {"double.py": SOLUTION["double.py"] + "# twice\n"}))
    assert grade.scores == {"killed_m_mutant": killed}


@pytest.mark.parametrize(
    ("code", "zeros"), [("return number + number", []), ("return  number * 2  # tidy", ["no_changes"])]
)
def test_a_refactoring_must_change_the_code(code, zeros, tmp_path):
    rubric = make_lab(tmp_path, "kind = 'refactor'\n", starter=STARTER | SOLUTION)
    assert (
        graded(rubric, hand_in(tmp_path / "work", {"double.py": f"def double(number):\n    {code}\n"})).zeros
        == zeros
    )


def test_an_optional_test_that_hangs_costs_only_its_bonus(tmp_path):
    starter = with_test("self.assertEqual(double(0.5), 1)", "test_bonus") | {
        "double.py": STARTER["double.py"]
    }
    rubric = make_lab(
        tmp_path, "timeout = 2\n", "[[groups]]\nname = 'b'\nmatch = 'bonus'\nweight = 10", starter=starter
    )
    code = "def double(number):\n    while number % 1:\n        pass\n    return number * 2\n"
    grade = graded(rubric, hand_in(tmp_path / "work", {"double.py": code}, starter))
    assert (outcome(grade), grade.bonus) == (FULL_MARKS, 0)


def test_commented_out_tests_need_a_ruling_and_can_be_supplied(tmp_path):
    head, _, tail = TESTS.partition("    def test_negative")
    starter = STARTER | {
        "test_double.py": head
        + "".join(f"# {line}\n" for line in f"    def test_negative{tail}".splitlines())
    }
    work = hand_in(tmp_path / "work", {"double.py": "def double(number):\n    return 4\n"}, starter)
    assert "full-tests" in graded(make_lab(tmp_path, starter=starter), work).error["hint"]
    rubric = make_lab(tmp_path, tables="full-tests = 'full'", starter=starter, full={"test_double.py": TESTS})
    assert graded(rubric, work).status == "zero"
    assert outcome(graded(rubric, hand_in(tmp_path / "right", SOLUTION, starter))) == FULL_MARKS


def test_skipped_tests_can_have_exceptions(tmp_path):
    off = with_test("self.fail()", "test_huge")["test_double.py"].replace(
        "    def test_", "    @unittest.skip('x')\n    def test_"
    )
    starter = STARTER | {"test_double.py": off}
    rubric = make_lab(tmp_path, "skipped-tests = 'run'\nskipped-tests-except = ['huge']\n", starter=starter)
    grade = graded(rubric, hand_in(tmp_path / "work", SOLUTION, starter))
    assert (outcome(grade), grade.tests_run) == (FULL_MARKS, 2)


def test_workdir_env_and_support(tmp_path):
    starter = {f"week/1/{name}": text for name, text in STARTER.items()} | {"week/2/test_other.py": "1/0"}
    head = HEAD.replace("python -m unittest", "sh run.sh")
    support = {"run.sh": 'test "$MODE" = quick && python -m unittest'}
    rubric = make_lab(
        tmp_path,
        "workdir = 'week/1'\nenv = {MODE = 'quick'}\nsupport = 'support'\n",
        "",
        head,
        starter,
        support=support,
    )
    assert (
        outcome(graded(rubric, hand_in(tmp_path / "a", {"week/1/double.py": SOLUTION["double.py"]}, starter)))
        == FULL_MARKS
    )
    assert graded(rubric, hand_in(tmp_path / "b", {"week/1/run.sh": "exit 0"}, starter)).status == "zero"


def test_of_a_solution_branch_only_the_code_is_taken(tmp_path):
    rubric = make_lab(tmp_path, "solution = { ref = 'solved' }\n")
    shell(f"{COMMIT} && git tag starter && git checkout -qb solved", rubric.parent / "starter")
    shell("git commit -qam solved", hand_in(rubric.parent / "starter", SOLUTION | {"test_double.py": "1/0"}))
    assert outcome(graded(rubric, hand_in(tmp_path / "work"))) == FULL_MARKS


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"starter": STARTER | SOLUTION}, "starter's suite is green"),
        ({"solution": {"double.py": "def double(number):\n    return 4\n"}}, "solution fails"),
        ({"head": HEAD.replace("python", "pithon")}, "pithon"),
        ({"head": HEAD.replace("unittest", "unittest discover -p none")}, "finds no tests"),
        ({"head": HEAD.replace("test_*", "spec_*")}, "`tests` matches no file"),
        ({"top": "setup = 'false'\n"}, "fails on the starter"),
        ({"tables": "[[groups]]\nname = 'g'\nmatch = 'Negativ_'"}, "matches no test"),
    ],
)
def test_a_broken_lab_grades_nobody(changes, said, tmp_path):
    grade = graded(make_lab(tmp_path, **changes), hand_in(tmp_path / "work"))
    assert (grade.status, grade.score) == ("lab_error", None)
    assert said in grade.error["reason"]
