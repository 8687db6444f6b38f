"""index.html: a cohort on one page. It shows private evidence, so it is for the instructor alone."""

from collections import Counter

from greencheck_grader.appeals.gradebook import Gradebook, Standing
from greencheck_grader.reports import queue, summary
from greencheck_grader.reports.document import inline, mark
from greencheck_grader.reports.markup import Content, Html, page, tag
from greencheck_grader.reports.wording import mark_of
from greencheck_grader.text import count_of, one_line

SHOWN_TESTS = 50
_RANKS = {"FAIL": 0, "miss": 1, "part": 2, "waived": 3, "skip": 4, "pass": 5}


def index_page(book: Gradebook) -> str:
    rulings = [standing.ruling for standing in book.standings]
    tests = summary.failures_by_test(book.rows)[:SHOWN_TESTS]
    title = f"{book.lab or 'Grades'}: {count_of(len(rulings), 'student')}"
    statuses = sorted(Counter(ruling.status for ruling in rulings).items(), key=lambda pair: -pair[1])
    findings = summary.audit_findings(book.rows)
    sections: dict[str, Content] = {
        "Decisions not applied": [tag("p", said, class_="notice") for said in book.unapplied()],
        "Appeals": queue.appeals(book),
        "To review": queue.flagged(book),
        "Students": _grid(book, [test for test, _ in tests]),
    }
    anchors = {name: name.lower().replace(" ", "-") for name, content in sections.items() if content}
    body = [
        tag("h1", title),
        tag("p", (tag("span", count, " ", mark(status)) for status, count in statuses), class_="tally"),
        tag("p", "For staff only: this page shows hidden tests and every student's grade.", class_="soft"),
        tag(
            "nav",
            (tag("a", name, href=f"#{anchor}") for name, anchor in anchors.items()),
            aria_label="Sections",
        ),
        tag(
            "div",
            _card(
                "Scores, in percent",
                _histogram(summary.histogram(rulings)),
                tag("p", summary.spread(rulings), class_="soft"),
            ),
            _card("Failures by test", _failures(tests, len(rulings))),
            _card(
                "Audit of these grades",
                (tag("p", mark(verdict), " ", inline(said)) for verdict, said in findings),
            ),
            class_="cards",
        ),
        *(tag("section", tag("h2", name), sections[name], id=anchor) for name, anchor in anchors.items()),
    ]
    return page(title, body, "index.css", "index.js")


def _card(title: str, *content: Content) -> Html:
    return tag("section", tag("h2", title), content)


def _histogram(bands: dict[str, int]) -> Html:
    tallest = max(1, *bands.values())
    bars = (
        tag(
            "div",
            tag("b", count or ""),
            tag("i", style=f"height:{7 * count / tallest:.2f}rem"),
            tag("small", label.partition("-")[0], "+" if label.endswith("100%") else ""),
            title=label,
        )
        for label, count in bands.items()
    )
    said = ", ".join(f"{count} at {label}" for label, count in bands.items() if count) or "No scores"
    return tag("div", bars, class_="histogram", role="img", aria_label=said)


def _failures(tests: list[tuple[str, int]], students: int) -> Html:
    if not tests:
        return tag("p", "No test of the starter's was seen to fail.", class_="soft")
    buttons = (
        tag(
            "button",
            tag("span", one_line(test)),
            tag("b", count),
            data_show=f"test-{number}",
            title="Show who fails it",
            style=f"background-size:{100 * count / students:.1f}% 100%",
        )
        for number, (test, count) in enumerate(tests)
    )
    return tag("div", buttons, class_="tests")


def _grid(book: Gradebook, tests: list[str]) -> Content:
    gates = list(dict.fromkeys(name for row in book.rows for name in row.gates))
    filters = {
        "": "Everyone",
        "flagged": "To review",
        "overruled": "With a decision",
        "unscored": "Without a score",
    }
    filters |= {
        f"status-{status}": f"Status: {status}"
        for status in sorted({s.ruling.status for s in book.standings})
    }
    filters |= {f"gate-{number}": f"Fails the gate {gate}" for number, gate in enumerate(gates)}
    filters |= {f"test-{number}": f"Fails the test {one_line(test, 60)}" for number, test in enumerate(tests)}
    controls = tag(
        "div",
        tag("label", "Find", tag("input", id="find", type="search", placeholder="Name, id or flag")),
        tag(
            "label",
            "Show",
            tag("select", (tag("option", text, value=key) for key, text in filters.items()), id="show"),
        ),
        tag("output", id="shown"),
        class_="controls",
    )
    head = (
        tag("th", tag("button", name.replace(":", ": ")), scope="col")
        for name in ("Student", "Score", "Status", *gates, "Notes")
    )
    rows = (_row(number, standing, gates, tests) for number, standing in enumerate(book.standings))
    table = tag("table", tag("thead", tag("tr", head)), tag("tbody", rows), id="grid")
    return controls, tag(
        "div", table, class_="scroller", tabindex=0, role="region", aria_label="Students by gates"
    )


def _row(number: int, standing: Standing, gates: list[str], tests: list[str]) -> Html:
    row, ruling, results = standing.row, standing.ruling, standing.grade.gates
    marks = [
        "waived" if name in ruling.waived else mark_of(results[name]) if name in results else ""
        for name in gates
    ]
    kinds = {"flagged": row.review, "overruled": ruling.decisions, "unscored": ruling.score is None}
    tags = [f"status-{ruling.status}", *(kind for kind, holds in kinds.items() if holds)]
    tags += [f"gate-{at}" for at, word in enumerate(marks) if word in ("FAIL", "miss", "part")]
    tags += [f"test-{at}" for at, test in enumerate(tests) if test in row.failed_tests]
    notes = [tag("a", ", ".join(row.review), href=f"#review-{number}")] if row.review else []
    notes += [
        tag("div", one_line(str(said), 300), title=one_line(str(said), 600))
        for said in (*ruling.decisions, row.note)
        if said
    ]
    return tag(
        "tr",
        tag("th", queue.feedback_link(standing, row.student), scope="row"),
        tag(
            "td",
            ruling.score,
            f" +{ruling.bonus}" if ruling.bonus else "",
            data_rank=-1 if ruling.score is None else ruling.score,
        ),
        tag("td", mark(ruling.status)),
        (tag("td", word, class_=word.lower(), data_rank=_RANKS.get(word, -1)) for word in marks),
        tag("td", notes),
        data_tags=" ".join(tags),
        data_find=" ".join([row.student, *row.ids.values(), *row.review, *row.zeros]),
    )
