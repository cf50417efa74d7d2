"""Plays games in worker processes on this machine."""

import json
import sys
import time
from collections import deque
from collections.abc import Iterator
from math import ceil
from typing import Self

import orjson

from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.process import system
from sphinx_cli.process.children import DESCRIPTORS_PER_CHILD, Child, spawn, wait_for_output
from sphinx_cli.process.sandbox import open_sandbox
from sphinx_cli.records.codec import encode_run
from sphinx_cli.records.run import Run, Settings
from sphinx_cli.referee.launcher import Prepared
from sphinx_cli.tournament.executors.base import DIALOGUE_FLAG, FAILURE_MARK, Backlog, Finished, Readiness
from sphinx_cli.tournament.executors.seat_pool import most_live_bots

_OWN_FILES = 32
_IDLE_MS = 100
_QUEUED_SECONDS = 0.1  # of play that a worker holds, so that it never waits for the runner
_MOST_QUEUED = 64
_LONGEST_PAUSE_SECONDS = 0.015  # the lines of so much play fit into a pipe
_LAST_GAME_SECONDS = 2  # for a game that is under way when a sequential test ends


class _Worker:
    """The runner's end of one worker process."""

    def __init__(self, dialogue: bool) -> None:
        command = [sys.executable, "-P", "-m", "sphinx_cli.tournament.executors.worker"]
        self.child = spawn(command + [DIALOGUE_FLAG] * dialogue, stderr=None, is_worker=True)
        self.run: Run | None = None
        self.jobs: deque[int] = deque()  # not yet answered, in order
        self.busy_since = 0.0
        self._unread = b""

    def assign(self, run: Run, verb: bytes, jobs: list[int]) -> None:
        """Queue jobs at the worker, after telling it the run if that is new."""
        if run is not self.run:
            self.run = run
            self.child.send(b"run " + encode_run(run))
        if not self.jobs:
            self.busy_since = time.monotonic()
        self.jobs += jobs
        self.child.send(b"%s %s\n" % (verb, b" ".join(b"%d" % job for job in jobs)))

    def receive(self) -> list[bytes] | None:
        """Return the whole lines that have arrived, or None if the worker has died."""
        chunk, _stderr = self.child.receive(0)
        *lines, self._unread = (self._unread + chunk).split(b"\n")
        return None if self.child.output_ended else lines


class LocalWorkers:
    """An `Executor` with up to `count` workers, which are started when there is work for them."""

    def __init__(self, count: int, dialogue: bool = False) -> None:
        self._count = count
        self._dialogue = dialogue
        self._workers: dict[Child, _Worker] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_error: object) -> None:
        if error_type is None:
            self.close()
        else:
            self.kill()

    def close(self) -> None:
        """End the workers, after giving their bots time to quit."""
        try:
            self._let_bots_quit()
        finally:
            self.kill()

    def kill(self) -> None:
        """End the workers and their bots at once."""
        for worker in list(self._workers.values()):
            self._remove(worker)

    def prepare(self, run: Run) -> dict[str, Readiness]:
        """Build every bot and shake hands with it. Return the results by name."""
        results: dict[str, Readiness] = {}
        backlog = Backlog(range(len(run.bots)), len(run.bots))
        for answer in filter(None, self._work(run, b"prepare", backlog, most_queued=1)):
            name, fields = run.names[answer.game], orjson.loads(answer.line)
            results[name] = BrokenBot(name, fields["broken"]) if "broken" in fields else Prepared(**fields)
        return results

    def play(self, run: Run, backlog: Backlog) -> Iterator[Finished | None]:
        """Yield each game of the backlog as it finishes, and None now and then while none does."""
        return self._work(run, b"play", backlog, _MOST_QUEUED)

    def _work(self, run: Run, verb: bytes, backlog: Backlog, most_queued: int) -> Iterator[Finished | None]:
        next_look = 0.0
        while True:
            self._hand_out(run, verb, backlog, most_queued)
            if not any(worker.jobs for worker in self._workers.values()):
                return
            if (pause := next_look - time.monotonic()) > 0:
                time.sleep(pause)
            ready = wait_for_output(self._workers, _IDLE_MS)
            next_look = time.monotonic() + _pause_seconds(backlog)
            if not ready:
                yield None
            for child in ready:
                worker = self._workers[child]
                lines = worker.receive()
                if lines is None:
                    self._remove(worker)
                    backlog.give_back(worker.jobs)
                elif lines:
                    now = time.monotonic()
                    backlog.note_pace((now - worker.busy_since) / len(lines))
                    worker.busy_since = now
                    for line in lines:
                        if line.startswith(FAILURE_MARK):
                            raise SphinxError(f"A worker could not go on: {json.loads(line[1:])}")
                        yield Finished(worker.jobs.popleft(), line + b"\n")

    def _hand_out(self, run: Run, verb: bytes, backlog: Backlog, most_queued: int) -> None:
        busy = sum(bool(worker.jobs) for worker in self._workers.values())
        while len(self._workers) < min(self._count, backlog.waiting + busy):
            worker = _Worker(self._dialogue)
            self._workers[worker.child] = worker
        share = backlog.share(_QUEUED_SECONDS, self._count, most_queued)
        block = _block_size(run, backlog.waiting // self._count) if verb == b"play" else 1
        for worker in self._workers.values():
            blocks = ceil((share - len(worker.jobs)) / block)
            if len(worker.jobs) <= share // 2 and (jobs := backlog.take(blocks * block)):
                worker.assign(run, verb, jobs)

    def _let_bots_quit(self) -> None:
        quit_ms = max(
            (worker.run.settings.quit_timeout_ms for worker in self._workers.values() if worker.run),
            default=0,
        )
        deadline = time.monotonic() + _LAST_GAME_SECONDS + quit_ms / 1000
        for worker in self._workers.values():
            worker.child.send(b"quit\n")
        while self._workers and (left := deadline - time.monotonic()) > 0:
            for child in wait_for_output(self._workers, round(left * 1000)):
                if self._workers[child].receive() is None:
                    self._remove(self._workers[child])

    def _remove(self, worker: _Worker) -> None:
        del self._workers[worker.child]
        worker.child.end()


def _pause_seconds(backlog: Backlog) -> float:
    """Return how long to let quick games gather. Waking for each would take time from the workers."""
    pace = backlog.seconds_per_game or 0
    is_quick = pace < _LONGEST_PAUSE_SECONDS / 2
    return min(_MOST_QUEUED / 4 * pace, _LONGEST_PAUSE_SECONDS) if is_quick and backlog.waiting else 0


def _block_size(run: Run, games_per_worker: int) -> int:
    """Return how many games in a row should go to the same worker.

    In a large field a change of table starts new bots, so a worker gets a whole rotation of the seats.
    """
    players = run.settings.players
    return players if len(run.bots) > most_live_bots(run.settings) and games_per_worker >= players else 1


def check_machine(settings: Settings, workers: int) -> list[str]:
    """Raise InputError if this machine cannot play the run, and otherwise return any warnings."""
    # A worker shares the runner's stderr, so it takes one pipe less than a bot.
    needed = _OWN_FILES + max(
        (DESCRIPTORS_PER_CHILD - 1) * workers, DESCRIPTORS_PER_CHILD * most_live_bots(settings)
    )
    if (allowed := system.allow_open_files(needed)) < needed:
        raise InputError(
            f"This run needs {needed} open files, and the limit is {allowed}. "
            f"Raise it with `ulimit -n {needed}`, or use a smaller -j."
        )
    return list(open_sandbox().warnings) if settings.sandbox else []
