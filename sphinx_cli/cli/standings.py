from pathlib import Path

import click

from sphinx_cli.cli.results import print_results


@click.command("standings")
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the standings as JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the standings as CSV, one row a bot.")
def command(folders: tuple[Path, ...], as_json: bool, as_csv: bool) -> None:
    """Show the table of a run, finished or not, from its log alone.

    Several runs are rated together, with their bots matched by name.
    """
    if as_json and as_csv:
        raise click.UsageError("Choose one of --json and --csv.")
    print_results(folders, "json" if as_json else "csv" if as_csv else "table")
