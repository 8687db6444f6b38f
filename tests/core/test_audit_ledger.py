import json
import math
import random
from collections import Counter
from fractions import Fraction

import pytest
from core_support import cli, jsonl, judge, write_tree

from greencheck_grader import GraderError, audit_ledger, get_path
from greencheck_grader.audit.ledger import variance_between


def counted(*rows):
    return audit_ledger([{"v": v, "n": n} for v, n in rows], "v", count_field="n")


def flagged(*rows):
    return audit_ledger([{"v": v, "f": f} for v, f in rows], "v", fresh_field="f")


def test_fault_1_misspelt_field_dotted_key_and_index():
    result = audit_ledger([{"a": {"score": 1}}] * 2, "a.scroe")
    assert result.verdicts == ["NO_DATA"]
    assert result.findings[0].evidence["nearest_fields"] == ["a.score"]
    assert audit_ledger([{"a.b": 1}, {"a.b": 2}], "a.b").ok
    assert audit_ledger([{"a": [1]}, {"a": [2]}], "a.0").ok
    assert get_path({"x": {"a.b": [{"c": 0}]}}, "x.a.b.0.c") == 0
    assert get_path({"a": [1]}, "a.1") is None


@pytest.mark.parametrize("flag, named", [("--count", "nn"), ("--fresh", "nn"), ("--cuont", "--cuont")])
def test_fault_2_misspelt_path_or_flag(tmp_path, flag, named):
    write_tree(tmp_path, {"l.jsonl": jsonl([{"v": 1, "n": 1}, {"v": 2, "n": 1}])})
    run = cli("audit", "l.jsonl", "--field", "v", flag, "nn", cwd=tmp_path)
    assert run.returncode == 1
    assert named in run.stderr


def test_fault_3_absent_and_non_finite_values():
    result = audit_ledger([{"v": 1}, {"v": 1}, {}, {"v": None}], "v")
    assert (result.verdicts, result.n_samples, result.stats["absent"]) == (["CONSTANT"], 2, 2)
    result = judge(math.nan, math.nan, math.nan, math.inf, 10**400)
    assert (result.verdicts, result.stats["non_finite"]) == (["NO_DATA"], 5)


def test_fault_4_types_and_rounding():
    with pytest.raises(GraderError, match=r"Record 2.*Mixed types"):
        judge(True, 1)
    assert judge("1.0", 1.0).verdicts == ["CONSTANT"]
    assert judge(0.3, 0.30000000000000004).verdicts == ["CONSTANT"]
    assert judge(1_790_000_000, 1_790_000_001).ok
    assert judge(1e-20, 2e-20).ok


def test_fault_5_numbers_and_booleans_in_text():
    assert flagged((1, "true"), (1, "TRUE"), (0.5, "false"), (0.5, "no")).verdicts == ["LIVENESS_BIT"]
    assert counted((0, "0"), (0, "4"), (1, "4")).verdicts == ["BARE_ZERO"]
    with pytest.raises(GraderError, match=r'Record 2: "f" is "maybe"'):
        flagged((1, True), (1, "maybe"))


@pytest.mark.parametrize("count", [-1, 1.5, True, "many", "4.000", "4,000", math.nan])
def test_a_count_must_be_plainly_whole(count):
    with pytest.raises(GraderError, match="Record 1"):
        counted((1, count))


def test_fault_10_one_sample():
    assert judge(1).verdicts == ["NO_DATA"]
    assert "Too few" in judge(1).findings[0].detail


def test_fault_11_zero_only_in_empty_rows():
    result = counted((0, 0), (0.5, 4), (0.9, 4))
    assert result.ok
    assert "examined nothing" in result.notes[0]
    evidence = counted((0, 0), (0, 7), (0.5, 2)).findings[0].evidence
    assert (evidence["zero_count_rows"], evidence["zero_count_value"], evidence["min_examined"]) == (1, 0, 7)


def test_fault_12_any_shared_value_and_nothing_examined():
    assert counted((1, 0), (1, 5), (0.4, 5)).verdicts == ["BARE_ZERO"]
    assert counted((0.3, 0), (0.1 + 0.2, 5), (1, 5)).verdicts == ["BARE_ZERO"]
    assert counted((0, 0), (0, 0)).verdicts == ["NO_DATA"]


def test_fault_13_two_rows_a_group():
    assert flagged((0.31, False), (0.87, True)).ok
    result = flagged(*[(0.31, False), (0.87, True)] * 2)
    assert result.stats["variance_explained_by"] == {"f": 1.0}
    assert result.findings[0].detail.startswith('"f" explains 100.00% of the variance of "v"')
    assert flagged((0.3, False), (0.1 + 0.2, True), (0.3, False), (0.1 + 0.2, True)).verdicts == ["CONSTANT"]


def test_fault_14_many_distinct_values_from_a_generator():
    result = audit_ledger({"value": row / 7} for row in range(100_000))
    assert result.ok
    assert result.stats["distinct_values"] == 100_000
    assert json.loads(json.dumps(result.to_dict()))["verdicts"] == ["PASS"]


@pytest.mark.parametrize("scale, offset", [(1, 0), (1e300, 0), (1e-300, 0), (1, 1e12), (1, -0.5)])
def test_variance_agrees_with_exact_arithmetic(scale, offset):
    def squares(values):
        exact = list(map(Fraction, values))
        mean = sum(exact) / len(exact)
        return sum((value - mean) ** 2 for value in exact)

    rng = random.Random(1)
    for _ in range(30):
        groups = [[offset + scale * rng.random() for _ in range(rng.randint(2, 6))] * 2 for _ in "tf"]
        expected = 1 - sum(map(squares, groups)) / squares(groups[0] + groups[1])
        assert variance_between(list(map(Counter, groups))) == pytest.approx(float(expected), abs=1e-9)
