"""Which mutants a set of text files has, in order. A mutant's bytes are built only when it is run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import NamedTuple

from greencheck_grader.mutation import operators
from greencheck_grader.mutation.documents import Document, Edit
from greencheck_grader.mutation.engine import Mutant
from greencheck_grader.mutation.structured import settings_edits, structured_edits

OPERATORS = (
    *("drop-file", "empty-file", "drop-section", "drop-line", "blank-value", "break-ref", "dup-id"),
    *("drop-table", "drop-key", "empty-value", "wrong-type"),
)
_PRIME = 10**18 + 9


class Planned(NamedTuple):
    document: Document
    edit: Edit | None  # None deletes the file

    @property
    def name(self) -> str:
        return self.edit.name if self.edit else f"drop-file:{self.document.path}"

    def build(self) -> Mutant:
        return Mutant(self.name, {self.document.path: self.document.edited(self.edit) if self.edit else None})

    def breaks_syntax(self) -> bool:
        """Whether the file is absent, or parsed before and no longer does."""
        if self.edit is None:
            return True
        return (
            self.document.parses
            and not Document.of(self.document.path, self.document.edited(self.edit)).parses
        )


@dataclass(frozen=True)
class Plan:
    chosen: list[Planned]
    total: int  # before the limit


def plan_mutants(documents: Iterable[Document], structured: bool = False, limit: int | None = None) -> Plan:
    by_operator: dict[str, list[Planned]] = defaultdict(list)
    total = 0
    for document in documents:
        for edit in (None, *distinct_edits(document.text, _edits(document, structured))):
            total += 1
            planned = Planned(document, edit)
            queue = by_operator[_operator(planned.name)]
            if limit is None or len(queue) < limit:
                queue.append(planned)
    return Plan(list(islice(chain.from_iterable(by_operator[name] for name in OPERATORS), limit)), total)


def _operator(name: str) -> str:
    return name.partition(":")[0]


def _edits(document: Document, structured: bool) -> list[Edit]:
    lines = document.lines()
    edits = structured_edits(document, lines) if structured else None
    chosen = [operators.empty_file, operators.break_ref, operators.dup_id]
    if edits is None:
        edits = list(settings_edits(document, lines)) if structured else []
        chosen += [operators.drop_section, operators.drop_line, operators.blank_value]
    edits += chain.from_iterable(operator(document, lines) for operator in chosen)
    return sorted(edits, key=lambda edit: OPERATORS.index(_operator(edit.name)))


def distinct_edits(text: str, edits: list[Edit]) -> Iterator[Edit]:
    """The rule of `engine.distinct`, for edits that are not applied yet.

    Hashing every mutant's whole text would take time quadratic in the file's length. A polynomial hash
    of the result follows from the hashes of the text up to the two ends of the edit.
    """

    def extended(value: int, more: str) -> int:
        digits = int.from_bytes(more.encode("utf-32-be", "surrogatepass"), "big")
        return (value * pow(2**32, len(more), _PRIME) + digits) % _PRIME

    size = len(text)
    up_to = {0: 0}
    for start, end in pairwise(sorted({0, size}.union(*((edit.start, edit.end) for edit in edits)))):
        up_to[end] = extended(up_to[start], text[start:end])
    seen = {(0, 0)}
    for edit in edits:
        change = (extended(up_to[edit.start], edit.new) - up_to[edit.end]) * pow(
            2**32, size - edit.end, _PRIME
        )
        result = (len(edit.new) - (edit.end - edit.start), change % _PRIME)
        if result not in seen:
            seen.add(result)
            yield edit
