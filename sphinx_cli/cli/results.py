"""How every command that ends in a table prints it."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import click


def print_results(paths: Sequence[Path], output: Literal["table", "json", "csv"]) -> None:
    """The standings of these run folders to stdout, and any warnings about them to stderr."""
    from sphinx_cli.stats.combining import open_runs
    from sphinx_cli.stats.export import as_csv, as_json
    from sphinx_cli.stats.standings import read_standings

    standings = read_standings(open_runs(paths))
    print_warnings(standings.warnings)
    if output == "table":
        from sphinx_cli.ui.console.standings_table import print_standings

        print_standings(standings)
    else:
        sys.stdout.write(as_json(standings) if output == "json" else as_csv(standings))
    sys.stdout.flush()


def print_warnings(warnings: Sequence[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)
