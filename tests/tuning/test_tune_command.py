"""`sphinx tune` with real bots."""

import json
import shlex
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

from in_process import invoke
from mocks import MOCK, cut_log, write
from planted_bot import distance
from support import ROOT, logged_games

PLANTED = ROOT / "tests/support/planted_bot.py"
BOT = "planted=" + shlex.join([sys.executable, str(PLANTED)])
PARAMETERS = ["--param", "Alpha", "--param", "Beta", "--param", "Gamma"]


def as_json(*args):
    return json.loads(invoke(*args, "--json").stdout)


@pytest.mark.heavy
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


@pytest.mark.heavy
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


@pytest.mark.parametrize("sample", ["tuning-1", "tuning-2"])
def test_a_tuning_of_each_format_is_read(sample):
    shutil.copytree(ROOT / "tests/samples" / sample / "tuning", "tuning")
    expected = json.loads((ROOT / "tests/samples" / sample / "result.json").read_text())
    result = as_json("resume", "tuning")
    assert (result["best"], result["games"]) == (expected["best"], expected["games"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--param", "Depth"], "no such option"), (["--param", "level", "--games", 0], "games")],
)
def test_bad_input_leaves_no_folder(flags, message):
    assert message in invoke("tune", "master", *flags, "--out", "tuning", expect=2).stderr
    assert not Path("tuning").exists()


def test_values_that_measured_worse_have_a_negative_lead_and_no_flags():
    shutil.copytree(ROOT / "tests/samples/tuning-1/tuning", "tuning")
    games = logged_games("tuning/check")
    for game in games:
        game["luck"]["points"] = [0.3 if name == "tuned" else -0.3 for name in game["seats"]]
    Path("tuning/check/games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
    result = as_json("resume", "tuning")
    assert result["check"]["low"] < result["check"]["elo"] < min(result["check"]["high"], 0)
    assert result["flags"] == []
    assert "--option" not in invoke("resume", "tuning").stdout


@pytest.mark.heavy
def test_a_tuning_from_a_file_is_extended_from_its_copy_and_draws_its_path():
    write(
        {"ada/bot.py": PLANTED.read_text(), "ada/bot.toml": f"run = {json.dumps([sys.executable, 'bot.py'])}"}
    )
    write({"params.txt": "# the weights\nalpha = 0..1\n\nBeta = [10, 90]  # as in TOML\n"})
    flags = ["--games", 2, "--seed", 1, "--max-rounds", 1, "--no-luck-adjusted", "-j", 1, "--out", "tuning"]
    first = as_json("tune", "ada", "--params", "params.txt", "--param", "Alpha=0..0.5", *flags)
    assert first["ranges"] == {"Alpha": [0, 0.5], "Beta": [10, 90]}
    shutil.rmtree("ada")
    longer = as_json("resume", "tuning", "--games", 4)
    assert (longer["games"], longer["path"]["Beta"][:-1]) == (4, first["path"]["Beta"])
    assert "90 │" in invoke("resume", "tuning").stdout
    assert "has 4 already" in invoke("resume", "tuning", "--games", 2, expect=2).stderr


def test_a_tuning_stops_when_the_bot_only_forfeits():
    declare = "print('option name Depth type spin default 1 min 0 max 9', flush=True)\n"
    write({"ada.py": declare + MOCK.read_text()})
    flags = ["--param", "Depth", "--no-luck-adjusted", "-j", 1, "--out", "tuning"]
    done = invoke("tune", "ada.py resign", *flags, expect=1)
    assert ("ada only forfeits" in done.stderr, done.stdout) == (True, "")
    assert len(logged_games("tuning/steps/1")) < 10


def test_an_option_past_the_limit_is_explained():
    declare = "for n in range(300): print(f'option name O{n} type spin default 1 min 0 max 9', flush=True)\n"
    write({"ada.py": declare + MOCK.read_text()})
    assert "first 256 options" in invoke("tune", "ada.py", "--param", "O299", expect=2).stderr
