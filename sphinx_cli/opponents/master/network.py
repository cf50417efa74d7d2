"""Loads a network into the C library."""

from ctypes import POINTER, c_char_p, c_int, c_int32, c_void_p
from hashlib import sha256
from pathlib import Path
from typing import Final

from sphinx_cli.game.board import Board
from sphinx_cli.opponents.library import opponents_function
from sphinx_cli.opponents.master import storage
from sphinx_cli.opponents.master.handles import Handle

# As in c/network.h.
FEATURES: Final = 128
PLACES: Final = 3
_MAX_DISTANCE: Final = 20

_network_new = opponents_function(
    "master_network_new", c_void_p, c_int, POINTER(c_int32), c_char_p, c_int, c_char_p
)
_make_portable = opponents_function("master_network_make_portable", None, c_void_p)


def embedding_rows(board: Board) -> int:
    """Return the rows of a network's embedding: each pawn's square, and the distance between the two."""
    return 2 * board.gate + 2 * _MAX_DISTANCE + 1


class Network(Handle):
    """A `master_network`.

    Its file holds `layer0`, `layer1` and so on, each of shape (outputs, inputs + 1) with the biases last,
    and perhaps `embedding`, of shape (embedding rows, outputs of layer 0). All are float32.
    """

    def __init__(self, board: Board, path: Path, portable: bool = False) -> None:
        """Load a network for a board. Raises DamagedFile if the file does not hold one.

        A `portable` network is slower, but master's values by it are the same on every processor.
        """
        self.path = path
        with storage.reading_arrays(path) as archive:
            count = sum(name.startswith("layer") for name in archive.namelist())
            shapes, layers = zip(
                *(storage.read_floats(archive, f"layer{n}") for n in range(count)), strict=True
            )
            sizes = [shapes[0][1] - 1, *(outputs for outputs, _ in shapes)]
            if [columns - 1 for _, columns in shapes] != sizes[:-1]:
                raise ValueError("the layers do not fit together")
            embedding = None
            if "embedding.npy" in archive.namelist():
                shape, embedding = storage.read_floats(archive, "embedding")
                if shape != (embedding_rows(board), sizes[1]):
                    raise ValueError("the embedding does not fit the board")
            weights = b"".join(layers)
            address = _network_new(count, (c_int32 * len(sizes))(*sizes), weights, board.gate, embedding)
            if not address:
                raise ValueError("a layer has a size that is not supported")
        super().__init__(address, "master_network_free")
        if portable:
            _make_portable(self)
        self.version = sha256(weights + (embedding or b"")).hexdigest()[:12]
