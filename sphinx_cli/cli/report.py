from pathlib import Path

import click

from sphinx_cli.cli.results import print_warnings
from sphinx_cli.text import plural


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
    help="Add the replays of these games, such as 17,40-49. 2:17 is game 17 of the second DIR.",
)
def command(
    folders: tuple[Path, ...],
    out: Path | None,
    title: str | None,
    replays: int | None,
    games: tuple[str, ...],
) -> None:
    """Write web pages of a run: ratings, a page for each bot, the games, and replays.

    The pages open from disk or any web host. They leave out stderr, commands, local paths and the seed.
    Several runs are rated together, and their pages go to the first one's folder.
    """
    from sphinx_cli.report.catalogue import parse_wanted
    from sphinx_cli.report.site import write_report
    from sphinx_cli.stats.combining import open_runs
    from sphinx_cli.text import printable

    out = out or folders[0] / "report"
    wanted = parse_wanted(games, len(folders))
    standings, replayed = write_report(open_runs(folders), out, title and printable(title), replays, wanted)
    print_warnings(standings.warnings)
    more = (
        " For others, add --game N or --replays all."
        if replayed < standings.games and replays is not None
        else ""
    )
    click.echo(f"{plural(standings.games, 'game')}, {replayed:,} with a replay.{more}", err=True)
    click.echo(out / "index.html")
