"""Flags shared by the commands that play runs. One that is not given is None, so a file's value holds."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from sphinx_cli.cli.results import print_results
from sphinx_cli.text import printable

if TYPE_CHECKING:
    from sphinx_cli.tournament.bot_flags import BotFlags
    from sphinx_cli.tournament.start import RunRequest

Handler = TypeVar("Handler", bound=Callable[..., Any])


def _together(*options: Callable[[Handler], Handler]) -> Callable[[Handler], Handler]:
    def decorate(handler: Handler) -> Handler:
        for option in reversed(options):
            handler = option(handler)
        return handler

    return decorate


def machine_options(handler: Handler) -> Handler:
    """Add `-j`, `--cluster` and `--json`."""
    return _together(
        click.option("-j", "--concurrency", type=int, metavar="N", help="Games at once.  [one per core]"),
        click.option("--cluster", metavar="ADDRESS", help="Play the games on a Dask cluster."),
        click.option("--json", "as_json", is_flag=True, help="Print the results as JSON."),
    )(handler)


def clock_options(handler: Handler) -> Handler:
    """Add the flags for the clock and the deadlines."""
    return _together(
        click.option("--tc", metavar="GAME+TURN", help="Seconds per game plus seconds per turn.  [10+0.1]"),
        click.option("--movetime", type=int, metavar="MS", help="Milliseconds per question, instead."),
        click.option("--no-clock", is_flag=True, default=None, help="No time limit."),
        click.option("--margin", type=int, metavar="MS", help="How far a bot may run over.  [100]"),
        click.option("--start-timeout", type=float, metavar="SECONDS", help="For `sphinxok`.  [10]"),
        click.option("--ready-timeout", type=float, metavar="SECONDS", help="For `readyok`.  [10]"),
        click.option("--quit-timeout", type=float, metavar="SECONDS", help="For the exit after `quit`.  [1]"),
    )(handler)


def rule_options(handler: Handler) -> Handler:
    """Add the flags for the board, the limits on bots, and how results are counted."""
    return _together(
        click.option("--max-rounds", type=int, metavar="R", help="A draw after this many rounds.  [100]"),
        click.option("--board", metavar="FILE", help="Another board."),
        click.option("--sandbox/--no-sandbox", default=None, help="Confine each bot with bubblewrap."),
        click.option(
            "--fair-play/--no-fair-play",
            default=None,
            help="Confine each bot, and hide the built-in opponents from it.",
        ),
        click.option("--memory", type=int, metavar="MB", help="Kill a bot that holds more memory than this."),
        click.option(
            "--luck-adjusted/--no-luck-adjusted",
            default=None,
            help="Rate each game by its result less its luck, which needs fewer games.",
        ),
    )(handler)


def stop_option(handler: Handler) -> Handler:
    """Add `--stop-on-forfeits`."""
    text = "Stop the run as soon as a bot only forfeits."
    return click.option("--stop-on-forfeits", is_flag=True, default=None, help=text)(handler)


def game_options(handler: Handler) -> Handler:
    """Add every flag that `tournament` and `match` share, but those of `machine_options`."""
    return _together(
        click.option(
            "--games",
            type=int,
            metavar="N",
            help="Games at each table, rounded up to a multiple of the seats.  [100]",
        ),
        click.option(
            "--duplicate/--no-duplicate",
            default=None,
            help="Play each deal in every rotation of the seats.  [on in match only]",
        ),
        click.option("--seed", metavar="S", help="Fixes deals, dice and the bots' seeds.  [128 random bits]"),
        click.option(
            "--option", multiple=True, metavar="NAME.KEY=VALUE", help="Set an option of the bot NAME."
        ),
        clock_options,
        click.option("--bot-tc", multiple=True, metavar="NAME=GAME+TURN", help="Give one bot its own clock."),
        click.option("--bot-movetime", multiple=True, metavar="NAME=MS", help="The same, per question."),
        rule_options,
        stop_option,
        click.option("--out", metavar="DIR", help="The run's folder.  [a new one under runs/]"),
    )(handler)


def take_bot_flags(flags: dict[str, Any]) -> "BotFlags":
    """Remove the flags that name one bot from `flags`, and return them."""
    from sphinx_cli.tournament.bot_flags import BotFlags

    return BotFlags(
        options=flags.pop("option"), time_controls=flags.pop("bot_tc"), movetimes=flags.pop("bot_movetime")
    )


def play_and_print(request: "RunRequest", as_json: bool, details: bool) -> None:
    """Play a new run with its progress on stderr, and print its results."""
    from sphinx_cli.tournament.start import start_run
    from sphinx_cli.ui.console.progress import RunProgress

    with RunProgress(bar=not request.dialogue) as progress:
        path = start_run(request, progress)
    luck_adjusted = bool(request.config.luck_adjusted)
    print_results([path], "json" if as_json else "table", details=details, luck_adjusted=luck_adjusted)
    click.echo(f"Every game is logged in {printable(str(path))}", err=True)
