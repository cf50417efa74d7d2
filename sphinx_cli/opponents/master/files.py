"""Where master keeps what it has worked out. Needs no numpy, so that an unprepared board starts at once."""

import os
from hashlib import sha256
from pathlib import Path
from typing import Final, Literal, TypeAlias

from sphinx_cli.game.board import Board
from sphinx_cli.process.system import user_folder

Kind: TypeAlias = Literal["solution", "network"]

# Part of each file's name: other code never meets an old file, which is only a cache.
FORMAT: Final = 1
SHIPPED: Final = Path(__file__).with_name("data")


def cache_folder() -> Path:
    return user_folder("cache") / "master"


def file_name(kind: Kind, board: Board) -> str:
    """Boards that play alike share a name, whatever they are called."""
    layout = board.gate, sorted(map(str, board.special_die)), board.cards, board.mummies, board.doors
    return f"{kind}-{sha256(repr(layout).encode()).hexdigest()[:16]}-v{FORMAT}.npz"


def find(kind: Kind, board: Board) -> Path | None:
    paths = (folder / file_name(kind, board) for folder in (SHIPPED, cache_folder()))
    return next((path for path in paths if os.access(path, os.R_OK)), None)


def classic_network() -> Path | None:
    return next(SHIPPED.glob(f"network-*-v{FORMAT}.npz"), None)
