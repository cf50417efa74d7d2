"""Arrays on disk."""

import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np


class DamagedFile(Exception):
    pass


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """A bot that starts meanwhile sees the whole file or none."""
    unfinished = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        with unfinished.open("wb") as file:
            np.savez_compressed(file, **arrays)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def reading_arrays(path: Path) -> Iterator[Mapping[str, Any]]:
    """Raises DamagedFile also for an array that is missing, or does not take the shape that it is given."""
    try:
        with path.open("rb") as file:
            yield np.load(file)
    except (OSError, EOFError, ValueError, LookupError, BadZipFile, zlib.error) as error:
        raise DamagedFile(f"{path} is damaged") from error
