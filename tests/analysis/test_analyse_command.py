"""`sphinx analyse` and `sphinx ask`, and what is kept beside the log."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from in_process import invoke
from logged_runs import Absentee, Player, Quitter, log_run
from sphinx_cli.analysis import cache
from sphinx_cli.analysis.luck import store as luck_store
from sphinx_cli.analysis.luck.events import game_luck
from sphinx_cli.analysis.model import DECISION_KINDS
from sphinx_cli.records.folder import RunFolder
from support import ROOT, logged_games, sphinx

SAMPLES = ROOT / "tests" / "samples"


def as_json(*args):
    return json.loads(invoke(*args, "--json").stdout)


def by_name(result, key="bots"):
    return {bot["name"]: bot for bot in result[key]}


def refuse(*_):
    pytest.fail("this was worked out again")


@pytest.fixture
def run():
    return log_run("run", {"steady": Player(), "shaky": Player(0.3)}, seed="a", games=4, max_rounds=10)


@pytest.mark.heavy
def test_the_figures_of_a_run_are_the_means_of_its_games(run):
    bots = by_name(as_json("analyse", run, "--worst", 2))
    steady, shaky = bots["steady"], bots["shaky"]
    assert steady["agreement"] > shaky["agreement"]
    games = [as_json("analyse", run, game) for game in (1, 2, 3, 4)]
    stored = [game_luck(RunFolder(run).run, game) for game in logged_games(run)]
    for bot in (steady, shaky):
        seats = [(game, game["seats"].index(bot["name"])) for game in games]
        losses = [d["loss"] for game, seat in seats for d in game["decisions"] if d["seat"] == seat + 1]
        luck = sum(event["luck"][seat] for game, seat in seats for event in game["chance_events"])
        assert bot["loss_per_game"] == pytest.approx(sum(losses) / 4, abs=1e-4)
        assert bot["luck_per_game"] == pytest.approx(luck / 4, abs=1e-4)
        adjusting = sum(by_seat[seat] for by_seat, (_, seat) in zip(stored, seats, strict=True))
        assert luck == pytest.approx(adjusting, abs=1e-4)
        assert tuple(bot["by_kind"]) == DECISION_KINDS
        assert sum(kind["decisions"] for kind in bot["by_kind"].values()) == len(losses)
        assert [worst["loss"] for worst in bot["worst"]] == sorted(losses, reverse=True)[:2]
    assert as_json("analyse", run, "--worst", 2, "--bot", "shaky")["bots"] == [shaky]


def test_a_game_shows_its_graph_its_luck_and_the_better_lines(run):
    shown = invoke("analyse", run, 1).stdout
    for part in ("100% |", "Round 1, steady rolls", "luck ", "better: ", "sphinx ask run 1 ", "flatters"):
        assert part in shown


@pytest.mark.heavy
def test_a_run_of_the_first_release_is_analysed_and_adjusted_and_its_log_is_untouched():
    run = shutil.copytree(SAMPLES / "format-1-four-seats", "old")
    before = invoke("standings", run, "--json").stdout
    result = json.loads(sphinx("analyse", run, "--json", "-j", 2).stdout)
    assert result["games"] == 4 and result["bots"][0]["name"] == "master"
    assert min(result["bots"], key=lambda bot: bot["agreement"])["name"] == "random"
    assert as_json("standings", run, "--luck-adjusted")["luck_adjusted"]
    assert invoke("standings", run, "--json").stdout == before
    assert Path(run, "games.jsonl").read_bytes() == (SAMPLES / "format-1-four-seats/games.jsonl").read_bytes()


@pytest.mark.parametrize("players", [2, 3, 4])
def test_forfeits_and_draws(players):
    seats = {"plain": Player(), "quits": Quitter(), "absent": Absentee(), "other": Player()}
    run = log_run("run", dict(list(seats.items())[:players]), players=players, games=players, max_rounds=2)
    bots = by_name(as_json("analyse", run))
    assert (len(bots), bots["quits"]["decisions"], bots["quits"]["agreement"]) == (players, 0, None)
    assert sum(bot["luck_per_game"] for bot in bots.values()) == pytest.approx(0, abs=1e-4)
    shown = invoke("analyse", run, 1).stdout
    assert "quits forfeits: resign" in shown and ("a draw" if players == 4 else "plain wins") in shown


def test_a_league_is_analysed_by_the_names_of_its_games():
    league = shutil.copytree(SAMPLES / "league-1" / "published", "league")
    (bot,) = as_json("analyse", league, "--bot", "Bob")["bots"]
    worst = bot["worst"][0]
    assert (
        as_json("analyse", league, worst["game"], "--question", worst["question"])["played"]
        == worst["action"]
    )


def test_results_are_cached_and_a_damaged_entry_is_only_worked_out_again(run, monkeypatch):
    first = as_json("analyse", run, "-j", 1)
    lines = (run / "analysis.jsonl").read_bytes().splitlines(keepends=True)
    (run / "analysis.jsonl").write_bytes(b"\xff\n" + b"".join(lines[:2]) + lines[2][:200])
    assert as_json("analyse", run, "-j", 3) == first
    monkeypatch.setattr(cache, "analyse_game", refuse)
    assert as_json("analyse", run) == first


def test_a_folder_that_cannot_be_written_to_is_cached_elsewhere(run, monkeypatch):
    # Permissions do not stop root, but a folder in a file's place does.
    for name in ("analysis.jsonl", "luck.jsonl"):
        (run / name).mkdir()
    files = sorted(run.rglob("*"))
    run.chmod(0o555)
    first = as_json("analyse", run), as_json("standings", run, "--luck-adjusted")
    monkeypatch.setattr(cache, "analyse_game", refuse)
    monkeypatch.setattr(luck_store, "game_luck", refuse)
    assert (as_json("analyse", run), as_json("standings", run, "--luck-adjusted")) == first
    assert sorted(run.rglob("*")) == files
    run.chmod(0o755)


@pytest.mark.heavy
def test_an_upgrade_keeps_stored_luck_and_renews_analyses(run, monkeypatch):
    before = as_json("standings", run, "--luck-adjusted")
    invoke("analyse", run, 1)
    for module in (luck_store, cache):
        monkeypatch.setattr(module, "LUCK_VERSION", 99)
    monkeypatch.setattr(luck_store, "game_luck", refuse)
    assert as_json("standings", run, "--luck-adjusted") == before
    invoke("analyse", run, 1)
    assert (run / "analysis.jsonl").read_text().count("\n") == 2


@pytest.mark.heavy
def test_the_printed_command_asks_the_bot_as_it_is_now():
    invoke("new-bot", folder := Path("my bot"))
    invoke(
        "match", f"mine={folder}", "greedy", "--games", 2, "--seed", 1, "--max-rounds", 5, "--out", "a run"
    )
    worst = by_name(as_json("analyse", "a run"))["mine"]["worst"][0]
    ask = shlex.split(worst["ask"])[1:]
    again = as_json(*ask)
    assert (again["action"], again["played"]) == (worst["action"], worst["action"])
    assert again["loss"] == pytest.approx(worst["loss"], abs=1e-5)
    assert "master answers" in (shown := invoke(*ask, "master").stdout) and "<- then" in shown
    assert as_json(*ask, "master")["loss"] < 0.002
    (folder / "bot.py").write_text("raise SystemExit(3)")
    assert "mine" in invoke(*ask, expect=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyse", "nowhere"], "does not exist"),
        (["analyse", "run", "9"], "9"),
        (["analyse", "run", "--question", "1"], "--question needs a game"),
        (["analyse", "run", "1", "--question", "999"], "no question 999. Use 1 to"),
        (["analyse", "run", "--bot", "stedy"], "steady"),
        (["ask", "run", "1", "0", "master"], "no question 0"),
        (["ask", "run", "1", "1"], "Name a bot to ask"),
    ],
)
def test_bad_input_is_explained(run, arguments, message):
    assert message in invoke(*arguments, expect=2).stderr


def test_a_game_that_breaks_the_rules_is_named(run):
    games = logged_games(run)
    games[1]["turns"][0]["plays"][0][0] = "move:+77"
    (run / "games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
    for command in (["analyse", run], ["analyse", run, 2], ["standings", run, "--luck-adjusted"]):
        assert "move:+77 is not legal" in invoke(*command, expect=1).stderr
