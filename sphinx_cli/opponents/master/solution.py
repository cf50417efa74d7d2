"""The solution of a board for one player: solving it, storing it and loading it."""

from collections.abc import Callable, Iterator
from ctypes import c_bool, c_char_p, c_float, c_int, c_uint64, c_void_p, create_string_buffer
from itertools import count, product
from pathlib import Path
from typing import Final, TypeAlias

from sphinx_cli.engine.structs import NONE, BoardPointer, CState, StatePointer, c_board
from sphinx_cli.game.board import Board
from sphinx_cli.opponents.library import Handle, opponents_function
from sphinx_cli.opponents.master import storage
from sphinx_cli.opponents.master.storage import FLOAT32, UINT8, UINT16, ArrayHeader

# Told how much is done, and an estimate of the total.
Progress: TypeAlias = Callable[[int, int], object]

_CHANNELS: Final = 5
_PER_SQUARE: Final = 64 * 463  # hands times knowledges

_solver_new = opponents_function("master_solver_new", c_void_p, BoardPointer)
_solver_bytes = opponents_function("master_solver_bytes", c_uint64, c_void_p)
_solver_pass = opponents_function("master_solver_pass", c_int, c_void_p)
_solver_is_wide = opponents_function("master_solver_is_wide", c_bool, c_void_p)
_solver_steps = opponents_function("master_solver_steps", None, c_void_p, c_int, c_int, c_void_p)
_find_reach = opponents_function("master_find_reach", None, BoardPointer, c_void_p)
_solution_new = opponents_function("master_solution_new", c_void_p, BoardPointer, c_bool, c_char_p)
_solution_load = opponents_function("master_solution_load", None, c_void_p, c_int, c_int, c_char_p)
_solution_turns = opponents_function("master_solution_turns", c_float, c_void_p)
_turns_alone = opponents_function("sphinx_turns_alone", c_float, c_void_p, StatePointer, c_int)


class Solution(Handle):
    """A `master_solution`: a lone player's turns to win, and chances to finish, from every position."""

    def __init__(self, board: Board, path: Path) -> None:
        """Load a board's solution. Raises DamagedFile if the file does not hold one."""
        self.board, self.path = board, path
        with storage.reading_arrays(path) as archive:
            shape, reach = storage.read_floats(archive, "reach")
            header, steps = storage.open_array(archive, "steps")
            if shape != _reach_shape(board) or header not in (_steps_header(board, wide) for wide in (0, 1)):
                raise ValueError("the arrays do not fit the board")
            wide = header.kind == UINT16
            super().__init__(_solution_new(c_board(board), wide, reach), "master_solution_free")
            for channel, square in product(range(_CHANNELS), range(board.gate)):
                _solution_load(self, channel, square, storage.read_exactly(steps, _PER_SQUARE * (1 + wide)))

    @property
    def turns_from_start(self) -> float:
        """The mean turns that a lone player needs to win."""
        return float(_solution_turns(self))

    def turns_alone(self, state: CState, seat: int) -> float:
        """Return what `sphinx_turns_alone` does, for a seat that counts from 0 and is not out."""
        return float(_turns_alone(self, state, seat))


class Solver(Handle):
    """Solves one board. It takes little memory until `solve` is called."""

    def __init__(self, board: Board) -> None:
        super().__init__(_solver_new(c_board(board)), "master_solver_free")
        self._board = board

    @property
    def memory_bytes(self) -> int:
        """The memory that `solve` will take."""
        return int(_solver_bytes(self))

    def solve(self, path: Path, progress: Progress | None = None) -> None:
        """Solve the board and write its solution to a file. `progress` counts the solver's passes."""
        for done in count(1):
            left = _solver_pass(self)
            if left == NONE:
                raise MemoryError
            if progress:
                progress(done, done + left)
            if not left:
                break
        gate, wide = self._board.gate, _solver_is_wide(self)
        reach = (c_float * (gate * gate * 3))()
        _find_reach(c_board(self._board), reach)
        arrays = {
            "steps": (_steps_header(self._board, wide), self._steps(wide)),
            "reach": (ArrayHeader(FLOAT32, _reach_shape(self._board)), iter([bytes(reach)])),
        }
        storage.write_arrays(path, arrays)

    def _steps(self, wide: bool) -> Iterator[bytes]:
        steps = create_string_buffer(_PER_SQUARE * (1 + wide))
        for channel, square in product(range(_CHANNELS), range(self._board.gate)):
            _solver_steps(self, channel, square, steps)
            yield steps.raw


def _steps_header(board: Board, wide: int) -> ArrayHeader:
    return ArrayHeader(UINT16 if wide else UINT8, (_CHANNELS, board.gate, _PER_SQUARE))


def _reach_shape(board: Board) -> tuple[int, ...]:
    return board.gate, board.gate, 3
