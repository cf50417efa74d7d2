"""The commands of `sphinx league` that take in submissions and give results back."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
from attrs import asdict

from sphinx_cli import limits
from sphinx_cli.cli.league_options import jobs_option, league_folder, out_option
from sphinx_cli.errors import InputError
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console.league_entries import entries_table
from sphinx_cli.ui.console.output import print_json, warn

if TYPE_CHECKING:
    from sphinx_cli.league.adding import AddedEntry, AddRequest


@click.command("add", short_help="Take in submissions and resubmissions, and check them.")
@league_folder
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--by-name", is_flag=True, help="Match students by name, although the platform's numbers have changed."
)
@jobs_option("Checks")
@click.option("--json", "as_json", is_flag=True, help="Print the table as JSON.")
def add(folder: Path, paths: tuple[str, ...], by_name: bool, concurrency: int | None, as_json: bool) -> None:
    """Keep a copy of each submission, build it and check it. Print who is in, and why the others are not.

    A PATH is a folder, a zip or tar file, a source file, a learning platform's whole download, or a built-in
    bot. An entrant is named after its submission; NAME=PATH gives one submission another name. A submission
    under a known name replaces the earlier version, if it works.
    """
    from sphinx_cli.league.adding import parse_source

    rows, playing = add_sources(folder, list(map(parse_source, paths)), by_name, concurrency)
    if as_json:
        print_json({"entries": [asdict(row) for row in rows]})
    else:
        click.echo(entries_table(rows, playing))


@click.command("feedback", short_help="Write a folder for each entrant, and a CSV for grading.")
@league_folder
@out_option("Where to write the folders and grades.csv.")
@click.option(
    "--analyse",
    "games",
    type=click.IntRange(0, limits.GAMES),
    default=10,
    metavar="N",
    help="Look for each entry's worst decisions in its last N games.  [10]",
)
@jobs_option("Analyses")
def feedback(folder: Path, out: Path, games: int, concurrency: int | None) -> None:
    """Write a folder for each entrant, broken entries too, and one CSV of all entrants for grading.

    A folder has the entrant's own build output, forfeits, stderr and worst decisions. Send it as it is.
    """
    from sphinx_cli.league.feedback import analyse_recent_games, read_dossiers
    from sphinx_cli.league.feedback_files import copy_warnings, require_feedback_folder, write_feedback
    from sphinx_cli.records.league_folder import GRADES_FILE, League
    from sphinx_cli.stats.contest import contest_of
    from sphinx_cli.stats.standings import read_standings
    from sphinx_cli.ui.console.progress import work_progress

    league = League(folder)
    require_feedback_folder(league, out)
    standings, dossiers = read_standings(contest_of(league)), read_dossiers(league, games)
    try:
        with work_progress("Analysing") as progress:
            analyse_recent_games(league, dossiers, concurrency or league.record.concurrency, progress)
    except InputError as error:
        warn(f"The feedback has no worst decisions. {error}")
    write_feedback(league, standings, dossiers, out)
    warn(*standings.warnings)
    for line in copy_warnings(league, dossiers):
        click.echo(line)
    click.echo(printable(f"Wrote {plural(len(dossiers), 'folder')} in {out}, and {out / GRADES_FILE}"))


def add_sources(
    folder: Path, sources: Sequence["AddRequest"], by_name: bool, concurrency: int | None
) -> tuple[Sequence["AddedEntry"], int]:
    """Add the sources. Return what became of each, and how many entries are in play."""
    from sphinx_cli.league.adding import add_entries
    from sphinx_cli.league.editing import editing
    from sphinx_cli.ui.console.progress import RunProgress

    with editing(folder) as league, RunProgress() as progress:
        rows = add_entries(league, sources, by_name, concurrency, progress)
    return rows, len(league.playing)


COMMANDS = [add, feedback]
