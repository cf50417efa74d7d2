"""What master knows about a board: its solution and its network."""

from ctypes import addressof, c_void_p
from functools import lru_cache
from pathlib import Path
from typing import Final

from sphinx_cli.errors import InputError
from sphinx_cli.game.board import Board
from sphinx_cli.opponents.master import files
from sphinx_cli.opponents.master.network import Network
from sphinx_cli.opponents.master.preparation import solution_unasked
from sphinx_cli.opponents.master.solution import Solution

# The general network has only met races about as long as the classic board's, in turns.
_LONGEST_TRAINED_RACE: Final = 8.0


class BoardTooLarge(InputError):
    """Master has no solution for a board, and will not work one out unasked."""


class Model:
    """A `master_model`. It never changes, so threads can share it."""

    def __init__(self, solution: Solution, network: Network | None) -> None:
        """`network` values positions; without it, a formula on the lead does."""
        self.solution, self.network = solution, network
        self.solution_pointer = solution.pointer
        self._struct = (c_void_p * 2)(solution.pointer, network.pointer if network else None)
        self.pointer = self._as_parameter_ = c_void_p(addressof(self._struct))

    @property
    def board(self) -> Board:
        """The board that it is for."""
        return self.solution.board

    @property
    def version(self) -> str:
        """A text that changes whenever the network's weights do."""
        return self.network.version if self.network else "lead"


def general_model(solution: Solution) -> Model:
    """Return the model for a board that has no network of its own."""
    return _model_with(solution, None)


def best_model(solution: Solution) -> Model:
    """Return the model that master plays with. Raises DamagedFile for a network that cannot be read."""
    return _model_with(solution, files.find_network(solution.board))


def shipped_model(solution: Solution, portable: bool = False) -> Model:
    """Return the best model without any network that a user has trained. `Network` explains `portable`."""
    path = files.SHIPPED / files.network_name(solution.board)
    return _model_with(solution, path if path.exists() else None, portable)


def _model_with(solution: Solution, own_network: Path | None, portable: bool = False) -> Model:
    if own_network is None and solution.turns_from_start > _LONGEST_TRAINED_RACE:
        return Model(solution, None)
    return Model(solution, Network(solution.board, own_network or files.GENERAL_NETWORK, portable))


@lru_cache(maxsize=2)
def solution_of(board: Board) -> Solution:
    """Return the solution of a board, which is solved first if need be. Raises BoardTooLarge."""
    solution = solution_unasked(board)
    if solution is None:
        raise BoardTooLarge(
            "this board is too large for master to solve unasked. "
            "With much time and memory, `sphinx prepare --board FILE` can."
        )
    return solution


@lru_cache(maxsize=2)
def model_of(board: Board) -> Model:
    """Return master's model of a board. Raises as `solution_of` and `best_model` do."""
    return best_model(solution_of(board))
