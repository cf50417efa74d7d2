from pathlib import Path

import click

from sphinx_cli.errors import InputError
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.text import printable, suggestion
from sphinx_cli.ui.console.progress import forfeit_story


@click.command("forfeits")
@click.argument("path", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--bot", "name", metavar="NAME", help="Only this bot's, to send to its author.")
def command(path: Path, name: str | None) -> None:
    """Say why each forfeited game was lost: the reason, the line, the legal actions and the end of stderr."""
    folder, count = RunFolder(path), 0
    if name is not None and name not in folder.run.names:
        raise InputError(
            printable(f"No bot in {path} is named '{name}'. {suggestion(name, folder.run.names)}")
        )
    for outcome in folder.outcomes():
        for forfeit in outcome.forfeits:
            if name in (None, outcome.seats[forfeit["seat"] - 1]):
                count += 1
                click.echo(forfeit_story(outcome, forfeit) + "\n")
    if not count:
        click.echo("No forfeits.")
