"""Measures the CPU time that a bot gets while its clock runs, so that a slow bot differs from a busy machine.

A reading costs as much as dozens of quick questions. So the meter starts only once a bot has kept the referee
waiting, and adds up those long waits over a game. They hold nearly all the time of a bot that loses on time.
"""

import time
from contextlib import suppress
from pathlib import Path

import psutil

from sphinx_cli.process.children import Child, processes_of
from sphinx_cli.records.game import CpuUse

_SAMPLE_SECONDS = 0.15
_NS_PER_MS = 1_000_000


class CpuMeter:
    """The long waits of one bot in one game."""

    def __init__(self, child: Child) -> None:
        self._processes = processes_of([child]).get(child, [])
        self._start: tuple[int, int, int] | None = None
        self._totals = (0, 0, 0)  # on the clock, computing, and waiting for a core

    @property
    def is_running(self) -> bool:
        """Whether a measurement is under way."""
        return self._start is not None

    def start(self, clock_ns: int) -> None:
        """Begin to measure at this reading of the stopwatch."""
        self._start = self._reading(clock_ns)

    def stop(self, clock_ns: int) -> None:
        """Add the measurement that is under way, if any, to the totals."""
        if self._start:
            parts = zip(self._totals, self._start, self._reading(clock_ns), strict=True)
            wall, cpu, waited = (total + max(0, end - start) for total, start, end in parts)
            self._start, self._totals = None, (wall, cpu, waited)

    def use(self) -> CpuUse:
        """Return the totals so far."""
        wall_ms, cpu_ms, waited_ms = (total // _NS_PER_MS for total in self._totals)
        use: CpuUse = {"wall_ms": wall_ms, "cpu_ms": cpu_ms}
        if _has_scheduler_statistics():
            use["waited_ms"] = min(waited_ms, wall_ms)  # several threads can wait at once
        return use

    def _reading(self, clock_ns: int) -> tuple[int, int, int]:
        cpu_seconds, waited_ns = 0.0, 0
        for process in self._processes:
            with suppress(psutil.Error, OSError, IndexError):
                cpu_seconds += sum(process.cpu_times()[:4])  # with the children that it has waited for
                for path in Path(f"/proc/{process.pid}/task").glob("*/schedstat"):
                    waited_ns += int(path.read_bytes().split()[1])
        return clock_ns, round(cpu_seconds * 1e9), waited_ns


def _has_scheduler_statistics() -> bool:
    """Only Linux says how long a thread was ready to run but had no core."""
    return Path("/proc/self/schedstat").exists()


def describe_use(use: CpuUse) -> str:
    """Return a sentence on the CPU time that a bot got."""
    waited = f", and waited {use['waited_ms']:,} ms for a core" if "waited_ms" in use else ""
    return f"In {use['wall_ms']:,} ms on its clock it got {use['cpu_ms']:,} ms of CPU time{waited}."


def has_background_job(child: Child) -> bool:
    """Return whether the child's descendants, in a short sample, start more processes or use half a core."""
    helpers = _descendants(child)
    if not helpers:
        return False
    before = _cpu_seconds(helpers)
    time.sleep(_SAMPLE_SECONDS)
    return bool(_descendants(child) - helpers) or _cpu_seconds(helpers) - before > _SAMPLE_SECONDS / 2


def _descendants(child: Child) -> set[psutil.Process]:
    return {member for member in processes_of([child])[child] if member.pid != child.pid}


def _cpu_seconds(processes: set[psutil.Process]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:2])
    return total
