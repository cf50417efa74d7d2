"""Plays games in worker processes on this machine."""

import json
import os
import selectors
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Self

import orjson

from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.errors import SphinxError
from sphinx_cli.process import process_tree
from sphinx_cli.records.codec import encode_run
from sphinx_cli.records.run import Run
from sphinx_cli.referee.launcher import Prepared
from sphinx_cli.tournament.executors.base import DIALOGUE_FLAG, FAILURE_MARK, Backlog, Finished, Readiness

_IDLE_SECONDS = 0.1
_QUEUED_SECONDS = 0.1  # of play that a worker holds, so that it never waits for the runner
_MOST_QUEUED = 64
_LAST_GAME_SECONDS = 2  # for a game that is under way when a sequential test ends


class _Worker:
    """The runner's end of one worker process."""

    def __init__(self, dialogue: bool) -> None:
        command = [
            sys.executable,
            "-P",
            "-m",
            "sphinx_cli.tournament.executors.worker",
            *[DIALOGUE_FLAG] * dialogue,
        ]
        self.child = process_tree.spawn(command, os.environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.child.stdin and self.child.stdout
        self.input, self.output = self.child.stdin.fileno(), self.child.stdout.fileno()
        self.run: Run | None = None
        self.jobs: deque[int] = deque()  # not yet answered, in order
        self.busy_since = 0.0
        self._unread = b""

    def assign(self, run: Run, verb: bytes, jobs: list[int]) -> None:
        if run is not self.run:
            self.run = run
            self.send(b"run " + encode_run(run))
        if not self.jobs:
            self.busy_since = time.monotonic()
        self.jobs += jobs
        self.send(b"%s %s\n" % (verb, b" ".join(b"%d" % job for job in jobs)))

    def send(self, request: bytes) -> None:
        with suppress(BrokenPipeError):  # its death is noticed when its output ends
            while request:
                request = request[os.write(self.input, request) :]

    def receive(self) -> list[bytes] | None:
        """Whole lines, or None if it has died."""
        chunk = os.read(self.output, 1 << 16)
        *lines, self._unread = (self._unread + chunk).split(b"\n")
        return lines if chunk else None


class LocalWorkers:
    """A context manager. Workers are started when there is work for them."""

    def __init__(self, count: int, dialogue: bool = False) -> None:
        self._count = count
        self._dialogue = dialogue
        self._workers: list[_Worker] = []
        self._selector = selectors.DefaultSelector()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_error: object) -> None:
        if error_type is None:
            self.close()
        else:
            self.kill()

    def close(self) -> None:
        try:
            self._let_bots_quit()
        finally:
            self.kill()

    def kill(self) -> None:
        for worker in list(self._workers):
            self._remove(worker)
        self._selector.close()

    def prepare(self, run: Run) -> dict[str, Readiness]:
        results: dict[str, Readiness] = {}
        backlog = Backlog(range(len(run.bots)), len(run.bots))
        for answer in filter(None, self._work(run, b"prepare", backlog, most_queued=1)):
            name, fields = run.names[answer.game], orjson.loads(answer.line)
            results[name] = BrokenBot(name, fields["broken"]) if "broken" in fields else Prepared(**fields)
        return results

    def play(self, run: Run, backlog: Backlog) -> Iterator[Finished | None]:
        return self._work(run, b"play", backlog, _MOST_QUEUED)

    def _work(self, run: Run, verb: bytes, backlog: Backlog, most_queued: int) -> Iterator[Finished | None]:
        while True:
            self._hand_out(run, verb, backlog, most_queued)
            if not any(worker.jobs for worker in self._workers):
                return
            ready = self._selector.select(_IDLE_SECONDS)
            if not ready:
                yield None
            for key, _events in ready:
                worker: _Worker = key.data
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
        while len(self._workers) < min(
            self._count, backlog.waiting + sum(bool(w.jobs) for w in self._workers)
        ):
            worker = _Worker(self._dialogue)
            self._workers.append(worker)
            self._selector.register(worker.output, selectors.EVENT_READ, worker)
        share = backlog.share(_QUEUED_SECONDS, self._count, most_queued)
        for worker in self._workers:
            if len(worker.jobs) <= share // 2 and (jobs := backlog.take(share - len(worker.jobs))):
                worker.assign(run, verb, jobs)

    def _let_bots_quit(self) -> None:
        quit_ms = max(
            (worker.run.settings.quit_timeout_ms for worker in self._workers if worker.run), default=0
        )
        deadline = time.monotonic() + _LAST_GAME_SECONDS + quit_ms / 1000
        for worker in self._workers:
            worker.send(b"quit\n")
        while self._workers and (left := deadline - time.monotonic()) > 0:
            for key, _events in self._selector.select(left):
                if key.data.receive() is None:
                    self._remove(key.data)

    def _remove(self, worker: _Worker) -> None:
        self._selector.unregister(worker.output)
        self._workers.remove(worker)
        process_tree.end(worker.child)
