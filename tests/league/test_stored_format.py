"""A league of format 1, open and published, as its release wrote it. Never rewrite these samples."""

import json
import shutil
from pathlib import Path

import pytest

from archives import files_in
from in_process import invoke
from league_runs import added, all_games, grades, runs_of, standings
from support import ROOT

COMMITMENT = "e06ec486d1faf7d86e82de1fe814b7839bf82ef20d4879a013d25f31b7f051ca"
GAMES = {"house": 2, "Ada Lovelace": 3, "Bob": 1}


@pytest.fixture(autouse=True)
def sample():
    shutil.copytree(ROOT / "tests/samples/league-1", ".", dirs_exist_ok=True)


@pytest.mark.parametrize("folder", ["open", "published"])
def test_it_opens_whole_and_unchanged(folder):
    before = files_in(folder)
    assert f"{len(all_games(folder))} games" in invoke("verify", folder, "--commitment", COMMITMENT).stdout
    assert {name: row["games"] for name, row in standings(folder).items()} == GAMES
    table = invoke("standings", folder).stdout
    assert "the final decides the top 2" in table
    assert "do not count: Eve" in table
    invoke("report", folder, "--out", "pages", "--reasons")
    assert "Copied another entry" in Path("pages/index.html").read_text("utf-8")
    assert files_in(folder) == before


def test_it_goes_on_where_it_was_stopped():
    rows = added("open", "week2.zip", "--no-sandbox")
    assert [(row["status"], row["playing"]) for row in rows.values()] == [("unchanged", 1), ("unchanged", 2)]
    runs = runs_of("open")
    invoke("resume", "open")
    assert runs_of("open") == runs
    assert json.loads((runs[-1] / "finished.json").read_bytes())["games"] > 1
    invoke("league", "feedback", "open", "--out", "f", "--analyse", 0)
    assert {name: (row["status"], row["submissions"]) for name, row in grades("f").items()} == {
        "Ada Lovelace": ("playing", "1"),
        "Bob": ("playing", "2"),
        "Eve": ("disqualified", "1"),
        "Tom": ("broken", "1"),
        "house": ("playing", "1"),
    }
    invoke("league", "close", "open", "--out", "site")
    invoke("verify", "site", "--commitment", COMMITMENT)
