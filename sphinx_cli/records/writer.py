"""Writing a run folder, so that a crash at any moment loses no finished game."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Self

import orjson

from sphinx_cli.disk import is_leftover, locked, replace_file, require_free
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.codec import encode_run
from sphinx_cli.records.folder import (
    FINISHED_FILE,
    GAMES_FILE,
    RESUMES_FILE,
    RUN_FILE,
    TORN_FILE,
    WAITING_FILE,
    is_torn,
)
from sphinx_cli.records.run import Run
from sphinx_cli.text import printable

RUNS_FOLDER = Path("runs")
_SYNC_SECONDS = 5
_TAIL_CHUNK = 1 << 16


def refuse_used_folder(path: Path) -> None:
    """Raise InputError unless a new run may be written to `path`."""
    shown = printable(str(path))
    if (path / RUN_FILE).exists():
        command = printable(quote_command(["sphinx", "resume", str(path)]))
        raise InputError(
            f"{shown} already holds a run, which is never overwritten. "
            f"Choose another --out. If that run was interrupted, `{command}` finishes it."
        )
    require_free(path, ignored=_is_leftover)


def _is_leftover(path: Path) -> bool:
    """Return whether a runner could have left this file, if it was killed before it wrote `run.json`."""
    is_empty_log = path.name == GAMES_FILE and path.stat().st_size == 0
    return is_empty_log or is_leftover(path)


def make_run_folder(out: Path | None, kind: str, parent: Path = RUNS_FOLDER) -> Path:
    """Create and return `out`, or by default a new folder under `parent` that is named after the time."""
    try:
        if out is not None:
            refuse_used_folder(out)
            out.mkdir(parents=True, exist_ok=True)
            return out
        parent.mkdir(parents=True, exist_ok=True)
        stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{kind}"
        for attempt in count(1):
            with suppress(FileExistsError):
                path = parent / (stem if attempt == 1 else f"{stem}-{attempt}")
                path.mkdir()
                break
        return path
    except OSError as error:
        shown = printable(str(out or parent))
        raise InputError(f"Cannot make {shown}: {error.strerror}. Choose another --out.") from None


class RunWriter:
    """The one writer of a run folder. It holds the folder's lock until it is closed or its process dies."""

    def __init__(self, path: Path, new_run: Run | None = None) -> None:
        """Open the log. With `new_run`, also write `run.json`, which must not exist yet."""
        self.path = path
        self._log_path = path / GAMES_FILE
        self._synced = time.monotonic()
        with self._disk_errors(), ExitStack() as stack:
            stack.enter_context(locked(path, "another runner"))
            self._log = stack.enter_context(self._log_path.open("a+b", buffering=0))
            self._opened = os.fstat(self._log.fileno())
            self._size = self._opened.st_size
            if new_run is None:
                self._set_torn_record_aside()
            else:
                refuse_used_folder(path)
                self.describe(new_run)
            self._open_files = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        with suppress(OSError):
            os.fsync(self._log.fileno())
        self._open_files.close()

    def describe(self, run: Run) -> None:
        """Write or replace `run.json`. Every game that is already logged must still follow from it."""
        with self._disk_errors():
            replace_file(self.path / RUN_FILE, encode_run(run, indent=True), private=True)  # the seed

    def append(self, lines: bytes) -> None:
        """Add whole lines to the log. Raise SphinxError if that fails, or if the log is no longer ours."""
        self._require_own_log()
        try:
            while lines:
                written = self._log.write(lines)
                self._size += written
                lines = lines[written:]
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._log.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise self._write_error(error) from None

    def reopen(self, note: str) -> None:
        """Mark the run as unfinished, and add a line to `resumes.txt`."""
        with self._disk_errors():
            (self.path / FINISHED_FILE).unlink(missing_ok=True)
            with (self.path / RESUMES_FILE).open("ab") as file:
                file.write(f"{_now()} {note}\n".encode(errors="replace"))

    def keep_waiting(self, lines: bytes) -> None:
        """Store the games of a sequential test that finished ahead of their turn."""
        with self._disk_errors():
            replace_file(self.path / WAITING_FILE, lines)

    def finish(self, games: int) -> None:
        """Mark the run as finished with this many games."""
        self._require_own_log()
        with self._disk_errors():
            os.fsync(self._log.fileno())
            (self.path / WAITING_FILE).unlink(missing_ok=True)
            replace_file(self.path / FINISHED_FILE, orjson.dumps({"games": games, "at": _now()}) + b"\n")

    def _require_own_log(self) -> None:
        """An editor that saves the log replaces or shortens it, and games would then be lost unnoticed."""
        try:
            found = self._log_path.stat()
        except OSError:
            what = "was moved or deleted"
        else:
            if os.path.samestat(found, self._opened) and found.st_size == self._size:
                return
            what = "was replaced or edited by another program"
        raise SphinxError(printable(f"{self._log_path} {what} during the run, so the run has stopped."))

    def _set_torn_record_aside(self) -> None:
        tail = b""
        start = self._size
        while start and b"\n" not in tail:
            start = max(0, start - max(_TAIL_CHUNK, len(tail)))
            self._log.seek(start)
            tail = self._log.readall()
        tail = tail.rpartition(b"\n")[2]
        if tail and is_torn(tail):
            with (self.path / TORN_FILE).open("ab") as torn:
                torn.write(tail + b"\n")
            self._size = self._log.truncate(self._size - len(tail))
        elif tail:
            self.append(b"\n")

    @contextmanager
    def _disk_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._write_error(error) from None

    def _write_error(self, error: OSError) -> SphinxError:
        return SphinxError(
            f"Cannot write to {printable(str(self.path))}: {error.strerror}. "
            "Make room, or fix its permissions."
        )


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
