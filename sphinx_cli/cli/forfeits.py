"""`sphinx forfeits`."""

from collections.abc import Iterator
from pathlib import Path

import click

from sphinx_cli.league.folder import League, is_league
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.tournament.field import bot_named
from sphinx_cli.ui.console.progress import forfeit_story


@click.command("forfeits")
@click.argument("path", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--bot", "name", metavar="NAME", help="Only this bot's, to send to its author.")
@click.option("--all", "everything", is_flag=True, help="In a league: also those that no longer count.")
def command(path: Path, name: str | None, everything: bool) -> None:
    """Say why each forfeited game was lost: the reason, the line, the legal actions and the end of stderr.

    DIR is a run or a league.
    """
    stories = (
        _in_league(League(path), name, everything) if is_league(path) else _in_run(RunFolder(path), name)
    )
    found = False
    for story in stories:
        found = True
        click.echo(story + "\n")
    if not found:
        click.echo("No forfeits.")


def _in_run(folder: RunFolder, typed: str | None) -> Iterator[str]:
    name = None if typed is None else bot_named(typed, folder.run.names, "--bot")
    for outcome in folder.outcomes():
        for forfeit in outcome.forfeits:
            if name in (None, outcome.seats[forfeit["seat"] - 1]):
                yield forfeit_story(outcome, forfeit)


def _in_league(league: League, typed: str | None, everything: bool) -> Iterator[str]:
    """Yield the forfeits that the table shows: those of current versions, in games that count."""
    name = None if typed is None else league.entrant_named(typed).name
    for run in league.runs:
        for outcome in run.folder.outcomes():
            for forfeit in outcome.forfeits:
                bot = outcome.seats[forfeit["seat"] - 1]
                if name in (None, bot) and (
                    everything or (run.is_current(bot) and run.counts(outcome.seats))
                ):
                    yield forfeit_story(outcome, forfeit, run.label(outcome.game))
