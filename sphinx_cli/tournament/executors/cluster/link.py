"""The connection to a Dask scheduler: who is there, in what state, and with which versions."""

import asyncio
import logging
import re
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any, Final

from attrs import frozen

from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.text import printable, shorten

_CONNECT_SECONDS: Final = 5
_ANSWER_SECONDS: Final = 20
# A worker reports to the scheduler twice a second, and less often in a cluster of more than ten.
_SILENT_SECONDS: Final = 5
_SILENT_SECONDS_PER_WORKER: Final = 0.1


@frozen
class WorkerStatus:
    """A worker as the scheduler sees it."""

    threads: int
    stalled: str | None  # why it cannot play now, in words that follow "The worker at ADDRESS"


class SchedulerLink:
    """A Dask client. Connecting raises InputError; after that, a lost scheduler raises SphinxError."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._client = _connect(address)
        self._heartbeats: dict[str, tuple[float, float]] = {}  # by worker: its last, and when we first saw it

    def workers(self) -> dict[str, WorkerStatus]:
        """Return the status of each worker, by address. Call it often, so that silence is noticed."""
        try:
            workers = self._client.sync(self._client.scheduler.identity, callback_timeout=_ANSWER_SECONDS)
        except Exception:
            raise self._lost() from None
        now, statuses = time.monotonic(), {}
        patience = max(_SILENT_SECONDS, min(30, _SILENT_SECONDS_PER_WORKER * len(workers["workers"])))
        for address, worker in workers["workers"].items():
            # The scheduler's clock may differ from ours, so only a change of its time stamp counts.
            if self._heartbeats.get(address, (None,))[0] != worker["last_seen"]:
                self._heartbeats[address] = (worker["last_seen"], now)
            stalled = None
            if now - self._heartbeats[address][1] > patience:
                stalled = f"has not answered for {patience:g} s"
            elif worker["status"] == "paused":
                stalled = "is paused, because it is near its --memory-limit"
            elif worker["status"] not in ("running", "init"):
                stalled = "is shutting down"
            statuses[address] = WorkerStatus(worker["nthreads"], stalled)
        return statuses

    def version_problem(self, worker: str) -> str | None:
        """Return how a worker's Dask or Python differs from ours, if it does. This waits for its answer."""
        request = {"msg": {"op": "versions"}, "workers": [worker]}
        return _mismatch(self._client.sync(self._client.scheduler.broadcast, **request)[worker])

    def submit(self, worker: str, key: str, function: Callable[..., Any], *arguments: object) -> Any:
        """Start a call on one worker, and return its Dask future."""
        try:
            with warnings.catch_warnings(action="ignore"):  # of a large task, which a bot's files make
                return self._client.submit(function, *arguments, key=key, workers=[worker])
        except Exception:
            raise self._lost() from None

    def close(self, workers: list[str], function: Callable[..., Any], *arguments: object) -> None:
        """Make a last call on these workers, and disconnect."""
        if workers:
            self._client.run(function, *arguments, workers=workers, on_error="ignore")
        self._client.close()

    def _lost(self) -> SphinxError:
        return SphinxError(f"The scheduler at {self.address} no longer answers.")


def own_versions() -> str:
    """Return the versions that all of a cluster must share, such as "Dask 2025.1.0 and Python 3.12"."""
    from distributed.versions import get_versions

    return _versions(get_versions())


def _versions(report: Mapping[str, Any]) -> str:
    packages = report["packages"]
    python = ".".join(str(packages["python"]).split(".")[:2])
    return printable(f"Dask {packages['distributed']} and Python {python}")


def _mismatch(report: Mapping[str, Any]) -> str | None:
    theirs, ours = _versions(report), own_versions()
    return None if theirs == ours else f"it has {theirs}, and this machine has {ours}. Install the same."


def _connect(address: str) -> Any:
    if not re.fullmatch(r"(\w+://)?([\w.-]+|\[[\w:.%]+\]):[0-9]{1,5}/?", address):
        raise InputError(
            f"--cluster {printable(address)}: write the scheduler's address, such as tcp://HOST:8786."
        )
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--cluster needs Dask, which comes with the extra `cluster`. "
            'In a clone of Sphinx, run: pip install ".[cluster]"'
        ) from None
    # What matters is reported in our own words; Dask's log would show it again as tracebacks.
    for name in ("distributed", "tornado", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    try:
        # Asked first, because a client may be unable even to register with another version's scheduler.
        problem = _mismatch(asyncio.run(asyncio.wait_for(_scheduler_versions(address), _CONNECT_SECONDS)))
        if problem is None:
            with warnings.catch_warnings(action="ignore"):  # of other packages' versions
                return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, name="sphinx")
    except Exception as error:
        reason = shorten(str(error), 200) or f"no answer within {_CONNECT_SECONDS} s"
        raise InputError(
            printable(f"Cannot reach a Dask scheduler at {address} ({reason}). ")
            + "Start one with `dask scheduler`, and give the address that it prints, such as tcp://HOST:8786."
        ) from None
    raise InputError(f"The scheduler at {address} cannot be used: {problem}")


async def _scheduler_versions(address: str) -> Any:
    from distributed import Security, rpc

    async with rpc(address, connection_args=Security().get_connection_args("client")) as scheduler:
        return await scheduler.versions()
