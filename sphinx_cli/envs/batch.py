"""Many games, stepped in one call to the engine."""

from collections.abc import Sequence
from ctypes import POINTER, Structure, addressof, byref, c_float, c_int, c_int16, c_int32, c_uint64, c_void_p
from operator import index
from random import Random
from threading import Lock
from typing import Any, NamedTuple
from weakref import finalize

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sphinx_cli.engine.structs import MAX_ROUNDS, MAX_SEATS, action_number, c_board
from sphinx_cli.envs.episode import MASTER_LEVELS, check_opponent
from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import DEFAULT_ROUNDS
from sphinx_cli.game.state import IllegalAction
from sphinx_cli.kit.encoding import Flags, Floats, action_words, c_encoding, feature_count
from sphinx_cli.kit.game import BoardChoice, board_of_choice, checked_settings
from sphinx_cli.opponents.heuristics import routes_of
from sphinx_cli.opponents.library import opponents_function
from sphinx_cli.opponents.master.model import model_of

MAX_GAMES = 1 << 24
_NO_MEMORY = -2  # BATCH_NO_MEMORY
_SEAT_KINDS = (None, "random", "greedy", "planner", *MASTER_LEVELS)  # in the order of c/batch.h


class _Settings(Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("board", "routes", "encoding", "actions", "model")),
        *((name, c_int32) for name in ("action_count", "features", "games", "players", "rounds")),
        ("shaping", c_float),
        ("seats", c_int32 * MAX_SEATS),
    )


class _Rules(NamedTuple):
    """What all games of a batch share."""

    board: Board
    players: int
    rounds: int
    seats: tuple[int, ...]  # indexes into _SEAT_KINDS
    shaping: float


class _Output(NamedTuple):
    """The arrays of `sphinx_batch_output`."""

    seat: NDArray[np.int64]
    observation: Floats
    mask: Flags
    rewards: Floats
    done: Flags
    truncated: Flags

    def pointers(self) -> Any:
        return (c_void_p * len(self))(*[array.ctypes.data for array in self])


_new = opponents_function("sphinx_batch_new", c_void_p, POINTER(_Settings), c_void_p, c_void_p)
_free = opponents_function("sphinx_batch_free", None, c_void_p)
_step = opponents_function("sphinx_batch_step", c_int, c_void_p, c_void_p, c_void_p)
_save = opponents_function("sphinx_batch_save", c_int, c_void_p, c_int, c_void_p, c_void_p)
_restore = opponents_function("sphinx_batch_restore", c_int, c_void_p, c_int, c_void_p, c_int, c_void_p)


