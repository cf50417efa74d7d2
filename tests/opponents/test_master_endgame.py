"""The worked-out last turn, against brute force through the referee's rules."""

import random
from collections import Counter

import pytest

from sphinx_cli.game.pieces import COLOURS, SLOTS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import view_of
from sphinx_cli.kit import Game, load_board
from sphinx_cli.opponents.master import advice
from sphinx_cli.opponents.master.model import model_of
from sphinx_cli.opponents.master.player import Player
from sphinx_cli.opponents.master.settings import settings_of


def can_win(state, seen):
    """Whether the seat to act, which knows every colour, can win in this turn."""
    if state.over or not state.legal:
        return state.winner is not None
    key = tuple(state.at), tuple(state.hands), state.sphinxes[:3], state.dice, state.to, state.legal
    if key in seen:
        return False
    seen.add(key)
    for action in state.legal:
        if not action.startswith("peek"):
            twin = state.copy()
            twin.apply(action)
            if can_win(twin, seen):
                return True
    return False


@pytest.mark.parametrize("players", [2, 3])
def test_the_chance_to_win_in_the_next_turn_is_that_of_the_rules(players):
    board, rng = load_board(), random.Random(players)
    player, chances = Player(model_of(board), settings_of().changed(samples=0)), []
    for _ in range(4):
        # The last seat has only a swap left, and then seat 1 rolls.
        at = rng.sample(range(58, 76), players)
        hands = [rng.sample(COLOURS, 4) for _ in at]
        state = State.position(
            board, at=at, hands=hands, looked=[SLOTS] * players, seat=players, dice=("snakes",)
        )
        chances.append(player.prospects(view_of(state, players), ["swap:g3:e1"])[0].next_turn)
        state.apply("swap:g3:e1")
        wins = 0
        for roll, ways in Counter((*sorted(roll[:2]), roll[2]) for roll in board.rolls).items():
            rolled = state.copy()
            rolled.roll(roll)
            wins += ways * can_win(rolled, set())
        assert chances[-1] == pytest.approx(wins / len(board.rolls), abs=1e-5)
    assert any(0 < chance < 1 for chance in chances)


@pytest.mark.parametrize(("square", "points"), [(76, 0), (20, 1 / 2)])
def test_in_the_last_round_a_certain_loss_or_draw_is_exact(square, points):
    hands = "hands -," + "+".join(COLOURS)
    position = f"rounds 8 round 8 turn 1 at 1,{square} {hands} looked -,g1+g2+g3 phase move dice 1"
    lines = advice.action_lines(Game.from_position(position).view())
    assert [line.chance for line in lines.values()] == pytest.approx([points] * 2, abs=1e-6)


def test_on_the_last_move_a_draw_is_exact_and_a_free_guess_is_taken():
    hand = "+".join(COLOURS)
    game = Game.from_position(
        f"rounds 8 round 8 turn 2 at 0,74 hands -,{hand} looked -,g1+g2 phase move dice 3"
    )
    values = {action: line.chance for action, line in advice.action_lines(game.view()).items()}
    assert values == pytest.approx({"move:-3": 1 / 2, "enter:3": 1 / 4 + 3 / 4 / 2}, abs=1e-6)
    assert Player(model_of(load_board()), settings_of()).choose(game.view()) == (
        "enter:3",
        pytest.approx(5 / 8),
    )
