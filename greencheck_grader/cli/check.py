import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from greencheck_grader.cli import options
from greencheck_grader.cli.console import Status, show
from greencheck_grader.errors import GraderError
from greencheck_grader.text import count_of, one_line

if TYPE_CHECKING:
    from greencheck_grader.authoring.proving import Proof

EXIT_FINDING = 4
SHOWN_WRONG_SOLUTIONS = 5


@click.command()
@options.rubric
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON, and nothing else.")
@click.option(
    "--mutants",
    type=click.IntRange(0),
    default=50,
    metavar="N",
    help="How many wrong solutions to try. [default: 50]",
)
@options.jobs
@options.no_cache
@options.cold
@options.sandbox
def command(rubric: Path, as_json: bool, no_cache: bool, **choices: Any) -> int:
    """Prove a lab: grade its starter and solution, and show each gate firing on a known-bad submission.

    Exits 0 if all is well, 4 if something needs your attention, and 3 if the lab is broken.

    \b
    Example:
      greencheck-grade check lab.toml
    """
    import msgspec

    from greencheck_grader.authoring.proving import prove_lab

    try:
        with Status() as status:
            proof = prove_lab(rubric, use_cache=not no_cache, progress=status, **choices)
    except GraderError as error:
        if as_json:
            click.echo(
                json.dumps({"ok": False, "status": error.status, "reason": error.reason, "hint": error.hint})
            )
        raise
    if as_json:
        results = {"ok": proof.ok, "lab": proof.lab, "grades": proof.grades, "wrong_solutions": proof.missed}
        results["audits"] = [audit.to_dict() for audit in proof.audits]
        click.echo(json.dumps(msgspec.to_builtins(results), indent=2))
    else:
        show(_render(proof))
    return 0 if proof.ok else EXIT_FINDING


def _render(proof: "Proof") -> str:
    scores = ", ".join(
        f"the {name} scores {grade.score} / {grade.max_score}" for name, grade in proof.grades.items()
    )
    lines = [f"{click.style(one_line(proof.lab), bold=True)}: {scores}", ""]
    width = max(len(audit.subject) for audit in proof.audits)
    for audit in proof.audits:
        mark = click.style("ok  ", fg="green") if audit.ok else click.style("FAIL", fg="red")
        said = [f"{finding.verdict}: {finding.detail}" for finding in audit.findings] or audit.notes
        lines.append(f"  {mark}  {audit.subject:<{width}}  {one_line(' '.join(said), 400)}")
    if proof.missed:
        lines += [
            "",
            f"{count_of(len(proof.missed), 'change')} to the solution would pass your tests and holdout:",
        ]
        for item in proof.missed[:SHOWN_WRONG_SOLUTIONS]:
            lines.append(f"  {one_line(f'{item.file}:{item.line}')}  {one_line(item.detail or '')}")
            lines += [
                f"    {line[0]} {one_line(line[1:])}"
                for line in (item.diff or "").splitlines()
                if line[0] in "+-"
            ]
        if len(proof.missed) > SHOWN_WRONG_SOLUTIONS:
            lines.append("  --json lists them all.")
    problems = sum(not audit.ok for audit in proof.audits)
    return "\n".join(
        [*lines, "", f"{count_of(problems, 'thing')} to look at." if problems else "The lab is ready."]
    )
