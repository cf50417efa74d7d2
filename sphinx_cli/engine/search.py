"""Random playouts and the search of a turn, run by the engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, Structure, c_bool, c_int, c_int16, c_uint, c_uint64, c_void_p
from operator import index

from attrs import frozen

from sphinx_cli.engine.library import rules_function
from sphinx_cli.engine.structs import (
    MAX_PATH,
    MAX_SEATS,
    BoardPointer,
    CBoard,
    CState,
    StatePointer,
    action_word,
    checked,
)
from sphinx_cli.game.actions import Action

ALL_PEEKS = 0b111111
ALL_SWAPS = 0b111111111
MAX_POSITIONS = 2_000_000  # of one turn, which then takes up to 400 MB
# Python sees Ctrl-C only between calls, so each call plays at most about this many rounds.
_ROUNDS_PER_CALL = 500_000


class SearchBudgetExceeded(RuntimeError):
    """The turn has more positions than the search may visit."""


@frozen
class Playouts:
    """The results of random games."""

    wins: tuple[int, ...]  # by seat - 1
    draws: int
    choices: int  # decisions with more than one legal action


class _Tally(Structure):
    _fields_ = (("wins", c_uint64 * MAX_SEATS), ("draws", c_uint64), ("choices", c_uint64))


_playouts = rules_function(
    "sphinx_playouts", None, BoardPointer, StatePointer, c_uint64, POINTER(c_uint64), POINTER(_Tally)
)
_turn_new = rules_function("sphinx_turn_new", c_void_p)
_turn_free = rules_function("sphinx_turn_free", None, c_void_p)
_turn_search = rules_function(
    "sphinx_turn_search", c_int, c_void_p, BoardPointer, StatePointer, c_uint, c_uint, c_bool, c_int
)
_turn_end = rules_function("sphinx_turn_end", c_void_p, c_void_p, c_int)
_turn_path = rules_function("sphinx_turn_path", c_int, c_void_p, c_int, POINTER(c_int16))
_count_paths = rules_function("sphinx_turn_count_paths", c_uint64, c_void_p)


def playouts(board: CBoard, state: CState, count: int, seed: int) -> Playouts:
    """Play `count` uniformly random games on from `state`. `seed` has 64 bits."""
    if index(count) < 0:
        raise ValueError(f"count must be at least 0, not {count}")
    checked(board, state)
    tally, random = _Tally(), c_uint64(seed)
    per_call = max(1, _ROUNDS_PER_CALL // min(state.rounds, 10_000))
    for done in range(0, count, per_call):
        _playouts(board, state, min(per_call, count - done), random, tally)
    return Playouts(tuple(tally.wins[: state.players]), tally.draws, tally.choices)


def list_ends(
    board: CBoard, state: CState, peeks: int, swaps: int
) -> list[tuple[CState, tuple[Action, ...]]]:
    """Return each end of the turn, up to any guess, with actions that lead there.

    `peeks` and `swaps` are the sets to try, as in `sphinx_turn_search`.
    """
    path = (c_int16 * MAX_PATH)()
    with _searched(board, state, peeks, swaps, guesses=False) as (turn, count):
        return [
            (
                CState.from_buffer_copy(CState.from_address(_turn_end(turn, end))),
                tuple(map(action_word, path[: _turn_path(turn, end, path)])),
            )
            for end in range(count)
        ]


def count_ends(board: CBoard, state: CState) -> tuple[int, int]:
    """Return the number of distinct ends of the turn, guesses included, and of the paths to them."""
    with _searched(board, state, ALL_PEEKS, ALL_SWAPS, guesses=True) as (turn, count):
        return count, _count_paths(turn)


@contextmanager
def _searched(
    board: CBoard, state: CState, peeks: int, swaps: int, guesses: bool
) -> Iterator[tuple[int, int]]:
    """Yield a `sphinx_turn` that holds the search, and its number of ends."""
    checked(board, state)
    if not swaps & ALL_SWAPS:
        raise ValueError("at least one swap must be allowed")
    turn = _turn_new()
    if not turn:
        raise MemoryError
    try:
        count = _turn_search(turn, board, state, peeks, swaps, guesses, MAX_POSITIONS)
        if count < 0:
            raise SearchBudgetExceeded(f"the turn has more than {MAX_POSITIONS:,} positions")
        yield turn, count
    finally:
        _turn_free(turn)
