"""An attempt at a lab that is given as texts, for calling one flag on."""

import contextlib
import json

from greencheck_grader.attempt import Attempt
from greencheck_grader.rubric.course import Course
from greencheck_grader.rubric.material import gather
from greencheck_grader.rubric.reading import read_rubric
from greencheck_grader.runs.bench import Bench


@contextlib.contextmanager
def lab_of(folder, starter, solution=None, test="true", kind="implement", src=("src",)):
    """Gives a function from a submission's files to its attempt. Tests lie in `test`."""
    for name, files in {"starter": starter, "solution": solution or {}}.items():
        for path, text in files.items():
            (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / name / path).write_text(text)
    keys = {"name": "lab", "test": test, "kind": kind, "src": src, "tests": ["test"]}
    keys |= {"solution": "solution"} if solution else {}
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    (folder / "lab.toml").write_text("\n".join([*lines, "[starter]", 'from = "starter"']))
    with Bench(1, use_cache=False) as bench:
        material = gather(read_rubric(folder / "lab.toml"), bench.scratch)
        bench.confine("auto", False, material.private_paths)
        lab = Course(material, bench).lab
        yield lambda files: Attempt(lab, lab.shipped.changed({p: text.encode() for p, text in files.items()}))


def places(findings):
    return [(evidence.file, evidence.line) for finding in findings for evidence in finding.flag.evidence]
