"""The commands of `sphinx league` that say who is who, take in submissions and give results back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from attrs import asdict

from sphinx_cli import limits
from sphinx_cli.cli.league_options import (
    advise,
    jobs_option,
    league_command,
    league_folder,
    out_option,
    sandbox_option,
)
from sphinx_cli.cli.run_options import readable_option
from sphinx_cli.errors import InputError
from sphinx_cli.names import listed
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console.league_entries import entries_table, roster_table
from sphinx_cli.ui.console.output import print_json, warn

if TYPE_CHECKING:
    from sphinx_cli.league.adding import AddRequest
    from sphinx_cli.league.versions import AddedEntry
    from sphinx_cli.records.league_folder import League

_dry_run = click.option("--dry-run", is_flag=True, help="Show what would happen, and change nothing.")


@click.command("roster", short_help="Take the class list, by which submissions are matched.")
@league_folder
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--encoding", metavar="NAME", help="The file's code page, such as cp1250.  [UTF-8, UTF-16 or cp1252]"
)
@click.option(
    "--name-column",
    "name_columns",
    multiple=True,
    metavar="HEADING",
    help="The column of names. Give it twice for first and last names.",
)
@click.option("--team-column", metavar="HEADING", help='The column of teams, or "" for none.')
@_dry_run
def roster(folder: Path, file: Path, dry_run: bool, **flags: Any) -> None:
    """Take the class list or grade sheet FILE, as a platform exports it or a spreadsheet saves it as CSV.

    Submissions are then matched against its numbers, user names and names. It may have columns for a team
    and an alias. Give it again when the class changes.
    """
    from sphinx_cli.league.editing import open_for_change, save
    from sphinx_cli.league.roster import set_roster
    from sphinx_cli.league.roster_file import RosterOptions, read_roster

    read = read_roster(file, RosterOptions(**flags))
    keep_teams = "team" not in read.columns and flags["team_column"] is None  # a grade sheet seldom has them
    with nullcontext(open_for_change(folder)) if dry_run else _correcting(folder) as league:
        changes = set_roster(league.record, read.roster, keep_teams)
        if not dry_run:
            league.record.hidden = list(
                dict.fromkeys([*league.record.hidden, printable(str(file.resolve()))])
            )
            save(league)
    teams = {person.entrant for person in read.roster.people if person.team}
    in_teams = f", with {plural(len(teams), 'team')}" if teams else ""
    lines = [
        *(f"Read the {what} from {listed(headings)}." for what, headings in read.columns.items()),
        *(f"{old} is now {new}." for old, new in changes.renamed.items()),
        *(
            f"{what}: {listed(names)}."
            for what, names in (("New", changes.joined), ("Gone", changes.left))
            if names
        ),
        f"{plural(len(read.roster.people), 'student')}{in_teams}.",
    ]
    if dry_run:
        lines.append("This was a dry run: nothing was changed.")
    click.echo("\n".join([roster_table(league.record), "", *lines]))
    warn(*read.warnings)
    for name, candidates in changes.unlisted.items():
        warn(f"{name} has handed something in, but is not on the roster. It plays on, unless you use one of:")
        for words in (
            *(("merge", folder, name, other) for other in candidates or ["NAME"]),
            ("remove", folder, name),
        ):
            advise(f"  {league_command(*words)}")


@click.command("add", short_help="Take in submissions and resubmissions, and check them.")
@league_folder
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@_dry_run
@click.option(
    "--only", metavar="SOURCE", help="Take one submission of a download, by its file's or its student's name."
)
@click.option(
    "--by-name", is_flag=True, help="Match students by name, although the platform's numbers have changed."
)
@click.option(
    "--allow-older", is_flag=True, help="Let an older attempt or earlier files replace a newer version."
)
@click.option("--late", is_flag=True, help="Mark the new versions as late.")
@click.option("--build", metavar="COMMAND", help='Build one entry with this from now on, or "" to stop that.')
@click.option("--run", metavar="COMMAND", help='Start one entry with this from now on, or "" to stop that.')
@sandbox_option
@readable_option
@jobs_option("Checks")
@click.option("--json", "as_json", is_flag=True, help="Print the table as JSON.")
def add(
    folder: Path, paths: tuple[str, ...], build: str | None, run: str | None, as_json: bool, **flags: Any
) -> None:
    """Keep a copy of each submission, build it and check it. Print who is in, and why the others are not.

    A PATH is a folder, a zip or tar file, a source file, a learning platform's whole download, or a built-in
    bot. NAME=PATH says whose one submission is. A resubmission replaces the earlier version, if it works.
    What is not certain is held back, and listed with the command that settles it.
    """
    from sphinx_cli.league.adding import parse_source

    flags |= {"build": _words_of("--build", build), "run": _words_of("--run", run)}
    rows, playing = add_sources(folder, list(map(parse_source, paths)), **flags)
    if as_json:
        print_json({"entries": [asdict(row) | {"notes": [*row.warnings, *row.notes]} for row in rows]})
        warn(*(f"{row.name}: {text}" for row in rows for text in row.warnings))
        warn(*(f"{row.name} is held back. {row.problem}" for row in rows if row.commands))
    else:
        click.echo(entries_table(rows, playing, flags["dry_run"]))


@click.command("undo", short_help="Take back the last `add`.")
@league_folder
def undo(folder: Path) -> None:
    """Take back the last `league add` that changed anything. The versions that it replaced play again.

    Games that were played since stay in the logs. Give it again to take back the `add` before that.
    """
    from sphinx_cli.league.corrections import undo_last_add

    with _correcting(folder) as league:
        click.echo("\n".join(undo_last_add(league)))


@click.command("rename", short_help="Give an entrant another name.")
@league_folder
@click.argument("name")
@click.argument("new_name")
def rename(folder: Path, name: str, new_name: str) -> None:
    """Call the entrant NAME by NEW_NAME. It keeps its versions, its games and its alias."""
    from sphinx_cli.league.corrections import rename_entrant
    from sphinx_cli.league.editing import save

    with _correcting(folder) as league:
        old_name = (member := league.entrant_named(name)).name
        rename_entrant(league.record, member, new_name)
        save(league)
    click.echo(f"{old_name} is now {member.name}.")


@click.command("merge", short_help="Make two entrants one.")
@league_folder
@click.argument("name")
@click.argument("into")
def merge(folder: Path, name: str, into: str) -> None:
    """Make the entrants NAME and INTO one, which is called INTO. This cannot be undone.

    The newer of their working versions plays on, with its games. Two students on the roster become a team.
    """
    from sphinx_cli.league.corrections import merge_entrants
    from sphinx_cli.league.editing import save

    with _correcting(folder) as league:
        old_name = (absorbed := league.entrant_named(name)).name
        member = merge_entrants(league.record, absorbed, league.entrant_named(into))
        save(league)
    click.echo(f"{old_name} is now part of {member.name}.")
    if member.disqualified is not None:
        click.echo("It is disqualified, as one of the two was.")
    elif version := member.current:
        click.echo(
            f"In play is version {version.number}, from {version.source}, added on {version.added[:10]}."
        )


@click.command("feedback", short_help="Write a folder for each entrant, and the grades.")
@league_folder
@out_option("Where to write the folders and grades.csv.")
@click.option(
    "--scale", metavar="LOW..HIGH", help="Give grades, such as 50..100, and fill in the roster's sheet."
)
@click.option("--column", metavar="HEADING", help="The sheet's column for the grades, if that is not clear.")
@click.option(
    "--analyse",
    "games",
    type=click.IntRange(0, limits.GAMES),
    default=10,
    metavar="N",
    help="Look for each entry's worst decisions in its last N games.  [10]",
)
@jobs_option("Analyses")
def feedback(
    folder: Path, out: Path, scale: str | None, column: str | None, games: int, concurrency: int | None
) -> None:
    """Write a folder for each entrant, broken entries too, and one CSV of everybody for grading.

    A folder has the entrant's own build output, forfeits, stderr and worst decisions. Send it as it is.
    Nothing that you have edited there is overwritten.
    """
    from sphinx_cli.league.feedback import analyse_recent_games, read_dossiers
    from sphinx_cli.league.feedback_files import copy_warnings
    from sphinx_cli.league.feedback_folder import require_feedback_folder, write_feedback
    from sphinx_cli.league.handing_back import grade_column
    from sphinx_cli.league.scale import parse_scale
    from sphinx_cli.records.league_folder import League
    from sphinx_cli.stats.contest import contest_of
    from sphinx_cli.stats.standings import read_standings
    from sphinx_cli.ui.console.progress import work_progress

    if column is not None and scale is None:
        raise click.UsageError("--column needs --scale.")
    league, grades = League(folder), None if scale is None else parse_scale(scale)
    require_feedback_folder(league, out)
    if grades and league.record.roster:
        grade_column(league.record, league.record.roster, column)  # it raises now, and not after the analysis
    standings, dossiers = read_standings(contest_of(league)), read_dossiers(league, games)
    try:
        with work_progress("Analysing") as progress:
            analyse_recent_games(league, dossiers, concurrency or league.record.concurrency, progress)
    except InputError as error:
        warn(f"The feedback has no worst decisions. {error}")
    written = write_feedback(league, standings, dossiers, out, grades, column)
    warn(*standings.warnings, *written.warnings)
    for line in copy_warnings(league, dossiers):
        click.echo(line)
    if written.column:
        click.echo(printable(f"The grades for the platform are in the column '{written.column}'."))
    files = listed([str(out / name) for name in written.files])
    click.echo(printable(f"Wrote {plural(len(dossiers), 'folder')} in {out}, and {files}"))


def add_sources(
    folder: Path,
    sources: Sequence["AddRequest"],
    sandbox: bool | None = None,
    readable: Sequence[str] = (),
    **flags: Any,
) -> tuple[Sequence["AddedEntry"], int]:
    """Add the sources, with the `flags` of `AddOptions`. Return their rows, and the number in play."""
    from sphinx_cli.league.adding import AddOptions, add_entries
    from sphinx_cli.league.confining import let_entries_read, settle_sandbox
    from sphinx_cli.league.editing import editing, open_for_change
    from sphinx_cli.ui.console.progress import RunProgress

    options = AddOptions(**flags)
    with RunProgress() as progress:
        if options.dry_run:
            return add_entries(open_for_change(folder), sources, options, progress), 0
        settle_sandbox(folder, sandbox, progress)
        with editing(folder, tell=progress.tell) as league:
            let_entries_read(league, list(readable))
            return add_entries(league, sources, options, progress), len(league.playing)


@contextmanager
def _correcting(folder: Path) -> Iterator["League"]:
    """Names and versions must not change under a run that is being played."""
    from sphinx_cli.league.editing import editing, sole_player

    with sole_player(folder, tell=advise), editing(folder, tell=advise) as league:
        yield league


def _words_of(flag: str, command: str | None) -> tuple[str, ...] | None:
    from sphinx_cli.files.bot_file import split_command

    try:
        return None if command is None else split_command(command)
    except ValueError as error:
        raise InputError(f"{flag}: {error}") from None


COMMANDS = [roster, add, undo, rename, merge, feedback]
