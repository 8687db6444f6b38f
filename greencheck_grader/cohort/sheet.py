"""grades.csv, for a spreadsheet."""

from greencheck_grader.appeals.gradebook import Gradebook
from greencheck_grader.files import write_atomically
from greencheck_grader.sheets import csv_bytes


def write_sheet(book: Gradebook) -> None:
    ids = list(dict.fromkeys(column for row in book.rows for column in row.ids))
    gates = list(dict.fromkeys(name for row in book.rows for name in row.gates))
    header = ["student", "status", "score", "max_score", "bonus", "zeros", "review", "note"]
    lines: list[list[object]] = [[*header, "grader_score", "decisions", *ids, *gates]]
    for standing in book.standings:
        row, ruling = standing.row, standing.ruling
        decisions = " | ".join([*map(str, ruling.decisions), *ruling.unapplied])
        lines.append(
            [
                *(row.student, ruling.status, ruling.score, ruling.max_score, ruling.bonus),
                *(" ".join(ruling.zeros), " ".join(row.review), row.note, row.score, decisions),
                *map(row.ids.get, ids),
                *("waived" if gate in ruling.waived else row.gates.get(gate) for gate in gates),
            ]
        )
    write_atomically(book.out / "grades.csv", csv_bytes(lines))
