"""The words for a gate's result and its evidence, the same in every report."""

from collections.abc import Iterator, Sequence

from greencheck_grader.grade import Evidence, GateResult
from greencheck_grader.text import one_line, printable

SHOWN_DIFF_LINES = 20


def mark_of(gate: GateResult) -> str:
    """Only a failure that zeroes the grade is a FAIL."""
    if gate.outcome != "fail":
        return gate.outcome[:4]
    return "FAIL" if gate.role == "required" else "part" if gate.points else "miss"


def points_of(gate: GateResult) -> str:
    if not gate.weight or gate.outcome == "skipped":
        return ""
    return f"{'+' if gate.role == 'stretch' else ''}{gate.points}/{gate.weight}"


def place_of(item: Evidence) -> str:
    return one_line(f"{item.file}:{item.line}" if item.file and item.line else item.file or "")


def diff_of(item: Evidence) -> str:
    """Its hunks. The item's place already names the file."""
    lines = printable(item.diff or "").splitlines()
    lines = lines[next((at + 1 for at, line in enumerate(lines) if line.startswith("@@")), 0) :]
    shown = [line[:200] for line in lines[:SHOWN_DIFF_LINES]]
    return "\n".join([*shown, "..."] if len(shown) < len(lines) else shown)


def evidence_text(item: Evidence) -> str:
    """All of an item but its diff."""
    lines = ["  ".join(filter(None, [place_of(item), one_line(item.test or "")]))]
    for label, text in (("", item.detail), ("expected  ", item.expected), ("got       ", item.got)):
        if text is not None:
            lines.append(f"  {label}{one_line(text, 600)}")
    return "\n".join(filter(None, lines))


def explanation(reason: str, evidence: Sequence[Evidence], hint: str = "") -> str:
    """A gate or a flag as plain text, for a service that lays it out itself."""

    def parts() -> Iterator[str]:
        yield printable(reason)
        for item in evidence:
            yield "\n".join(filter(None, [evidence_text(item), diff_of(item)]))
        yield hint and f"Next: {printable(hint)}"

    return "\n\n".join(filter(None, parts()))
