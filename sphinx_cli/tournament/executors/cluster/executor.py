"""Plays games on a Dask cluster. Every task is pinned to a worker that has been checked and prepared."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Literal, Self
from uuid import uuid4

from attrs import Factory, define, evolve

from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.records.codec import encode_run
from sphinx_cli.records.run import Run
from sphinx_cli.referee.launcher import Prepared
from sphinx_cli.tournament.executors.base import Backlog, Finished, Readiness
from sphinx_cli.tournament.executors.cluster.link import SchedulerLink, own_versions
from sphinx_cli.tournament.executors.cluster.node import identity as own_identity
from sphinx_cli.tournament.executors.cluster.shipping import Files, pack_files, portable

_FIRST_WORKER_SECONDS = 15
_LAST_WORKER_SECONDS = 120
_ROLL_CALL_SECONDS = 0.5
_BATCH_SECONDS = 0.5
_LARGEST_BATCH = 500


@define(eq=False)
class _Job:
    address: str
    task: Literal["versions", "prepare", "play"]
    games: list[int] = Factory(list)
    future: Any = None


@define
class _Node:
    threads: int
    jobs: list[_Job] = Factory(list)
    ready: bool = False
    description: bytes = b""  # of the run that it is known to hold


class Cluster:
    """An `Executor` whose games are played by the workers of the Dask scheduler at `address`."""

    def __init__(self, address: str, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._link = SchedulerLink(address)
        self._key = uuid4().hex
        self._nodes: dict[str, _Node] = {}
        self._stalled: dict[str, str] = {}  # why, by address
        self._reported: set[str] = set()  # warnings that were given
        self._results: SimpleQueue[tuple[_Job, dict[str, Any]]] = SimpleQueue()
        self._files: dict[str, Files] = {}
        self._description = b""
        self._unfit: set[str] = set()  # bots that forfeit wherever they play
        self._next_roll_call = 0.0
        self._last_had_worker = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        def say_goodbye() -> None:
            with suppress(Exception):
                self._link.close(list(self._ready_nodes()), _node_call(), None, "leave", self._key)

        # A worker that hangs must not hold up Ctrl-C. It cleans up by itself.
        goodbye = threading.Thread(target=say_goodbye, daemon=True)
        goodbye.start()
        goodbye.join(1)

    def prepare(self, run: Run) -> dict[str, Readiness]:
        """Build every bot and shake hands with it on every worker, and return how each did."""
        results: dict[str, Readiness] = {}
        for bot in run.bots:
            try:
                self._files[bot.name] = pack_files(bot, run.settings.sandbox)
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
            if job.task == "versions":
                self._submit_preparation(job.address)
                continue
            self._nodes[job.address].ready = True
            for name, fields in result["bots"].items():
                if "broken" not in fields:
                    results.setdefault(name, Prepared(**fields))
                elif not isinstance(results.get(name), BrokenBot):
                    results[name] = BrokenBot(name, f"On the worker at {job.address}:\n{fields['broken']}")
        self._unfit = {name for name, result in results.items() if isinstance(result, BrokenBot)}
        return results

    def play(self, run: Run, backlog: Backlog) -> Iterator[Finished | None]:
        """Yield each game once, as it finishes, and None now and then while nothing does."""
        self._describe(run)
        while backlog.waiting or any(job.games for node in self._nodes.values() for job in node.jobs):
            for job in self._roll_call(_LAST_WORKER_SECONDS):
                backlog.give_back(job.games)
            self._hand_out(backlog)
            if not (answer := self._next_answer()):
                yield None
                continue
            job, result = answer
            if job.task != "play":
                self._admit(job, result)
            elif "games" in result:
                self._nodes[job.address].description = self._description
                backlog.note_pace(result["seconds"] / len(job.games))
                yield from (Finished(*game) for game in result["games"])
            else:
                backlog.give_back(job.games)
                self._withdraw(job.address, result)

    def _describe(self, run: Run) -> None:
        # Without the digests of the bots' files, which only this machine needs.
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
            # With stored pairings the description is large, so it is sent only until the worker has it.
            has_run = ready[address].description is self._description
            self._submit(_Job(address, "play", games), b"" if has_run else self._description, games)

    def _admit(self, job: _Job, result: dict[str, Any]) -> None:
        """A worker that joins in mid-run plays only if every bot works on it."""
        problem = result.get("error") or result.get("lost")
        for name, fields in result.get("bots", {}).items():
            if "broken" in fields and name not in self._unfit:
                problem = str(BrokenBot(name, fields["broken"]))
        if problem:
            self._warn(f"The worker at {job.address} is left out: {problem}")
        elif job.task == "versions":
            self._submit_preparation(job.address)
        else:
            self._nodes[job.address].ready = True

    def _withdraw(self, address: str, result: dict[str, Any]) -> None:
        """A batch came back unplayed."""
        node = self._nodes[address]
        if node.ready and "error" in result:
            self._warn(f"The worker at {address} is left out: {result['error']}")
        elif node.ready:
            self._submit_preparation(address)
        node.ready = False

    def _roll_call(self, patience_seconds: int) -> list[_Job]:
        """Start checking the workers that have joined, and return the jobs of those that cannot go on."""
        if (now := time.monotonic()) < self._next_roll_call:
            return []
        self._next_roll_call = now + _ROLL_CALL_SECONDS
        workers = self._link.workers()
        self._stalled = {address: worker.stalled for address, worker in workers.items() if worker.stalled}
        # A stalled worker is forgotten. If it recovers, it joins as a new one does.
        unusable = dict.fromkeys(self._nodes.keys() - workers.keys(), "has gone") | self._stalled
        lost = []
        for address, why in unusable.items():
            self._warn_once(f"The worker at {address} {why}. Its games are played elsewhere.")
            lost += self._nodes.pop(address).jobs if address in self._nodes else []
        for job in lost:
            if job.future is not None:
                job.future.release()
        for address in workers.keys() - self._nodes.keys() - self._stalled.keys():
            self._nodes[address] = _Node(workers[address].threads)
            self._await(_Job(address, "versions"), partial(self._compare_versions, address))
        if any(node.ready or node.jobs for node in self._nodes.values()):
            self._last_had_worker = now
        elif now - self._last_had_worker > patience_seconds:
            raise SphinxError(self._no_worker_message(patience_seconds))
        return lost

    def _warn_once(self, text: str) -> None:
        if text not in self._reported:
            self._reported.add(text)
            self._warn(text)

    def _no_worker_message(self, seconds: int) -> str:
        address = self._link.address
        return "\n".join(
            [
                f"The scheduler at {address} has had no usable worker for {seconds} s.",
                *(f"The worker at {worker} {why}." for worker, why in self._stalled.items()),
                f"Start one with `dask worker {address}`, under {own_versions()}. "
                "A worker of another version may fail to join; its own log then says so.",
            ]
        )

    def _compare_versions(self, address: str) -> dict[str, Any]:
        """No code is sent before this has passed, as another Python can crash on it."""
        try:
            return {"error": self._link.version_problem(address)}
        except (OSError, KeyError):
            return {}  # it has gone, which the next roll call reports

    def _submit_preparation(self, address: str) -> None:
        self._nodes[address].description = b""
        self._submit(_Job(address, "prepare"), self._description, self._files)

    def _submit(self, job: _Job, *arguments: object) -> None:
        key, identity = f"sphinx-{job.task}-{uuid4().hex}", own_identity()
        job.future = self._link.submit(
            job.address, key, _node_call(), identity, job.task, self._key, *arguments
        )
        self._await(job, job.future.result)

    def _await(self, job: _Job, answer: Callable[[], dict[str, Any]]) -> None:
        """Wait for a job's answer in a thread of its own, because the wait never ends if the worker dies."""
        self._nodes[job.address].jobs.append(job)

        def wait() -> None:
            try:
                self._results.put((job, answer()))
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
            from sphinx_cli.tournament.executors.cluster import node
        except ImportError as error:
            return {"error": f"Sphinx is missing there, or is another version ({error}). Install {expected}."}
        if expected not in (None, node.identity()):
            return {
                "error": f"it has Sphinx version {node.identity()}, and this is {expected}. Install the same."
            }
        return getattr(node, function)(*arguments)

    return call
