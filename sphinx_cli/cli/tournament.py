from pathlib import Path
from typing import Any

import click
from attrs import evolve

from sphinx_cli.cli.run_options import game_options, machine_options, play_and_print
from sphinx_cli.entrants.resolve import parse_bot
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.tournament.config import TournamentConfig, plan_of_flags, read_plan
from sphinx_cli.tournament.field import requests_in
from sphinx_cli.tournament.start import Order


@click.command("tournament")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--bot", "bots", multiple=True, metavar="BOT", help="Enter a bot.")
@click.option("--bots", "folders", multiple=True, metavar="DIR", help="Enter every bot folder in DIR.")
@click.option("--players", type=int, metavar="N", help="Seats at a table, 2 to 4.  [2]")
@click.option("--gauntlet", metavar="NAME", help="Play only the tables at which this bot sits.")
@click.option("--skip-broken", is_flag=True, default=None, help="Play without the bots that cannot start.")
@game_options
@machine_options
def command(
    file: Path | None,
    bots: tuple[str, ...],
    folders: tuple[str, ...],
    option_flags: tuple[str, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Play a round-robin: every set of bots is a table.

    A BOT is [NAME=]WHAT, where WHAT is a built-in bot, a program, a script, a folder with a bot.toml, or a
    command line. Flags override the TOML FILE; a --bot joins its bots, or replaces the one of the same NAME.
    With no bots named, the built-in ones play.
    """
    plan, requests = read_plan(file) if file else (TournamentConfig(), [])
    plan = plan.overridden_by(plan_of_flags(bot_folders=list(folders), **flags))
    requests += [request for folder in plan.bot_folders for request in requests_in(Path(folder), _warn)]
    flagged = [parse_bot(text) for text in bots]
    replaced = frozenset(request.name for request in flagged)
    requests = [evolve(request, yields_to=replaced) for request in requests] + flagged
    requests = requests or [parse_bot(name) for name in BUILTIN_NAMES]
    order = Order(kind="tournament", plan=plan, requests=requests, option_flags=option_flags, plan_file=file)
    play_and_print(order, as_json)


def _warn(text: str) -> None:
    click.echo(f"Warning: {text}", err=True)
