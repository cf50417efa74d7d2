"""`sphinx verify`."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import click

from sphinx_cli.analysis.luck.check import LuckCheck
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.league.seal import LIST_FILE, FileList, compare_with_list
from sphinx_cli.league.verify import LeagueVerification
from sphinx_cli.names import listed
from sphinx_cli.records.folder import GameSet, RunFolder
from sphinx_cli.records.league_folder import League, is_league
from sphinx_cli.records.verify import problems_in
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console.progress import RunProgress

_MOST_SHOWN = 100
_GET_AGAIN = "It has changed since the league was closed. Get the published folder again."


def _digest(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch("[0-9a-f]{64}", text := text.strip().lower()):
        raise click.BadParameter(f"'{printable(text)}' is not 64 hexadecimal digits. Copy it again, whole.")
    return text


@click.command("verify")
@click.argument("path", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--commitment", metavar="HEX", callback=_digest, help="For a league: the commitment from its start."
)
@click.option(
    "--seal", metavar="HEX", callback=_digest, help="For a published league: the seal from `league close`."
)
def command(path: Path, commitment: str | None, seal: str | None) -> None:
    """Replay every game of a run or a league through the rules, the seed, the pairings and the clocks.

    With --seal, any change to a published league fails. The last line says what could not be checked.
    The exit code is 1 if anything is wrong.
    """
    if seal and path.is_dir():
        _check_seal(path, seal)
    for line in _verify_league(path, commitment, seal) if is_league(path) else _verify_run(path, commitment):
        click.echo(printable(line))


def _verify_run(path: Path, commitment: str | None) -> Iterator[str]:
    folder, found, luck = RunFolder(path), GameSet(), LuckCheck()
    if commitment is not None:
        raise InputError(f"{printable(str(path))} is one run, and only a league has a commitment.")
    fix = "Restore the log from a copy, or delete those lines and let `sphinx resume` play the games again."
    with RunProgress() as progress:
        of_luck = luck.problems(folder, partial(progress.working, "Checking the stored luck"))
        problems = _first_and_count(chain(problems_in(folder, found), of_luck))
    _fail_on(*problems, path, fix)
    verified = f"{plural(len(found), 'game')} verified against the rules, the seed and the clocks."
    unfinished = "The run has not finished." if folder.finished_games() is None else ""
    yield " ".join(filter(None, [verified, unfinished, luck.caveat]))


def _verify_league(path: Path, commitment: str | None, seal: str | None) -> Iterator[str]:
    league = League(path)
    if commitment not in (None, league.record.commitment):
        problem = f"the league's commitment is {league.record.commitment}, not the one that you gave"
        _fail_on([problem], 1, path, "Check what you typed. If that is right, this is another league.")
    files = compare_with_list(path) if league.is_published and not seal else None
    with RunProgress() as progress:
        verification = LeagueVerification(league, progress)
        problems = _first_and_count(chain(verification.problems(), _changes(files) if files else ()))
    _fail_on(*problems, path, _GET_AGAIN if league.is_published else "Restore the folder from a copy.")
    yield from verification.summary()
    if seal:
        yield "Every file is as the seal says."
    if caveats := " ".join(
        filter(None, [*_unchecked(league, files, commitment, seal), verification.luck.caveat])
    ):
        yield caveats


def _unchecked(
    league: League, files: FileList | None, commitment: str | None, seal: str | None
) -> Iterator[str]:
    if league.is_published and not seal:
        yield (
            "Not checked without --seal: that the pages show these logs, and that no game, run or entrant "
            "was removed or rewritten after the league was closed."
        )
        if files is None:
            yield f"This folder has no {LIST_FILE}, and so no seal."
        elif files.added:
            yield f"It also holds {listed(files.added)}, which `close` did not write."
    if league.is_published and not commitment:
        yield "Not checked without --commitment: that the deals were fixed before the contest began."


def _check_seal(path: Path, seal: str) -> None:
    files = compare_with_list(path)
    if files is None:
        fix = "Name the folder that `sphinx league close` published, with all its files."
        _fail_on([f"{LIST_FILE} is missing, so the folder has no seal"], 1, path, fix)
    elif files.seal != seal:
        fix = "Check what you typed. If that is right, this is not the folder that was sealed."
        _fail_on([f"the folder's seal is {files.seal}, not the one that you gave"], 1, path, fix)
    else:
        added = (f"{name} was added" for name in files.added)
        _fail_on(*_first_and_count(chain(_changes(files), added)), path, _GET_AGAIN)


def _changes(files: FileList) -> Iterator[str]:
    yield from (f"{name} was changed" for name in files.changed)
    yield from (f"{name} is missing" for name in files.missing)


def _first_and_count(problems: Iterable[str]) -> tuple[list[str], int]:
    shown, count = [], 0
    for count, problem in enumerate(problems, 1):
        if count <= _MOST_SHOWN:
            shown.append(problem)
    return shown, count


def _fail_on(shown: list[str], count: int, path: Path, fix: str) -> None:
    for problem in shown:
        click.echo(printable(problem))
    if count:
        cut = f"; the first {_MOST_SHOWN} are shown" if count > _MOST_SHOWN else ""
        raise SphinxError(f"{printable(str(path))} does not verify: {plural(count, 'problem')}{cut}. {fix}")
