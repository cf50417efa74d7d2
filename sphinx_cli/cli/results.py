"""What the commands that end in standings share: their flags, and how they print a contest."""

import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

import click

from sphinx_cli import limits
from sphinx_cli.text import printable
from sphinx_cli.ui.console.output import print_json, warn

Handler = TypeVar("Handler", bound=Callable[..., Any])


def details_option(handler: Handler) -> Handler:
    """Add --details, which gives the parameter `details`."""
    return click.option(
        "--details", is_flag=True, help="Also print results by seat, the cross-table and forfeits by kind."
    )(handler)


def rating_options(handler: Handler) -> Handler:
    """Add the flags that give the parameters `exclude`, `anchor` and `luck_adjusted`."""
    exclude = click.option(
        "--exclude", multiple=True, metavar="NAME", help="Leave out this bot and all its games. Repeatable."
    )
    anchor = click.option(
        "--anchor",
        multiple=True,  # so that a second one is refused, and not silently preferred
        metavar="NAME=ELO",
        callback=_parse_anchor,
        help="Fix this bot's rating, and measure the others against it.",
    )
    luck_adjusted = click.option(
        "--luck-adjusted/--no-luck-adjusted",
        default=None,
        help="Rate each game's result less its luck.  [as it was played]",
    )
    return exclude(anchor(luck_adjusted(handler)))


def _parse_anchor(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> tuple[str, float] | None:
    if not texts:
        return None
    if len(texts) > 1:
        raise click.BadParameter("only one bot can be the anchor. Name one.")
    name, _, number = texts[0].rpartition("=")
    try:
        elo = float(number)
    except ValueError:
        elo = math.nan
    if not name.strip() or not abs(elo) <= limits.ANCHOR_ELO:
        raise click.BadParameter(
            f"'{printable(texts[0])}' is not a name and an Elo within {limits.ANCHOR_ELO} of 0, "
            "such as greedy=1000."
        )
    return name.strip(), elo


def print_results(
    paths: Sequence[Path],
    output: Literal["table", "json", "csv"],
    *,
    details: bool = False,
    luck_adjusted: bool | None = None,
    exclude: Sequence[str] = (),
    anchor: tuple[str, float] | None = None,
) -> None:
    """Print the standings of these folders to stdout, and any warnings about them to stderr."""
    from sphinx_cli.stats.contest import open_contest
    from sphinx_cli.stats.export import as_csv, as_json
    from sphinx_cli.stats.standings import RatingOptions, read_standings
    from sphinx_cli.ui.console.progress import work_progress

    options = RatingOptions(exclude=exclude, anchor=anchor, luck_adjusted=luck_adjusted)
    with work_progress("Luck") as progress:
        standings = read_standings(open_contest(*paths), options, progress=progress)
    warn(*standings.warnings)
    if output == "table":
        from sphinx_cli.ui.console.standings_table import print_standings

        print_standings(standings, details)
    elif output == "json":
        print_json(as_json(standings))
    else:
        sys.stdout.write(as_csv(standings))
    sys.stdout.flush()
