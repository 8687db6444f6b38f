"""`skills`: list the bundled guides, or print one."""

import json

import click

from greencheck_grader.skills import all_skills, find_skill


@click.command("skills")
@click.argument("name", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(name: str | None, as_json: bool) -> int:
    """List the guides to checking a check, or print the one called NAME as a SKILL.md file.

    \b
    Example:
      greencheck-grade skills positive-control
    """
    if name is not None:
        skill = find_skill(name)
        click.echo(json.dumps(skill._asdict()) if as_json else skill.text.rstrip())
    elif as_json:
        click.echo(
            json.dumps([{"name": each.name, "description": each.description} for each in all_skills()])
        )
    else:
        click.echo("\n".join(f"{each.name}\n    {each.description}" for each in all_skills()))
    return 0
