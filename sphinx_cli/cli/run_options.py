"""Flags shared by the commands that play runs. One that is not given is None, so a file's value holds."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click
from attrs import fields_dict

from sphinx_cli.cli.results import print_results
from sphinx_cli.text import printable
from sphinx_cli.tournament.config import SETTINGS, TournamentConfig, help_of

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


def setting_option(key: str, **changes: Any) -> Callable[[Handler], Handler]:
    """Return the flag of a setting that `TournamentConfig` declares. `changes` go to click."""
    setting, flag = SETTINGS[key], key.replace("_", "-")
    names = [f"--{flag}/--no-{flag}" if setting.negatable else f"--{flag}"]
    kind = get_args(fields_dict(TournamentConfig)[key].type)[0]
    form = {"is_flag": True, "default": None} if kind is bool else {"type": kind, "metavar": setting.metavar}
    short = ["-j"] if key == "concurrency" else []
    return click.option(*short, *names, **({"help": help_of(key)} | form | changes))


def setting_options(*keys: str) -> Callable[[Handler], Handler]:
    """Return the flags of several settings."""
    return _together(*map(setting_option, keys))


def readable_option(handler: Handler) -> Handler:
    """Add `--readable`, which gives a list of absolute paths."""
    return click.option(
        "--readable",
        multiple=True,
        metavar="PATH",
        type=click.Path(exists=True),
        callback=lambda _context, _option, paths: list(map(os.path.abspath, paths)),
        help="Let every confined bot read this, such as the libraries for its build. Can be repeated.",
    )(handler)


def machine_options(handler: Handler) -> Handler:
    """Add `-j`, `--cluster` and `--json`."""
    as_json = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
    return setting_options("concurrency", "cluster")(as_json(handler))


def clock_options(handler: Handler) -> Handler:
    """Add the flags for the clock and the deadlines."""
    keys = "tc", "movetime", "no_clock", "margin", "start_timeout", "ready_timeout", "quit_timeout"
    return setting_options(*keys)(handler)


def rule_options(handler: Handler) -> Handler:
    """Add the flags for the board, the limits on bots, and how results are counted."""
    return setting_options("max_rounds", "board", "sandbox", "fair_play", "memory", "luck_adjusted")(handler)


def game_options(handler: Handler) -> Handler:
    """Add every flag that `tournament` and `match` share, but those of `machine_options`."""
    return _together(
        setting_options("games", "duplicate", "seed"),
        click.option(
            "--option", multiple=True, metavar="NAME.KEY=VALUE", help="Set an option of the bot NAME."
        ),
        clock_options,
        click.option("--bot-tc", multiple=True, metavar="NAME=GAME+TURN", help="Give one bot its own clock."),
        click.option("--bot-movetime", multiple=True, metavar="NAME=MS", help="The same, per question."),
        rule_options,
        setting_options("stop_on_forfeits", "out"),
    )(handler)


def take_bot_flags(flags: dict[str, Any]) -> "BotFlags":
    """Remove the flags that name one bot from `flags`, and return them."""
    from sphinx_cli.tournament.bot_flags import BotFlags

    return BotFlags(
        options=flags.pop("option"), time_controls=flags.pop("bot_tc"), movetimes=flags.pop("bot_movetime")
    )


def play_and_print(request: "RunRequest", as_json: bool, details: bool) -> Path:
    """Play a new run with its progress on stderr, print its results, and return its folder."""
    from sphinx_cli.tournament.start import start_run
    from sphinx_cli.ui.console.progress import RunProgress

    with RunProgress(bar=not request.dialogue) as progress:
        path = start_run(request, progress)
    print_results([path], "json" if as_json else "table", details=details)
    click.echo(f"Every game is logged in {printable(str(path))}", err=True)
    return path
