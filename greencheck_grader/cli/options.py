"""Options that several commands share."""

from pathlib import Path

import click

path = click.Path(path_type=Path, readable=False)
rubric = click.argument("rubric", type=path)
jobs = click.option(
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Runs at a time. [default: one for each processor]",
)
no_cache = click.option("--no-cache", is_flag=True, help="Reuse no test result from an earlier invocation.")
sandbox = click.option(
    "--sandbox",
    type=click.Choice(["auto", "bubblewrap", "landlock", "seatbelt", "none"]),
    default="auto",
    help="How student code is confined. [default: auto, the first that works]",
)
cold = click.option(
    "--cold", is_flag=True, help="Take no fast path: run the literal test command every time."
)
