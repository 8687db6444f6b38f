import sys
from pathlib import Path

import click

from greencheck_grader.cli import options
from greencheck_grader.cli.console import Status, show


@click.command()
@options.rubric
@click.argument("submission", type=options.path, default=".")
@click.option("--out", type=options.path, help="Where grade.json goes. [default: .lab, or .lab/STUDENT]")
@click.option("--json", "as_json", is_flag=True, help="Print the grade as JSON, and nothing else.")
@click.option("--ref", help="Grade this commit, branch or tag instead of the files on disk.")
@click.option("--verify", is_flag=True, help="Grade twice, uncached, and flag any difference.")
@options.jobs
@options.no_cache
@options.cold
@options.sandbox
def command(
    rubric: Path,
    submission: Path,
    out: Path | None,
    as_json: bool,
    ref: str | None,
    verify: bool,
    jobs: int | None,
    no_cache: bool,
    cold: bool,
    sandbox: str,
) -> int:
    """Grade SUBMISSION (a git checkout, a folder or a zip; by default the current folder) by RUBRIC.

    Exits 0 if it was graded, 2 for a zero, 3 for a broken lab and 1 if it could not be graded.

    \b
    Example:
      greencheck-grade lab.toml submissions/alice --out grades/alice
    """
    from greencheck_grader.grade import EXIT_CODES
    from greencheck_grader.grading.submission import grade_submission
    from greencheck_grader.reports import saving, terminal
    from greencheck_grader.text import one_line
    from greencheck_grader.trees.submission import student_name

    student = student_name(submission)
    out = out or (Path(".lab") if submission.resolve() == Path.cwd() else Path(".lab", student))
    folder = saving.make_output_folder(out, submission)
    with Status() as status:
        report = grade_submission(
            rubric,
            submission,
            ref=ref,
            out=folder,
            verify=verify,
            jobs=jobs,
            use_cache=not no_cache,
            cold=cold,
            sandbox=sandbox,
            progress=status,
        )
    outside = not folder.is_relative_to(submission.resolve())
    saving.save(report, folder, with_private=outside, student=student)
    if outside and (folder.parent / "decisions.toml").exists():
        from greencheck_grader.cohort.outputs import show_decisions

        show_decisions(folder)
    if as_json:
        click.echo(report.grade.to_json(), nl=False)
    if report.error or not as_json:
        # Piped output may be passed on to the student, so the holdout's evidence is for a terminal alone.
        show(
            terminal.render(report, student, with_private=outside and sys.stdout.isatty()),
            err=bool(report.error),
        )
    if not report.error and not as_json:
        show(f"Saved in {one_line(str(out / 'grade.json'))}, with feedback.md and feedback.html")
        if outside and report.private:
            show(f"For the instructor alone: {one_line(str(out / 'private'))}")
    return EXIT_CODES[report.grade.status]
