"""A cohort's summary and its appeals, for the terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterator

from click import style

from greencheck_grader.appeals.gradebook import Gradebook
from greencheck_grader.appeals.ruling import Ruling
from greencheck_grader.ledger import Row
from greencheck_grader.reports import summary
from greencheck_grader.text import count_of, inert, one_line

SHOWN = 10
UNAPPLIED = "Decisions that are not applied"
_SHOWN_WHOLE = ("Scores", "Moved since the last run", UNAPPLIED)


def render(book: Gradebook, earlier: list[Row], reused: int) -> str:
    rows, rulings = book.rows, [standing.ruling for standing in book.standings]
    counts = sorted(Counter(ruling.status for ruling in rulings).items())
    title = f"{count_of(len(rows), 'student')}: {', '.join(f'{count} {status}' for status, count in counts)}"
    problems: dict[str, list[str]] = {}
    for row, ruling in zip(rows, rulings, strict=True):
        if ruling.score is None:
            problems.setdefault(row.note or "Nothing was handed in.", []).append(row.student)
    cases, _ = book.appeals()
    sections = {
        "Scores": list(_spread(rulings)),
        "Without a score": [f"{one_line(', '.join(names), 60)}: {why}" for why, names in problems.items()],
        "To review": [f"{row.student}: {', '.join(row.review)}" for row in rows if row.review],
        "Open appeals": [
            f"{case.student}: {case.appeal.gate or 'no score'}" for case in cases if case.state == "open"
        ],
        "Decisions": [
            f"{standing.row.student}: {decision}"
            for standing in book.standings
            for decision in standing.ruling.decisions
        ],
        UNAPPLIED: list(book.unapplied()),
        "Tests that most students fail": [
            f"{count:>4}  {test}" for test, count in summary.failures_by_test(rows)[:5]
        ],
        "Moved since the last run": [
            f"{new.student}: {_standing(old)} -> {_standing(new)}, because {why}"
            for old, new, why in summary.moved(earlier, rows)
        ],
        "Audit of these grades": [f"{verdict}  {said}" for verdict, said in summary.audit_findings(rows)],
    }
    head = style(title, bold=True) + (f" ({reused} unchanged)" if reused else "")
    return head + "".join(
        section(name, items, None if name in _SHOWN_WHOLE else SHOWN) for name, items in sections.items()
    )


def section(title: str, items: list[str], limit: int | None = None) -> str:
    """To follow other text. It is "" if there are no items."""
    shown = items[:limit]
    lines = ["", "", style(title, bold=True), *(f"  {_tidy(item)}" for item in shown)]
    if len(shown) < len(items):
        lines.append(f"  and {len(items) - len(shown)} more")
    return inert("\n".join(lines)) if items else ""


def render_appeals(book: Gradebook) -> str:
    cases, unreadable = book.appeals()
    lines = [
        style(f"{count_of(len(cases), 'appeal')}, {sum(c.state == 'open' for c in cases)} open", bold=True)
    ]
    for case in cases:
        state = style(case.state, fg="green" if case.state == "decided" else "yellow")
        now = f" (now {_standing(case.standing.ruling)})" if case.standing else ""
        lines += ["", f"{state}  {one_line(case.student)}: {one_line(case.appeal.gate or 'no score')}{now}"]
        lines += textwrap.wrap(
            one_line(case.appeal.reason, 4000), 100, initial_indent="  > ", subsequent_indent="  > "
        )
        lines += [f"  {one_line(case.remark, 300)}"]
    return inert("\n".join(lines)) + section("Files that cannot be read", unreadable)


def _tidy(item: str) -> str:
    """Keeps the layout of a row, while a student's name in it stays on one line."""
    return item[:400] if item.isprintable() else one_line(item, 400)


def _standing(row: Row | Ruling) -> str:
    return row.status if row.score is None else f"{row.score}{f' +{row.bonus}' if row.bonus else ''}"


def _spread(rulings: list[Ruling]) -> Iterator[str]:
    yield from filter(None, [summary.spread(rulings)])
    bands = summary.histogram(rulings)
    for label, count in bands.items():
        if count:
            yield f"{label:>8} {'#' * max(1, 40 * count // max(bands.values()))} {count}"
