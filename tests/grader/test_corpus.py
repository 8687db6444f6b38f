import corpus
import pytest
from small_lab import graded

LABS = corpus.labs()
CASES = [
    pytest.param(lab, case, id=f"{name}/{case['name']}") for name, lab in LABS.items() for case in lab["case"]
]


@pytest.mark.parametrize(("lab", "case"), CASES)
def test_case_gets_its_label(lab, case, tmp_path):
    if tool := corpus.missing_tool(lab):
        pytest.skip(f"needs {tool}")
    grade = graded(*corpus.build(lab, case, tmp_path), jobs=1)
    assert corpus.is_right(case, grade) != case.get("gets_through", False), grade.to_json().decode()
