import json
from pathlib import Path

import click

from greencheck_grader.cli import options


@click.command()
@click.argument("rubric", type=options.path, required=False)
@click.option("--schema", is_flag=True, help="Print the JSON Schema of a rubric, for editors.")
def command(rubric: Path | None, schema: bool) -> None:
    """Print RUBRIC's gates as a Markdown table to publish, the default ones included.

    \b
    Examples:
      greencheck-grade rubric lab.toml > GRADING.md
      greencheck-grade rubric --schema > lab.schema.json
    """
    from greencheck_grader.authoring.publishing import gate_table, json_schema
    from greencheck_grader.rubric.reading import read_rubric

    if schema:
        click.echo(json.dumps(json_schema(), indent=2))
    elif rubric:
        click.echo(gate_table(read_rubric(rubric).rubric))
    else:
        raise click.UsageError("Name a rubric, or pass --schema.")
