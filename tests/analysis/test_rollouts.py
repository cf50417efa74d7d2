"""Rollouts, and `sphinx analyse` on a code."""

import json
from statistics import mean, stdev

import numpy as np
import pytest

from bot_games import muddled
from in_process import invoke
from logged_runs import Player, log_run
from sphinx_cli.analysis import rollout, rollouts
from sphinx_cli.analysis.rollouts import roll_out_lines
from sphinx_cli.kit import Game, load_board
from support import ROOT

ALL = "red+orange+yellow+green+blue+purple"
LAST_MOVE = f"rounds 8 round 8 turn 2 at 0,74 hands -,{ALL} looked -,g1+g2 dice 3"
# Seat 2 is about to win, unless seat 1 steals from it.
THREAT = "at 73,75 hands red+orange,red+orange+yellow looked g1+g2+g3,g1+g2+g3 dice 3"
RACE = f"at 66,71 hands {ALL},{ALL} looked g1+g2,g1+e1 dice 2"
SMALL = ROOT / "tournaments" / "boards" / "small.toml"


def view_at(position):
    return Game.from_position(position).view()


def as_json(*args):
    return json.loads(invoke(*args, "--json").stdout)


def test_a_known_end_scores_its_exact_value():
    rolled = rollout(view_at(LAST_MOVE), 40, seed=1)
    assert list(rolled) == ["enter:3", "move:-3"]
    assert rolled["enter:3"].value == pytest.approx(5 / 8, abs=1e-4)
    assert rolled["move:-3"][:2] == (0.5, 0) and rolled["move:-3"].is_clearly_behind


@pytest.mark.heavy
def test_a_seed_repeats_a_rollout_on_any_number_of_cores():
    view, seen = view_at(RACE), []
    first = rollout(view, 40, seed="a", concurrency=1, progress=lambda *told: seen.append(told))
    assert rollout(view, 40, seed="a", concurrency=3) == first != rollout(view, 40, seed="b")
    assert seen == sorted(seen) and seen[-1] == (40, 40) and len(seen) > 1


@pytest.mark.heavy
def test_the_luck_that_is_subtracted_has_mean_zero_and_narrows_the_margin(monkeypatch):
    monkeypatch.setattr(rollouts, "_estimates", lambda results: results[:, 0])
    games = roll_out_lines(view_at(RACE), [["move:+2"]], 200, seed=1)
    luck = games["luck"].astype(float)
    assert abs(luck.mean()) < 3 * luck.std() / np.sqrt(len(luck))
    assert np.var(games["points"] - luck) < np.var(games["points"]) / 2


@pytest.mark.heavy
def test_the_margin_is_as_wide_as_the_results_of_other_seeds_spread():
    results = [roll_out_lines(view_at(RACE), [["move:+2"]], 32, seed)[0] for seed in range(16)]
    spread = 1.96 * stdev(result.value for result in results)
    assert spread / 1.4 < mean(result.margin for result in results) < spread * 3


def test_no_seat_plays_with_colours_that_it_has_not_seen():
    """Each seat gets one guess, in which seat 1 knows two guards and so has one chance in four."""
    line = f"rounds 1 at 74,0 hands {ALL},- looked g1+g2,g1+g2+g3+e1+e2 dice 3"
    assert rollout(view_at(line), 120, seed=1)["enter:3"].value == pytest.approx(5 / 8, abs=0.02)


def test_a_typed_wrong_guess_rules_out_its_colours():
    line = f"{LAST_MOVE} wrong g1:red+g2:orange+g3:green"
    assert rollout(view_at(line), 60, seed=1)["enter:3"].value == pytest.approx(2 / 3, abs=0.01)


@pytest.mark.heavy
@pytest.mark.parametrize(("players", "board"), [(3, load_board), (4, lambda: load_board(SMALL))])
def test_other_seats_and_boards(players, board):
    game, bot = Game(players, seed=3, board=board(), rounds=4), muddled("greedy", 0.2)
    while game.view().round < 3:
        game.apply(bot(game.view()))
    rolled = rollout(game.view(), 8, seed=1, also=game.legal[-1:])
    assert game.legal[-1] in rolled and len(rolled) >= 2
    assert all(0 <= result.value <= 1 and result.margin > 0 for result in rolled.values())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rollout(view_at(RACE), 0), "games must be from 1"),
        (lambda: rollout(view_at(RACE), 1, also=["pass"]), "not one of the view's legal"),
        (lambda: rollout(Game(seed=1).view(2), 1), "no action to choose"),
    ],
)
def test_a_wrong_call_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_code_and_its_position_line_are_judged_alike():
    typed = as_json("analyse", "--code", THREAT, "--rollout", 40, "--seed", 1)
    assert as_json("analyse", "--code", typed["code"], "--rollout", 40, "--seed", 1) == typed
    verdict, answers = typed["rollout"], typed["answers"]
    assert (verdict["best"], verdict["clear"]) == ("move:+3", True)
    assert answers["move:+3"]["rollout"] - answers["move:-3"]["rollout"] == pytest.approx(verdict["lead"])
    assert 0 < answers["move:+3"]["rollout_margin"] < 0.2
    shown = " ".join(invoke("analyse", "--code", THREAT, "--rollout", 40, "--seed", 1).stdout.split())
    assert "Why move:+3 beats move:-3: It steals" in shown and "that is beyond the margin" in shown


def test_a_run_has_its_worst_decisions_rolled_out_and_a_question_its_played_answer():
    run = log_run("run", {"steady": Player(), "shaky": Player(0.4)}, seed="a", games=2, max_rounds=7)
    flags = ["--rollout", 32, "--seed", 1]
    (worst,) = as_json("analyse", run, "--bot", "shaky", "--worst", 1, *flags)["bots"][0]["worst"]
    assert worst["confirmed"] and worst["rollout"] < worst["best"]["rollout"]
    question = as_json("analyse", run, worst["game"], "--question", worst["question"], *flags)
    assert question["code"] == worst["code"]
    assert question["answers"][worst["action"]]["rollout"] == worst["rollout"]
    assert (
        as_json("analyse", "--code", worst["code"])["answers"][worst["action"]]["chance"] == worst["chance"]
    )


def test_a_code_of_another_board_needs_that_board():
    code = Game(seed=1, board=load_board(SMALL)).view().code()
    assert "--board" in (refusal := invoke("analyse", "--code", code, expect=2).stderr)
    assert "another board" in refusal
    assert as_json("analyse", "--code", code, "--board", SMALL)["code"] == code


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name the folder"),
        (["--code", ""], "not a code"),
        (["--code", "sx1-udatc-abs3buc7uaaaha"], "damaged"),
        (["--code", "at 3,4"], "A roll is due"),
        (["--code", "at 3,4 dize 2"], "dize"),
        (["--code", "at", "3,4"], "in quotes"),
        (["--code", THREAT, "--seed", 1], "Add --rollout"),
        (["--code", THREAT, "--rollout", 0], "--rollout"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    assert message in invoke("analyse", *arguments, expect=2).stderr
