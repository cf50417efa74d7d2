"""Master's solution of the game for one player, and how a board gets prepared."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations, product
from pathlib import Path
from statistics import mean

import numpy as np
import pytest

from bot_games import muddled, odd_board, play, racer
from in_process import invoke
from sphinx_cli.errors import InputError
from sphinx_cli.game.pieces import COLOURS, hand_of
from sphinx_cli.game.state import State
from sphinx_cli.kit import load_board, parse_action
from sphinx_cli.opponents.master import files
from sphinx_cli.opponents.master.model import best_model, model_of, shipped_model, solution_of
from sphinx_cli.opponents.master.network import LAYOUT, layout_digest
from sphinx_cli.opponents.master.preparation import Preparation, ensure_prepared, is_too_large
from sphinx_cli.opponents.master.storage import DamagedFile
from sphinx_cli.opponents.master.training.weights import load_weights, save_weights

TINY = """
size = 4
special_die = [2, "snakes"]
mummies = [4, 10]
[cards]
red = [1]
orange = [2]
yellow = [3]
green = [5]
blue = [6]
purple = [7]
"""
# The file's numbering of the colours known under guards and under edges, worked out again here.
SETS = [colours for colours in range(64) if colours.bit_count() <= 3]
KNOWLEDGES = sorted(
    (pair for pair in product(SETS, SETS) if not pair[0] & pair[1] and sum(pair).bit_count() != 5),
    key=lambda pair: sum(pair).bit_count(),
)


@pytest.fixture
def tiny():
    Path("tiny.toml").write_text(TINY)
    return load_board("tiny.toml")


def sets_of(known):
    if known.count(None) == 1:
        known = [colour or next(c for c in COLOURS if c not in known) for colour in known]
    return hand_of(filter(None, known[:3])), hand_of(filter(None, known[3:]))


def stored_turns(board):
    """A function from a square, a hand and the known colours to the turns in the board's file."""
    steps = np.load(files.find_solution(board))["steps"][0]
    table = steps.cumsum(axis=0, dtype=steps.dtype).reshape(board.gate, 64, -1) / 32
    number = {sets: number for number, sets in enumerate(KNOWLEDGES)}
    return lambda square, hand, known: float(table[square, hand, number[sets_of(known)]])


def turns_by_the_rules(board, stored, square, hand, known):
    """One turn of brute force through the referee's rules, with the stored turns after it."""
    seen = {}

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
        costs = []
        for twin in under(state, {"peek": parts.slots, "guess": (0, 1, 2)}.get(parts.kind, ())):
            twin.apply(action)
            costs.append(cost(twin))
        return mean(costs)

    def cost(state):
        if not state.legal:
            return 0 if state.over else stored(state.at[0], state.hands[0], state.known[0])
        key = state.at[0], state.hands[0], sets_of(state.known[0]), state.dice, state.to, state.peeked
        if key not in seen:
            seen[key] = min(after(state, action) for action in state.legal)
        return seen[key]

    total = 0
    for roll, count in Counter((*sorted(roll[:2]), roll[2]) for roll in board.rolls).items():
        state = State(board, 1, COLOURS, 100)
        state.at, state.hands, state.known = [square], [hand], [known]
        state.roll(roll)
        total += count * cost(state)
    return 1 + total / len(board.rolls)


def assert_fixed_point(board, square, cards, known):
    stored, position = stored_turns(board), (square, hand_of(cards), tuple(known))
    assert turns_by_the_rules(board, stored, *position) == pytest.approx(stored(*position), abs=1 / 32)


@pytest.mark.parametrize(
    ("square", "cards", "known"),
    [
        (0, [], [None] * 6),
        (58, ["red", "blue", "green"], ["red", None, "blue", None, "purple", None]),
        (70, ["red", "yellow", "green"], ["red", "yellow", "blue", "green", None, None]),
    ],
)
def test_the_shipped_solution_is_a_fixed_point_of_the_rules(square, cards, known):
    assert_fixed_point(load_board(), square, cards, known)


def test_the_classic_board_comes_prepared_in_little_data():
    board = load_board()
    assert ensure_prepared(board, progress=pytest.fail) == Preparation()
    assert "comes prepared" in invoke("prepare").stdout
    assert not files.cache_folder().exists()
    assert model_of(board).solution.turns_from_start == pytest.approx(5.47, abs=0.016)
    assert model_of(board).network.path == files.SHIPPED / files.network_name(board)
    assert sum(path.stat().st_size for path in files.SHIPPED.iterdir()) < 10_000_000


