"""`sphinx tune`: find good values for a bot's numeric options."""

from pathlib import Path
from typing import Any

import click

from sphinx_cli import limits
from sphinx_cli.cli.run_options import clock_options, machine_options, rule_options
from sphinx_cli.text import printable
from sphinx_cli.tournament.bot_flags import BotFlags
from sphinx_cli.tournament.config import config_of_flags
from sphinx_cli.tournament.session import PlayOptions
from sphinx_cli.tuning.folder import FEWEST_CHECK_GAMES, open_tuning
from sphinx_cli.tuning.start import DEFAULT_GAMES, TuningRequest, start_tuning
from sphinx_cli.tuning.tuner import TuningResult, tune
from sphinx_cli.ui.console.output import print_json
from sphinx_cli.ui.console.tuning import TuningProgress, result_json, result_lines


@click.command("tune")
@click.argument("bot")
@click.option(
    "--param",
    "parameters",
    multiple=True,
    metavar="NAME[=LOW..HIGH]",
    help="An option to tune, and its range.  [the declared range]",
)
@click.option(
    "--params",
    "parameter_file",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="A file with a NAME or NAME = LOW..HIGH on each line.",
)
@click.option("--games", type=int, metavar="N", help=f"Games to tune with.  [{DEFAULT_GAMES}]")
@click.option(
    "--check-games",
    type=click.IntRange(1, limits.GAMES),
    metavar="N",
    help="Games of the final match against the starting values.  "
    f"[a quarter of --games, but at least {FEWEST_CHECK_GAMES}, or --games if that is less]",
)
@click.option(
    "--opponent", "opponents", multiple=True, metavar="BOT", help="Play this bot, instead of itself."
)
@click.option(
    "--option", "option_flags", multiple=True, metavar="NAME.KEY=VALUE", help="Set an option of a bot."
)
@click.option("--seed", metavar="S", help="Fixes the deals and the search.  [128 random bits]")
@clock_options
@rule_options
@click.option("--out", metavar="DIR", help="The tuning's folder.  [a new one under runs/]")
@machine_options
def command(
    bot: str,
    parameters: tuple[str, ...],
    parameter_file: Path | None,
    check_games: int | None,
    opponents: tuple[str, ...],
    option_flags: tuple[str, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Find good values for the numeric options of BOT, and test them against the starting ones.

    Results are luck-adjusted unless you give --no-luck-adjusted. `sphinx resume DIR` finishes an
    interrupted tuning, and with --games extends one.
    """
    if not (parameters or parameter_file):
        raise click.UsageError("Name the options to tune, with --param NAME or --params FILE.")
    config = config_of_flags(**flags)
    request = TuningRequest(
        bot=bot,
        opponents=opponents,
        parameters=parameters,
        parameter_file=parameter_file,
        bot_flags=BotFlags(options=option_flags),
        check_games=check_games,
        config=config,
    )
    with TuningProgress() as progress:
        tuning = start_tuning(request, progress)
        result = tune(tuning, PlayOptions(concurrency=config.concurrency, cluster=config.cluster), progress)
    _print(result, as_json)


def resume_tuning(path: Path, options: PlayOptions, games: int | None, as_json: bool) -> None:
    """Finish the tuning in a folder, after extending it to `games`, and print its result."""
    tuning = open_tuning(path)
    if games:
        tuning = tuning.extended(games)
        tuning.save()
    with TuningProgress() as progress:
        result = tune(tuning, options, progress)
    _print(result, as_json)


def _print(result: TuningResult, as_json: bool) -> None:
    if as_json:
        print_json(result_json(result))
    else:
        click.echo("\n".join(result_lines(result)))
    click.echo(f"Every game is logged under {printable(str(result.tuning.path))}", err=True)
