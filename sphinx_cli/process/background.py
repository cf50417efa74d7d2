"""Notices a child whose own children go on working while it should be idle."""

import time
from contextlib import suppress

import psutil

from sphinx_cli.process.children import Child, processes_of

_SAMPLE_SECONDS = 0.15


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
