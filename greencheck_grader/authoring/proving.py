"""The project's principle, applied to a lab: each of its gates is trusted once it has been seen to fire."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from greencheck_grader.attempt import Attempt
from greencheck_grader.audit.guards import audit_gate_counts
from greencheck_grader.audit.probes import ProbePair, discriminate
from greencheck_grader.audit.result import NO_DATA, AuditResult
from greencheck_grader.authoring.known_bad import derive, reformatted
from greencheck_grader.gates.holdout import Holdout
from greencheck_grader.gates.mutation import Mutation, survivors_of
from greencheck_grader.grade import Evidence, Grade
from greencheck_grader.grading.grader import Grader, Progress
from greencheck_grader.lab import Lab
from greencheck_grader.mutation.code import sample
from greencheck_grader.mutation.killing import fates
from greencheck_grader.rubric.material import gather
from greencheck_grader.rubric.model import Rule
from greencheck_grader.rubric.reading import read_rubric
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.parallel import in_parallel
from greencheck_grader.trees.tree import Tree

REPEATS = 3
HEADROOM = 3  # a slower solution on a busier machine must still finish


@dataclass(frozen=True)
class Proof:
    lab: str
    grades: dict[str, Grade]  # of the starter and the solution
    audits: list[AuditResult]
    missed: list[Evidence]  # wrong solutions that pass the instructor's tests

    @property
    def ok(self) -> bool:
        return all(audit.ok for audit in self.audits)


def prove_lab(
    rubric: Path,
    *,
    jobs: int | None = None,
    use_cache: bool = True,
    cold: bool = False,
    mutants: int = 50,
    sandbox: str = "auto",
    progress: Progress = lambda doing: None,
) -> Proof:
    file = read_rubric(rubric)
    with Bench(jobs, use_cache, cold) as bench:
        material = gather(file, bench.scratch)
        bench.confine(sandbox, False, material.private_paths)
        grader = Grader(material, bench)
        progress("grading the starter and the solution")
        for version in grader.course.labs:
            grader.require_sound(version)
        lab, rules = grader.course.lab, grader.course.rules
        trees = {"starter": lab.shipped} | ({"solution": lab.solved} if lab.solved else {})
        grades = {name: _graded(grader, tree) for name, tree in trees.items()}
        if not lab.reference_run():
            unproven = AuditResult("solution", 0)
            unproven.add_finding(
                NO_DATA, 'No gate can be shown to fire without a solution. Add solution = "FOLDER".'
            )
            return Proof(lab.name, grades, [unproven], [])
        good = Attempt(lab, lab.solved or lab.shipped, bench.jobs)
        progress("setting off each gate")
        audits = list(_gates_firing(good, rules))
        if lab.solved:
            audits += [_full_marks(grades["solution"]), *_score_moves(grader, good)]
        progress("repeating the suite")
        audits += _steadiness(lab)
        progress("trying wrong solutions")
        return Proof(lab.name, grades, audits, _wrong_solutions(good, rules, mutants))


def _graded(grader: Grader, tree: Tree) -> Grade:
    report = grader.grade(tree, grader.course.lab.bench.jobs)
    if report.error:
        raise report.error
    return report.grade


def _gates_firing(good: Attempt, rules: list[Rule]) -> Iterator[AuditResult]:
    lab = good.lab
    trials = [(bad, rule) for bad in derive(good) for rule in rules if bad.aims_at(rule.name)]
    verdicts = in_parallel(
        lambda trial: trial[1].gate.judge(Attempt(lab, trial[0].tree)), trials, lab.bench.jobs
    )
    tried = [(bad.name, rule, verdict) for (bad, rule), verdict in zip(trials, verdicts, strict=True)]
    for rule in rules:
        own = [(name, verdict) for name, aimed_at, verdict in tried if aimed_at is rule]
        if rule.name == "red-starter":
            continue
        if lab.all_optional and rule.role == "required" and not rule.weight and rule.gate.on_by_default:
            yield AuditResult(rule.name, 0, notes=["Not used: every test is in a group."])
            continue
        on_solution = rule.gate.judge(good)
        if not own and rule.name == "canary" and on_solution.outcome == "pass":
            yield AuditResult(rule.name, 1, notes=["Each expectation that it made wrong was seen to fail."])
            continue
        fired = [name for name, verdict in own if verdict.outcome == "fail"]
        why = next((verdict.reason for _, verdict in own), on_solution.reason)
        audit = audit_gate_counts(max(1, len(own)), len(fired), subject=rule.name)
        missed = " and ".join(name for name, _ in own) or "everything"
        detail = f"It lets through {missed}: {why} Mend it, or set enabled = false."
        audit.findings = [replace(finding, detail=detail) for finding in audit.findings]
        audit.stats["fired_on"] = fired
        audit.notes = [f"Refuses {'; '.join(fired)}."] if fired else audit.notes
        yield audit


def _full_marks(grade: Grade) -> AuditResult:
    audit = AuditResult("solution", 1)
    failed = [name for name, gate in grade.gates.items() if gate.outcome == "fail" and name != "added-tests"]
    if failed:
        audit.add_finding(
            "SOLUTION_FALLS_SHORT", f"The solution fails {', '.join(failed)}, so students may too."
        )
    elif grade.review:
        audit.add_finding("SOLUTION_FLAGGED", f"The solution is flagged: {grade.review[0].reason}")
    else:
        audit.notes.append("It passes every gate, with no flag.")
    return audit


def _score_moves(grader: Grader, good: Attempt) -> Iterator[AuditResult]:
    trees = {"solution": good.tree, "starter": good.lab.shipped, "reformatted solution": reformatted(good)}

    @cache
    def score(name: str) -> float | None:
        return _graded(grader, trees[name]).score

    pairs = [
        ProbePair("solved or not", "solution", "starter", "correctness"),
        ProbePair("reformatted", "solution", "reformatted solution", "formatting"),
    ]
    audit = discriminate(score, pairs, subject="score", claimed_dimensions="correctness")
    if score("solution") != score("reformatted solution"):
        audit.add_finding("FORMAT_SENSITIVE", "A comment and Windows line ends change the solution's score.")
    elif audit.ok:
        audit.notes.append("It moves with correctness, and not with formatting.")
    yield audit


def _wrong_solutions(good: Attempt, rules: list[Rule], most: int) -> list[Evidence]:
    """Mutants of the solution that pass the starter's tests and the holdout together."""
    lab, gates = good.lab, [rule.gate for rule in rules]
    hidden = [lab.material[gate.dir] for gate in gates if isinstance(gate, Holdout)]
    tree = good.tree.changed(hidden[0] if hidden else {})
    baseline = good.suite.run(tree)
    mutation = next((gate for gate in gates if isinstance(gate, Mutation)), Mutation())
    mutants = sample(mutation.mutants(good), most) if lab.is_green(baseline) else []
    return survivors_of(zip(mutants, fates(mutants, tree, good.suite, baseline, good.jobs), strict=True))


