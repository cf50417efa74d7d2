"""`sphinx tune` with real bots."""

import json
import shlex
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

from in_process import invoke
from mocks import cut_log
from planted_bot import distance
from support import ROOT, logged_games

BOT = "planted=" + shlex.join([sys.executable, str(ROOT / "tests/support/planted_bot.py")])
PARAMETERS = ["--param", "Alpha", "--param", "Beta", "--param", "Gamma"]


def as_json(*args):
    return json.loads(invoke(*args, "--json").stdout)


def test_a_planted_optimum_in_three_parameters_is_approached_and_the_gain_is_shown():
    flags = ["--games", 96, "--check-games", 60, "--seed", 1, "--max-rounds", 20, "--no-luck-adjusted"]
    result = as_json("tune", BOT, *PARAMETERS, *flags, "-j", 1, "--out", "tuning")
    assert result["start"] == {"Alpha": 0.2, "Beta": 80, "Gamma": 0}
    assert distance(result["best"]) < distance(result["start"]) / 3
    assert isinstance(result["best"]["Beta"], int)
    assert (result["verdict"], result["check"]["games"]) == ("better", 60)
    assert sum(len(logged_games(step)) for step in Path("tuning/steps").iterdir()) == 96
    invoke("match", BOT, "greedy", *result["flags"], "--games", 2, "--out", "pasted")
    options = json.loads(Path("pasted/run.json").read_text())["bots"][0]["options"]
    assert {name: float(value) for name, value in options.items()} == result["best"]


def test_a_tuning_against_an_opponent_is_luck_adjusted_and_depends_on_neither_j_nor_a_resume():
    command = ["tune", BOT, "--param", "Alpha", "--option", "planted.Alpha=0.5", "--opponent", "greedy"]
    command += ["--games", 8, "--check-games", 2, "--seed", 1, "--max-rounds", 3, "--out", "tuning"]
    whole = as_json(*command, "-j", 1)
    assert whole["luck_adjusted"] and whole["best"] != whole["start"] == {"Alpha": 0.5}
    games = logged_games("tuning/steps/1")
    assert all("luck" in game for game in games)
    assert Counter(game["seats"].index("greedy") for game in games if "planted+" in game["seats"]) == {
        0: 1,
        1: 1,
    }
    shutil.rmtree("tuning/check")
    cut_log("tuning/steps/2", 1)
    assert as_json("resume", "tuning", "-j", 2) == whole
    assert "--option planted.Alpha=" in invoke(*command).stdout
    assert "already holds another tuning" in invoke(*command, "--games", 16, expect=2).stderr
    Path("tuning/tune.json").write_text("{")
    assert "is damaged" in invoke("resume", "tuning", expect=2).stderr


def test_a_tuning_of_this_format_is_read():
    shutil.copytree(ROOT / "tests/samples/tuning-1/tuning", "tuning")
    expected = json.loads((ROOT / "tests/samples/tuning-1/result.json").read_text())
    result = as_json("resume", "tuning")
    assert (result["best"], result["games"]) == (expected["best"], expected["games"])


def test_values_that_lose_the_final_match_have_a_negative_lead():
    shutil.copytree(ROOT / "tests/samples/tuning-1/tuning", "tuning")
    games = logged_games("tuning/check")
    for game in games:
        game["luck"]["points"] = [0.3 if name == "tuned" else -0.3 for name in game["seats"]]
    Path("tuning/check/games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
    check = as_json("resume", "tuning")["check"]
    assert check["low"] < check["elo"] < min(check["high"], 0)


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--param", "Depth"], "no such option"), (["--param", "level", "--games", 0], "games")],
)
def test_bad_input_leaves_no_folder(flags, message):
    assert message in invoke("tune", "master", *flags, "--out", "tuning", expect=2).stderr
    assert not Path("tuning").exists()
