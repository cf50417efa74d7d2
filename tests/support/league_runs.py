"""Reads what a league's commands print and leave."""

import csv
import json
from pathlib import Path

from in_process import invoke
from support import logged_games


def standings(folder):
    """The rows of the table, by name."""
    return {row["name"]: row for row in json.loads(invoke("standings", folder, "--json").stdout)["standings"]}


def added(folder, *paths):
    """Add the paths, and return the rows of the table by name."""
    rows = json.loads(invoke("league", "add", folder, *paths, "--json").stdout)["entries"]
    return {row["name"]: row for row in rows}


def runs_of(folder):
    return sorted(Path(folder, "runs").iterdir(), key=lambda path: int(path.name))


def all_games(folder):
    return [game for run in runs_of(folder) for game in logged_games(run)]


def grades(folder):
    with Path(folder, "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}
