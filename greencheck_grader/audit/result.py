"""What every audit returns."""

from dataclasses import asdict, dataclass, field
from typing import Any

CONSTANT = "CONSTANT"
BARE_ZERO = "BARE_ZERO"
LIVENESS_BIT = "LIVENESS_BIT"
IDENTITY = "IDENTITY"
DEAD_GATE = "DEAD_GATE"
NO_DATA = "NO_DATA"
PASS = "PASS"
VERDICTS = (CONSTANT, BARE_ZERO, LIVENESS_BIT, IDENTITY, DEAD_GATE, NO_DATA, PASS)


@dataclass(frozen=True)
class Finding:
    verdict: str
    subject: str
    detail: str
    evidence: dict[str, Any]


@dataclass
class AuditResult:
    subject: str
    n_samples: int
    stats: dict[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # worth knowing, but no fault

    @property
    def verdicts(self) -> list[str]:
        found = {finding.verdict for finding in self.findings}
        return [verdict for verdict in VERDICTS if verdict in found] or [PASS]

    @property
    def ok(self) -> bool:
        return not self.findings

    def add_finding(self, verdict: str, detail: str, **evidence: Any) -> None:
        self.findings.append(Finding(verdict, self.subject, detail.strip(), evidence))

    def to_dict(self) -> dict[str, Any]:
        return {
            "subject": self.subject,
            "n_samples": self.n_samples,
            "ok": self.ok,
            "verdicts": self.verdicts,
            "findings": [asdict(finding) for finding in self.findings],
            "stats": dict(self.stats),
            "notes": list(self.notes),
        }
