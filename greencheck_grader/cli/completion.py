import click

# The first argument may be a rubric, so files are offered where click's own script would offer nothing.
_FALLING_BACK_ON_FILES = {
    "bash": ("complete -o nosort", "complete -o default -o nosort"),
    "zsh": (
        '    if [ -n "$completions" ]',
        '    (( CURRENT == 2 )) && _path_files -f\n    if [ -n "$completions" ]',
    ),
    "fish": ("complete --no-files", "complete"),
}


@click.command()
@click.argument("shell", type=click.Choice(list(_FALLING_BACK_ON_FILES)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, options and files in a shell.

    \b
    Examples:
      greencheck-grade completion bash >> ~/.bashrc
      greencheck-grade completion zsh >> ~/.zshrc
      greencheck-grade completion fish > ~/.config/fish/completions/greencheck-grade.fish
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    kind = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    script = kind(context.find_root().command, {}, "greencheck-grade", "_GREENCHECK_GRADE_COMPLETE").source()
    click.echo(script.replace(*_FALLING_BACK_ON_FILES[shell]))
