"""Reads what a league's commands print and leave."""

import csv
import json
from pathlib import Path

from archives import write
from class_download import compiled
from in_process import invoke
from sphinx_cli.records.league_folder import League
from support import logged_games
from tools_needed import require_tool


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
    with Path(folder, "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def entries(*names, folder="entries"):
    """Write a bot that starts at once for each name, and return their folder."""
    require_tool("cc")
    for name in names:
        write(compiled(name), Path(folder, name))
        Path(folder, name, "bot").chmod(0o755)
    return folder


def new_league(*names, flags=("--no-sandbox",)):
    """Make the league L with these entrants."""
    invoke("league", "new", "L", "-j", 1, *flags)
    assert {row["status"] for row in added("L", entries(*names)).values()} == {"new"}


def play(games, *flags, expect=0):
    return invoke("league", "play", "L", "--games-per-bot", games, *flags, expect=expect)


def games_by_name(folder="L"):
    return {name: row["games"] for name, row in standings(folder).items()}


def aliases(folder="L"):
    return {member.name: member.public_name for member in League(Path(folder)).record.entrants}


def edit_json(path, change):
    document = json.loads(Path(path).read_bytes())
    change(document)
    Path(path).write_text(json.dumps(document))
