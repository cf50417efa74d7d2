"""Kills a bot that holds too much memory or too many processes.

Resident memory is sampled, because node and the JVM reserve gigabytes of addresses that they never
touch, and so cannot start under an address-space limit.
"""

import threading
from contextlib import suppress

import psutil

from sphinx_cli import limits
from sphinx_cli.process.children import Child, processes_of, reap_orphans

_INTERVAL_SECONDS = 0.1


class Watchdog:
    """A thread that samples the children that it is told to watch, until it is closed."""

    def __init__(self) -> None:
        self._memory_mb: dict[Child, int | None] = {}
        self._verdicts: dict[Child, str] = {}
        self._closed = threading.Event()
        threading.Thread(target=self._patrol, daemon=True).start()

    def watch(self, child: Child, memory_mb: int | None) -> None:
        """Hold a child and its descendants to the limit on processes, and to `memory_mb` if it is given."""
        self._memory_mb[child] = memory_mb

    def release(self, child: Child) -> str | None:
        """Stop watching a child. If the watchdog killed it, return why, as in "was killed for ..."."""
        self._memory_mb.pop(child, None)
        return self._verdicts.pop(child, None)

    def close(self) -> None:
        """End the thread."""
        self._closed.set()

    def _patrol(self) -> None:
        while not self._closed.wait(_INTERVAL_SECONDS):
            reap_orphans()
            watched = self._memory_mb.copy()
            for child, processes in processes_of(watched).items():
                if verdict := _excess(processes, watched[child]):
                    self._verdicts.setdefault(child, verdict)
                    child.kill()


def _excess(processes: list[psutil.Process], memory_mb: int | None) -> str | None:
    if len(processes) > limits.BOT_PROCESSES:
        return f"was killed for running more than {limits.BOT_PROCESSES} processes"
    if memory_mb is None or sum(map(_resident_bytes, processes)) // limits.MIB <= memory_mb:
        return None
    # Forked children share pages. Counting those once is slow, so it is only done to confirm.
    used = _bytes_counting_shared_once(processes) // limits.MIB
    if used <= memory_mb:
        return None
    return f"was killed for using {used} MB of memory; the limit is {memory_mb} MB"


def _resident_bytes(process: psutil.Process) -> int:
    with suppress(psutil.Error, OSError):
        return int(process.memory_info().rss)
    return 0


def _bytes_counting_shared_once(processes: list[psutil.Process]) -> int:
    """Add up Linux's proportional sizes. Elsewhere add the private sizes, and the largest shared size."""
    total = most_shared = 0
    for process in processes:
        try:
            memory = process.memory_full_info()
        except (psutil.Error, OSError):  # macOS tells only root
            total += _resident_bytes(process)
            continue
        if hasattr(memory, "pss"):
            total += memory.pss
        else:
            total += memory.uss
            most_shared = max(most_shared, memory.rss - memory.uss)
    return total + most_shared
