import click


@click.command()
@click.option("--clear", is_flag=True, help="Delete every cached test result and install.")
def command(clear: bool) -> None:
    """Show where the cache is and how full, or clear it. Grades are never kept there.

    \b
    Example:
      greencheck-grade cache --clear
    """
    from greencheck_grader.runs import cache

    if clear:
        cache.clear()
    used = sum(size for _, size, _ in cache.entries())
    click.echo(f"{cache.cache_folder()}: {used / 2**20:,.1f} of {cache.MAX_BYTES >> 20:,} MB")
