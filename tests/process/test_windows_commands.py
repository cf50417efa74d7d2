"""Every command, once, on Windows. Elsewhere each has tests of its own, but many of those need POSIX."""

import json
import sys
from functools import partial
from pathlib import Path

import pytest

import support
from archives import files_in, under, zipped
from mocks import MOCK, lines_in, mock
from support import ROOT, logged_games
from tools_needed import WINDOWS_ONLY

pytestmark = WINDOWS_ONLY

# Under Wine on a busy machine, even starting Python can take many seconds.
PATIENT = ["--no-clock", "--start-timeout", 600, "--ready-timeout", 600, "-j", 1]
sphinx = partial(support.sphinx, timeout=600)


@pytest.fixture(autouse=True)
def folder_with_spaces(tmp_path, monkeypatch):
    (tmp_path / "Zoë's bots").mkdir()
    monkeypatch.chdir(tmp_path / "Zoë's bots")


def as_json(*args):
    return json.loads(sphinx(*args, "--json").stdout)


def forfeits_by_name(table):
    return {row["name"]: row["forfeits"] for row in table["standings"]}


def test_a_bot_is_written_checked_played_and_studied():
    assert 'sphinx check "my bot"' in sphinx("new-bot", "my bot", "--lang", "python", "--search").stdout
    assert "passed" in sphinx("check", "my bot").stdout
    table = as_json("match", "my bot", "master", "--games", 2, *PATIENT, "--out", "run")
    assert forfeits_by_name(table) == {"my-bot": 0, "master": 0}
    assert "master" in sphinx("replay", "run", 1, "--plain").stdout
    assert "my-bot" in sphinx("analyse", "run").stdout
    assert "move:" in sphinx("ask", "run", 1, 1).stdout
    assert "forfeit" in sphinx("forfeits", "run").stdout


def test_an_option_is_tuned():
    flags = ["--games", 4, "--check-games", 2, "--max-rounds", 2, *PATIENT]
    assert "Depth" in sphinx("tune", mock(), "--param", "Depth", *flags).stdout


def test_a_game_is_played_left_and_continued():
    sphinx("play", "master", "--plain", "--seed", 1, "--max-rounds", 3, "--out", "game", input="1\n")
    assert lines_in("game/games.jsonl") == 0
    sphinx("play", "--continue", "--plain", input="1\n" * 100)
    assert "1 game verified" in sphinx("verify", "game").stdout


def test_a_league_goes_from_the_download_to_the_pages():
    def hand_in(name, comment=""):
        files = {"bot.py": MOCK.read_text() + comment, "bot.toml": 'run = "python3 bot.py plain"'}
        return under(f"{name}_assignsubmission_file", {"bot.zip": zipped(files)})

    Path("week 1.zip").write_bytes(zipped(hand_in("Novák Jan_1") | hand_in("Con_2") | hand_in("Who?_3")))
    Path("week 2.zip").write_bytes(zipped(hand_in("Novák Jan_1", "# better")))
    sphinx("league", "new", "class", "--no-sandbox", "--max-rounds", 1, *PATIENT)
    entries = as_json("league", "add", "class", "week 1.zip")["entries"]
    assert [entry["status"] for entry in entries] == ["new"] * 3
    sphinx("league", "play", "class", "--games-per-bot", 2)
    sphinx("league", "add", "class", "week 2.zip")
    sphinx("league", "remove", "class", "Con")
    sphinx("league", "play", "class", "--games-per-bot", 2)
    sphinx("league", "final", "class", "--top", 2, "--games", 2)
    sphinx("league", "feedback", "class", "--out", "feedback", "--analyse", 1)
    assert lines_in("feedback/grades.csv") == 4
    sphinx("league", "close", "class", "--out", "site")
    assert "verified" in sphinx("verify", "site").stdout
    published = b"".join((files_in("site") | files_in("feedback")).values())
    assert Path.cwd().parent.name.encode() not in published


def test_master_is_prepared_for_a_board():
    board = ROOT / "tournaments/boards/small.toml"
    assert "turns on average" in sphinx("prepare", "--board", board).stdout
    assert "sphinxok\n" in sphinx("bot", "master", input="sphinx 1\nquit\n").stdout


def test_the_benchmarks_that_need_no_compiler_run():
    printed = sphinx("bench", "playouts", "batch", "--games", 100, "--repeats", 1).stdout
    assert "choices per second" in printed
    assert "Steps per second" in printed


def test_a_batch_file_gets_its_words_as_text():
    Path("R&D").mkdir()
    Path("R&D/bot.bat").write_bytes(b"@echo off\r\n%*\r\n")
    Path("R&D/bot.toml").write_text(
        f"run = {json.dumps(['./bot', sys.executable, str(MOCK), 'record', 'a&b'])}\nwrites = ['a&b']"
    )
    sphinx("match", "R&D", mock(), "--games", 2, "--max-rounds", 1, *PATIENT, "--out", "run")
    assert [game["forfeits"] for game in logged_games("run")] == [[], []]
    assert Path("R&D/a&b").exists()
