"""`sphinx forfeits`."""

from pathlib import Path

import click

from sphinx_cli.cli.league_options import advise, league_command
from sphinx_cli.names import find_name
from sphinx_cli.records.game import was_starved
from sphinx_cli.stats.contest import open_contest
from sphinx_cli.text import plural
from sphinx_cli.ui.console.progress import forfeit_story


@click.command("forfeits")
@click.argument("path", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--bot", "name", metavar="NAME", help="Only this bot's, to send to its author.")
@click.option("--all", "everything", is_flag=True, help="In a league: also those that no longer count.")
def command(path: Path, name: str | None, everything: bool) -> None:
    """Say why each forfeited game was lost: the reason, the line, the legal actions and the end of stderr.

    DIR is a run or a league.
    """
    contest, found, starved = open_contest(path), False, dict[str, None]()
    name = None if name is None else find_name(name, contest.names, "--bot")
    counted = contest.by_number
    for stage in contest.all_stages:
        for outcome in stage.folder.outcomes():
            for forfeit in outcome.forfeits:
                bot = outcome.seats[forfeit["seat"] - 1]
                counts = stage.is_current(bot) and stage.counts(outcome.seats, outcome.game)
                if name in (None, bot) and (everything or counts):
                    found = True
                    click.echo(forfeit_story(outcome, forfeit, stage.label(outcome.game)))
                    if again := stage.replayed.get(outcome.game):
                        click.echo(f"    It was played again as {again}, and no longer counts.")
                    click.echo()
                    if counts and stage.number in counted and was_starved(forfeit):
                        starved[stage.label(outcome.game)] = None
    if not found:
        click.echo("No forfeits.")
    if starved and contest.league and not contest.league.record.closed:
        advise(
            f"In {plural(len(starved), 'game')}, a busy machine starved the bot of CPU time. To play again:"
        )
        advise(league_command("appeal", path, *starved, "--reason", "The machine was busy."))
