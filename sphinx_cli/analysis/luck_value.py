"""The value function behind luck: each seat's chance to win, from all that any seat has seen."""

from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.game.board import Board
from sphinx_cli.game.state import State
from sphinx_cli.records.game import result_of

Values: TypeAlias = NDArray[np.float64]


class ValueFunction:
    """Values positions by the pawns' squares alone."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._pips = np.array([sum(die for die in roll if isinstance(die, int)) for roll in board.rolls])

    def after_rolls(self, state: State) -> Values:
        """Return the chances after each of `board.rolls`, with shape (rolls, seats)."""
        squares = np.tile(np.array(state.at, float), (len(self._pips), 1))
        squares[:, state.seat - 1] += self._pips
        odds = np.exp(squares / self._board.gate)
        values: Values = odds / odds.sum(axis=1, keepdims=True)
        return values

    def of_state(self, state: State) -> Values:
        """Return the chances in any state, with shape (seats,)."""
        return np.array(result_of(state)["points"]) if state.over else self.after_rolls(state).mean(axis=0)


@lru_cache(maxsize=2)
def value_function(board: Board) -> ValueFunction:
    """Return the value function of a board."""
    return ValueFunction(board)
