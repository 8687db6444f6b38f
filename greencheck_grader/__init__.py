"""A check is trusted once it has been seen to fail."""

from importlib import import_module
from typing import TYPE_CHECKING

from greencheck_grader.version import __version__

__all__ = [
    "BARE_ZERO",
    "CONSTANT",
    "DEAD_GATE",
    "IDENTITY",
    "LIVENESS_BIT",
    "NO_DATA",
    "PASS",
    "AuditResult",
    "Finding",
    "GraderError",
    "MutationReport",
    "ProbePair",
    "__version__",
    "audit_gate",
    "audit_gate_counts",
    "audit_gate_log",
    "audit_ledger",
    "discriminate",
    "get_path",
    "grade_submission",
    "load_jsonl",
    "mutate",
]

# Searched in this order on first use, so that the command line starts without the library.
_MODULES = (
    *("errors", "audit.result", "audit.fields", "audit.records", "audit.ledger", "audit.guards"),
    *("audit.guard_log", "audit.probes", "mutation.report", "mutation.validator"),
    "grading.submission",
)

if TYPE_CHECKING:
    from greencheck_grader.audit.fields import get_path
    from greencheck_grader.audit.guard_log import audit_gate_log
    from greencheck_grader.audit.guards import audit_gate, audit_gate_counts
    from greencheck_grader.audit.ledger import audit_ledger
    from greencheck_grader.audit.probes import ProbePair, discriminate
    from greencheck_grader.audit.records import load_jsonl
    from greencheck_grader.audit.result import (
        BARE_ZERO,
        CONSTANT,
        DEAD_GATE,
        IDENTITY,
        LIVENESS_BIT,
        NO_DATA,
        PASS,
        AuditResult,
        Finding,
    )
    from greencheck_grader.errors import GraderError
    from greencheck_grader.grading.submission import grade_submission
    from greencheck_grader.mutation.report import MutationReport
    from greencheck_grader.mutation.validator import mutate
else:

    def __getattr__(name):
        for module in _MODULES if name in __all__ else ():
            if name in (found := vars(import_module(f"{__name__}.{module}"))):
                globals()[name] = found[name]
                return found[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
