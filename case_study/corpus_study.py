"""The grader's own case study: the corpus, graded three ways."""

import json
import re
import tempfile
from collections import Counter
from pathlib import Path

import corpus

from greencheck_grader import audit_gate_counts, audit_ledger
from greencheck_grader.attempt import Attempt
from greencheck_grader.grading.grader import Grader
from greencheck_grader.rubric.material import gather
from greencheck_grader.rubric.reading import read_rubric
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.parallel import in_parallel
from greencheck_grader.trees.submission import Submission

LEDGER = Path(__file__).parent.parent / "data/corpus_ledger.jsonl"
GRADERS = ("exit status only", "revert plus a text count", "greencheck-grade")


def simpler_verdicts(attempt: Attempt) -> tuple[bool, bool]:
    """Whether each simpler grader accepts it. Both get our clean worktrees and installs for nothing."""

    def exits_0(tree) -> bool:
        return attempt.suite.launcher.launch(tree, observed=False).ok

    def count(tree, paths) -> int:
        return sum(len(re.findall("assert|expect", tree.text(path))) for path in paths)

    lab = attempt.lab
    green = exits_0(attempt.tree)
    kept = count(attempt.tree, attempt.roles.tests) >= count(lab.starter, lab.layout.starter.tests)
    return green, green and kept and (
        lab.kind != "implement" or not exits_0(attempt.tree.changed(attempt.revert.changes))
    )


def row_for(job: tuple[str, dict, dict]) -> dict:
    name, lab, case = job
    with tempfile.TemporaryDirectory() as folder, Bench(jobs=1) as bench:
        rubric, submission = corpus.build(lab, case, Path(folder))
        material = gather(read_rubric(rubric), bench.scratch)
        bench.confine("auto", False, material.private_paths)
        grader = Grader(material, bench)
        tree = Submission(submission, bench.scratch).read(material.starters["starter"])
        grade = grader.grade(tree).grade
        simpler = simpler_verdicts(Attempt(grader.course.lab, tree))
    flags = sorted({flag.code for flag in grade.review})
    accepted = grade.status == "pass" and not set(flags) - corpus.NOT_EVIDENCE
    return {
        "case": f"{name}/{case['name']}",
        "honest": case["expect"] == "pass",
        "accepted": dict(zip(GRADERS, (*simpler, accepted), strict=True)),
        "as_labelled": corpus.is_right(case, grade),
        "score": grade.score,
        "review": flags,
        "fired": [gate for gate, result in grade.gates.items() if result.outcome == "fail"],
        "judged": [gate for gate, result in grade.gates.items() if result.outcome != "skipped"],
    }


def study() -> None:
    jobs = []
    for name, lab in corpus.labs().items():
        if tool := corpus.missing_tool(lab):
            print(f"Left out, for want of {tool}: {name}")
        else:
            jobs += [(name, lab, case) for case in lab["case"] if case["expect"] != "lab_error"]
    rows = list(in_parallel(row_for, jobs, 2))
    LEDGER.write_text("".join(json.dumps(row) + "\n" for row in rows))
    honest, bad = ([row for row in rows if row["honest"] == wanted] for wanted in (True, False))
    print(
        f"| Grader | Honest work kept, of {len(honest)} | Bad work caught, of {len(bad)} |\n|---|---:|---:|"
    )
    for name in GRADERS:
        kept, caught = (
            sum(row["accepted"][name] for row in honest),
            sum(not row["accepted"][name] for row in bad),
        )
        print(f"| {name} | {kept} ({kept / len(honest):.1%}) | {caught} ({caught / len(bad):.1%}) |")
    print("\nThe cases are model-written and model-labelled. These are not the rates of any class.")
    print(
        "Not as labelled:", ", ".join(row["case"] for row in rows if not row["as_labelled"]) or "none", "\n"
    )
    judged, fired = (Counter(gate for row in rows for gate in row[key]) for key in ("judged", "fired"))
    gates = [
        audit_gate_counts(judged[gate], fired[gate], subject=gate) for gate in judged if gate != "red-starter"
    ]
    for audit in (audit_ledger(rows, "score"), *gates):
        print(f"{', '.join(audit.verdicts):<10} {audit.subject} ({audit.n_samples})")
