"""`sphinx verify`."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path

import click

from sphinx_cli.analysis.luck.check import luck_problems
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.league.verify import verify_league
from sphinx_cli.records.folder import GameSet, RunFolder
from sphinx_cli.records.league_folder import League, is_league
from sphinx_cli.records.verify import problems_in
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console.progress import RunProgress

_MOST_SHOWN = 100


@click.command("verify")
@click.argument("path", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--commitment", metavar="HEX", help="For a league: the commitment that was published at its start."
)
def command(path: Path, commitment: str | None) -> None:
    """Replay every game of a run or a league through the rules, the seed, the pairings and the clocks.

    The exit code is 1 if anything is wrong.
    """
    if is_league(path):
        league, fix = League(path), "Restore the folder from a copy."
        verification = verify_league(league, commitment)
        _fail_on(verification.problems(), path, fix)
        _fail_on(_luck_problems({f"run {run.number}: ": run.folder for run in league.runs}), path, fix)
        click.echo(verification.summary())
        return
    folder, found = RunFolder(path), GameSet()
    if commitment is not None:
        raise InputError(f"{printable(str(path))} is one run, and only a league has a commitment.")
    fix = "Restore the log from a copy, or delete those lines and let `sphinx resume` play the games again."
    _fail_on(chain(problems_in(folder, found), _luck_problems({"": folder})), path, fix)
    unfinished = " The run has not finished." if folder.finished_games() is None else ""
    click.echo(
        f"{plural(len(found), 'game')} verified against the rules, the seed and the clocks.{unfinished}"
    )


def _luck_problems(folders: Mapping[str, RunFolder]) -> Iterator[str]:
    """Yield the problems with stored luck, each after its folder's key."""
    with RunProgress() as progress:
        found = [
            label + problem
            for label, folder in folders.items()
            for problem in luck_problems(
                folder, partial(progress.working, "Checking the stored luck"), progress.warn
            )
        ]
    yield from found  # once the bar has gone


def _fail_on(problems: Iterable[str], path: Path, fix: str) -> None:
    count = 0
    for count, problem in enumerate(problems, 1):
        if count <= _MOST_SHOWN:
            click.echo(printable(problem))
    if count:
        shown = f"; the first {_MOST_SHOWN} are shown" if count > _MOST_SHOWN else ""
        raise SphinxError(f"{printable(str(path))} does not verify: {plural(count, 'problem')}{shown}. {fix}")
