"""Writing to disk safely: whole files, free folders, and one writer for a folder."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Final

from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.text import printable

LOCK_FILE: Final = ".lock"
_DRAFTS: Final = ".*.part"


@contextmanager
def replacing(path: Path, *, durable: bool = True, private: bool = False) -> Iterator[IO[bytes]]:
    """Open a file for writing, so that a reader sees either the old content or all of the new.

    A `durable` file is on the disk before it takes the old one's place, so it also survives a power cut.
    Only its owner can read a `private` one.
    """
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replace_file(path: Path, data: bytes, *, durable: bool = True, private: bool = False) -> None:
    """Write a whole file, as `replacing` does."""
    with replacing(path, durable=durable, private=private) as file:
        file.write(data)


def file_stamp(*paths: Path) -> tuple[object, ...]:
    """Return a value that changes whenever one of these files is written, replaced, made or removed."""
    stamps = []
    for path in paths:
        with suppress(FileNotFoundError):
            status = path.stat()
            stamps.append((path.name, status.st_ino, status.st_size, status.st_mtime_ns))
    return tuple(stamps)


def is_leftover(path: Path) -> bool:
    """Return whether this is a lock or a draft, which a killed writer may leave behind."""
    return path.name == LOCK_FILE or path.match(_DRAFTS)


def is_free(folder: Path, ignored: Callable[[Path], bool] = is_leftover) -> bool:
    """Return whether nothing is at this path, or a folder that holds only `ignored` files."""
    return not os.path.lexists(folder) or (folder.is_dir() and all(map(ignored, folder.iterdir())))


def require_free(folder: Path, flag: str = "--out", ignored: Callable[[Path], bool] = is_leftover) -> None:
    """Raise InputError unless `folder` is free. `flag` is how the user names another."""
    if not is_free(folder, ignored):
        raise InputError(printable(f"{folder} exists and is not an empty folder. Choose another {flag}."))


@contextmanager
def locked(folder: Path, holder: str, wait_seconds: float = 0) -> Iterator[None]:
    """Keep other writers out of a folder. The lock ends with the process, however that ends.

    Raises InputError if it is taken. `holder` says who may have it, as in "another runner".
    """
    import filelock  # slow to import, and only a writer needs it

    try:
        lock = filelock.FileLock(folder / LOCK_FILE).acquire(timeout=wait_seconds)
    except filelock.Timeout:
        raise InputError(
            printable(f"{folder} is in use by {holder}. Wait for that one, or stop it first.")
        ) from None
    except OSError as error:
        raise SphinxError(
            printable(f"Cannot lock {folder}: {error.strerror}. Use a writable folder on a local disk.")
        ) from None
    with lock:
        yield
