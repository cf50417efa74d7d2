"""The judge agrees with itself, in the positions of weak, odd and strong players."""

from collections import defaultdict

import pytest

from bot_games import muddled, odd_board
from sphinx_cli.analysis import evaluate
from sphinx_cli.analysis.evaluation import belief
from sphinx_cli.game.pieces import ARRANGEMENTS, GUARDS, SLOTS
from sphinx_cli.game.view import state_of, view_of
from sphinx_cli.kit import Game, load_board
from sphinx_cli.opponents.builtin import builtin_choose
from support import ROOT

TOLERANCE = 0.02
BOARDS = {
    "classic": load_board,
    "small": lambda: load_board(ROOT / "tournaments" / "boards" / "small.toml"),
    "odd": lambda: odd_board(2, 5, [2, 7, "snakes"]),
}


BOTS = {
    "weak": muddled("greedy", 0.3),
    "odd": lambda view: view.legal[-1] if view.round % 3 == 0 else builtin_choose("planner")(view),
    "strong": builtin_choose("master"),
}


def heavy(*values):
    return pytest.param(*values, marks=pytest.mark.heavy)


def asked_views(board, bots, seed, rounds):
    game = Game(len(bots), seed=seed, board=BOARDS[board](), rounds=rounds)
    while not game.over:
        yield game.view()
        game.apply(BOTS[bots[game.turn - 1]](game.view()))


def value_one_step_later(view, action):
    """The mean over what the action may show. None if it leaves the seat no further question in this turn."""
    kind, _, rest = action.partition(":")
    slots = [SLOTS.index(rest)] if kind == "peek" else range(len(GUARDS)) if kind == "guess" else []
    outcomes = defaultdict(list)
    believed = zip(ARRANGEMENTS, belief(view), strict=True) if slots else [(view.arrangements()[0], 1)]
    for sphinxes, chance in believed:
        if chance:
            outcomes[tuple(sphinxes[slot] for slot in slots)].append((sphinxes, chance))
    mean = 0
    for ways in outcomes.values():
        state = state_of(view, ways[0][0])
        state.apply(action)
        while len(state.legal) == 1 and not state.legal[0].startswith("guess"):
            state.apply(*state.legal)
        if state.over:
            playing = sum(square is not None for square in view.at)
            value = 1 / playing if state.winner is None else state.winner == view.seat
        elif state.legal:
            value = max(evaluate(view_of(state, view.seat, [*view.events, *state.events])).values())
        else:
            return None
        mean += value * sum(chance for _, chance in ways)
    return mean


@pytest.mark.parametrize(
    ("board", "bots", "rounds"),
    [
        ("classic", ["weak", "strong"], 9),
        ("small", ["odd", "weak", "strong"], 2),
        heavy("classic", ["odd", "odd"], 8),
        heavy("classic", ["strong", "odd", "weak"], 5),
        heavy("classic", ["weak", "odd", "strong", "weak"], 3),
        heavy("small", ["strong", "strong"], 4),
        heavy("odd", ["odd", "weak"], 4),
    ],
)
def test_a_value_is_the_mean_of_the_values_one_step_later(board, bots, rounds):
    looks = others = 0
    for view in asked_views(board, bots, f"{board} {len(bots)}", rounds):
        values = evaluate(view)
        for action in view.rng().sample(view.legal, 2):
            if (later := value_one_step_later(view, action)) is not None:
                assert values[action] == pytest.approx(later, abs=TOLERANCE), (view.code(), action)
                looks += action.startswith("peek")
                others += not action.startswith("peek")
    assert looks and others > 10


@pytest.mark.parametrize("board", ["classic", "small", heavy("odd")])
@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_known_end_has_its_exact_value(board, players):
    """In the last turn of a game, a seat that cannot win has just its share of the draw."""
    views = [view for view in asked_views(board, ["weak"] * players, players, 1) if view.seat == players]
    assert views
    for view in views:
        values = evaluate(view)
        assert min(values.values()) >= 1 / players - 1e-5
        if len(view.hand) + sum(die != "snakes" for die in view.dice) + (view.to is not None) < len(GUARDS):
            assert list(values.values()) == pytest.approx([1 / players] * len(values), abs=1e-5)


@pytest.mark.parametrize(("at", "players"), [("0,74", 2), ("0,5,74", 3), ("0,-,5,74", 3), ("0,3,5,74", 4)])
def test_a_free_guess_on_the_last_move_is_worth_its_chance_and_else_a_draw(at, players):
    others = "-," * (seats := at.count(","))
    hand = "red+orange+yellow+green+blue+purple"
    line = f"rounds 8 round 8 turn {seats + 1} at {at} hands {others}{hand} looked {others}g1+g2 dice 3"
    values = evaluate(Game.from_position(line).view())
    assert values == pytest.approx({"move:-3": 1 / players, "enter:3": 1 / 4 + 3 / 4 / players}, abs=1e-5)
