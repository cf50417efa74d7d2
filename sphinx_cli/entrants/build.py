"""Runs a bot's build within its limits, and explains why one failed."""

import codecs
import time
from collections.abc import Callable
from pathlib import Path
from typing import Final

from sphinx_cli import limits
from sphinx_cli.entrants.store import walk
from sphinx_cli.process import system
from sphinx_cli.process.children import Child
from sphinx_cli.records.run import Settings

_SLICE_MS: Final = 25
_DISK_CHECK_SECONDS: Final = 0.2


def follow_build(
    child: Child, folder: Path, settings: Settings, on_output: Callable[[str], None]
) -> str | None:
    """Wait for a build, and pass on the start of its output. Return how it failed, if it did."""
    decoder, room = codecs.getincrementaldecoder("utf-8")("replace"), limits.BUILD_OUTPUT_BYTES
    disk = _DiskUse(folder, settings.build_disk_mb) if settings.sandbox else None
    deadline, next_check, line = time.monotonic() + settings.build_timeout_ms / 1000, 0.0, ""
    try:
        child.close_input()
        while time.monotonic() < deadline:
            # Asked before the read, so that whatever it wrote before its exit is still read.
            status = child.exit_status()
            chunk = child.receive(_SLICE_MS if status is None else 0)[0][:room]
            room -= len(chunk)
            lines, newline, line = (line + decoder.decode(chunk)).rpartition("\n")
            if newline:
                on_output(lines + newline)
            is_over = status is not None and not chunk
            if disk and (is_over or time.monotonic() > next_check):
                if excess := disk.excess():
                    return excess
                next_check = time.monotonic() + _DISK_CHECK_SECONDS
            if status is not None and is_over:
                return system.describe_exit(status) if status else None
        return f"took over the limit of {settings.build_timeout_ms / 1000:g} s"
    finally:
        child.end()
        if line:
            on_output(f"{line}\n")


class _DiskUse:
    """What a confined build has added to its folder, which is the only place on disk that it can write to."""

    def __init__(self, folder: Path, most_mb: int) -> None:
        self._folder, self._most_mb = folder, most_mb
        self._files, self._bytes = self._measure()

    def excess(self) -> str | None:
        files, size = self._measure()
        if files - self._files > limits.BOT_FOLDER_FILES:
            return f"was stopped for making over {limits.BOT_FOLDER_FILES:,} files, which is the limit"
        if size - self._bytes > self._most_mb * limits.MIB:
            return f"was stopped for writing over {self._most_mb:,} MB, which is the limit"
        return None

    def _measure(self) -> tuple[int, int]:
        sizes = [status.st_size for _name, status in walk(self._folder)]
        return len(sizes), sum(sizes)
