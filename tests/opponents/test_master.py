"""Master's solution, its inference, and `sphinx prepare`."""

from collections import Counter
from functools import cache
from itertools import permutations
from pathlib import Path
from statistics import mean

import numpy as np
import pytest
from attrs import evolve

from bot_games import muddled, odd_board, play, racer
from sphinx_cli.game.pieces import ARRANGEMENTS, COLOURS, hand_of
from sphinx_cli.game.state import State
from sphinx_cli.game.view import state_of, view_of
from sphinx_cli.kit import load_board, parse_action
from sphinx_cli.opponents import planner
from sphinx_cli.opponents.greedy import deduced
from sphinx_cli.opponents.master import bot, files
from sphinx_cli.opponents.master.belief import Observer, possible_arrangements
from sphinx_cli.opponents.master.fitting import Examples, Fitter
from sphinx_cli.opponents.master.judges import chance_against
from sphinx_cli.opponents.master.knowledge import NUMBER
from sphinx_cli.opponents.master.solution import TURNS, UNIT, Solution
from support import sphinx

TINY = """
size = 4
special_die = ["snakes"]
mummies = [4, 10]
[cards]
red = [1]
orange = [2]
yellow = [3]
green = [5]
blue = [6]
purple = [7]
"""


@cache
def classic():
    return Solution.load(load_board(), files.find("solution", load_board()))


def stored_turns(solution, square, hand, known):
    return float(solution.table[square * 64 + hand, NUMBER[planner.sets_of(deduced(known))], TURNS] * UNIT)


def turns_by_the_rules(solution, square, hand, known):
    """One turn of brute force through the referee's rules, with the stored turns after it."""
    board, seen = solution.board, {}

    def under(state, slots):
        """A copy of the state for each way that the colours in these slots can lie."""
        known = state.known[0]
        blank = [slot for slot in slots if known[slot] is None]
        for colours in permutations([colour for colour in COLOURS if colour not in known], len(blank)):
            filled = [dict(zip(blank, colours, strict=True)).get(slot, known[slot]) for slot in range(6)]
            rest = (colour for colour in COLOURS if colour not in filled)
            twin = state.copy()
            twin.sphinxes = tuple(colour or next(rest) for colour in filled)
            yield twin

    def after(state, action):
        parts = parse_action(action)
        slots = {"peek": parts.slots, "guess": (0, 1, 2)}.get(parts.kind, ())
        costs = []
        for twin in under(state, slots):
            twin.apply(action)
            costs.append(cost(twin))
        return mean(costs)

    def cost(state):
        if not state.legal:
            return 0 if state.over else stored_turns(solution, state.at[0], state.hands[0], state.known[0])
        key = state.at[0], state.hands[0], planner.sets_of(state.known[0]), state.dice, state.to, state.peeked
        if key not in seen:
            seen[key] = min(after(state, action) for action in state.legal)
        return seen[key]

    total = 0
    for roll, count in Counter((*sorted(roll[:2]), roll[2]) for roll in board.rolls).items():
        state = State(board, 1, ARRANGEMENTS[0], 100)
        state.at, state.hands, state.known = [square], [hand], [known]
        state.roll(roll)
        total += count * cost(state)
    return 1 + total / len(board.rolls)


def test_the_classic_board_takes_the_known_number_of_turns():
    assert classic().turns_from_start == pytest.approx(5.47, abs=0.016)


@pytest.mark.parametrize(
    ("square", "hand", "known"),
    [
        (0, [], [None] * 6),
        (58, ["red", "blue", "green"], ["red", None, "blue", None, "purple", None]),
        (70, ["red", "yellow", "green"], ["red", "yellow", "blue", "green", None, None]),
    ],
)
def test_the_shipped_solution_is_a_fixed_point_of_the_rules(square, hand, known):
    position = classic(), square, hand_of(hand), tuple(known)
    assert turns_by_the_rules(*position) == pytest.approx(stored_turns(*position), abs=1 / 32)


def test_the_shipped_data_is_small_and_has_a_network():
    assert files.find("network", load_board()) == files.classic_network()
    assert files.classic_network()
    assert sum(path.stat().st_size for path in files.SHIPPED.iterdir()) < 10_000_000


