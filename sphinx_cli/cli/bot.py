"""`sphinx bot`."""

import click

from sphinx_cli.opponents.builtin import BUILTIN_NAMES, run_builtin


@click.command("bot")
@click.argument("name", type=click.Choice(BUILTIN_NAMES, case_sensitive=False))
def command(name: str) -> None:
    """Run a built-in bot on stdin and stdout, as any referee would start it."""
    run_builtin(name)
