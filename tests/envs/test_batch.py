"""`Batch` and the encoder, held to the reference rules."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, c_uint32, c_uint64
from random import Random

import numpy as np
import pytest
from attrs import evolve

from bot_games import odd_board
from copies import COPIERS
from sphinx_cli.engine.library import rules_function
from sphinx_cli.envs import Batch, action_words, encode, observation_fields
from sphinx_cli.envs.batch import game_seeds
from sphinx_cli.envs.episode import total_reward
from sphinx_cli.kit import COLOURS, Game, IllegalAction, load_board
from sphinx_cli.opponents import greedy
from support import ROOT

SMALL = load_board(ROOT / "protocol/transcripts/small.toml")
random_below = rules_function("sphinx_random_below", c_uint32, POINTER(c_uint64), c_uint32)


def random_actions(batch, rng):
    return (rng.random(batch.mask.shape) * batch.mask).argmax(axis=1)


class Mirror:
    """One game of a batch, played by the reference rules with the same random numbers."""

    def __init__(self, seed, board, players, rounds, opponents):
        self.random, self.board, self.players, self.rounds = c_uint64(int(seed)), board, players, rounds
        self.opponents = opponents or [None] * players
        self.restart()

    def restart(self):
        unused = list(COLOURS)
        colours = [unused.pop(random_below(self.random, len(unused))) for _ in COLOURS]
        self.game = Game(
            self.players, board=self.board, rounds=self.rounds, sphinxes=colours, auto_roll=False
        )
        self.totals = np.zeros(self.players)
        self.advance()

    def advance(self):
        game, faces = self.game, self.board.special_die
        while not game.over and (not game.legal or self.opponents[game.turn - 1]):
            if game.legal:
                game.apply(greedy.choose(game.view()))
            else:
                roll = random_below(self.random, 36 * len(faces))
                game.roll((roll % 6 + 1, roll // 6 % 6 + 1, faces[roll // 36]))


@pytest.mark.parametrize(
    ("board", "players", "opponents", "shaping"),
    [
        (SMALL, 2, None, 0),
        (SMALL, 4, None, 0.5),
        (load_board(), 3, ["greedy", None, None], 1),
        (odd_board(1, 4, [9, 40, "snakes"]), 2, None, 0),
    ],
)
def test_a_batch_plays_the_reference_game_and_observes_its_views(board, players, opponents, shaping):
    batch = Batch(4, players, seed=7, board=board, rounds=8, opponents=opponents, shaping=shaping)
    mirrors = [Mirror(seed, board, players, 8, opponents) for seed in game_seeds(7, 4)]
    rng, endings = np.random.default_rng(1), set()
    for _ in range(400):
        actions = random_actions(batch, rng)
        for row, mirror in enumerate(mirrors):
            view = mirror.game.view()
            observation, mask = encode(view)
            assert batch.seat[row] == view.seat - 1 and len(view.legal) > 1
            assert np.array_equal(batch.observation[row], observation) and np.array_equal(
                batch.mask[row], mask
            )
            if row == 0:  # so that some games are won
                actions[row] = batch.actions.index(greedy.choose(view))
        rewards, done = batch.step(actions)
        assert batch.observation.min() >= 0 and batch.observation.max() <= 1
        for row, mirror in enumerate(mirrors):
            game = mirror.game
            game.apply(batch.actions[actions[row]])
            mirror.advance()
            totals = np.array([total_reward(game, game.view(seat + 1), shaping) for seat in range(players)])
            assert np.abs(rewards[row] - totals + mirror.totals).max() < 1e-5
            assert (done[row], batch.truncated[row]) == (game.over, game.over and not game.winner)
            mirror.totals = totals
            if game.over:
                endings.add(bool(game.winner))
                mirror.restart()
    assert endings == {True, False}


def test_each_field_says_what_the_docs_say():
    game = Game.from_position(
        "round 25 turn 2 at 44,16,- hands yellow,red+blue,- looked g3,g1+e3,- phase peek dice 5,snakes to 13 "
        "robbed 1 wrong g1:blue+g2:red+e1:green"
    )
    observation, mask = encode(game.view())
    fields = {name: observation[where] for name, where in observation_fields(players=3).items()}
    assert sum(map(len, fields.values())) == len(observation)
    nonzero = {
        name: {int(i): round(float(values[i]), 2) for i in np.flatnonzero(values)}
        for name, values in fields.items()
    }
    assert {name: values for name, values in nonzero.items() if values} == {
        "phase": {3: 1}, "square": {16: 1}, "dice": {4: 0.33}, "snakes": {0: 1}, "walk": {1: 0.5},
        "round": {0: 0.25}, "known": {0: 1, 35: 1}, "guessed": {4: 1, 6: 1, 21: 1},
        "playing0": {0: 1}, "turn0": {0: 1}, "at0": {0: 0.21}, "hand0": {0: 1, 4: 1}, "looked0": {0: 1, 5: 1},
        "playing2": {0: 1}, "robbed2": {0: 1}, "at2": {0: 0.57}, "hand2": {2: 1}, "looked2": {2: 1},
    }  # fmt: skip
    assert [action_words()[index] for index in np.flatnonzero(mask)] == list(game.legal)
    assert not encode(game.view(1))[1].any()
    page = (ROOT / "docs/environments.md").read_text()
    assert all(f"`{name.rstrip('012')}" in page for name in fields)


def test_twin_games_that_differ_in_unseen_colours_look_the_same():
    secrets = 0
    for seed in range(4):
        game, rng = Game(3, seed=seed, board=SMALL, rounds=6), Random(seed)
        while not game.over:
            view = game.view(rng.randint(1, 3))
            twin = Game.sample(view, rng)
            assert all(map(np.array_equal, encode(twin.view(view.seat)), encode(view)))
            other = view.seat % 3 + 1
            secrets += not np.array_equal(encode(twin.view(other))[0], encode(game.view(other))[0])
            game.apply(rng.choice(game.legal))
    assert secrets > 40


def test_a_seed_repeats_each_game_at_any_size_and_on_any_thread():
    def last_observation(games, seed=1):
        batch = Batch(games, seed=seed, opponents=[None, "planner"])
        for _ in range(60):
            batch.step(batch.mask.argmax(axis=1))
        return batch.observation[:3].tobytes()

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(last_observation, [3, 8, 5]))) == 1
    assert len({last_observation(3, seed) for seed in (1, 2, None, None)}) == 4


def test_a_refused_step_changes_nothing():
    batch, twin = Batch(3, seed=1), Batch(3, seed=1)
    legal, before = batch.mask.argmax(axis=1), batch.observation
    for last in (batch.actions.index("skip"), -1, len(batch.actions), 2**40):
        with pytest.raises(IllegalAction, match="not legal in game 2"):
            batch.step([*legal[:2], last])
    for malformed in (legal[:2], legal.astype(float), [legal], "abc", None):
        with pytest.raises(ValueError, match="3 whole numbers"):
            batch.step(malformed)
    batch.step(legal.astype(np.uint8)[::-1][::-1])
    assert np.array_equal(before, twin.observation)
    twin.step(list(legal))
    assert np.array_equal(batch.observation, twin.observation)


def test_bad_arguments_are_explained():
    for settings, cause in [
        ({"games": 0}, "games must"),
        ({"players": 5}, "players must"),
        ({"rounds": 0}, "rounds must"),
        ({"opponents": "greedy"}, "such as"),
        ({"opponents": ["greedy", "greedy"]}, "at least one None"),
        ({"opponents": [None, "gredy"]}, "Did you mean 'greedy'"),
    ]:
        with pytest.raises(ValueError, match=cause):
            Batch(**{"games": 1} | settings)
    with pytest.raises(ValueError, match="seat must"):
        encode(evolve(Game().view(), seat=9))


@pytest.mark.parametrize(
    ("opponent", "wins"), [("random", False), ("planner", True), ("level1", True), ("master", True)]
)
def test_built_in_opponents_play_their_seats(opponent, wins):
    batch, rng = Batch(4, seed=1, rounds=25, opponents=[opponent, None]), np.random.default_rng(1)
    total = 0
    for _ in range(150):
        assert (batch.seat == 1).all()
        total += batch.step(random_actions(batch, rng))[0][:, 0].sum()
    assert (total >= 3) == wins


def test_a_batch_needs_no_adapter_library():
    code = """
