"""Starts child processes and waits for them, in the same way on every system."""

import select
import time

from sphinx_cli.process import process_tree
from sphinx_cli.process.process_tree import Child

__all__ = ["Child", "collect_output"]


def collect_output(child: Child, seconds: float, max_bytes: int) -> tuple[int | None, bytes]:
    """Wait for a child to exit, end all that it started, and return its exit status and first output.

    The status is None if it was still running after `seconds`.
    """
    assert child.stdout
    output, poller = bytearray(), select.poll()
    poller.register(child.stdout, select.POLLIN)
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline:
            status = child.poll()
            chunk = child.stdout.read(max_bytes) if poller.poll(0) else b""
            output += chunk[: max_bytes - len(output)]
            if status is not None and (not chunk or len(output) == max_bytes):
                break
            if not chunk:
                time.sleep(0.01)
        return child.poll(), bytes(output)
    finally:
        process_tree.end(child)
