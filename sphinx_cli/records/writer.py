"""Writing a run folder, so that a crash at any moment loses no finished game."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Self

import orjson

from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.process import system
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

RUNS_FOLDER = Path("runs")
_SYNC_SECONDS = 5
_TAIL_CHUNK = 1 << 16


def refuse_used_folder(path: Path) -> None:
    if (path / RUN_FILE).exists():
        raise InputError(
            f"{path} already holds a run, which is never overwritten. "
            f"Choose another --out. If that run was interrupted, `sphinx resume {path}` finishes it."
        )
    if path.exists() and not (path.is_dir() and all(map(_is_leftover, path.iterdir()))):
        raise InputError(f"{path} exists and is not an empty folder. Choose another --out.")


def _is_leftover(path: Path) -> bool:
    """What a runner leaves if it is killed before `run.json` is in place."""
    return path.name == f".{RUN_FILE}.part" or (path.name == GAMES_FILE and path.stat().st_size == 0)


def make_run_folder(out: Path | None, kind: str, parent: Path = RUNS_FOLDER) -> Path:
    """`out`, or by default a new folder under `parent` that is named after the time."""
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
        raise InputError(f"Cannot make {out or parent}: {error.strerror}. Choose another --out.") from None


def replace_file(path: Path, data: bytes) -> None:
    """Readers see the old content or the new, never a part."""
    draft = path.with_name(f".{path.name}.part")
    draft.unlink(missing_ok=True)
    with draft.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


class RunWriter:
    """The one writer of a run folder. It holds the folder's lock until it is closed or its process dies."""

    def __init__(self, path: Path, new_run: Run | None = None) -> None:
        self.path = path
        self._synced = time.monotonic()
        with self._disk_errors():
            self._log = os.open(path / GAMES_FILE, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o666)
        try:
            if not system.try_lock(self._log):
                raise InputError(f"{path} is in use by another runner. Wait for that one, or stop it first.")
            with self._disk_errors():
                if new_run is None:
                    self._set_torn_record_aside()
                else:
                    refuse_used_folder(path)
                    replace_file(path / RUN_FILE, encode_run(new_run, indent=True))
        except BaseException:
            os.close(self._log)
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        with suppress(OSError):
            os.fsync(self._log)
        os.close(self._log)

    def append(self, lines: bytes) -> None:
        try:
            while lines:
                lines = lines[os.write(self._log, lines) :]
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._log)
                self._synced = time.monotonic()
        except OSError as error:
            raise self._write_error(error) from None

    def note_resume(self, text: str) -> None:
        with self._disk_errors(), (self.path / RESUMES_FILE).open("a", encoding="utf-8") as file:
            file.write(f"{_now()} {text}\n")

    def keep_waiting(self, lines: bytes) -> None:
        with self._disk_errors():
            replace_file(self.path / WAITING_FILE, lines)

    def finish(self, games: int) -> None:
        with self._disk_errors():
            os.fsync(self._log)
            (self.path / WAITING_FILE).unlink(missing_ok=True)
            replace_file(self.path / FINISHED_FILE, orjson.dumps({"games": games, "at": _now()}) + b"\n")

    def _set_torn_record_aside(self) -> None:
        end = os.fstat(self._log).st_size
        tail = b""
        while len(tail) < end and b"\n" not in tail:
            length = min(max(_TAIL_CHUNK, 2 * len(tail)), end)
            tail = os.pread(self._log, length, end - length)
        tail = tail.rpartition(b"\n")[2]
        if tail and is_torn(tail):
            with (self.path / TORN_FILE).open("ab") as torn:
                torn.write(tail + b"\n")
            os.ftruncate(self._log, end - len(tail))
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
            f"Cannot write to {self.path}: {error.strerror}. Make room, or mend its permissions."
        )


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
