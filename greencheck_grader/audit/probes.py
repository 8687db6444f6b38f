"""Can a function tell apart two inputs that differ in what it claims to measure?"""

import math
import reprlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

from greencheck_grader.audit.result import IDENTITY, NO_DATA, AuditResult
from greencheck_grader.errors import GraderError, did_you_mean
from greencheck_grader.text import count_of, one_line


@dataclass(frozen=True)
class ProbePair:
    """Two inputs that differ in one `dimension`."""

    name: str
    left: Any
    right: Any
    dimension: str = "general"
    note: str = ""


def discriminate(
    fn: Callable[[Any], Any],
    pairs: Iterable[ProbePair],
    subject: str = "<callable>",
    tolerance: float = 0.0,
    claimed_dimensions: str | Iterable[str] | None = None,
) -> AuditResult:
    """Call `fn` twice on each input. With no claim, every probed dimension is claimed."""
    if not 0 <= tolerance < math.inf:
        raise GraderError(f"The tolerance is {tolerance}.", "Give a finite number, 0 or more.")
    pairs = list(pairs)
    for pair in pairs:
        if _same_input(pair.left, pair.right):
            raise GraderError(f'The inputs of the pair "{pair.name}" are equal.', "Make them differ.")
    probes = [_probe(fn, pair, tolerance) for pair in pairs]
    usable = [probe for probe in probes if not probe["error"]]
    dimensions = {pair.dimension: {"separated": 0, "total": 0} for pair in pairs}
    for probe in usable:
        dimensions[probe["dimension"]]["total"] += 1
        dimensions[probe["dimension"]]["separated"] += probe["separated"]

    stats = {
        "pairs_separated": sum(probe["separated"] for probe in usable),
        "pairs_total": len(usable),
        "pairs_left_out": len(probes) - len(usable),
        "separated_by_dimension": dimensions,
        "pairs": probes,
    }
    result = AuditResult(subject, len(usable), stats)
    result.notes += [f'Left out "{probe["name"]}": {probe["error"]}' for probe in probes if probe["error"]]
    claimed = [claimed_dimensions] if isinstance(claimed_dimensions, str) else list(claimed_dimensions or ())
    if not claimed and not pairs:
        result.add_finding(NO_DATA, "There are no pairs.")
    for name in dict.fromkeys(claimed or dimensions):
        tally = dimensions.get(name)
        if tally is None or not tally["total"]:
            hint = "" if tally else did_you_mean(name, dimensions)
            result.add_finding(NO_DATA, f'No usable pair probes "{name}". {hint}', dimension=name)
        elif not tally["separated"]:
            detail = f'It separates 0 of {count_of(tally["total"], "pair")} in "{name}".'
            result.add_finding(IDENTITY, detail, dimension=name, pairs=tally["total"])
    return result


def _probe(fn: Callable[[Any], Any], pair: ProbePair, tolerance: float) -> dict[str, Any]:
    probe = {"name": pair.name, "dimension": pair.dimension, "note": pair.note}
    probe_outputs: dict[str, Any] = {"left": None, "right": None}
    separated, error = False, ""
    try:
        # In this order, a function that merely alternates between two outputs is seen to be unstable.
        left, right, right_again, left_again = map(fn, (pair.left, pair.right, pair.right, pair.left))
        probe_outputs = {"left": _for_json(left), "right": _for_json(right)}
        if any(_is_nan(output) for output in (left, right, left_again, right_again)):
            error = "an output is NaN"
        elif _differ(left, left_again, tolerance) or _differ(right, right_again, tolerance):
            error = "unstable: one input gave two different outputs"
        else:
            separated = _differ(left, right, tolerance)
    except Exception as raised:  # the function under test may fail in any way
        error = one_line(f"{type(raised).__name__}: {raised}")
    return {**probe, **probe_outputs, "separated": separated, "error": error}


def _same_input(left: Any, right: Any) -> bool:
    try:
        return left is right or (type(left) is type(right) and bool(left == right))
    except (TypeError, ValueError):  # arrays compare element by element
        return False


def _is_nan(output: Any) -> bool:
    return isinstance(output, (Real, Decimal)) and output != output


def _exact(output: Any) -> Fraction | None:
    """A finite number without rounding, so that 2**53 and 2**53 + 1 differ."""
    if not isinstance(output, (Real, Decimal)) or output in (math.inf, -math.inf):
        return None
    return Fraction(output if isinstance(output, (Rational, Decimal)) else float(output))


def _differ(left: Any, right: Any, tolerance: float) -> bool:
    first, second = _exact(left), _exact(right)
    if first is None or second is None:
        return bool(left != right)
    return abs(first - second) > tolerance


def _for_json(output: Any) -> Any:
    plain = isinstance(output, (int, str)) or (isinstance(output, float) and math.isfinite(output))
    return output if plain or output is None else reprlib.repr(output)