@pytest.mark.parametrize(("rival", "least_gain"), [(racer, 0.3), ("planner", 0.1), ("random", -0.1)])
def test_inference_finds_the_true_colours_likelier_and_is_not_fooled_by_nonsense(rival, least_gain):
    gains = []
    for seed in range(25):
        game = play(["random", rival], seed, rounds=4)
        view, truth = game.view(1), ARRANGEMENTS.index(game.sphinxes)
        inferred, plain = Observer(classic()).weights(view), possible_arrangements(view)
        assert [ARRANGEMENTS[index] for index in np.flatnonzero(inferred)] == sorted(
            view.arrangements(), key=ARRANGEMENTS.index
        )
        gains.append(np.log(inferred[truth] / inferred.sum() * plain.sum()))
    assert mean(gains) > least_gain


def gate_view(rival_square, rival_cards, rival_known):
    """Seat 1 can enter with three cards, and knows two of the guards and an edge: one chance in three."""
    state = State(load_board(), 2, COLOURS, 100)
    state.at, state.hands = [74, rival_square], [hand_of(COLOURS[:3]), hand_of(rival_cards)]
    state.known = [("red", "orange", None, "green", None, None), rival_known]
    state.roll((3, 3, 3))
    return view_of(state, 1)


def test_master_gambles_only_when_it_is_about_to_lose():
    assert bot.plan(gate_view(0, [], (None,) * 6)).actions[0] != "enter:3"
    desperate = gate_view(76, COLOURS[:3], (*COLOURS[:3], None, None, None))
    assert bot.plan(desperate).actions == ["enter:3"]
    state = state_of(desperate, COLOURS)
    state.apply("enter:3")
    assert bot.plan(view_of(state, 1)) == (["guess:red:orange:yellow"], pytest.approx(1 / 3))


def test_the_chance_to_win_is_calibrated():
    forecasts = []
    for seed in range(60):
        said = []

        def watched(view, said=said):
            if len(view.dice) == 3:
                said.append((view.seat, bot.plan(view).win))
            return bot.choose(view)

        winner = play([watched, watched], seed).winner
        forecasts += [(chance, seat == winner) for seat, chance in said]
    for low, high in ((-1, 0.3), (0.3, 0.7), (0.7, 2)):
        chances, results = zip(*(pair for pair in forecasts if low <= pair[0] < high), strict=True)
        assert mean(chances) == pytest.approx(mean(results), abs=0.15)


def test_fitting_recovers_a_known_rule_against_two_rivals():
    rng = np.random.default_rng(1)
    features = rng.normal(5, 2, (2000, 2, 3)).astype(np.float32)
    log_odds = features[..., 0] - np.abs(features[..., 1] - 5) - 3
    examples = Examples(features, chance_against(list(log_odds.T)))
    fitter = Fitter(examples, rng, hidden=(16, 8))
    fitter.fit([examples], steps=1500, total_decay=0)
    fitted = chance_against(list(fitter.network().log_odds(features.T)))
    assert np.abs(fitted - examples.chances).mean() < 0.02


def test_on_an_unprepared_board_master_plays_as_planner():
    board = odd_board(3, 7, [1, 3, "snakes"])
    events = [play([name, "greedy"], 1, board=board).view(1).events for name in ("master", "planner")]
    assert events[0] == events[1]


def test_a_prepared_board_is_solved_cached_and_played_and_a_damaged_cache_is_survived(capsys):
    Path("tiny.toml").write_text(TINY)
    board = load_board("tiny.toml")
    assert "pass 1" in sphinx("prepare", "--board", "tiny.toml").stderr
    path = files.find("solution", board)
    position = Solution.load(board, path), 8, hand_of(COLOURS[:3]), ("red", None, "blue", None, None, None)
    assert turns_by_the_rules(*position) == pytest.approx(stored_turns(*position), abs=1 / 32)
    for players in (2, 4):
        assert play([muddled("master", 0.1)] * players, 1, board=board, rounds=10).over
    assert (
        play([racer, racer], 1, board=board).view(1).events
        != play(["planner"] * 2, 1, board=board).view(1).events
    )

    assert "pass 1" not in sphinx("prepare", "--board", "tiny.toml", "--train", 10).stderr
    assert files.find("network", board).parent == files.cache_folder()

    path.write_bytes(path.read_bytes()[:1000])
    play(["master", "master"], 1, rounds=1)
    assert play(["master", "master"], 1, board=evolve(board)).winner
    assert "is damaged, so master plays as planner" in capsys.readouterr().err


def test_the_classic_board_needs_no_preparing():
    assert "comes prepared" in sphinx("prepare").stdout
    assert not files.cache_folder().exists()


def test_prepare_names_a_bad_board_or_folder_before_it_starts():
    assert "missing.toml" in sphinx("prepare", "--board", "missing.toml", expect=2).stderr
    Path("file").touch()
    assert "Give another --out" in sphinx("prepare", "--out", "file/data", expect=2).stderr
