"""Starts child processes and waits for them, in the same way on every system."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence

from sphinx_cli.process.child import Child

if sys.platform == "win32":
    from sphinx_cli.process.windows import child as _back_end
else:
    from sphinx_cli.process.posix import child as _back_end

__all__ = [
    "DESCRIPTORS_PER_CHILD",
    "Child",
    "adopt_orphans",
    "collect_output",
    "end_all_and_exit",
    "processes_of",
    "reap_orphans",
    "spawn",
    "wait_for_output",
]

_SLICE_MS = 25

DESCRIPTORS_PER_CHILD = _back_end.DESCRIPTORS_PER_CHILD
adopt_orphans = _back_end.adopt_orphans
end_all_and_exit = _back_end.end_all_and_exit
processes_of = _back_end.processes_of
reap_orphans = _back_end.reap_orphans
wait_for_output = _back_end.wait_for_output


def spawn(
    command: Sequence[str],
    env: Mapping[str, str] = os.environ,
    cwd: str | None = None,
    *,
    stderr: int | None = subprocess.PIPE,
    is_worker: bool = False,
) -> Child:
    """Start a command with pipes for stdin and stdout, and return it. Raise OSError if it cannot start.

    `stderr` is as for `subprocess.Popen`. Ctrl-C at the terminal does not reach the child. It outlives the
    thread that starts it, but not this process. A worker has children of its own, so where the system
    would not end those with it, it is left to notice the end of its stdin, and to end them itself.
    """
    return _back_end.spawn(command, env, cwd, stderr, is_worker)


def collect_output(child: Child, seconds: float, max_bytes: int) -> tuple[int | None, bytes]:
    """Wait for a child to exit, end all that it started, and return its exit status and first output.

    The status is None if it was still running after `seconds`.
    """
    output, deadline = bytearray(), time.monotonic() + seconds
    try:
        child.close_input()
        while time.monotonic() < deadline:
            # Asked before the read, so that whatever it wrote before its exit is still read.
            status = child.exit_status()
            chunk, _stderr = child.receive(_SLICE_MS if status is None else 0)
            output += chunk[: max_bytes - len(output)]
            if status is not None and (not chunk or len(output) == max_bytes):
                break
        return child.exit_status(), bytes(output)
    finally:
        child.end()
