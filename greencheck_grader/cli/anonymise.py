"""`anonymise`: prepare a ledger and an event log for publication."""

from pathlib import Path
from typing import Any

import click

from greencheck_grader.audit.guards import FIRE_EVENT
from greencheck_grader.cli.leakscan import forbid_option
from greencheck_grader.privacy.anonymise import anonymise
from greencheck_grader.privacy.patterns import BUILT_IN, self_test
from greencheck_grader.text import printable

_PATH = click.Path(path_type=Path)


@click.command("anonymise")
@click.option("--ledger", type=_PATH, help="Records whose keys are renamed at any depth.")
@click.option("--gate", type=_PATH, help='An event log ("event", epoch "ts") to reduce to UTC days.')
@click.option("--out", type=_PATH, help="The folder for the public files.")
@click.option("--renames", "renames_file", type=_PATH, help='JSON: {"old key": "new key", "dropped": null}.')
@forbid_option
@click.option("--fire-event", default=FIRE_EVENT, metavar="NAME", show_default=True, help="A refusal's name.")
@click.option("--self-test", "testing", is_flag=True, help="Show each built-in pattern finding its example.")
def command(testing: bool, **options: Any) -> int:
    """Prepare a ledger and an event log for publication.

    Values are left as they are. If the output would hold an address, a path, a token or a private pattern,
    nothing is written and the exit code is 1.

    \b
    Example:
      greencheck-grade anonymise --ledger grades/ledger.jsonl --renames renames.json --out published
    """
    has_input = options["ledger"] or options["gate"]
    if testing:
        self_test()
        click.echo("\n".join(f"ok  {pattern.kind}: {pattern.example}" for pattern in BUILT_IN))
        if not has_input:
            return 0
    if not has_input or options["out"] is None:
        raise click.UsageError("Give --out, and --ledger or --gate or both.")
    for path in anonymise(**options):
        click.echo(printable(f"Wrote {path}"))
    return 0
