"""The parts of index.html that wait for a person: flagged submissions and appeals."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import msgspec

from greencheck_grader.appeals.gradebook import Gradebook, Standing
from greencheck_grader.grade import Evidence
from greencheck_grader.reports.document import Block, Heading, Listing, Paragraph, as_html, mark
from greencheck_grader.reports.feedback import evidence_blocks
from greencheck_grader.reports.markup import Content, Html, tag
from greencheck_grader.runs.reports import read_capped
from greencheck_grader.text import one_line

SHOWN_DIFF_CHARACTERS = 20_000
SHOWN_EVIDENCE = 20


def feedback_link(standing: Standing, text: str) -> Content:
    return tag("a", text, href=f"./{quote(standing.row.folder)}/feedback.html") if standing.is_saved else text


def flagged(book: Gradebook) -> Content:
    """Those whose score stands on a doubt come first, then zeros, then what is decided."""
    waiting = [(number, standing) for number, standing in enumerate(book.standings) if standing.row.review]
    waiting.sort(key=lambda pair: (bool(pair[1].ruling.decisions), not pair[1].ruling.score))
    return [_submission(number, standing, book.out / standing.row.folder) for number, standing in waiting]


def _submission(number: int, standing: Standing, folder: Path) -> Html:
    row, ruling = standing.row, standing.ruling
    title = tag(
        "summary",
        tag("b", row.student),
        mark("decided" if ruling.decisions else ruling.status),
        tag("span", f"{ruling.score} / {ruling.max_score}"),
        tag("span", ", ".join(row.review), class_="soft"),
    )
    diff = read_capped(folder / "private/changes.diff").decode(errors="replace")
    changes: list[Content] = [tag("h3", "Changes from the starter")]
    changes += [
        as_html(Listing(diff[:SHOWN_DIFF_CHARACTERS], "diff") if diff else Paragraph("None were saved."))
    ]
    if len(diff) > SHOWN_DIFF_CHARACTERS:
        changes += [
            tag("p", tag("a", "The rest of the diff", href=f"./{quote(row.folder)}/private/changes.diff"))
        ]
    evidence = [
        map(as_html, _evidence(standing, folder)),
        tag("p", feedback_link(standing, "The student's feedback")),
    ]
    return tag(
        "details",
        title,
        tag("div", tag("div", evidence), tag("div", changes), class_="case"),
        id=f"review-{number}",
    )


def _evidence(standing: Standing, folder: Path) -> Iterator[Block]:
    try:
        private = msgspec.json.decode(
            read_capped(folder / "private/evidence.json"), type=dict[str, list[Evidence]]
        )
    except msgspec.MsgspecError:
        private = {}
    failed = {name: gate for name, gate in standing.grade.gates.items() if gate.outcome == "fail"}
    for flag in standing.grade.review:
        if flag.evidence or flag.reason not in (gate.reason for gate in failed.values()):
            yield from (Heading(3, flag.code), Paragraph(flag.reason))
            yield from evidence_blocks(private.pop(flag.code, flag.evidence)[:SHOWN_EVIDENCE])
    for name, gate in failed.items():
        yield from (Heading(3, f"{name} failed"), Paragraph(gate.reason))
        yield from evidence_blocks([*gate.evidence, *private.get(name, ())][:SHOWN_EVIDENCE])
    yield Heading(3, "To decide")
    yield from (Paragraph(f"You {decision}", "next") for decision in standing.ruling.decisions)
    yield from _command(standing, "--score", "N")


def _command(standing: Standing, *choice: str) -> list[Block]:
    student = standing.row.student
    words = [*choice, "--reason", "WHY", *(["--"] if student.startswith("-") else []), ".", student]
    return [
        Paragraph("Run this in the folder of this page:"),
        Listing(f"greencheck-grade appeals decide {shlex.join(words)}"),
    ]


def appeals(book: Gradebook) -> Content:
    cases, unreadable = book.appeals()
    shown = [tag("p", one_line(problem, 400), class_="notice") for problem in unreadable]
    for case in cases:
        gate = case.appeal.gate
        title = tag("summary", tag("b", case.student), mark(case.state), tag("span", gate, class_="soft"))
        blocks: list[Block] = [Listing(case.appeal.reason[:4000]), Paragraph(case.remark)]
        link = None
        if case.standing and case.state == "open":
            blocks += _command(case.standing, *(["--waive", gate] if gate else ["--score", "N"]))
            link = tag("p", feedback_link(case.standing, "The student's feedback"))
        shown.append(tag("details", title, tag("div", map(as_html, blocks), link)))
    return shown
