"""`sphinx match`."""

from typing import Any

import click

from sphinx_cli import limits
from sphinx_cli.cli.results import details_option
from sphinx_cli.cli.run_options import game_options, machine_options, play_and_print, take_bot_flags
from sphinx_cli.entrants.resolve import parse_bot
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.game.pieces import PLAYER_COUNTS
from sphinx_cli.records.run import SMALLEST_ERROR_RATE, Sprt
from sphinx_cli.text import printable
from sphinx_cli.tournament.config import SPRT_GAMES, TournamentConfig, config_of_flags
from sphinx_cli.tournament.start import RunRequest


@click.command("match")
@click.argument("bots", nargs=-1, metavar="BOT BOT [BOT [BOT]]")
@click.option(
    "--sprt",
    metavar="ELO0,ELO1",
    help="Test whether the first bot leads by ELO0 or by ELO1 (logistic Elo), and stop when that is clear. "
    f"--games is then a cap, by default {SPRT_GAMES:,}.",
)
@click.option("--alpha", type=float, metavar="P", help="The test's risk of a false H1.  [0.05]")
@click.option("--beta", type=float, metavar="P", help="The test's risk of a false H0.  [0.05]")
@click.option(
    "--expect",
    type=click.Choice(["H0", "H1"], case_sensitive=False),
    metavar="H0|H1",
    help="Exit with 1 unless the test ends with this verdict.",
)
@click.option("--dialogue", is_flag=True, help="Show every line to and from the bots, one game at a time.")
@game_options
@machine_options
@details_option
def command(
    bots: tuple[str, ...],
    sprt: str | None,
    alpha: float | None,
    beta: float | None,
    expect: str | None,
    dialogue: bool,
    as_json: bool,
    details: bool,
    **flags: Any,
) -> None:
    """Play one table of two to four bots.

    A BOT is [NAME=]WHAT, where WHAT is a built-in bot (random, greedy, planner, master), a program,
    a script, a folder with a bot.toml, or a command line in quotes. FOLDER@3, FOLDER@last and
    FOLDER@git:REV are earlier versions of a folder.
    """
    if len(bots) not in PLAYER_COUNTS:
        raise click.UsageError(f"A match needs 2 to 4 bots, not {len(bots)}. Try: sphinx match greedy random")
    bot_flags = take_bot_flags(flags)
    config = TournamentConfig(players=len(bots), duplicate=True).overridden_by(config_of_flags(**flags))
    rates = {name: rate for name, rate in (("alpha", alpha), ("beta", beta)) if rate is not None}
    if sprt is None and (rates or expect):
        raise InputError("--alpha, --beta and --expect belong to a sequential test. Add --sprt ELO0,ELO1.")
    if sprt is not None and (len(bots) != 2 or not config.duplicate):
        raise InputError(
            "--sprt compares two bots on duplicate deals. Name two, and leave out --no-duplicate."
        )
    request = RunRequest(
        kind="match",
        config=config,
        bots=[parse_bot(text) for text in bots],
        bot_flags=bot_flags,
        sprt=None if sprt is None else _sprt(sprt, rates),
        dialogue=dialogue,
    )
    path = play_and_print(request, as_json, details)
    if expect:
        from sphinx_cli.records.folder import RunFolder
        from sphinx_cli.tournament.runner import LogState

        test = LogState(RunFolder(path)).test
        if test and test.verdict != expect:
            raise SphinxError(f"The verdict is {test.verdict}, and --expect asks for {expect}.")


def _sprt(bounds: str, rates: dict[str, float]) -> Sprt:
    try:
        elo0, elo1 = map(float, bounds.split(","))
        if not Sprt(elo0=elo0, elo1=elo1).is_sound:
            raise ValueError
    except ValueError:
        raise InputError(
            f"--sprt {printable(bounds)}: write two Elo differences within {limits.ELO} of 0, "
            "the smaller first, such as 0,20."
        ) from None
    if not (sprt := Sprt(elo0=elo0, elo1=elo1, **rates)).is_sound:
        raise InputError(
            f"--alpha and --beta must each be above 0 ({SMALLEST_ERROR_RATE:g} at least), "
            "and together below 1."
        )
    return sprt
