from pathlib import Path

import click

from sphinx_cli.errors import SphinxError
from sphinx_cli.records.folder import GameSet, RunFolder
from sphinx_cli.records.verify import problems_in
from sphinx_cli.text import plural, printable

_MOST_SHOWN = 100


@click.command("verify")
@click.argument("path", metavar="DIR", type=click.Path(path_type=Path))
def command(path: Path) -> None:
    """Replay every logged game through the rules, the seed and the clocks. Exit 1 if one does not hold."""
    folder, found, problems = RunFolder(path), GameSet(), 0
    for problems, problem in enumerate(problems_in(folder, found), 1):
        if problems <= _MOST_SHOWN:
            click.echo(printable(problem))
    if problems:
        shown = f"; the first {_MOST_SHOWN} are shown" if problems > _MOST_SHOWN else ""
        raise SphinxError(
            f"{path} does not hold: {plural(problems, 'problem')}{shown}. Restore the log from a copy, "
            "or delete those lines and let `sphinx resume` play the games again."
        )
    unfinished = " The run has not finished." if folder.finished_games() is None else ""
    click.echo(
        f"{plural(len(found), 'game')} verified against the rules, the seed and the clocks.{unfinished}"
    )
