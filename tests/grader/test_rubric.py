import json
from pathlib import Path

import pytest
from small_lab import HEAD, cli

from greencheck_grader.authoring.publishing import gate_table
from greencheck_grader.errors import GraderError
from greencheck_grader.rubric.reading import parse_rubric, read_rubric

RUBRICS = Path(__file__).parents[2] / "rubrics"


def parsed(more=""):
    return parse_rubric((HEAD + more).encode(), "lab.toml")


def weights(rubric):
    return {rule.name: (rule.role, rule.weight) for rule in rubric.rules()}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("timout = 3", ["unknown key timout", 'Did you mean "timeout"?']),
        ("Setup = 'x'", ['Did you mean "setup"?']),
        ("[gates.canery]", ["gates.canery", 'Did you mean "canary"?']),
        (
            "[gates.canary]\nrole = 'requried'",
            ["gates.canary.role", '"required", "scored"', 'Did you mean "required"?'],
        ),
        ("[gates.canary]\nweight = '4'", ["gates.canary.weight", "expected a number, got text"]),
        ("[gates.canary]\nweight = -1", ["gates.canary.weight", ">= 0"]),
        ("[gates.canary]\nweight = nan", ["gates.canary.weight"]),
        ("[gates.patch-budget]", ["missing key max-lines", "gates.patch-budget"]),
        ("[starter]\ntimeout = 4", ["starter.timeout", "top of the file"]),
        ("[[mutants]]\nname = 'a'", ["mutants[1]", "`replace` or `dir`"]),
        ("[[mutants]]\nname = 'a'\ndir = 'x'\n[[mutants]]\nname = 'a'\ndir = 'y'", ['"a" twice']),
        ("[[groups]]\nname = 'a'\nmatch = '('", ["groups[1]", "regular expression"]),
        ("skipped-tests = 'run'\nskipped_tests = 'run'", ["given twice"]),
        ("workdir = '../other'", ["`workdir`", "inside the lab"]),
        ("report = '/report.xml'", ["`report`", "inside the lab"]),
        ("skipped-tests = 'run'\nskipped-tests-except = ['(']", ["regular expressions"]),
        ("skipped-tests-except = ['a']", ["`skipped-tests` beside"]),
        ("setup = ' '", ["setup", "text that is not empty"]),
        ("[[mutants]]\nname = '!'\ndir = 'x'", ["mutants[1].name", "letters, digits"]),
        ("[[groups]]\nname = 'a'\nmatch = 'a'\nwieght = 1", ["groups[1].wieght"]),
        ("kind = implement", ["not valid TOML", "line 5", "That line is 'kind = implement'", "quotes"]),
    ],
)
def test_a_mistake_names_file_key_and_fix(text, said):
    with pytest.raises(GraderError) as caught:
        parsed(text)
    assert str(caught.value).startswith("lab.toml")
    assert [words for words in said if words not in str(caught.value)] == []


def test_how_it_was_saved_changes_nothing(tmp_path):
    clean = HEAD + 'skipped-tests = "run"\n[gates.patch-budget]\nmax-lines = 4\n'
    windows = "\ufeff" + clean.replace("-tests", "_tests").replace("max-", "max_").replace("patch-", "patch_")
    (tmp_path / "a.toml").write_text(clean)
    (tmp_path / "b.toml").write_bytes(windows.replace("\n", "\r\n").encode())
    assert read_rubric(tmp_path / "a.toml").id == read_rubric(tmp_path / "b.toml").id


def test_utf16_is_refused_with_the_fix():
    with pytest.raises(GraderError, match="encoding UTF-8"):
        parse_rubric(HEAD.encode("utf-16"), "lab.toml")


def test_a_rubric_that_is_missing_or_is_a_zip_is_explained(tmp_path):
    with pytest.raises(GraderError, match=r"(?s)cannot be read.*greencheck-grade init"):
        read_rubric(tmp_path / "lab.toml")
    with pytest.raises(GraderError, match="Name the rubric first"):
        parse_rubric(b"PK\3\4", "work.zip")


@pytest.mark.parametrize(
    ("group", "weight"), [("role = 'scored'", 0), ("role = 'scored'\nenabled = false", 40), ("", 40)]
)
def test_only_a_scored_group_takes_the_gates_weights(group, weight):
    rubric = parsed(f"[[groups]]\nname = 'a'\nmatch = 'a'\n{group}")
    assert (rubric.timeout, weights(rubric)["src-revert"]) == (60, ("required", weight))


def test_six_gates_are_on_and_required_by_default():
    assert weights(parsed("[gates.holdout]")) == {
        "red-starter": ("required", 0),
        "green-submission": ("required", 40),
        "src-revert": ("required", 40),
        "assertion-floor": ("required", 20),
        "starter-tests": ("required", 0),
        "canary": ("required", 0),
        "holdout": ("stretch", 0),
    }


def test_in_write_tests_the_mutants_share_100():
    mutants = "".join(f"[[mutants]]\nname = '{name}'\ndir = 'x'\n" for name in "ab")
    found = weights(parsed(f"kind = 'write-tests'\n[gates.mutation]\nweight = 50\n{mutants}"))
    assert "src-revert" not in found
    assert {name: rule for name, rule in found.items() if rule[1]} == {
        "mutation": ("scored", 50),
        "mutant:a": ("scored", 25),
        "mutant:b": ("scored", 25),
    }


@pytest.mark.parametrize("path", sorted(RUBRICS.rglob("*.toml")), ids=lambda path: path.stem)
def test_each_shipped_rubric_loads_and_publishes_every_gate(path):
    rubric = read_rubric(path).rubric
    assert all(f"| {rule.name} |" in gate_table(rubric) for rule in rubric.rules())
    assert all(rule.gate.promise(rubric.kind).endswith(".") for rule in rubric.rules())


def test_the_schema_knows_every_key_and_no_null(tmp_path):
    text = cli("rubric", "--schema", cwd=tmp_path).stdout
    definitions = json.loads(text)["$defs"]
    assert definitions["Rubric"]["required"] == ["name", "test", "src", "tests"]
    assert "max-lines" in definitions["PatchBudget"]["properties"]
    assert "null" not in text
