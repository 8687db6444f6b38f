import os
from collections.abc import Callable
from pathlib import Path

import click

from greencheck_grader.cli import options
from greencheck_grader.cli.console import show
from greencheck_grader.text import one_line


@click.group()
def command() -> None:
    """Pack a lab, with this very version of the grader, for a service to run.

    \b
    Example:
      greencheck-grade bundle gradescope lab.toml
    """


def _maker(default: str, out_help: str) -> Callable[[Callable[..., None]], click.Command]:
    out = click.option("--out", type=options.path, default=default, show_default=True, help=out_help)
    apt = click.option(
        "--apt", multiple=True, metavar="PACKAGE", help="An Ubuntu package that the lab needs."
    )
    return lambda function: command.command()(options.rubric(out(apt(function))))


def _make(platform: str, rubric: Path, out: Path, apt: tuple[str, ...], next_step: str) -> None:
    from greencheck_grader.platforms.bundles import make_bundle, save_bundle

    bundle = make_bundle(platform, rubric, apt)
    save_bundle(bundle, platform, out)
    show(f"Saved in {one_line(str(out))}. {next_step}")
    if bundle.needs:
        show(f"Set the assignment's runtime to have: {one_line(bundle.needs)}.")
    if bundle.left_out:
        show(
            f"Students can read this bundle, so it leaves out: {one_line(', '.join(bundle.left_out), 1000)}."
        )


@_maker("autograder.zip", "The zip to write.")
def gradescope(rubric: Path, out: Path, apt: tuple[str, ...]) -> None:
    """Write a Gradescope autograder.

    \b
    Example:
      greencheck-grade bundle gradescope lab.toml --out autograder.zip
    """
    _make(
        "gradescope", rubric, out, apt, "Upload it under Configure Autograder. It holds your private files."
    )


@_maker("autograder", "The folder to write.")
def classroom50(rubric: Path, out: Path, apt: tuple[str, ...]) -> None:
    """Write a Classroom 50 autograder, with no solution or holdout.

    \b
    Example:
      greencheck-grade bundle classroom50 lab.toml --out classroom50/web-101/autograders/surcharge
    """
    _make("classroom50", rubric, out, apt, "Commit its files in CLASSROOM/autograders/ASSIGNMENT.")


@_maker("self-check", "The folder to write .github into.")
def github(rubric: Path, out: Path, apt: tuple[str, ...]) -> None:
    """Write a GitHub Actions workflow for students' self-checks.

    \b
    Example:
      greencheck-grade bundle github lab.toml --out starter-repo
    """
    _make("github", rubric, out, apt, "Commit its .github folder in the repository that students copy.")


@command.command(hidden=True)
@click.argument("platform", type=click.Choice(["gradescope", "gradescope-check", "classroom50", "github"]))
@click.argument("packed", type=options.path)
def run(platform: str, packed: Path) -> int:
    """What a bundle runs on its service.

    \b
    Example:
      greencheck-grade bundle run github .github/greencheck/lab.json
    """
    from greencheck_grader.grade import EXIT_CODES
    from greencheck_grader.platforms import actions, classroom50, gradescope
    from greencheck_grader.reports import terminal

    here = Path.cwd()
    if platform == "gradescope-check":
        gradescope.check_lab(packed, here)
        show("The lab works on this image.")
        return 0
    if platform == "gradescope":  # only staff see what is printed
        show(terminal.render(gradescope.grade(packed, here), "submission", with_private=True))
        return 0
    student = os.environ.get("GITHUB_ACTOR") or here.name
    if platform == "github":
        report = actions.grade_checkout(packed, here, self_check=True)
        actions.add_step_summary(actions.summary(report.grade, student))
    else:
        report = classroom50.grade(packed, here)
    show(actions.fenced(terminal.render(report, student, with_private=False)))
    for annotation in actions.annotations(report.grade):
        show(annotation)
    # Classroom 50 takes any other exit code for a fault of its own machines.
    return 0 if platform == "classroom50" and not report.error else EXIT_CODES[report.grade.status]
