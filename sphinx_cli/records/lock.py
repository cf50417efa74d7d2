"""One runner per run folder. The system holds the lock, so a runner that is killed leaves none behind."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sphinx_cli.errors import InputError
from sphinx_cli.process import system
from sphinx_cli.text import printable

LOCK_FILE = ".lock"


@contextmanager
def runner_lock(folder: Path, log_descriptor: int) -> Iterator[None]:
    """Lock a run folder, whose log must stay open. Raise InputError if another runner has the lock."""
    import filelock  # slow to import, and only a writer needs it

    in_use = InputError(
        f"{printable(str(folder))} is in use by another runner. Wait for that one, or stop it first."
    )
    if system.IS_WINDOWS:
        # Nobody can read a locked file there, so the lock cannot be on the log.
        try:
            held = filelock.FileLock(folder / LOCK_FILE).acquire(blocking=False)
        except filelock.Timeout:
            raise in_use from None
        with held:
            yield
    elif filelock.lock_descriptor(log_descriptor, blocking=False):
        # The first release locks the log too, so its runners and ours exclude each other.
        yield
    else:
        raise in_use
