"""`demo probes`: three scores that claim to measure content, of which one does."""

from collections.abc import Callable

import click

from greencheck_grader.audit.probes import ProbePair, discriminate
from greencheck_grader.cli.audit import json_option, print_results

PAIRS = (
    ProbePair("a sentence or filler", "The loop stops one item early.", "aaaa", "content"),
    ProbePair("a word or nothing", "hello", "", "presence"),
)
SCORES: dict[str, Callable[[str], float]] = {
    "content_length": len,
    "content_presence_score": lambda text: 1.0 if text else 0.0,
    "always_one": lambda text: 1.0,
}


@click.command("probes")
@json_option
def command(as_json: bool) -> int:
    """See probe pairs expose two scores that only look like measurements.

    \b
    Example:
      greencheck-grade demo probes
    """
    if not as_json:
        click.echo('Three scores claim to measure "content". Each is given these pairs of inputs:\n')
        for pair in PAIRS:
            click.echo(f"  {pair.dimension:9} {pair.left!r} against {pair.right!r}")
        click.echo()
    results = [
        discriminate(score, PAIRS, name, claimed_dimensions="content") for name, score in SCORES.items()
    ]
    print_results(results, as_json)
    return 0
