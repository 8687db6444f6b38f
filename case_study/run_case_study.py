"""Grade the corpus beside two simpler graders. With --published, recompute the six-row table of
greencheck (Simin Yuan, MIT) from its published data instead."""

import argparse
import sys
from pathlib import Path

from greencheck_grader import AuditResult, GraderError, audit_gate_log, audit_ledger, load_jsonl

SERIES = (
    {"field": "identity.identity_score"},
    {"field": "memory_recall.recall_rate", "count_field": "memory_recall.sampled"},
    {"field": "reflection.reflection_score", "fresh_field": "reflection.fresh"},
    {"field": "overall", "fresh_field": "reflection.fresh"},
)


def published_results(folder: Path) -> list[AuditResult]:
    ledger = load_jsonl(folder / "ledger_metric_samples.jsonl")
    guard = audit_gate_log(load_jsonl(folder / "gate_daily.jsonl"), subject="guard")
    return [*(audit_ledger(ledger, **series) for series in SERIES), *guard]


def detail(result: AuditResult) -> str:
    stats = result.stats
    if "firings" in stats:
        first = f", the first on {stats['first_fire']}" if "first_fire" in stats else ""
        return f"{stats['health_events']:,} health events, {stats['firings']} firings{first}"
    parts = [", ".join(f"{value} in {rows} rows" for value, rows in stats.get("value_counts", {}).items())]
    for evidence in (finding.evidence for finding in result.findings if finding.verdict == "BARE_ZERO"):
        parts.append(
            f"{evidence['zero_count_rows']} examined nothing, the rest {evidence['min_examined']} or more"
        )
    return "; ".join(parts)


def print_table(results: list[AuditResult]) -> None:
    print("| subject | n | verdict | detail |\n|---|---:|---|---|")
    for result in results:
        print(
            f"| {result.subject} | {result.n_samples:,} | {', '.join(result.verdicts)} | {detail(result)} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--published",
        type=Path,
        metavar="DIR",
        help="the folder of github.com/simin-yuan/greencheck that holds ledger_metric_samples.jsonl "
        "and gate_daily.jsonl",
    )
    arguments = parser.parse_args()
    if not arguments.published:
        from corpus_study import study

        return study()
    try:
        print_table(published_results(arguments.published))
    except GraderError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
