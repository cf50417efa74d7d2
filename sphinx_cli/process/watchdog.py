"""Kills a bot that holds too much memory or too many processes.

Resident memory is sampled, because node and the JVM reserve gigabytes of addresses that they never
touch, and so cannot start under an address-space limit.
"""

import signal
import threading
from collections.abc import Callable
from contextlib import suppress

import psutil

from sphinx_cli import limits
from sphinx_cli.process import process_tree

_INTERVAL_SECONDS = 0.1


class Watchdog:
    def __init__(self) -> None:
        self._memory_mb: dict[int, int | None] = {}
        self._verdicts: dict[int, str] = {}
        self._closed = threading.Event()
        threading.Thread(target=self._patrol, daemon=True).start()

    def watch(self, leader: int, memory_mb: int | None) -> None:
        self.release(leader)  # process ids are reused
        self._memory_mb[leader] = memory_mb

    def release(self, leader: int) -> str | None:
        """Stop watching a process tree. If it was killed here, the result says why."""
        self._memory_mb.pop(leader, None)
        return self._verdicts.pop(leader, None)

    def close(self) -> None:
        self._closed.set()

    def _patrol(self) -> None:
        while not self._closed.wait(_INTERVAL_SECONDS):
            process_tree.reap_orphans()
            for leader, members in process_tree.members_by_leader().items():
                if leader in self._memory_mb and (verdict := _excess(members, self._memory_mb.get(leader))):
                    self._verdicts[leader] = verdict
                    process_tree.signal_group(leader, signal.SIGKILL)
                    process_tree.kill(members)


def _excess(members: list[psutil.Process], memory_mb: int | None) -> str | None:
    if len(members) > limits.BOT_PROCESSES:
        return f"was killed for running more than {limits.BOT_PROCESSES} processes"
    if memory_mb is None or _total_mb(members, _resident) <= memory_mb:
        return None
    # Forked children share pages. Counting those once is slow, so it is only done to confirm.
    used = _total_mb(members, _proportional)
    return (
        f"was killed for using {used} MB of memory; the limit is {memory_mb} MB" if used > memory_mb else None
    )


def _total_mb(members: list[psutil.Process], measure: Callable[[psutil.Process], int]) -> int:
    total = 0
    for member in members:
        with suppress(psutil.Error):
            total += measure(member)
    return total // limits.MIB


def _resident(process: psutil.Process) -> int:
    return int(process.memory_info().rss)


def _proportional(process: psutil.Process) -> int:
    try:
        return int(getattr(process.memory_full_info(), "pss", 0)) or _resident(process)
    except psutil.AccessDenied:
        return _resident(process)