@pytest.mark.heavy
def test_a_board_is_solved_once_however_many_ask_and_again_if_its_file_is_damaged(tiny):
    steps = []
    with ThreadPoolExecutor(3) as pool:
        prepared = set(pool.map(lambda _: ensure_prepared(tiny, lambda *step: steps.append(step)), range(3)))
    path = files.cache_folder() / files.solution_name(tiny)
    assert prepared == {Preparation((path,))}
    assert [done for done, _ in steps] == list(range(1, len(steps) + 1))
    assert [done == total for done, total in steps] == [False] * (len(steps) - 1) + [True]
    assert_fixed_point(tiny, 8, COLOURS[:3], ["red", "orange", None, "blue", "green", None])
    written = path.stat().st_mtime_ns
    invoke("prepare", "--board", "tiny.toml")
    assert path.stat().st_mtime_ns == written

    whole = np.load(path)["steps"]
    path.write_bytes(path.read_bytes()[:1000])
    invoke("prepare", "--board", "tiny.toml")
    assert np.array_equal(np.load(path)["steps"], whole)


@pytest.mark.parametrize(("die", "mummies"), [([40, "snakes"], True), ([2], False)])
def test_master_solves_an_odd_board_by_itself_and_plays_as_itself(die, mummies):
    board = odd_board(5, 5, die, mummies=mummies)
    for players in (2, 4):
        assert play([muddled("master", 0.1)] * players, 1, board=board, rounds=8).over
    assert_fixed_point(board, 17, COLOURS[:3], ["red", "orange", None, "blue", "green", None])
    games = [play([bot, bot], 1, board=board) for bot in ("master", racer, "planner")]
    assert all(game.winner for game in games)
    assert len({game.view(1).events for game in games}) == 3


def test_on_a_board_that_is_too_large_master_says_that_it_plays_as_planner(capsys):
    board = odd_board(3, 25, [1, 3, "snakes"])
    assert "plays as planner" in ensure_prepared(board, progress=pytest.fail).note
    events = [
        play([name, "greedy"], 1, board=board, rounds=3).view(1).events for name in ("master", "planner")
    ]
    assert events[0] == events[1]
    assert "plays as planner" in capsys.readouterr().err
    with pytest.raises(InputError, match="too large"):
        model_of(board)
    assert not is_too_large(odd_board(3, 15, [1, 3, "snakes"]))


def shipped_arrays():
    return dict(np.load(files.SHIPPED / files.network_name(load_board())))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda arrays: {"layer0": arrays["layer0"][:7], "layer1": arrays["layer2"]}, "damaged"),
        (lambda arrays: arrays | {"layer1": arrays["layer1"] * np.float32("nan")}, "not numbers"),
        (lambda arrays: arrays | {"embedding": arrays["embedding"] + np.float32("inf")}, "not numbers"),
        (lambda arrays: arrays | {"layer0": arrays["layer0"][:, 8:].copy()}, "other features"),
        (
            lambda arrays: arrays | {"layout": np.frombuffer(layout_digest("other"), np.uint8)},
            "other features",
        ),
    ],
)
def test_an_unfit_network_is_named_and_not_passed_over(change, cause):
    solution = solution_of(load_board())
    path = files.make_writable(None) / files.network_name(solution.board)
    np.savez(path, **change(shipped_arrays()))
    with pytest.raises(DamagedFile, match=f"{path.name}.*{cause}"):
        best_model(solution)
    assert shipped_model(solution).network.path.parent == files.SHIPPED


def test_a_trained_network_loads_with_or_without_the_digest_of_its_features():
    solution = solution_of(load_board())
    path = files.make_writable(None) / files.network_name(solution.board)
    np.savez(path, **shipped_arrays())
    assert "layout" not in np.load(path)
    assert best_model(solution).network.path == path
    save_weights(path, load_weights(solution.board, path))
    assert np.load(path)["layout"].tobytes() == layout_digest(LAYOUT)
    assert best_model(solution).network.path == path


def test_prepare_names_a_bad_board_or_folder_before_it_starts():
    Path("file").touch()
    for arguments, cause in (
        (["--board", "missing.toml"], "missing.toml"),
        (["--out", "file/x"], "another --out"),
    ):
        assert cause in invoke("prepare", *arguments, expect=2).stderr
