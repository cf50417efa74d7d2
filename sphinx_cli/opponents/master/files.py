"""Where master keeps its solutions and networks."""

import os
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import Final

from sphinx_cli.errors import InputError
from sphinx_cli.files import user_folders
from sphinx_cli.game.board import Board

SHIPPED: Final = Path(__file__).with_name("data")
# This network reads nothing that is particular to a board, so it serves any board.
GENERAL_NETWORK: Final = SHIPPED / "network-d4c9f5f0b1c4b402-v1.npz"


def cache_folder() -> Path:
    """Return the folder for what master works out on this machine. It may not exist yet."""
    return user_folders.cache_folder() / "master"


def make_writable(folder: Path | None) -> Path:
    """Create a folder, by default the cache, and return it. Raises InputError if it cannot be written to."""
    chosen = folder or cache_folder()
    try:
        chosen.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=chosen).close()
    except OSError as error:
        fix = "Give another --out." if folder else "Set XDG_CACHE_HOME to a folder that you can write to."
        raise InputError(f"cannot write to {chosen}: {error.strerror}. {fix}") from None
    return chosen


def board_key(board: Board) -> str:
    """Return a name that is shared by the boards that play alike, whatever they are called."""
    layout = board.gate, sorted(map(str, board.special_die)), board.cards, board.mummies, board.doors
    return sha256(repr(layout).encode()).hexdigest()[:16]


def solution_name(board: Board) -> str:
    """Return the name of the file that holds a board's solution."""
    return f"solution-{board_key(board)}-v1.npz"


def network_name(board: Board, file_format: int = 2) -> str:
    """Return the file name of a network that was trained on a board. Format 1 has fewer features."""
    return f"network-{board_key(board)}-v{file_format}.npz"


def find_solution(board: Board) -> Path | None:
    """Return the file of a board's solution, shipped or cached, if there is one."""
    return _first_readable([folder / solution_name(board) for folder in (SHIPPED, cache_folder())])


def own_networks(board: Board) -> list[Path]:
    """Return each place where master looks for a network that the user has trained on a board."""
    return [cache_folder() / network_name(board, number) for number in (2, 1)]


def find_network(board: Board) -> Path | None:
    """Return the file of a network for this very board, if there is one. The user's own comes first."""
    folders = (cache_folder(), SHIPPED)
    return _first_readable([folder / network_name(board, number) for number in (2, 1) for folder in folders])


def _first_readable(paths: list[Path]) -> Path | None:
    return next((path for path in paths if os.access(path, os.R_OK)), None)
