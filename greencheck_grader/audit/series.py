"""One pass over a ledger, keeping only how often each value occurs in each kind of row."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from greencheck_grader.audit.fields import RECORDS_SAMPLED, get_path, missing_field
from greencheck_grader.audit.records import BadValue, Record, Records
from greencheck_grader.audit.values import near_duplicates, read_count, read_flag, read_scalar, shown
from greencheck_grader.errors import GraderError

_KINDS = {bool: "a boolean", int: "a number", float: "a number", str: "text"}


class Series:
    def __init__(
        self, records: Iterable[Record], field: str, count_field: str | None, fresh_field: str | None
    ) -> None:
        self.field, self.count_field, self.fresh_field = field, count_field, fresh_field
        self.kind = ""
        self.absent = self.non_finite = self.without_count = self.without_flag = 0
        self.first_records: list[Record] = []
        self.values: Counter[Any] = Counter()
        self.in_empty_rows: Counter[Any] = Counter()
        self.least_examined: dict[Any, int] = {}  # by value, over the rows that examined something
        self.by_flag: dict[bool, Counter[Any]] = {True: Counter(), False: Counter()}
        self._unseen = {name for name in (count_field, fresh_field) if name is not None}

        rows = Records.of(records)
        with rows.reading():
            for record in rows:
                self._add(record)
        if self.first_records and self._unseen:
            reason = missing_field(min(self._unseen), self.first_records)
            raise GraderError(reason, "Correct the path of the count or the flag.")
        if self.kind == _KINDS[float]:
            self._merge_rounding()

    def _add(self, record: Record) -> None:
        if len(self.first_records) < RECORDS_SAMPLED:
            self.first_records.append(record)
        count = flag = None
        if self.count_field is not None:
            count = read_count(get_path(record, self.count_field), self.count_field)
            if count is not None:
                self._unseen.discard(self.count_field)
        if self.fresh_field is not None:
            flag = read_flag(get_path(record, self.fresh_field), self.fresh_field)
            if flag is not None:
                self._unseen.discard(self.fresh_field)

        value = read_scalar(get_path(record, self.field))
        if value is None:
            self.absent += 1
            return
        if value != value:
            self.non_finite += 1
            return
        if _KINDS[type(value)] != self.kind:
            self._take_kind_of(value)
        self.values[value] = self.values.get(value, 0) + 1
        if count is None:
            self.without_count += 1
        elif count == 0:
            self.in_empty_rows[value] += 1
        else:
            self._examined(value, count)
        if flag is None:
            self.without_flag += 1
        else:
            self.by_flag[flag][value] += 1

    def _examined(self, value: Any, count: int) -> None:
        self.least_examined[value] = min(count, self.least_examined.get(value, count))

    def _take_kind_of(self, value: Any) -> None:
        kind = _KINDS[type(value)]
        said = f'"{self.field}" is {kind}, {shown(value)}'
        if self.kind:
            raise BadValue(f"{said}, but {self.kind} in earlier records.", "Mixed types cannot be compared.")
        if self.fresh_field is not None and isinstance(value, str):
            raise BadValue(f"{said}.", "Only numbers can be checked against a flag.")
        self.kind = kind

    def _merge_rounding(self) -> None:
        for value, same in near_duplicates(self.values).items():
            for tally in (self.values, self.in_empty_rows, *self.by_flag.values()):
                if value in tally:
                    tally[same] += tally.pop(value)
            if value in self.least_examined:
                self._examined(same, self.least_examined.pop(value))
