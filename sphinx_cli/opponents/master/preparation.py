"""Makes sure that master has the solution of a board before it plays there."""

from functools import lru_cache
from pathlib import Path
from typing import Final

from attrs import frozen

from sphinx_cli.errors import SphinxError
from sphinx_cli.game.board import Board
from sphinx_cli.opponents.master import files
from sphinx_cli.opponents.master.solution import Progress, Solution, Solver
from sphinx_cli.opponents.master.storage import DamagedFile

TOO_LARGE: Final = "This board is too large for master to solve, so it plays as planner."

# The time to solve a board grows with its squares, the length of its games and its distinct rolls.
# This much is about 25 times the classic board's, and fits a board of 19 by 19 with the classic die.
_MOST_WORK: Final = 10_000_000
_MOST_BYTES: Final = 2 * 1024**3


@frozen
class Preparation:
    """What master has for a board."""

    files: tuple[Path, ...] = ()  # those in the cache, which a confined master must be able to read
    note: str | None = None  # a sentence for users, if master cannot play as itself


def ensure_prepared(board: Board, progress: Progress | None = None) -> Preparation:
    """Solve a board unless it is shipped, cached or too large, and return what master then has.

    `progress` is called only if there is work. Raises InputError if the cache cannot be written to.
    """
    shipped = (files.SHIPPED / files.solution_name(board)).exists()
    if not shipped and solution_unasked(board, progress) is None:
        return Preparation(note=TOO_LARGE)
    used = (files.find_solution(board), files.find_network(board))
    return Preparation(tuple(path for path in used if path and path.parent != files.SHIPPED))


def solution_unasked(board: Board, progress: Progress | None = None) -> Solution | None:
    """Return what `load_or_solve` does, or None if that would mean solving a board that is too large."""
    return _load(board) or (None if is_too_large(board) else load_or_solve(board, progress))


def load_or_solve(board: Board, progress: Progress | None = None) -> Solution:
    """Return a board's solution, after solving it into the cache if its file is missing or damaged."""
    if solution := _load(board):
        return solution
    from filelock import FileLock

    path = files.make_writable(None) / files.solution_name(board)
    with FileLock(path.with_suffix(".lock")):
        # Another process may have solved it while this one waited.
        return _load(board) or solve(board, path, progress)


def solve(board: Board, path: Path, progress: Progress | None = None) -> Solution:
    """Solve a board into a file, and return the solution."""
    try:
        Solver(board).solve(path, progress)
    except MemoryError:
        raise SphinxError(
            "there is not enough memory to solve this board for master. Free some, or use a smaller board."
        ) from None
    except OSError as error:
        raise SphinxError(f"cannot write {path}: {error.strerror}.") from None
    return Solution(board, path)


@lru_cache(maxsize=4)
def is_too_large(board: Board) -> bool:
    """Return whether solving a board would take too long, or too much memory, to be done unasked."""
    rolls = {tuple(sorted(map(str, roll))) for roll in board.rolls}
    return board.gate**2 * len(rolls) > _MOST_WORK or Solver(board).memory_bytes > _MOST_BYTES


def _load(board: Board) -> Solution | None:
    if not (path := files.find_solution(board)):
        return None
    try:
        return Solution(board, path)
    except DamagedFile:
        if path.parent == files.SHIPPED:
            raise SphinxError(f"{path} is damaged. Install Sphinx again.") from None
        return None
