"""A cohort's summary, for the terminal."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from click import style

from greencheck_grader.cohort import summary
from greencheck_grader.cohort.ledger import Row
from greencheck_grader.grade import rounded
from greencheck_grader.text import count_of, one_line

SHOWN = 10


def render(rows: list[Row], earlier: list[Row], reused: int) -> str:
    statuses = ", ".join(
        f"{count} {status}" for status, count in sorted(Counter(r.status for r in rows).items())
    )
    lines = [
        style(f"{count_of(len(rows), 'student')}: {statuses}", bold=True)
        + f" ({reused} unchanged)" * bool(reused)
    ]
    problems: dict[str, list[str]] = {}
    for row in rows:
        if row.score is None:
            problems.setdefault(row.note or "Nothing was handed in.", []).append(row.student)
    sections = {
        "Scores": list(_spread(rows)),
        "Without a score": [f"{one_line(', '.join(names), 60)}: {why}" for why, names in problems.items()],
        "To review": [f"{row.student}: {', '.join(row.review)}" for row in rows if row.review],
        "Tests that most students fail": [
            f"{count:>4}  {test}" for test, count in summary.failures_by_test(rows)[:5]
        ],
        "Moved since the last run": [
            f"{new.student}: {_standing(old)} -> {_standing(new)}, because {why}"
            for old, new, why in summary.moved(earlier, rows)
        ],
        "Audit of these grades": list(_audit(rows)),
    }
    for title, items in sections.items():
        shown = items if title in ("Scores", "Moved since the last run") else items[:SHOWN]
        if items:
            lines += ["", style(title, bold=True), *(f"  {_tidy(item)}" for item in shown)]
            lines += [f"  and {len(items) - len(shown)} more in grades.csv"] * (len(shown) < len(items))
    return "\n".join(lines)


def _tidy(item: str) -> str:
    """Keeps the layout of a row, while a student's name in it stays on one line."""
    return item[:300] if item.isprintable() else one_line(item, 300)


def _standing(row: Row) -> str:
    return row.status if row.score is None else f"{row.score}{f' +{row.bonus}' if row.bonus else ''}"


def _spread(rows: list[Row]) -> Iterator[str]:
    scores = [row.score for row in rows if row.score is not None]
    if scores:
        yield f"lowest {min(scores)}, median {rounded(median(scores))}, highest {max(scores)}"
        bands = summary.histogram(rows)
        for band, count in enumerate(bands):
            if count:
                label = f"{band * 10}-{band * 10 + 9 + (band == 9)}%"
                yield f"{label:>8} {'#' * max(1, 40 * count // max(bands))} {count}"


def _audit(rows: list[Row]) -> Iterator[str]:
    score, *gates = summary.audits(rows)
    yield from (f"{finding.verdict}  score: {finding.detail}" for finding in score.findings)
    for verdict, meaning in (("DEAD_GATE", "never fired"), ("NO_DATA", "judged nobody")):
        if names := [gate.subject for gate in gates if verdict in gate.verdicts]:
            yield f"{verdict}  {meaning}: {', '.join(names)}. `greencheck-grade check` shows whether they can fire."
    if score.ok and all(gate.ok for gate in gates):
        yield "PASS  The scores vary, and every gate has fired."