import sys
sys.modules.update(gymnasium=None, pettingzoo=None, pyspiel=None)
from sphinx_cli.envs import Batch
print(Batch(2).observation.shape)
import sphinx_cli.envs.pettingzoo
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "(2, 198)\n" and 'pip install ".[rl]"' in done.stderr


@pytest.mark.parametrize("games", [np.int16(1024), np.uint8(32), np.uint16(16384)])
def test_numpy_integers_mean_what_pythons_do(games):
    small = Batch(games, np.uint8(3), rounds=np.int8(100), seed=np.int8(1))
    assert np.array_equal(small.observation, Batch(int(games), 3, seed=1).observation)


def test_a_board_can_be_named_by_its_file():
    path = ROOT / "protocol/transcripts/small.toml"
    expected = Batch(2, seed=1, board=load_board(path)).observation
    assert np.array_equal(Batch(2, seed=1, board=str(path)).observation, expected)
    assert Game(board=path).view().board == load_board(path)
    with pytest.raises(TypeError, match="board must be a Board or the path"):
        Batch(2, board=9)


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("opponent", [None, "random", "level3", "master"])
def test_a_copied_batch_plays_on_as_the_original_does(copier, opponent):
    def play(batch, steps):
        results = [batch.step(batch.mask.argmax(axis=1)) for _ in range(steps)]
        return [array.tolist() for result in results for array in (*result, batch.observation)]

    batch = Batch(3, seed=1, rounds=4, opponents=[None, opponent], shaping=1)
    play(batch, 25)
    assert play(copier(batch), 25) == play(batch, 25)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copied_game_plays_on_as_the_original_does(copier):
    game = Game(3, seed=1)
    game.view()
    twin = copier(game)
    for _ in range(30):
        assert twin.apply(twin.legal[0]) == game.apply(game.legal[0])
    assert twin.view() == copier(game.view())
