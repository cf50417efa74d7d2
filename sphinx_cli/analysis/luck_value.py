"""The value function behind luck: each seat's chance to win, from all that any seat has seen.

This is the binding of c/luck_search.h. tools/luck_training.py makes the network.
"""

import threading
from ctypes import POINTER, Structure, c_bool, c_int, c_void_p
from functools import lru_cache
from pathlib import Path
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.engine.structs import MAX_SEATS, CState, StatePointer, c_state
from sphinx_cli.files.board_file import classic_board
from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import SNAKES
from sphinx_cli.game.state import State
from sphinx_cli.game.view import view_of
from sphinx_cli.opponents.library import opponents_function
from sphinx_cli.opponents.master.handles import Handle
from sphinx_cli.opponents.master.model import BoardTooLarge, model_of
from sphinx_cli.opponents.master.network import Network
from sphinx_cli.records.game import result_of

Values: TypeAlias = NDArray[np.float64]

DATA: Final = Path(__file__).parent / "data"


class CModel(Structure):
    """`luck_model`."""

    _fields_ = (("solution", c_void_p), ("network", c_void_p))


_Model = POINTER(CModel)
_search_new = opponents_function("luck_search_new", c_void_p)
_of_state = opponents_function("luck_of_state", c_bool, c_void_p, _Model, StatePointer, c_void_p)
_after_rolls = opponents_function(
    "luck_after_rolls", c_bool, c_void_p, _Model, StatePointer, c_void_p, c_int, c_void_p
)
_thread = threading.local()


class ValueFunction:
    """Values the states of games on one board. Threads can share it."""

    def __init__(self, board: Board, network: Path) -> None:
        self._parts = model_of(board).solution, Network(board, network)
        self.model = CModel(*(part.pointer for part in self._parts))
        rolls = [[0 if die == SNAKES else die for die in roll] for roll in board.rolls]
        self._rolls = np.array(rolls, np.uint8)

    def after_rolls(self, state: State) -> Values:
        """Return the chances after each of `board.rolls`, with shape (rolls, seats). A roll must be due."""
        count = len(self._rolls)
        chances = np.empty((count, MAX_SEATS), np.float32)
        arguments = engine_state(state), self._rolls.ctypes, count, chances.ctypes
        if not _after_rolls(_search_memory(), self.model, *arguments):
            raise MemoryError
        return chances[:, : len(state.at)].astype(np.float64)

    def of_state(self, state: State) -> Values:
        """Return the chances in any state, with shape (seats,). After the game they are the points."""
        if state.over:
            return np.array(result_of(state)["points"])
        chances = np.empty(MAX_SEATS, np.float32)
        if not _of_state(_search_memory(), self.model, engine_state(state), chances.ctypes):
            raise MemoryError
        return chances[: len(state.at)].astype(np.float64)


@lru_cache(maxsize=2)
def value_function(board: Board) -> ValueFunction:
    """Return the shipped value function for a board. Raises InputError if the board is too large."""
    try:
        return ValueFunction(board, DATA / ("classic.npz" if board == classic_board() else "general.npz"))
    except BoardTooLarge as problem:
        raise BoardTooLarge(f"Luck and analysis need master's solution, but {problem}") from None


def engine_state(state: State) -> CState:
    """Return the engine's form of the whole truth."""
    return c_state(view_of(state, state.seat), state.sphinxes)


def _search_memory() -> Handle:
    """Return this thread's working memory."""
    if not hasattr(_thread, "memory"):
        _thread.memory = Handle(_search_new(), "luck_search_free")
    memory: Handle = _thread.memory
    return memory
