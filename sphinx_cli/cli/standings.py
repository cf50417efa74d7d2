"""`sphinx standings`: the table of runs or of a league."""

from pathlib import Path
from typing import Any

import click

from sphinx_cli.cli.results import details_option, print_results, rating_options


@click.command("standings")
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@details_option
@rating_options
@click.option("--json", "as_json", is_flag=True, help="Print the standings as JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the standings as CSV, one row per bot.")
def command(folders: tuple[Path, ...], as_json: bool, as_csv: bool, **choices: Any) -> None:
    """Show the table of a run or a league, finished or not, from its logs alone.

    Several runs are rated together, with their bots matched by name.
    """
    if as_json and as_csv:
        raise click.UsageError("Choose one of --json and --csv.")
    print_results(folders, "json" if as_json else "csv" if as_csv else "table", **choices)
