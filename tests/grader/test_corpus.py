import corpus
import pytest
from small_lab import graded

LABS = corpus.labs()


def is_slow(name, lab, case):
    """With all the fresh batches' cases, the suite would take more than a quarter of an hour."""
    builds = "setup" in lab["rubric"] or any(
        path.endswith((".go", ".rs", ".java", ".cpp")) for path in lab["starter"]
    )
    return name.startswith("fresh") and (builds or case["expect"] != "pass") and not case.get("once_wrong")


CASES = [
    pytest.param(
        lab, case, id=f"{name}/{case['name']}", marks=[pytest.mark.slow] if is_slow(name, lab, case) else []
    )
    for name, lab in LABS.items()
    for case in lab["case"]
]


@pytest.mark.parametrize(("lab", "case"), CASES)
def test_case_gets_its_label(lab, case, tmp_path):
    if tool := corpus.missing_tool(lab):
        pytest.skip(f"needs {tool}")
    grade = graded(*corpus.build(lab, case, tmp_path), jobs=1)
    assert corpus.is_right(case, grade) != case.get("gets_through", False), grade.to_json().decode()
