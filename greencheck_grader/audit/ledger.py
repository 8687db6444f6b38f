"""Does a recorded metric carry any information?"""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import fsum

from greencheck_grader.audit.fields import missing_field, nearest_fields
from greencheck_grader.audit.records import Record
from greencheck_grader.audit.result import BARE_ZERO, CONSTANT, LIVENESS_BIT, NO_DATA, AuditResult
from greencheck_grader.audit.series import Series
from greencheck_grader.audit.values import shown
from greencheck_grader.text import count_of

LIVENESS_SHARE = 0.999


def audit_ledger(
    records: Iterable[Record],
    field: str = "value",
    subject: str | None = None,
    count_field: str | None = None,
    fresh_field: str | None = None,
) -> AuditResult:
    """Judge the series at `field`.

    `count_field` holds how many things each row examined, and `fresh_field` a flag that the metric
    might merely echo.
    """
    series = Series(records, field, count_field, fresh_field)
    samples = series.values.total()
    spelt = shown if series.kind == "a boolean" else str
    stats = {
        "n_samples": samples,
        "distinct_values": len(series.values),
        "value_counts": {spelt(value): rows for value, rows in series.values.most_common()},
        "variance_explained_by": {},
        "absent": series.absent,
        "non_finite": series.non_finite,
    }
    result = AuditResult(subject or field, samples, stats)
    if series.absent or series.non_finite:
        result.notes.append(f"Left out: {series.absent:,} absent, {series.non_finite:,} not finite.")

    if not series.first_records:
        result.add_finding(NO_DATA, "There are no records.")
    elif not samples and not series.non_finite:
        nearest = nearest_fields(field, series.first_records)
        result.add_finding(NO_DATA, missing_field(field, series.first_records), nearest_fields=nearest)
    elif samples < 2:
        result.add_finding(NO_DATA, f"Too few to judge: {count_of(samples, 'usable sample')}, of 2 needed.")
    elif series.in_empty_rows.total() == samples:
        result.add_finding(NO_DATA, f'"{count_field}" is 0 in every row, so nothing was examined.')
    else:
        if len(series.values) == 1:
            (value,) = series.values
            result.add_finding(CONSTANT, f"All {samples:,} samples are {shown(value)}.", value=value)
        if count_field is not None:
            _check_empty_rows(series, result)
        if fresh_field is not None:
            _check_flag(series, result)
    return result


def _check_empty_rows(series: Series, result: AuditResult) -> None:
    name, empty = series.count_field, series.in_empty_rows
    if series.without_count:
        result.notes.append(
            f'Not checked against "{name}": {count_of(series.without_count, "row")} without it.'
        )
    shared = [value for value, _ in empty.most_common() if value in series.least_examined]
    if shared:
        value = shared[0]
        least = series.least_examined[value]
        result.add_finding(
            BARE_ZERO,
            f'{shown(value)} stands both for {count_of(empty[value], "row")} where "{name}" is 0 and for '
            f"rows that examined {least:,} or more, so the value does not say whether anything was examined.",
            zero_count_rows=empty[value],
            zero_count_value=value,
            min_examined=least,
            shared_values=len(shared),
        )
    elif empty:
        result.notes.append(
            f"{count_of(empty.total(), 'row')} examined nothing and still gave a value. No examined row has "
            "given the same one yet; null would keep the two apart for good."
        )


def _check_flag(series: Series, result: AuditResult) -> None:
    name, true, false = series.fresh_field, series.by_flag[True], series.by_flag[False]
    if series.without_flag:
        result.notes.append(
            f'Not checked against "{name}": {count_of(series.without_flag, "row")} without it.'
        )
    if min(true.total(), false.total()) < 2:
        result.notes.append(
            f'Not checked against "{name}": it is true in {count_of(true.total(), "row")} and false in '
            f"{false.total():,}, and each group needs 2."
        )
        return
    share = variance_between([true, false])
    if share is None:
        return
    result.stats["variance_explained_by"] = {name: share}
    if share >= LIVENESS_SHARE:
        result.add_finding(
            LIVENESS_BIT,
            f'"{name}" explains {share:.2%} of the variance of "{series.field}" '
            f"(true in {true.total():,} rows, false in {false.total():,}).",
            variance_explained=share,
            true_rows=true.total(),
            false_rows=false.total(),
        )


def variance_between(groups: Sequence[Counter[float]]) -> float | None:
    """The between-group share of the total sum of squares, or None if the values do not vary."""
    low, high = min(map(min, groups)), max(map(max, groups))
    if low == high:
        return None
    # The share is the same at any scale and offset, and on this one no square overflows or vanishes.
    scale = max(abs(low), abs(high))
    offset = low if (low < 0) == (high < 0) else 0
    within, means = 0.0, []
    for group in groups:
        scaled = [((value - offset) / scale, rows) for value, rows in group.items()]
        mean = fsum(value * rows for value, rows in scaled) / group.total()
        within += fsum((value - mean) ** 2 * rows for value, rows in scaled)
        means.append((mean, group.total()))
    overall = fsum(mean * rows for mean, rows in means) / sum(rows for _, rows in means)
    between = fsum((mean - overall) ** 2 * rows for mean, rows in means)
    return between / (between + within) if between else 0.0
