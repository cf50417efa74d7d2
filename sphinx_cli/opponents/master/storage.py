"""Reads and writes `.npz` files without numpy, which would double a bot's memory and start-up time."""

import zlib
from ast import literal_eval
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import IO, Final, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from sphinx_cli.disk import replacing
from sphinx_cli.errors import InputError

FLOAT32: Final = "<f4"
UINT8: Final = "|u1"
UINT16: Final = "<u2"

_MAGIC: Final = b"\x93NUMPY\x01\x00"


class DamagedFile(InputError):
    """One of master's files cannot be read."""


class ArrayHeader(NamedTuple):
    """The type of an array's numbers, as one of the constants above, and its shape."""

    kind: str
    shape: tuple[int, ...]


def write_arrays(path: Path, arrays: Mapping[str, tuple[ArrayHeader, Iterable[bytes]]]) -> None:
    """Write arrays by name, each given as its header and the pieces of its data."""
    with replacing(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, (header, pieces) in arrays.items():
            fields = {"descr": header.kind, "fortran_order": False, "shape": header.shape}
            text = f"{fields}\n".encode()
            with archive.open(f"{name}.npy", "w") as member:
                member.write(_MAGIC + len(text).to_bytes(2, "little") + text)
                member.writelines(pieces)


@contextmanager
def reading_arrays(path: Path) -> Iterator[ZipFile]:
    """Open a file for `open_array`. A ValueError within the block counts as damage to the file too."""
    try:
        with ZipFile(path) as archive:
            yield archive
    except (OSError, EOFError, ValueError, LookupError, SyntaxError, BadZipFile, zlib.error) as error:
        raise DamagedFile(f"{path} is damaged. Delete it.") from error


def open_array(archive: ZipFile, name: str) -> tuple[ArrayHeader, IO[bytes]]:
    """Return an array's header, and a file that is at the start of its data."""
    member = archive.open(f"{name}.npy")
    if member.read(len(_MAGIC)) != _MAGIC:
        raise ValueError(f"{name} is not an array")
    fields = literal_eval(member.read(int.from_bytes(member.read(2), "little")).decode())
    if fields["fortran_order"]:
        raise ValueError(f"{name} is stored by columns")
    return ArrayHeader(fields["descr"], fields["shape"]), member


def read_exactly(file: IO[bytes], size: int) -> bytes:
    """Return the next `size` bytes, or raise EOFError."""
    data = file.read(size)
    if len(data) != size:
        raise EOFError
    return data


def read_floats(archive: ZipFile, name: str) -> tuple[tuple[int, ...], bytes]:
    """Return the shape and the data of an array of float32."""
    header, member = open_array(archive, name)
    if header.kind != FLOAT32:
        raise ValueError(f"{name} does not hold float32")
    return header.shape, read_exactly(member, 4 * prod(header.shape))
