"""Plays games inside the engine, for training and for measuring."""

from collections.abc import Sequence
from ctypes import POINTER, Structure, c_float, c_int, c_int32, c_uint64, c_void_p
from hashlib import sha256
from typing import Any, Final, Literal, NamedTuple

import numpy as np
from attrs import Factory, frozen
from numpy.typing import NDArray

from sphinx_cli.engine.structs import MAX_SEATS, NONE
from sphinx_cli.game.pieces import DEFAULT_ROUNDS, PLAYER_COUNTS
from sphinx_cli.opponents.library import opponents_function
from sphinx_cli.opponents.master.model import Model
from sphinx_cli.opponents.master.network import FEATURES, PLACES
from sphinx_cli.opponents.master.settings import Settings, settings_of

_KINDS: Final = ("master", "greedy", "planner")
_LUCKS: Final = 8
_BINS: Final = 10

# `master_example`, which c/self_play.h explains.
EXAMPLE: Final = np.dtype(
    [
        ("inputs", [("features", np.float32, FEATURES), ("places", np.int32, PLACES)], MAX_SEATS - 1),
        ("luck", np.float32, _LUCKS),
        ("deviation", np.float32),
        ("result", np.float32),
    ]
)


@frozen(eq=False)
class Seat:
    """Who plays in one seat. `greedy` and `planner` use the model only for its board."""

    model: Model
    settings: Settings = Factory(settings_of)
    kind: Literal["master", "greedy", "planner"] = "master"
    learns: bool = False  # its turns become examples
    handicap: float = 0  # roughly how much weaker than master it is, where 1 is the loss from not inferring


class Games(NamedTuple):
    """What some games gave."""

    winners: NDArray[np.int8]  # shape (games,): the seat from 0, or -1 for a draw
    examples: NDArray[Any]  # shape (examples,), of the type EXAMPLE
    # Shape (3, 10): by the tenth in which a stated chance lay, the count and the sums of chances and points.
    forecasts: NDArray[np.float64]


class _CSeat(Structure):
    _fields_ = (
        ("model", c_void_p),
        ("settings", Settings),
        ("kind", c_int32),
        ("learns", c_int32),
        ("handicap", c_float),
    )


_play_games = opponents_function(
    "master_play_games",
    c_int,
    POINTER(_CSeat),
    c_int,
    c_int,
    c_uint64,
    c_int,
    c_void_p,
    c_void_p,
    c_int,
    c_void_p,
)


def play_games(seats: Sequence[Seat], seed: str, numbers: range, forecasts: bool = False) -> Games:
    """Play the deals with these consecutive numbers. A deal's dice do not depend on who plays."""
    if len(seats) not in PLAYER_COUNTS or len({seat.model.board for seat in seats}) != 1:
        raise ValueError("a game needs 2 to 4 seats, all with a model of the same board")
    c_seats = (_CSeat * len(seats))(*map(_c_seat, seats))
    first = int.from_bytes(sha256(seed.encode()).digest()[:7], "little") + numbers.start
    # Opponents can make a game last a few times longer than a lone player's.
    turns = 4 * seats[0].model.solution.turns_from_start
    room = int((len(numbers) * turns + DEFAULT_ROUNDS) * sum(seat.learns for seat in seats))
    games = Games(np.empty(len(numbers), np.int8), np.empty(room, EXAMPLE), np.zeros((3, _BINS)))
    written = _play_games(
        c_seats, len(seats), DEFAULT_ROUNDS, first, len(numbers), games.winners.ctypes.data,
        games.examples.ctypes.data, room, games.forecasts.ctypes.data if forecasts else None,
    )  # fmt: skip
    if written == NONE:
        raise MemoryError
    return games._replace(examples=games.examples[:written])


def match(seat: Seat, opponents: Sequence[Seat], seed: str, deals: range) -> NDArray[np.float64]:
    """Play each deal with `seat` in every place. Return its mean points in each deal, of shape (deals,)."""
    points = np.zeros(len(deals))
    for place in range(len(opponents) + 1):
        winners = play_games([*opponents[:place], seat, *opponents[place:]], seed, deals).winners
        points += (winners == place) + (winners == NONE) / (len(opponents) + 1)
    return points / (len(opponents) + 1)


def mean_and_margin(points: NDArray[np.float64]) -> tuple[float, float]:
    """Return the mean of a match's points, and its 95 % margin."""
    return float(points.mean()), float(1.96 * points.std(ddof=1) / np.sqrt(len(points)))


def _c_seat(seat: Seat) -> _CSeat:
    settings = seat.settings if seat.kind == "master" else settings_of(style="racer")
    return _CSeat(seat.model.pointer, settings, _KINDS.index(seat.kind), seat.learns, seat.handicap)
