import itertools
import json
import math
import random

import pytest
from click.testing import CliRunner

from greencheck_grader import GraderError, ProbePair, discriminate
from greencheck_grader.cli.demo_probes import command

PAIR = ProbePair("p", "a", "b")


def with_outputs(left, right, **options):
    return discriminate({"a": left, "b": right}.get, [PAIR], **options)


def test_the_demo():
    results = json.loads(CliRunner().invoke(command, ["--json"]).output)
    assert [(each["subject"], each["stats"]["pairs_separated"], each["verdicts"]) for each in results] == [
        ("content_length", 2, ["PASS"]),
        ("content_presence_score", 1, ["IDENTITY"]),
        ("always_one", 0, ["IDENTITY"]),
    ]
    assert results[1]["stats"]["separated_by_dimension"]["content"] == {"separated": 0, "total": 1}
    assert 'separates 0 of 1 pair in "content"' in CliRunner().invoke(command).output


def test_fault_21_claims_without_pairs():
    assert discriminate(len, []).verdicts == ["NO_DATA"]
    for claim in (["content"], "content"):
        (finding,) = discriminate(ord, [PAIR], claimed_dimensions=claim).findings
        assert (finding.verdict, finding.evidence) == ("NO_DATA", {"dimension": "content"})
    assert discriminate(ord, [PAIR], claimed_dimensions="general").ok


@pytest.mark.parametrize("pair", [PAIR, ProbePair("p", "1", "b")])
def test_fault_22_an_exception_is_no_separation(pair):
    result = discriminate(float, [pair])
    assert (result.verdicts, result.stats["pairs_separated"]) == (["NO_DATA"], 0)
    assert result.stats["pairs"][0]["error"].startswith("ValueError")
    assert discriminate(float, [pair, ProbePair("q", "1", "2")]).ok


def test_fault_23_unstable_outputs_and_equal_inputs():
    for source in (random.Random(3).random, itertools.cycle([0, 1]).__next__):
        assert discriminate(lambda _, source=source: source(), [PAIR]).verdicts == ["NO_DATA"]
    with pytest.raises(GraderError, match="equal"):
        discriminate(len, [ProbePair("p", [1], [1])])


def test_fault_24_big_numbers_nan_generators_and_tolerance():
    assert with_outputs(2**53, 2**53 + 1).ok
    assert with_outputs(math.nan, 1).verdicts == ["NO_DATA"]
    assert discriminate(ord, (pair for pair in [PAIR])).ok
    with pytest.raises(GraderError, match="tolerance"):
        with_outputs(1, 1, tolerance=-1)


def test_tolerance_and_other_outputs():
    assert with_outputs(1, 1.5, tolerance=0.5).verdicts == ["IDENTITY"]
    assert with_outputs(1, 1.6, tolerance=0.5).ok
    assert with_outputs(math.inf, math.inf).verdicts == ["IDENTITY"]
    assert json.loads(json.dumps(with_outputs({1}, {2}).to_dict()))["ok"]
