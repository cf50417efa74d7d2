"""What runs inside a Dask worker. Each of its threads drives an ordinary local worker process.

Arguments and results are plain built-in values, so that the scheduler needs no Sphinx to pass them on.
"""

import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from attrs import asdict, evolve

import sphinx_cli
from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.errors import SphinxError
from sphinx_cli.records.codec import decode_run
from sphinx_cli.records.run import Run
from sphinx_cli.tournament.executors.base import Backlog
from sphinx_cli.tournament.executors.cluster.shipping import Files, unpack
from sphinx_cli.tournament.executors.local import LocalWorkers, check_machine
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.warm_up import prepare_board

# A runner that is killed cannot say goodbye, so what it no longer uses is cleared away by itself.
_IDLE_BOTS_SECONDS = 1.5
_IDLE_FILES_SECONDS = 120

_sessions: dict[str, "_Session"] = {}


class _Session:
    """One runner's bots on this node."""

    def __init__(self, key: str, run: Run, files: dict[str, Files]) -> None:
        self._key = key
        # Dask clears this folder away when the worker ends, or else when the next one starts.
        self._root = Path(tempfile.mkdtemp(prefix="sphinx-", dir=_dask_worker().local_directory))
        self._lock = threading.Lock()
        self._idle: list[LocalWorkers] = []
        self._busy = 0
        self._last_used = time.monotonic()
        self.closed = False
        threading.Thread(target=self._clear_when_idle, daemon=True).start()
        self.run = evolve(run, bots=tuple(unpack(bot, files[bot.name], self._root) for bot in run.bots))
        self._bots = {bot.name: bot for bot in self.run.bots}

    def adopt(self, run: Run) -> Run:
        """Return `run` with its bots as unpacked here. It may have fewer bots than were tried."""
        with self._lock:
            wanted = evolve(run, bots=tuple(self._bots[name] for name in run.names))
            if wanted != self.run:
                self.run = wanted
            return self.run

    @contextmanager
    def lane(self) -> Iterator[LocalWorkers]:
        """Lend a worker process to one thread."""
        with self._lock:
            lane = self._idle.pop() if self._idle else LocalWorkers(1)
            self._busy += 1
        try:
            yield lane
            self._idle.append(lane)
        except BaseException:
            lane.kill()
            raise
        finally:
            with self._lock:
                self._busy -= 1
                self._last_used = time.monotonic()

    def _clear_when_idle(self) -> None:
        while True:
            time.sleep(0.1)
            with self._lock:
                idle_seconds = 0 if self._busy else time.monotonic() - self._last_used
                lanes = []
                if self.closed or idle_seconds > _IDLE_BOTS_SECONDS:
                    lanes, self._idle = self._idle, []
                over = not self._busy and (self.closed or idle_seconds > _IDLE_FILES_SECONDS)
                if over and _sessions.get(self._key) is self:
                    del _sessions[self._key]
            for lane in lanes:
                lane.close()
            if over:
                shutil.rmtree(self._root, ignore_errors=True)
                return


@cache
def identity() -> str:
    """Return Sphinx's version with a digest of its sources, as a checkout changes within one version.

    The compiled libraries are left out: each machine builds its own from these sources.
    """
    package, code = Path(sphinx_cli.__file__).parent, sha256()
    paths = (path for pattern in ("*.py", "c/*.[ch]", "data/*") for path in package.rglob(pattern))
    for name in sorted(path.relative_to(package).as_posix() for path in paths if path.is_file()):
        if not name.startswith("starters/"):
            code.update((package / name).read_bytes().replace(b"\r\n", b"\n"))
    return f"{sphinx_cli.__version__} ({code.hexdigest()[:8]})"


def prepare(key: str, description: bytes, files: dict[str, Files]) -> dict[str, Any]:
    """Prepare the board and the bots. Return `error`, or under `bots` each greeting or why it is `broken`."""
    try:
        run = decode_run(description)
        check_machine(run.settings, 1)
        prepare_board(run, RunListener())  # the runner has already shown any warning
        leave(key)  # an earlier session, if this worker was stalled and has come back
        session = _sessions[key] = _Session(key, run, files)
        with session.lane() as lane:
            results = lane.prepare(session.run)
    except (SphinxError, OSError) as error:
        return {"error": str(error)}
    return {
        "bots": {
            name: {"broken": result.why} if isinstance(result, BrokenBot) else asdict(result)
            for name, result in results.items()
        }
    }


def play(key: str, description: bytes, games: list[int]) -> dict[str, Any]:
    """Play `games`. Return `error`, `unprepared`, or `games` as (number, line) and their `seconds`.

    An empty `description` stands for the last one.
    """
    if (session := _sessions.get(key)) is None:
        return {"unprepared": True}
    started, finished = time.monotonic(), []
    try:
        with session.lane() as lane:
            run = session.adopt(decode_run(description)) if description else session.run
            for game in lane.play(run, Backlog(games, len(games))):
                if session.closed or _task_is_cancelled():
                    raise SphinxError("The runner has gone.")
                if game:
                    finished.append(tuple(game))
    except (SphinxError, OSError) as error:
        return {"error": str(error)}
    return {"games": finished, "seconds": time.monotonic() - started}


def leave(key: str) -> None:
    """Have a runner's bots ended and its files removed."""
    if session := _sessions.get(key):
        session.closed = True


def _task_is_cancelled() -> bool:
    """Dask cancels a dead runner's tasks, but lets their threads run on, and has no public way to ask."""
    with suppress(AttributeError, KeyError):
        worker = _dask_worker()
        return bool(worker.state.tasks[worker.get_current_task()].state == "cancelled")
    return False


def _dask_worker() -> Any:
    from distributed import get_worker  # late, so that a runner without the extra can say so

    return get_worker()
