"""`sphinx report`: web pages of runs or of a league."""

from pathlib import Path
from typing import Any

import click

from sphinx_cli.cli.league_options import disclosure_options
from sphinx_cli.cli.results import rating_options
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console.output import warn


def _replay_count(_context: click.Context, _option: click.Parameter, text: str) -> int | None:
    if text.lower() == "all":
        return None
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise click.BadParameter(f"{text!r} is neither a number of games nor 'all'.")
    return int(text)


@click.command("report")
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="FOLDER",
    type=click.Path(path_type=Path),
    help="Where to write the pages.  [default: DIR/report]",
)
@click.option("--title", help="The heading of the pages.")
@click.option(
    "--replays",
    metavar="N|all",
    default="200",
    show_default=True,
    callback=_replay_count,
    help="How many games can be replayed on the board.",
)
@click.option(
    "--game",
    "games",
    metavar="GAMES",
    multiple=True,
    help="Add the replays of these games, such as 17,40-49. 2:17 is game 17 of run 2.",
)
@click.option(
    "--analyse",
    is_flag=True,
    help="Analyse every game first. Without it, the pages show what `sphinx analyse` has worked out.",
)
@click.option(
    "--info/--no-info",
    default=None,
    help="Show the bots' `info` lines in replays.  [on, but off for a league]",
)
@disclosure_options
@rating_options
def command(
    folders: tuple[Path, ...],
    out: Path | None,
    title: str | None,
    replays: int | None,
    games: tuple[str, ...],
    analyse: bool,
    info: bool | None,
    real_names: bool,
    reasons: bool,
    **rating: Any,
) -> None:
    """Write web pages of a run or a league: ratings, a page per bot, the games, and replays.

    The pages open from disk or any web host. They leave out stderr, commands, local paths and the seed.
    A league's entrants have their aliases. Several runs are rated together, and their pages go to the
    first one's folder.
    """
    from sphinx_cli.league.public import public_contest
    from sphinx_cli.report.catalogue import parse_wanted
    from sphinx_cli.report.site import ReportOptions, write_report
    from sphinx_cli.stats.contest import open_contest
    from sphinx_cli.stats.standings import RatingOptions
    from sphinx_cli.ui.console.progress import work_progress

    out = out or folders[0] / "report"
    contest = public_contest(open_contest(*folders), real_names, reasons)
    options = ReportOptions(
        title=title and printable(title),
        replays=replays,
        wanted=parse_wanted(games, contest.by_number),
        rating=RatingOptions(**rating),
        analyse=analyse,
        # A league's entrants compete for weeks, so what their bots say stays private unless asked for.
        info=contest.league is None if info is None else info,
    )
    with work_progress("Analysing") as progress:
        written = write_report(contest, out, options, progress)
    warn(*written.standings.warnings)
    summary = f"{plural(written.games, 'game')}, {written.replays:,} with a replay."
    if written.replays < written.games and replays is not None:
        summary += " For others, add --game N or --replays all."
    click.echo(summary, err=True)
    click.echo(out / "index.html")
