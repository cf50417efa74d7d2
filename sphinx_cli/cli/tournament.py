"""`sphinx tournament`."""

from pathlib import Path
from typing import Any

import click
from attrs import evolve

from sphinx_cli.cli.results import details_option
from sphinx_cli.cli.run_options import (
    game_options,
    machine_options,
    play_and_print,
    readable_option,
    setting_option,
    setting_options,
    take_bot_flags,
)
from sphinx_cli.entrants.resolve import parse_bot
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.tournament.config import TournamentConfig, config_of_flags, read_config
from sphinx_cli.tournament.field import refuse_too_many, requests_in
from sphinx_cli.tournament.start import RunRequest
from sphinx_cli.ui.console.output import warn


@click.command("tournament")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--bot", "bots", multiple=True, metavar="BOT", help="Enter a bot.")
@click.option(
    "--bots", "folders", multiple=True, metavar="DIR", help="Enter every bot folder in DIR, confined."
)
@setting_options("name_by_folder", "skip_broken", "players", "games_per_bot")
@setting_option("gauntlet", multiple=True)
@game_options
@readable_option
@machine_options
@details_option
def command(
    file: Path | None,
    bots: tuple[str, ...],
    folders: tuple[str, ...],
    as_json: bool,
    details: bool,
    **flags: Any,
) -> None:
    """Play a round-robin, in which every set of bots is a table, or balanced rounds.

    A BOT is [NAME=]WHAT, where WHAT is a built-in bot, a program, a script, a folder with a bot.toml, or a
    command line. Flags override the TOML FILE; a --bot joins its bots, or replaces the one of the same NAME.
    With no bots named, the built-in ones play.
    """
    bot_flags = take_bot_flags(flags)
    config, requests = read_config(file) if file else (TournamentConfig(), [])
    config = config.overridden_by(config_of_flags(bot_folders=list(folders), **flags))
    if config.name_by_folder and not config.bot_folders:
        raise click.UsageError("--name-by-folder names the bots of --bots DIR. Add that, or leave it out.")
    if config.bot_folders:
        config = config.for_other_peoples_bots()
    for folder in config.bot_folders:
        requests += requests_in(Path(folder), bool(config.name_by_folder), warn)
        refuse_too_many(requests)
    flagged = [parse_bot(text) for text in bots]
    replaced = frozenset(request.name for request in flagged)
    requests = [evolve(request, yields_to=replaced) for request in requests] + flagged
    requests = requests or [parse_bot(name) for name in BUILTIN_NAMES]
    requests = [evolve(request, readable=(*request.readable, *config.readable)) for request in requests]
    request = RunRequest(
        kind="tournament", config=config, bots=requests, bot_flags=bot_flags, config_file=file
    )
    play_and_print(request, as_json, details)
