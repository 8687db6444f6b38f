"""The command line. Each command is a module with a click command named `command`, imported on use."""

import atexit
import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from greencheck_grader.errors import GraderError, did_you_mean
from greencheck_grader.text import inert, printable
from greencheck_grader.version import __version__

COMMANDS = {
    "grade": "Grade one submission (the default command).",
    "cohort": "Grade a folder of submissions.",
    "init": "Write a rubric for a starter.",
    "check": "Prove a lab before students see it.",
    "rubric": "Print the table of gates to publish, or the rubric's schema.",
    "demo": "Grade the sample submissions that come with the package.",
    "appeal": "Write an appeal against a grade.",
    "appeals": "List appeals, and record decisions on grades.",
    "export": "Fill in a Canvas or Moodle sheet, or write JUnit XML.",
    "bundle": "Pack a lab for Gradescope, Classroom 50 or GitHub Actions.",
    "completion": "Print a shell's completion script.",
    "cache": "Show or clear the cache.",
    "mutate": "Damage a validator's input and list what it lets through.",
    "audit": "Ask whether a recorded metric carries any information.",
    "gate": "Ask whether a guard ever refused anything.",
    "skills": "List the guides to checking a check, or print one.",
    "anonymise": "Prepare a ledger and an event log for publication.",
    "leakscan": "Search a tree for addresses, paths, tokens and private words.",
}
EXIT_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*COMMANDS, "-h", "--help", "--version"):
            hint = did_you_mean(args[0], COMMANDS) if args[0].isalpha() else ""
            if hint and not os.path.exists(args[0]) and not ctx.resilient_parsing:
                raise GraderError(f'"{args[0]}" is neither a command nor a rubric file.', hint)
            args = ["grade", *args]
        return super().parse_args(ctx, args or ["--help"])


@click.group(
    cls=_Commands,
    subcommand_metavar="RUBRIC [SUBMISSION] | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="greencheck-grade %(version)s")
def cli() -> None:
    """Grade coding labs by testing the claim behind a green suite.

    \b
    Examples:
      greencheck-grade demo                  see it work
      greencheck-grade lab.toml              check your own work
      greencheck-grade lab.toml alice.zip    grade a submission
    """


def main() -> NoReturn:
    """A command returns its exit code. Only a zero grade exits 2, so usage errors exit 1."""
    if os.name == "nt":
        sys.exit("greencheck-grade does not run on native Windows. Install it under WSL: `wsl --install`.")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    gc.set_threshold(50_000)  # start-up makes many objects and little garbage
    atexit.register(gc.freeze)  # and none is worth collecting on the way out
    try:
        sys.exit(cli.main(prog_name="greencheck-grade", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(1)
    except click.Abort:
        click.echo("Interrupted.", err=True)
        sys.exit(EXIT_INTERRUPTED)
    except GraderError as error:
        click.echo(inert(printable(f"Error: {error}\n{error.output[-2000:]}".rstrip())), err=True)
        sys.exit(error.exit_code)
    except OSError as error:
        click.echo(printable(f"Error: {error}"), err=True)
        sys.exit(1)
