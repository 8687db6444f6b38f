"""What a cohort's ledger says: the spread, the common failures, what moved, and an audit of the grading itself."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from greencheck_grader.appeals.ruling import Ruling
from greencheck_grader.audit.guards import audit_gate_counts
from greencheck_grader.audit.ledger import audit_ledger
from greencheck_grader.audit.result import AuditResult
from greencheck_grader.grade import rounded
from greencheck_grader.ledger import Row

BANDS = 10
_CAUSES = {
    "submission": "the submission",
    "rubric": "the rubric",
    "material": "the instructor's files",
    "grader": "the grader",
}


def histogram(rulings: list[Ruling]) -> dict[str, int]:
    """How many scores lie in each tenth of the range, by its label. Full marks are in the last."""
    bands = Counter(
        min(BANDS - 1, int(BANDS * ruling.score / ruling.max_score))
        for ruling in rulings
        if ruling.score is not None and ruling.max_score
    )
    return {f"{band * 10}-{band * 10 + 9 + (band == 9)}%": bands[band] for band in range(BANDS)}


def spread(rulings: list[Ruling]) -> str:
    scores = [ruling.score for ruling in rulings if ruling.score is not None]
    return f"lowest {min(scores)}, median {rounded(median(scores))}, highest {max(scores)}" if scores else ""


def failures_by_test(rows: list[Row]) -> list[tuple[str, int]]:
    counts = Counter(test for row in rows for test in set(row.failed_tests))
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def audits(rows: list[Row]) -> list[AuditResult]:
    graded = [row for row in rows if row.score is not None]
    scores = [{"score": row.score, "tests_run": row.tests_run} for row in graded]
    counted = bool(graded) and all(row.tests_run is not None for row in graded)
    results = [audit_ledger(scores, "score", count_field="tests_run" if counted else None)]
    for gate in dict.fromkeys(name for row in graded for name in row.gates if name != "red-starter"):
        outcomes = Counter(row.gates.get(gate) for row in graded)
        results.append(audit_gate_counts(outcomes["pass"] + outcomes["fail"], outcomes["fail"], subject=gate))
    return results


def audit_findings(rows: list[Row]) -> Iterator[tuple[str, str]]:
    """Each verdict on the grading itself, with what it means here."""
    score, *gates = audits(rows)
    yield from ((finding.verdict, f"score: {finding.detail}") for finding in score.findings)
    for verdict, meaning in (("DEAD_GATE", "never fired"), ("NO_DATA", "judged nobody")):
        if names := [gate.subject for gate in gates if verdict in gate.verdicts]:
            yield (
                verdict,
                f"{meaning}: {', '.join(names)}. `greencheck-grade check` shows whether they can fire.",
            )
    if score.ok and all(gate.ok for gate in gates):
        yield "PASS", "The scores vary, and every gate has fired."


def moved(earlier: list[Row], rows: list[Row]) -> list[tuple[Row, Row, str]]:
    """Each student whose status or points differ from the last run's: before, after, and why."""
    before = {row.student: row for row in earlier}
    changes = []
    for row in rows:
        old = before.get(row.student)
        if old and (old.status, old.score, old.bonus) != (row.status, row.score, row.bonus):
            causes = [cause for key, cause in _CAUSES.items() if old.inputs.get(key) != row.inputs.get(key)]
            why = f"{' and '.join(causes)} changed" if causes else "the same files gave another result"
            if "submission" not in old.inputs.keys() & row.inputs.keys():
                why = row.note or (
                    "nothing is handed in" if row.status == "missing" else "it can now be read"
                )
            changes.append((old, row, why))
    return changes
