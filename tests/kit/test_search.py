"""What the kit gives a bot that searches: playouts, the ends of a turn, chance, and positions as text."""

import copy
import pickle
from collections import Counter
from random import Random

import pytest

from sphinx_cli.game.events import visible_to
from sphinx_cli.kit import COLOURS, Game, IllegalAction, Phase, load_board, turn_ends
from support import ROOT

SMALL = load_board(ROOT / "protocol/transcripts/small.toml")


def test_playouts_repeat_with_a_seed_and_leave_the_game_alone():
    game = Game(3, seed=1, board=SMALL, rounds=30)
    before, result = game.view(), game.playouts(500, seed=4)
    assert len(result.wins) == 3 and sum(result.wins) + result.draws == 500 and min(result.wins) > 0
    assert result == game.playouts(500, seed="4") != game.playouts(500, seed=5)
    assert game.playouts(500) != game.playouts(500) and game.view() == before
    assert game.playouts(0).choices == 0


def test_playouts_match_random_games_of_the_reference():
    start = "at 19,17 hands red+orange+yellow,blue+green rounds 2 dice 2,5,3"
    rng, winners, choices, games = Random(1), Counter(), 0, 2000
    for seed in range(games):
        game = Game.from_position(start, board=SMALL, seed=seed)
        while not game.over:
            game.apply(rng.choice(game.legal))
            choices += 1
        winners[game.winner] += 1
    result = Game.from_position(start, board=SMALL).playouts(20 * games, seed=1)
    assert result.choices / 20 == pytest.approx(choices, rel=0.02)
    assert result.wins[0] / 20 == pytest.approx(winners[1], abs=3.5 * winners[1] ** 0.5) and winners[1] > 10


def test_playouts_of_a_finished_game_count_its_result():
    game = Game.from_position("at 0,77 hands -,red+orange+yellow turn 2 phase guess")
    assert game.playouts(600, seed=1).wins[1] > 70  # one order in six is right
    game.apply("guess:red:orange:yellow")
    for finished in (game, Game.from_position(game.position())):
        result = finished.playouts(7)
        assert (result.wins, result.draws, result.choices) == ((0, 7), 0, 0)


def test_every_end_of_a_turn_is_where_its_actions_lead():
    start = "at 20,24,12 hands red,blue+green,purple looked g1+e2,g3,- dice 3,5,snakes"
    view = Game.from_position(start).view()
    ends = turn_ends(view)
    assert len({(end.at, end.hands, end.known, end.looked) for end in ends}) > 250
    for end in ends[::7]:
        game = Game.from_position(start, auto_roll=False)
        played = []
        while game.legal:
            played += [event[2] for event in game.apply(end.actions[len(played)]) if event[0] == "play"]
        after = game.view(1)
        assert tuple(played) == end.actions
        assert (after.at, after.hands, after.looked[0]) == (end.at, end.hands, end.looked)
        assert (after.square, after.hand) == (end.square, end.hand)
        assert end.known == tuple(colour if colour in view.known else None for colour in after.known)
    few = turn_ends(view, peeks=[], swaps=["swap:g2:e3"])
    assert {(end.at, end.hands) for end in few} == {(end.at, end.hands) for end in ends}
    assert {a for end in few for a in end.actions if a.startswith(("peek", "swap"))} == {"swap:g2:e3"}


def test_a_turn_ends_before_a_guess():
    game = Game.from_position("at 75,0 hands red+blue+green,- dice 6,6")
    (entered,) = [end for end in turn_ends(game.view()) if end.square == 77]
    game.apply(*entered.actions)
    assert game.phase is Phase.GUESS and turn_ends(game.view()) == []


def test_chance_can_be_seen_and_set():
    game = Game(seed=3, sphinxes=COLOURS[::-1], auto_roll=False)
    outcomes = dict(game.chance_outcomes())
    assert (game.phase, game.legal, game.sphinxes[0]) == (Phase.ROLL, (), "purple")
    assert len(outcomes) == 105 and sum(outcomes.values()) == pytest.approx(1)
    assert outcomes[1, 2, "snakes"] == 4 * outcomes[1, 1, 1]
    assert game.copy().roll()[0] == Game(seed=3).view().events[0]
    with pytest.raises(ValueError, match="dice must be"):
        game.roll((1, 2, 5))
    assert game.roll((6, 2, "snakes")) == [("roll", 1, 6, 2, "snakes")] and game.chance_outcomes() == []
    with pytest.raises(IllegalAction):
        game.roll()
    while game.legal:
        game.apply(game.legal[0])
    game.auto_roll = True
    assert (game.turn, game.phase) == (2, Phase.MOVE)
    assert Game.sample(game.view(), Random(1), sphinxes=COLOURS).sphinxes == COLOURS


def test_a_view_keeps_the_events_of_its_own_moment_and_no_secret():
    game, rng = Game(3, seed=2, board=SMALL, rounds=10), Random(2)
    events, taken = list(game.view().events), []
    while not game.over:
        seat = rng.randint(1, 3)
        taken.append((game.view(seat), [event for event in events if visible_to(seat, event)]))
        game = game.copy() if rng.random() < 0.1 else game
        events += game.apply(rng.choice(game.legal))
    assert taken[-1][1] != events[: len(taken[-1][1])]
    for view, expected in taken:
        first_number = view.rng().random()
        for same in (pickle.loads(pickle.dumps(view)), copy.copy(view), view):
            assert same.events == tuple(expected) and same == view and hash(same) == hash(view)
            assert same.rng().random() == first_number
