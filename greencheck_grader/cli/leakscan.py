"""`leakscan`: search a tree for what must not be published."""

from pathlib import Path

import click

from greencheck_grader.privacy.leakscan import scan_tree
from greencheck_grader.privacy.patterns import load_patterns
from greencheck_grader.text import count_of, one_line

_PATH = click.Path(path_type=Path)
forbid_option = click.option("--forbid-file", type=_PATH, help="Private names or patterns, one on each line.")


@click.command("leakscan")
@click.argument("tree", default=".", type=_PATH)
@forbid_option
@click.option("--allow-file", type=_PATH, help='Cleared matches, as JSON: {"path/in/tree": ["exact text"]}.')
def command(tree: Path, forbid_file: Path | None, allow_file: Path | None) -> int:
    """Search TREE for addresses, paths, tokens and private words.

    Reads the name and content of every file outside .git. Exits 1 on any match that is not cleared.

    \b
    Example:
      greencheck-grade leakscan published --forbid-file names.txt
    """
    files, leaks = scan_tree(tree, load_patterns(forbid_file), allow_file)
    for leak in leaks:
        click.echo(one_line(f"{leak.where}: {leak.kind}: {leak.text}", 1000))
    click.echo(f"{count_of(len(leaks), 'leak')} in {count_of(files, 'file')}.")
    return 1 if leaks else 0
