"""Plays games on a Dask cluster. Every task is pinned to a worker that has been checked and prepared."""

import logging
import re
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Self
from uuid import uuid4

from attrs import Factory, define, evolve

from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.records.codec import encode_run
from sphinx_cli.records.run import Run
from sphinx_cli.referee.launcher import Prepared
from sphinx_cli.text import printable
from sphinx_cli.tournament.executors import cluster_node
from sphinx_cli.tournament.executors.base import Backlog, Finished, Readiness
from sphinx_cli.tournament.executors.shipping import Files, pack_files, portable

_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 15
_LAST_WORKER_SECONDS = 120
_ROLL_CALL_SECONDS = 0.5
_BATCH_SECONDS = 0.5
_LARGEST_BATCH = 500


@define(eq=False)
class _Job:
    address: str
    games: list[int]  # none for a node's preparation
    future: Any


@define
class _Node:
    threads: int
    jobs: list[_Job] = Factory(list)
    ready: bool = False


class Cluster:
    """A context manager, and an `Executor`."""

    def __init__(self, address: str, warn: Callable[[str], None]) -> None:
        self._address = address
        self._warn = warn
        self._client = _connect(address)
        self._key = uuid4().hex
        self._nodes: dict[str, _Node] = {}
        self._results: SimpleQueue[tuple[_Job, dict[str, Any]]] = SimpleQueue()
        self._files: dict[str, Files] = {}
        self._description = b""
        self._unfit: set[str] = set()  # bots that forfeit wherever they play
        self._next_roll_call = 0.0
        self._last_manned = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        def say_goodbye() -> None:
            with suppress(Exception):
                self._client.run(_node_call(), None, "leave", self._key, on_error="ignore")
                self._client.close()

        # A worker that hangs must not hold up Ctrl-C. It tidies up by itself.
        goodbye = threading.Thread(target=say_goodbye, daemon=True)
        goodbye.start()
        goodbye.join(1)

    def prepare(self, run: Run) -> dict[str, Readiness]:
        results: dict[str, Readiness] = {}
        for bot in run.bots:
            try:
                self._files[bot.name] = pack_files(bot)
            except BrokenBot as broken:
                results[bot.name], self._files[bot.name] = broken, {}
        self._describe(run)
        while any(node.jobs for node in self._nodes.values()) or not self._ready_nodes():
            self._roll_call(_FIRST_WORKER_SECONDS)
            if not (answer := self._next_answer()):
                continue
            job, result = answer
            if problem := result.get("error") or result.get("lost"):
                raise InputError(f"The worker at {job.address} cannot play: {problem}")
            self._nodes[job.address].ready = True
            for name, fields in result["bots"].items():
                if "broken" not in fields:
                    results.setdefault(name, Prepared(**fields))
                elif not isinstance(results.get(name), BrokenBot):
                    results[name] = BrokenBot(name, f"On the worker at {job.address}:\n{fields['broken']}")
        self._unfit = {name for name, result in results.items() if isinstance(result, BrokenBot)}
        return results

    def play(self, run: Run, backlog: Backlog) -> Iterator[Finished | None]:
        self._describe(run)
        while backlog.waiting or any(job.games for node in self._nodes.values() for job in node.jobs):
            for job in self._roll_call(_LAST_WORKER_SECONDS):
                backlog.give_back(job.games)
            self._hand_out(backlog)
            if not (answer := self._next_answer()):
                yield None
                continue
            job, result = answer
            if not job.games:
                self._admit(job.address, result)
            elif "games" in result:
                backlog.note_pace(result["seconds"] / len(job.games))
                yield from (Finished(*game) for game in result["games"])
            else:
                backlog.give_back(job.games)
                self._withdraw(job.address, result)

    def _describe(self, run: Run) -> None:
        # It goes out with every batch, so without the digests, which only `resume` needs.
        self._description = encode_run(
            portable(evolve(run, bots=tuple(evolve(b, files={}) for b in run.bots)))
        )

    def _ready_nodes(self) -> dict[str, _Node]:
        return {address: node for address, node in self._nodes.items() if node.ready}

    def _hand_out(self, backlog: Backlog) -> None:
        ready = self._ready_nodes()
        lanes = sum(node.threads for node in ready.values())
        while backlog.waiting and ready:
            size = backlog.share(_BATCH_SECONDS, 2 * lanes, _LARGEST_BATCH)
            address = min(ready, key=lambda address: len(ready[address].jobs) / ready[address].threads)
            # While games are quick, one more batch waits at the worker, to hide the round trip.
            if len(ready[address].jobs) >= ready[address].threads + (size > 1):
                return
            games = backlog.take(size)
            self._submit(address, games, "play", self._description, games)

    def _admit(self, address: str, result: dict[str, Any]) -> None:
        """A worker that joins in mid-run plays only if every bot works on it."""
        problem = result.get("error") or result.get("lost")
        for name, fields in result.get("bots", {}).items():
            if "broken" in fields and name not in self._unfit:
                problem = str(BrokenBot(name, fields["broken"]))
        if problem:
            self._warn(f"The worker at {address} is left out: {problem}")
        self._nodes[address].ready = not problem

    def _withdraw(self, address: str, result: dict[str, Any]) -> None:
        """A batch came back unplayed."""
        node = self._nodes[address]
        if node.ready and "error" in result:
            self._warn(f"The worker at {address} is left out: {result['error']}")
        elif node.ready:
            self._submit(address, [], "prepare", self._description, self._files)
        node.ready = False

    def _roll_call(self, patience_seconds: int) -> list[_Job]:
        """Start preparing the workers that have joined, and return the jobs of those that have gone."""
        if (now := time.monotonic()) < self._next_roll_call:
            return []
        self._next_roll_call = now + _ROLL_CALL_SECONDS
        try:
            threads_at = self._client.sync(
                self._client.scheduler.ncores, callback_timeout=4 * _CONNECT_SECONDS
            )
        except Exception:
            raise SphinxError(f"The scheduler at {self._address} no longer answers.") from None
        lost = []
        for address in self._nodes.keys() - threads_at.keys():
            self._warn(f"The worker at {address} has gone. Its games are played elsewhere.")
            lost += self._nodes.pop(address).jobs
        for job in lost:
            job.future.release()
        for address in threads_at.keys() - self._nodes.keys():
            self._nodes[address] = _Node(threads_at[address])
            self._submit(address, [], "prepare", self._description, self._files)
        if any(node.ready or node.jobs for node in self._nodes.values()):
            self._last_manned = now
        elif now - self._last_manned > patience_seconds:
            raise SphinxError(
                f"The scheduler at {self._address} has had no usable worker for {patience_seconds} s. "
                f"Start one with `dask worker {self._address}`."
            )
        return lost

    def _submit(self, address: str, games: list[int], function: str, *arguments: object) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):  # of a large task, which a bot's files make
                future = self._client.submit(
                    _node_call(),
                    cluster_node.identity(),
                    function,
                    self._key,
                    *arguments,
                    key=f"sphinx-{function}-{uuid4().hex}",
                    workers=[address],
                )
        except Exception:
            raise SphinxError(f"The scheduler at {self._address} no longer answers.") from None
        job = _Job(address, games, future)
        self._nodes[address].jobs.append(job)

        def wait() -> None:
            # In a thread of its own: the wait never ends if the worker dies.
            try:
                self._results.put((job, future.result()))
            except BaseException as error:
                self._results.put((job, {"lost": f"{type(error).__name__}: {error}"}))

        threading.Thread(target=wait, daemon=True).start()

    def _next_answer(self) -> tuple[_Job, dict[str, Any]] | None:
        """The answer of a job that has been given up is dropped, so no game counts twice."""
        try:
            job, result = self._results.get(timeout=0.1)
        except Empty:
            return None
        node = self._nodes.get(job.address)
        if node is None or job not in node.jobs:
            return None
        node.jobs.remove(job)
        return job, result