class Batch:
    """Games that each rest at a real choice of a learning seat, and start again when they end.

    Seats count from 0 here, as they index arrays. Every step makes new arrays, so old ones can be kept.
    """

    def __init__(
        self,
        games: int,
        players: int = 2,
        *,
        seed: int | str | None = None,
        board: BoardChoice = None,
        rounds: int = DEFAULT_ROUNDS,
        opponents: Sequence[str | None] | None = None,
        shaping: float = 0.0,
    ) -> None:
        """`opponents` has a built-in bot's name for each seat, or None for a learner.

        With `shaping`, each seat's reward also includes that multiple of its progress in the step.
        """
        if not 1 <= index(games) <= MAX_GAMES:
            raise ValueError(f"games must be from 1 to {MAX_GAMES:,}, not {games!r}")
        players, rounds = checked_settings(players, rounds)
        rules = _Rules(
            board_of_choice(board), players, rounds, _seat_kinds(opponents, players), float(shaping)
        )
        self._start(rules, game_seeds(seed, index(games)))

    def _start(self, rules: _Rules, seeds: NDArray[np.uint64]) -> None:
        board, players, rounds, seats, shaping = self._rules = rules
        self._games, self._features, self._actions = (
            len(seeds),
            feature_count(board, players),
            action_words(board),
        )
        numbers = np.array([action_number(word) for word in self._actions], np.int16)
        model = model_of(board) if any(_SEAT_KINDS[kind] in MASTER_LEVELS for kind in seats) else None
        # The engine keeps pointers to these.
        self._shared = shared = c_board(board), routes_of(board), c_encoding(board), numbers, model
        settings = _Settings(
            addressof(shared[0]), shared[1].pointer, addressof(shared[2]), numbers.ctypes.data,
            model and model.pointer,
            len(numbers), self._features, self._games, players, min(rounds, MAX_ROUNDS), shaping, seats,
        )  # fmt: skip
        self._output = self._new_output()
        self._output.truncated[:] = False
        self._batch = _new(settings, seeds.ctypes.data, self._output.pointers())
        if not self._batch:
            raise MemoryError
        finalize(self, _free, self._batch).atexit = False
        self._lock = Lock()

    @property
    def actions(self) -> tuple[str, ...]:
        """The protocol word of each action, by index."""
        return self._actions

    @property
    def seat(self) -> NDArray[np.int64]:
        """The seat that is to choose in each game, from 0: shape (games,)."""
        return self._output.seat

    @property
    def observation(self) -> Floats:
        """What that seat knows: shape (games, features), float32, from 0 to 1."""
        return self._output.observation

    @property
    def mask(self) -> Flags:
        """Which actions are legal: shape (games, actions), bool."""
        return self._output.mask

    @property
    def truncated(self) -> Flags:
        """Which games the last step ended in the draw at the round limit: shape (games,), bool."""
        return self._output.truncated

    def step(self, actions: ArrayLike) -> tuple[Floats, Flags]:
        """Play an action's index in each game. Return `rewards` (games, players) and `done` (games,).

        If any action is illegal, this raises IllegalAction, a ValueError, and no game changes.
        """
        given = np.asarray(actions)
        if given.shape != (self._games,) or given.dtype.kind not in "iu":
            raise ValueError(
                f"actions must be {self._games} whole numbers, one for each game, "
                f"not an array of shape {given.shape} and type {given.dtype}"
            )
        # A copy, which no other thread can change after the engine has checked it.
        indexes, output = np.array(given, np.int64, order="C"), self._new_output()
        with self._lock:
            game = _step(self._batch, indexes.ctypes.data, output.pointers())
            if game == _NO_MEMORY:
                raise MemoryError
            if game >= 0:
                legal = ", ".join(f"{i} ({self._actions[i]})" for i in np.flatnonzero(self.mask[game]))
                raise IllegalAction(f"action {given[game]} is not legal in game {game}; these are: {legal}")
            self._output = output
        return output.rewards, output.done

    def _new_output(self) -> _Output:
        games = self._games
        return _Output(
            np.empty(games, np.int64),
            np.empty((games, self._features), np.float32),
            np.empty((games, len(self._actions)), np.bool_),
            np.empty((games, self._rules.players), np.float32),
            np.empty(games, np.bool_),
            np.empty(games, np.bool_),
        )

    def __getstate__(self) -> tuple[Any, ...]:
        seeds, played = [], []
        seed, actions = c_uint64(), POINTER(c_int16)()
        with self._lock:
            for game in range(self._games):
                count = _save(self._batch, game, byref(seed), byref(actions))
                seeds.append(seed.value)
                played.append(np.array(actions[:count], np.int16))
            return self._rules, seeds, played, self._output

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        rules, seeds, played, saved = state
        self._start(rules, np.array(seeds, np.uint64))
        pointers = self._output.pointers()
        for game, actions in enumerate(played):
            if _restore(self._batch, game, actions.ctypes.data, len(actions), pointers) == _NO_MEMORY:
                raise MemoryError
        if not np.array_equal(self.observation, saved.observation):
            raise ValueError("this batch was saved with opponents that play differently now. Make a new one.")
        self._output = saved


def game_seeds(seed: int | str | None, games: int) -> NDArray[np.uint64]:
    """Return the seed of each game's generator, shape (games,). A game's does not depend on `games`."""
    random = Random(None if seed is None else str(seed))
    return np.frombuffer(random.randbytes(8 * games), "<u8").astype(np.uint64)


def _seat_kinds(opponents: Sequence[str | None] | None, players: int) -> tuple[int, ...]:
    if opponents is None:
        return ()
    if not isinstance(opponents, list | tuple) or len(opponents) != players or None not in opponents:
        raise ValueError(
            f"opponents must list a name or None for each of the {players} seats, with at least one None, "
            f"such as {[None, *['greedy'] * (players - 1)]}; got {opponents!r}"
        )
    names = [name if name is None else check_opponent(name) for name in opponents]
    return tuple(len(_SEAT_KINDS) - 1 if name == "master" else _SEAT_KINDS.index(name) for name in names)