def _steadiness(lab: Lab) -> Iterator[AuditResult]:
    tree, suite = lab.reference
    runs = list(in_parallel(suite.cold.run_afresh, [tree] * REPEATS, lab.bench.jobs))
    flakiness, timing = AuditResult("flakiness", REPEATS), AuditResult("timeout", REPEATS)
    results = [{(test.id, test.outcome) for test in run.tests} for run in [*runs, suite.run(tree)]]
    varying = sorted({str(test) for test, _ in set.union(*results) - set.intersection(*results)})
    if varying or len({run.ok for run in runs}) > 1:
        flakiness.add_finding(
            "FLAKY", f"Repeated on the solution, results vary: {', '.join(varying[:3]) or 'the exit status'}."
        )
    else:
        flakiness.notes.append(f"{REPEATS} more runs of the solution gave the same results.")
    slowest, limit = max(run.seconds for run in runs), suite.command.timeout
    timing.stats["seconds"] = round(slowest, 2)
    took = f"The solution's suite takes {slowest:.1f} of {limit:g} seconds."
    if slowest * HEADROOM > limit:
        timing.add_finding("TIGHT_TIMEOUT", f"{took} Set timeout to {int(slowest * 10) + 1} or so.")
    else:
        timing.notes.append(took)
    yield from (flakiness, timing)
