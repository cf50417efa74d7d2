"""The flags that `tournament`, `match` and `resume` share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from sphinx_cli.tournament.start import Order

Handler = TypeVar("Handler", bound=Callable[..., Any])


def _together(*options: Callable[[Handler], Handler]) -> Callable[[Handler], Handler]:
    def decorate(handler: Handler) -> Handler:
        for option in reversed(options):
            handler = option(handler)
        return handler

    return decorate


def machine_options(handler: Handler) -> Handler:
    return _together(
        click.option("-j", "--concurrency", type=int, metavar="N", help="Games at once.  [one a core]"),
        click.option("--cluster", metavar="ADDRESS", help="Play the games on a Dask cluster."),
        click.option("--json", "as_json", is_flag=True, help="Print the results as JSON."),
    )(handler)


def game_options(handler: Handler) -> Handler:
    """None stands for "not given", so that a tournament file's value holds."""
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
            "--option",
            "option_flags",
            multiple=True,
            metavar="NAME.KEY=VALUE",
            help="Set an option of the bot NAME.",
        ),
        click.option("--tc", metavar="GAME+TURN", help="Seconds a game plus seconds a turn.  [10+0.1]"),
        click.option("--movetime", type=int, metavar="MS", help="Milliseconds a question, instead."),
        click.option("--no-clock", is_flag=True, default=None, help="No time limit."),
        click.option("--margin", type=int, metavar="MS", help="How far a bot may run over.  [100]"),
        click.option("--start-timeout", type=float, metavar="SECONDS", help="For `sphinxok`.  [10]"),
        click.option("--ready-timeout", type=float, metavar="SECONDS", help="For `readyok`.  [10]"),
        click.option("--quit-timeout", type=float, metavar="SECONDS", help="For the exit after `quit`.  [1]"),
        click.option("--max-rounds", type=int, metavar="R", help="A draw after this many rounds.  [100]"),
        click.option("--board", metavar="FILE", help="Another board."),
        click.option("--sandbox/--no-sandbox", default=None, help="Confine each bot with bubblewrap."),
        click.option("--memory", type=int, metavar="MB", help="Kill a bot that holds more memory than this."),
        click.option("--out", metavar="DIR", help="The run's folder.  [a new one under runs/]"),
    )(handler)


def play_and_print(order: "Order", as_json: bool) -> None:
    from sphinx_cli.cli.results import print_results
    from sphinx_cli.tournament.start import start_run
    from sphinx_cli.ui.console.progress import RunProgress

    with RunProgress(bar=not order.dialogue) as progress:
        path = start_run(order, progress)
    print_results([path], "json" if as_json else "table")
    click.echo(f"Every game is logged in {path}", err=True)
