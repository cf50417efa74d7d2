"""The commands of a league, one promise at a time. test_walk_through.py takes them in a row."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from archives import under, write, zipped
from class_download import FORFEITER, compiled
from in_process import invoke
from league_runs import added, all_games, edit_json, entries, games_by_name, play, runs_of, standings
from mocks import lines_in, started
from support import logged_games, wait_until
from tools_needed import POSIX_ONLY, require_tool

pytestmark = POSIX_ONLY  # the entries are compiled for such a system


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--duplicate"], "refuses duplicate deals"),
        (["duplicate.toml"], "refuses duplicate deals"),
        (["--seed", "1"], "takes no seed"),
        (["--gauntlet", "ada"], "no gauntlet"),
        (["--players", "5"], "outside the limits"),
        (["--bots", "nowhere"], "does not exist"),
        (["command.toml"], "not a command line"),
    ],
)
def test_new_refuses_what_a_league_cannot_have_and_writes_nothing(words, cause):
    write({"duplicate.toml": "duplicate = true", "command.toml": '[[bots]]\ncommand = "java Bot"'})
    assert cause in invoke("league", "new", "L", *words, expect=2).stderr
    assert not Path("L").exists()


@pytest.mark.heavy
def test_new_takes_a_tournament_file_with_its_bots():
    bots = '[[bots]]\nname = "house"\ncommand = "greedy"'
    write({"cup.toml": f'players = 3\ngames_per_bot = 3\nmax_rounds = 9\nbot_folders = ["entries"]\n{bots}'})
    entries("ada", "bob")
    result = invoke("league", "new", "L", "cup.toml", "--max-rounds", 2, "--json", "-j", 1, "--no-sandbox")
    assert json.loads(result.stdout)["commitment"] == Path("L/commitment.txt").read_text().strip()
    assert "has no sandbox" in result.stderr
    assert Path("L/secret.txt").stat().st_mode & 0o077 == 0
    assert "never overwritten" in invoke("league", "new", "L", expect=2).stderr
    invoke("league", "play", "L")
    assert games_by_name() == {"ada": 3, "bob": 3, "house": 3}
    assert {game["result"]["rounds"] for game in all_games("L")} == {2}


def test_every_command_takes_a_league_with_no_entrants():
    invoke("league", "new", "L", "--no-sandbox")
    assert standings("L") == {}
    for words in (["standings"], ["report"], ["verify"], ["forfeits"], ["league", "feedback", "--out", "f"]):
        invoke(*words, "L")
    assert "no games yet" in invoke("replay", "L", expect=2).stderr
    assert "has 0" in invoke("league", "play", "L", "--games-per-bot", 2, expect=2).stderr
    assert "does not exist" in invoke("league", "add", "L", "nowhere.zip", expect=2).stderr
    assert "is not a league" in invoke("league", "add", ".", "greedy", expect=2).stderr
    invoke("league", "close", "L", "--out", "site")
    invoke("verify", "site")


@pytest.mark.heavy
def test_games_are_named_by_run_or_by_counting_on(league):
    first = len(logged_games("L/runs/1"))
    shown = invoke("replay", "L", "2:1", "--plain").stdout
    assert shown == invoke("replay", "L", first + 1, "--plain").stdout
    assert shown != invoke("replay", "L", 1, "--plain").stdout
    for game, cause in (("3:1", "has no run 3"), ("999", "has no game 999"), ("x", "is not a game")):
        assert cause in invoke("replay", "L", game, expect=2).stderr


@pytest.mark.heavy
def test_a_resubmission_starts_clean_and_its_old_games_stay_with_the_others(league):
    before = games_by_name()
    write({"again/ada.zip": zipped(under("mybot", compiled("ada"))), "again/bob/bot.py": "def ("})
    write(compiled("cy, with a new comment"), "again/cy")
    rows = added("L", "again")
    assert {name: (row["status"], row["playing"]) for name, row in rows.items()} == {
        "ada": ("unchanged", 1),
        "bob": ("broken", 1),
        "cy": ("updated", 2),
    }
    assert games_by_name() == before | {"cy": 0}
    assert [row["version"] for row in added("L", "again").values()] == [1, 2, 2]

    shutil.rmtree("again")
    shutil.rmtree("entries")
    play(12)
    new_games = [game for run in runs_of("L")[2:] for game in logged_games(run)]
    assert len(new_games) == games_by_name()["cy"] == 12
    assert "Nothing to play" in play(12).stderr
    invoke("verify", "L")


def test_all_weeks_downloads_can_be_added_again():
    require_tool("cc")
    invoke("league", "new", "L", "--no-sandbox")
    for week in ("week1", "week2"):
        write(compiled(week), f"{week}/ada_7_assignsubmission_file")
    assert added("L", "week1", "week2")["ada"]["status"] == "updated"
    row = added("L", "week1", "week2")["ada"]
    assert (row["status"], row["playing"]) == ("unchanged", 2)


def test_a_broken_entry_is_checked_again_once_the_organiser_has_installed_its_library(monkeypatch):
    invoke("league", "new", "L", "--no-sandbox")
    write({"ada/bot.py": f"import class_library\n{FORFEITER}", "libraries/class_library.py": ""})
    assert "class_library" in added("L", "ada")["ada"]["problem"]
    monkeypatch.setenv("PYTHONPATH", str(Path("libraries").absolute()))
    row = added("L", "ada")["ada"]
    assert (row["status"], row["version"]) == ("new", 1)


def test_disqualifying_takes_away_games_and_can_be_undone(league):
    before = standings("L")
    invoke("league", "remove", "L", "Ada", "--reason", "copied")
    without = [game for game in all_games("L") if "ada" not in game["seats"]]
    assert games_by_name() == {
        name: sum(name in game["seats"] for game in without) for name in ("bob", "cy", "di")
    }
    assert added("L", "entries/ada")["ada"]["status"] == "disqualified"
    invoke("verify", "L")
    invoke("league", "remove", "L", "ada", "--undo")
    assert standings("L") == before
    assert "Did you mean 'bob'" in invoke("league", "remove", "L", "bobb", expect=2).stderr


@pytest.mark.heavy
def test_an_edited_copy_does_not_play_until_it_is_restored(league):
    Path("L/entries/ada/1/bot.toml").write_text('run = "sphinx bot master"')
    assert "bot.toml has changed" in play(14).stderr
    assert games_by_name()["ada"] == 12
    assert added("L", "entries/ada")["ada"]["status"] == "unchanged"
    play(14)
    assert games_by_name()["ada"] == 14


def test_no_entry_is_blamed_for_a_full_disk(league, monkeypatch):
    shutil.rmtree("L/copies")
    write({"L/copies": ""})  # so that no copy can be made
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: SimpleNamespace(free=0))
    before = Path("L/league.json").read_bytes()
    for words in (["play", "--games-per-bot", 14], ["final", "--top", 2], ["add", "eve=entries/ada"]):
        assert "is full" in invoke("league", words[0], "L", *words[1:], expect=1).stderr
    assert Path("L/league.json").read_bytes() == before


@pytest.mark.heavy
def test_a_killed_command_loses_nothing(league):
    log, words = Path("L/runs/3/games.jsonl"), ["league", "play", "L", "--games-per-bot", 20_000]
    kept = b""
    for command_line in (words, ["resume", "L"], words):
        with started(*command_line):
            wait_until(lambda kept=kept: lines_in(log) > kept.count(b"\n") + 1)
            assert "in use" in play(20_000, expect=2).stderr
            invoke("league", "add", "L", "entries/ada")
        assert log.read_bytes().startswith(kept)
        kept = log.read_bytes().rpartition(b"\n")[0]
    assert len(runs_of("L")) == 3
    assert "Run 3 has not finished" in invoke("verify", "L").stdout


@pytest.mark.heavy
@pytest.mark.parametrize("reason", ["a smaller goal", "a disqualification"])
def test_an_interrupted_run_is_given_up_for(league, reason):
    play(16)
    log = runs_of("L")[-1] / "games.jsonl"
    log.with_name("finished.json").unlink()
    log.write_bytes(kept := log.read_bytes().splitlines(keepends=True)[0])
    if reason == "a disqualification":
        invoke("league", "remove", "L", "ada")
    goal = 16 if reason == "a disqualification" else 14
    play(goal)
    assert log.read_bytes() == kept
    assert min(games_by_name().values()) >= goal
    invoke("verify", "L")


def test_no_run_is_played_on_a_wrong_secret_or_on_used_deals(league):
    record = Path("L/league.json").read_bytes()
    edit_json("L/league.json", lambda league: league["runs"].pop())
    assert "must not be used again" in invoke("league", "play", "L", "--games-per-bot", 12, expect=2).stderr
    write({"L/league.json": record, "L/secret.txt": "guess"})
    assert "does not match" in invoke("league", "play", "L", "--games-per-bot", 14, expect=2).stderr
    assert "does not match" in invoke("league", "close", "L", "--out", "site", expect=2).stderr


@pytest.mark.heavy
def test_feedback_never_overwrites_grades_or_other_files(league):
    assert "not an empty" in invoke("league", "feedback", "L", "--out", "entries", expect=2).stderr
    invoke("league", "feedback", "L", "--out", "f", "--analyse", 2)
    assert "better: " in "".join(
        Path("f", name, "decisions.txt").read_text() for name in ("ada", "bob", "cy")
    )
    with Path("f/grades.csv").open("a") as file:
        file.write("my own marks")
    assert "has been edited" in invoke("league", "feedback", "L", "--out", "f", expect=2).stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda league: league.update(format=99), "Upgrade Sphinx"),
        (lambda league: league.pop("commitment"), "is damaged"),
        (lambda league: league["entrants"][0].update(folder="../x"), "not a file name"),
        (lambda league: league["entrants"].pop(), "never added"),
        (lambda league: league["runs"].pop(0), "run 1 is missing"),
    ],
)
def test_a_damaged_record_is_refused_with_the_cause(league, change, cause):
    edit_json("L/league.json", change)
    assert cause in invoke("standings", "L", expect=2).stderr