def _node_call() -> Callable[..., Any]:
    """A nested function is sent as code, so it also runs on a worker that has another Sphinx, or none."""

    def call(expected: str | None, function: str, *arguments: object) -> Any:
        try:
            from sphinx_cli.tournament.executors import cluster_node as node
        except ImportError as error:
            return {"error": f"Sphinx is not installed there ({error}). Install version {expected}."}
        if expected not in (None, node.identity()):
            return {
                "error": f"it has Sphinx version {node.identity()}, and this is {expected}. Install the same."
            }
        return getattr(node, function)(*arguments)

    return call


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--cluster needs Dask, which comes with the extra `cluster`. "
            'In a clone of Sphinx, run: pip install ".[cluster]"'
        ) from None
    # What matters is reported in our own words; Dask's log would show it again as tracebacks.
    logging.disable()
    if not re.fullmatch(r"(\w+://)?([\w.-]+|\[[\w:.%]+\]):[0-9]{1,5}/?", address):
        raise InputError(
            f"--cluster {printable(address)}: write the scheduler's address, such as tcp://HOST:8786."
        )
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, name="sphinx")
    except Exception as error:
        raise InputError(
            printable(f"Cannot reach a Dask scheduler at {address} ({error}). ")
            + "Start one with `dask scheduler`, and give the address that it prints, such as tcp://HOST:8786."
        ) from None
