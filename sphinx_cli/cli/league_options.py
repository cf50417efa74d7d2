"""What the commands of `sphinx league` share."""

from collections.abc import Callable
from pathlib import Path

import click

from sphinx_cli import limits
from sphinx_cli.cli.run_options import Handler
from sphinx_cli.process.system import quote_command
from sphinx_cli.text import printable

league_folder = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
sandbox_option = click.option(
    "--sandbox/--no-sandbox",
    default=None,
    help="Confine the league's entries from now on, or run them unconfined.  [as before]",
)


def disclosure_options(handler: Handler) -> Handler:
    """Add the flags that give the parameters `real_names` and `reasons`."""
    real_names = click.option(
        "--real-names", is_flag=True, help="Show a league's names, and not its aliases."
    )
    reasons = click.option("--reasons", is_flag=True, help="Show why a league's entrants were disqualified.")
    return real_names(reasons(handler))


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
