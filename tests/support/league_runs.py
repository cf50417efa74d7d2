"""Runs commands in the test's own process, since a league takes many, and reads what they leave."""

import csv
import json
from pathlib import Path

from click.testing import CliRunner

from sphinx_cli.cli import sphinx
from support import logged_games


def command(*args, expect=0):
    result = CliRunner().invoke(sphinx, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result


def standings(folder):
    """The rows of the table, by name."""
    return {
        row["name"]: row for row in json.loads(command("standings", folder, "--json").stdout)["standings"]
    }


def added(folder, *paths):
    """Add the paths, and return the rows of the table by name."""
    rows = json.loads(command("league", "add", folder, *paths, "--json").stdout)["entries"]
    return {row["name"]: row for row in rows}


def runs_of(folder):
    return sorted(Path(folder, "runs").iterdir(), key=lambda path: int(path.name))


def all_games(folder):
    return [game for run in runs_of(folder) for game in logged_games(run)]


def grades(folder):
    with Path(folder, "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}
