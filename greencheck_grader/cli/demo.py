from pathlib import Path

import click

from greencheck_grader.cli import demo_probes, options
from greencheck_grader.cli.console import Status, show


@click.group(invoke_without_command=True)
@click.option(
    "--keep", type=options.path, metavar="DIR", help="Also leave the labs in DIR, as git repositories."
)
@click.pass_context
def command(context: click.Context, keep: Path | None) -> int:
    """Grade the sample submissions of a Python lab, honest and not, and show why each got its grade.

    \b
    Example:
      greencheck-grade demo --keep playground
    """
    if context.invoked_subcommand:
        return 0
    from greencheck_grader.authoring.samples import DEMO_LAB, keep_labs, rubric_of, samples_of
    from greencheck_grader.grading.grader import Grader
    from greencheck_grader.rubric.material import gather
    from greencheck_grader.rubric.reading import read_rubric
    from greencheck_grader.runs.bench import Bench
    from greencheck_grader.runs.parallel import in_parallel
    from greencheck_grader.trees.folder import read_folder

    kept, samples = keep_labs(keep) if keep else [], samples_of(DEMO_LAB)
    with Bench(use_cache=False) as bench, Status() as status:
        material = gather(read_rubric(rubric_of(DEMO_LAB)), bench.scratch)
        bench.confine("auto", False, material.paths)
        grader = Grader(material, bench, status)
        reports = list(
            in_parallel(lambda path: grader.grade(read_folder(path, path.name)), list(samples), bench.jobs)
        )
    show(f"The lab {DEMO_LAB} has {len(samples)} sample submissions. All but one of them have a green suite.")
    for (path, about), report in zip(samples.items(), reports, strict=True):
        if report.error:
            raise report.error
        grade = report.grade
        colour = "red" if grade.zeros else "yellow" if grade.review else "green"
        title = click.style(f"{grade.score:>3} / {grade.max_score}  {path.name}", fg=colour, bold=True)
        show(f"\n{title}: {about['why']}")
        failed = [
            (name, gate)
            for name, gate in grade.gates.items()
            if gate.outcome == "fail" and gate.role == "required"
        ]
        reasons = [f"{name}: {gate.reason}" for name, gate in failed[:1]]
        reasons = reasons or [f"flagged {flag.code}: {flag.reason}" for flag in grade.review[:2]]
        for reason in reasons or ["Every required gate passed."]:
            show(f"{'':11}{reason}")
    for rubric in kept:
        show(f"\nTry: greencheck-grade cohort {rubric} {rubric.parent / 'cohort'}")
    return 0


command.add_command(demo_probes.command)
