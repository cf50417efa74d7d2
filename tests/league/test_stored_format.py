"""A league of each format, open and published, as Sphinx wrote it. Never rewrite these samples.

Of its pages, the published league of format 2 keeps only the first, and was sealed so.
"""

import json
import shutil
from pathlib import Path

import pytest

from archives import files_in
from in_process import invoke
from league_runs import added, all_games, grades, runs_of, standings
from support import ROOT
from tools_needed import LINUX_ONLY, require_tool

COMMITMENT = "e06ec486d1faf7d86e82de1fe814b7839bf82ef20d4879a013d25f31b7f051ca"
SEAL = "726d434a37dceba69ce864379d86479982b10cae692cdecc0fabaa2b950d7edf"  # of format 2
GAMES = {"house": 2, "Ada Lovelace": 3, "Bob": 1}


def take_sample(stored_format):
    shutil.copytree(ROOT / f"tests/samples/league-{stored_format}", ".", dirs_exist_ok=True)


@pytest.mark.parametrize("folder", ["open", "published"])
def test_format_1_opens_whole_and_unchanged(folder):
    take_sample(1)
    before = files_in(folder)
    assert f"{len(all_games(folder))} games" in invoke("verify", folder, "--commitment", COMMITMENT).stdout
    assert {name: row["games"] for name, row in standings(folder).items()} == GAMES
    table = invoke("standings", folder).stdout
    assert "the final decides the top 2" in table
    assert "do not count: Eve" in table
    invoke("report", folder, "--out", "pages", "--reasons")
    assert "Copied another entry" in Path("pages/index.html").read_text("utf-8")
    assert files_in(folder) == before


def test_format_1_goes_on_where_it_was_stopped():
    take_sample(1)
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


@LINUX_ONLY
def test_format_1_can_be_confined():
    require_tool("bwrap")
    take_sample(1)
    told = invoke("league", "final", "open", "--top", 2, "--games", 2, "--sandbox", "-j", 1).stderr
    assert "now confined" in told
    assert "does not work" not in told
    assert "no sandbox in runs 1, 2 and 3." in invoke("verify", "open").stdout


@pytest.mark.parametrize(
    ("folder", "ada", "seal"), [("open", "Ada King", []), ("published", "countess", ["--seal", SEAL])]
)
def test_format_2_opens_whole_and_unchanged(folder, ada, seal):
    take_sample(2)
    before = files_in(folder)
    verified = invoke("verify", folder, *seal).stdout
    assert f"{len(all_games(folder))} games in 5 runs" in verified
    assert "(3:1 as 4:1): The machine was busy." in verified
    assert [standings(folder)[name]["games"] for name in (ada, "house")] == [4, 3]
    assert "The final: 2 games" in invoke("standings", folder).stdout
    assert files_in(folder) == before


@LINUX_ONLY
def test_format_2_goes_on_where_it_was_stopped():
    require_tool("bwrap")
    take_sample(2)
    assert "The final: 4 games" in invoke("resume", "open", "-j", 1).stdout
    invoke("league", "feedback", "open", "--out", "f", "--analyse", 0)
    assert {name: (row["status"], row["team"], row["late"]) for name, row in grades("f").items()} == {
        "Ada King": ("playing", "", ""),
        "Bob Müller": ("playing", "Blue", "yes"),
        "Cy Tan": ("playing", "Blue", "yes"),
        "Eve Adams": ("disqualified", "", ""),
        "Nils Berg": ("missing", "", ""),
        "Tom Thumb": ("broken", "", ""),
        "house": ("playing", "", ""),
    }
    invoke("league", "close", "open", "--out", "site")
