"""The bots' own tree of moves must agree with the rules."""

import pytest

from bot_games import DICE, muddled, odd_board, play
from sphinx_cli.game.view import state_of
from sphinx_cli.kit import load_board
from sphinx_cli.opponents.turn_tree import End, TooManyWays, TurnTree, node_of

BOARDS = [load_board(), *(odd_board(seed, 4 + seed % 3, die) for seed, die in enumerate(DICE))]


def views_of_a_game(board, players):
    views = []

    def watched(view):
        if not view.legal[0].startswith("guess"):
            views.append(view)
        return muddled("greedy")(view)

    play([watched] * players, seed=players, board=board, rounds=8)
    return views


def end_of(state, seat):
    places = [(square, hand) for square, hand in zip(state.at, state.hands, strict=True)]
    return End(*places.pop(seat - 1), tuple(places))


def ends_by_the_rules(state, seat):
    if not state.legal or state.legal[0].startswith("guess"):
        return {end_of(state, seat)}
    ends = set()
    for action in state.legal:
        if not action.startswith(("peek", "swap")) or action == "swap:g1:e1":
            after = state.copy()
            after.apply(action)
            ends |= ends_by_the_rules(after, seat)
    return ends


@pytest.mark.parametrize("board", BOARDS, ids=lambda board: f"{board.size}-{board.special_die}")
@pytest.mark.parametrize("players", [2, 4])
def test_the_tree_has_exactly_the_ends_that_the_rules_allow_and_a_legal_path_to_each(board, players):
    views = views_of_a_game(board, players)[::7]
    assert views
    for view in views:
        state = state_of(view, view.arrangements()[0])
        tree = TurnTree(board, node_of(view), curious=False, limit=10**6)
        assert set(tree.goals) == ends_by_the_rules(state, view.seat)
        curious = TurnTree(board, node_of(view), curious=True, limit=10**6)
        assert {goal for goal in curious.goals if isinstance(goal, End)} == set(tree.goals)
        for number, end in list(enumerate(tree.goals))[::5]:
            after = state.copy()
            for action in tree.path_to(number):
                if action == "pass" and "snakes" in after.dice:
                    after.apply("swap:g1:e1")
                after.apply(action)
            assert end_of(after, view.seat) == end


def test_a_turn_beyond_the_limit_is_given_up():
    view = views_of_a_game(load_board(), 2)[0]
    with pytest.raises(TooManyWays):
        TurnTree(view.board, node_of(view), curious=True, limit=2)
