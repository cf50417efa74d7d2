"""Loads a network into the C library."""

from array import array
from ctypes import POINTER, c_char_p, c_int, c_int32, c_void_p
from hashlib import sha256
from math import isfinite
from pathlib import Path
from typing import Final
from zipfile import ZipFile

from sphinx_cli.game.board import Board
from sphinx_cli.opponents.library import Handle, opponents_function
from sphinx_cli.opponents.master import storage

_feature_field = opponents_function("master_feature_field", c_char_p, c_int, POINTER(c_int))
_network_new = opponents_function(
    "master_network_new", c_void_p, c_int, POINTER(c_int32), c_char_p, c_int, c_char_p
)
_make_portable = opponents_function("master_network_make_portable", None, c_void_p)


def _feature_names() -> list[str]:
    names: list[str] = []
    field, count = 0, c_int()
    while name := _feature_field(field, count):
        names += [name.decode()] * count.value
        field += 1
    return names


# By input, the name that c/network_input.h gives it. The inputs of an array share its name.
FEATURE_NAMES: Final = _feature_names()
FEATURES: Final = len(FEATURE_NAMES)
LAYOUT: Final = " ".join(FEATURE_NAMES)
# As in c/network.h.
PLACES: Final = 3
_MAX_DISTANCE: Final = 20

# A file that names no layout was written for this one, and reads its basic features or all of them.
_UNNAMED_LAYOUT: Final = bytes.fromhex("a36c8fcc03e4e6bf")
_UNNAMED_INPUTS: Final = (55, 128)
_FIX: Final = "Delete it; `sphinx train` can then make a new one."


def layout_digest(layout: str) -> bytes:
    """Return what a network's file holds, as the uint8 array `layout`, to say which features it reads."""
    return sha256(layout.encode()).digest()[:8]


def embedding_rows(board: Board) -> int:
    """Return the rows of a network's embedding: each pawn's square, and the distance between the two."""
    return 2 * board.gate + 2 * _MAX_DISTANCE + 1


class Network(Handle):
    """A `master_network`.

    Its file holds `layer0`, `layer1` and so on, each of shape (outputs, inputs + 1) with the biases last,
    and perhaps `embedding`, of shape (embedding rows, outputs of layer 0). All are float32.
    It also holds a `layout_digest`.
    """

    def __init__(self, board: Board, path: Path, portable: bool = False, layout: str = LAYOUT) -> None:
        """Load a network for a board. Raises DamagedFile unless the file holds one for these features.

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
            if not isfinite(sum(array("f", weights + (embedding or b"")))):
                raise storage.DamagedFile(f"{path} has weights that are not numbers. {_FIX}")
            if _layout_in(archive, sizes[0]) != layout_digest(layout):
                raise storage.DamagedFile(f"{path} is a network for other features. {_FIX}")
            address = _network_new(count, (c_int32 * len(sizes))(*sizes), weights, board.gate, embedding)
            if not address:
                raise ValueError("a layer has a size that is not supported")
        super().__init__(address, "master_network_free")
        if portable:
            _make_portable(self)
        self.version = sha256(weights + (embedding or b"")).hexdigest()[:12]


def _layout_in(archive: ZipFile, inputs: int) -> bytes | None:
    if "layout.npy" in archive.namelist():
        return storage.open_array(archive, "layout")[1].read()
    return _UNNAMED_LAYOUT if inputs in _UNNAMED_INPUTS else None
