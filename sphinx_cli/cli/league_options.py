"""What the commands of `sphinx league` share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sphinx_cli import limits
from sphinx_cli.cli.run_options import Handler
from sphinx_cli.process.system import quote_command
from sphinx_cli.text import printable

if TYPE_CHECKING:
    pass

league_folder = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))


def jobs_option(what: str) -> Callable[[Handler], Handler]:
    """Return `-j`, for this many of `what` at once."""
    count = click.IntRange(1, limits.CONCURRENCY)
    return click.option(
        "-j", "--concurrency", type=count, metavar="N", help=f"{what} at once.  [one per core]"
    )


def out_option(what: str) -> Callable[[Handler], Handler]:
    """Return the required `--out`, with `what` as its help."""
    return click.option("--out", required=True, metavar="FOLDER", type=click.Path(path_type=Path), help=what)


def league_command(*words: object) -> str:
    """Return a command of `sphinx league`, quoted for the user's shell."""
    return quote_command(["sphinx", "league", *map(str, words)])


def advise(text: str) -> None:
    """Print advice to stderr."""
    click.echo(printable(text), err=True)
