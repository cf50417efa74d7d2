"""The reasons for a turn and a seat's odds, against values that follow from the rules."""

import re
from random import Random

import pytest

from bot_games import muddled
from sphinx_cli.analysis.evaluation import action_lines
from sphinx_cli.analysis.odds import clues, colour_chances
from sphinx_cli.analysis.reasons import differ_trivially, ending_of, reasons_for
from sphinx_cli.kit import Game
from sphinx_cli.narration.reasons import odds_evidence, why
from sphinx_cli.opponents.builtin import builtin_choose

NAMES = ["Ann", "Bob", "Cy", "Di"]
SPHINXES = "sphinxes red,orange,yellow,green,blue,purple"


def game_at(text):
    return Game.from_position(f"position {text} {SPHINXES}", auto_roll=False)


def reasons(view, better, worse):
    return {r.kind: r for r in reasons_for(view, ending_of(view, better), ending_of(view, worse))}


def test_a_steal_stops_a_threat():
    view = game_at("at 72,74 hands -,red+orange+yellow looked -,g1+g2+g3 dice 4").view()
    better, worse = ["move:+4", "steal:red"], ["move:+4", "skip"]
    assert reasons(view, better, worse)["delay"].seat == 2
    assert why(view, better, worse, NAMES).startswith("It steals red, and then Bob")
    assert not reasons(view, worse, better)


def test_a_guess_is_given_its_chance():
    view = game_at("at 76,0 hands red+orange+yellow,- looked g1+g2,- dice 2").view()
    guess = ["enter:2", "guess:red:orange:yellow"]
    assert why(view, guess, ["move:-2"], NAMES) == "It guesses now, and is right 25% of the time."
    assert "a guess that is right 25% of the time" in why(view, ["move:-2"], guess, NAMES)
    sure = game_at("at 76,0 hands red+orange+yellow,- looked g1+g2+g3,- dice 2").view()
    assert why(sure, guess, ["move:-2"], NAMES) == "It wins at once."


def test_the_risk_of_a_steal_is_the_share_of_rolls_that_allow_one():
    def can_steal(game):
        return game.turn == 2 and any(
            action.startswith("steal") or can_steal(after(game, action))
            for action in game.legal
            if not action.startswith(("take", "peek")) and (":g" not in action or action == "swap:g1:e1")
        )

    def after(game, action=None, roll=None):
        twin = game.copy()
        twin.apply(action) if action else twin.roll(roll)
        return twin

    game = game_at("at 19,7 hands red,- looked g1,- dice 2 peeked yes")
    reason = reasons(game.view(), ["move:+2"], ["move:-2"])["steal"]
    for action, share in (("move:+2", reason.better), ("move:-2", reason.worse)):
        moved = after(game, action)
        while moved.legal:
            moved.apply("skip")
        rolls = moved.chance_outcomes()
        assert share == pytest.approx(sum(p for roll, p in rolls if can_steal(after(moved, roll=roll))))
    assert reason.subject == "red"


def test_the_order_of_the_dice_is_trivial_but_another_square_is_not():
    view = game_at("at 0,70 dice 1,1,2").view()
    line = ["move:+1", "move:+1", "move:-2"]
    assert differ_trivially(view, line, ["move:+2", "move:-1", "move:-1"])
    assert not differ_trivially(view, line, ["move:+1", "move:-1", "move:+2"])


@pytest.mark.parametrize("players", [2, 3, 4])
def test_any_two_answers_of_an_odd_game_can_be_compared(players):
    game, bot, rng, told = Game(players, seed=players, rounds=4), muddled("planner"), Random(1), set()
    while not game.over:
        view = game.view()
        if rng.random() < 0.3:
            lines = action_lines(view)
            best = max(lines.values(), key=lambda line: line.chance)
            told.add(why(view, best.actions, [rng.choice(view.legal)], NAMES, you=True))
        game.apply(bot(view))
    assert len(told) > 3 and not re.search(r"you's|you (needs|has)|None|nan", " ".join(told))


def test_odds_keep_what_was_seen_and_a_clue_tells_what_the_opponent_did():
    master, found = builtin_choose("master"), 0
    for seed in range(8):
        game = Game(seed=seed)
        while not game.over and (view := game.view()).round < 4:
            game.apply(master(view))
        chances = colour_chances(view)
        assert [sum(slot.values()) for slot in chances] == pytest.approx([1] * 6, abs=1e-4)
        assert all(slot[colour] > 0.9999 for slot, colour in zip(chances, view.known, strict=True) if colour)
        for clue, sentence in zip(clues(view), odds_evidence(view, NAMES), strict=False):
            found += 1
            assert clue.seat != view.seat and clue.after > clue.before and view.known[clue.slot] is None
            assert ("play", clue.seat, f"peek:{clue.looked_as}") in view.events or "looked" not in sentence
            assert f"ound {clue.round} " in sentence and f"{clue.after:.0%}" in sentence
    assert found >= 3


def test_without_a_past_the_odds_are_even_and_have_no_evidence():
    view = game_at("at 5,9 looked g1,g2 dice 2").view()
    assert colour_chances(view)[1]["blue"] == pytest.approx(0.2)
    assert odds_evidence(view, NAMES) == ["No turn of an opponent clearly points to a colour."]


def test_a_colour_that_was_seen_is_certain_whatever_has_been_inferred():
    game, seen = Game(seed=3), 0
    while not game.over:
        view = game.view()
        for colour, chances in zip(view.known, colour_chances(view), strict=True):
            seen += colour is not None
            assert colour is None or chances[colour] == 1
        game.apply(builtin_choose("planner")(view))
    assert seen
