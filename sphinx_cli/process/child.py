"""The interface that each system's back end implements: one child process, with all that it starts."""

import subprocess
from abc import ABC, abstractmethod
from contextlib import suppress

CHUNK_BYTES = 64 * 1024  # the most that one call reads from one pipe


class Child(ABC):
    """A running process, its pipes, and its descendants. No call waits longer than it is told to.

    Only `kill` may be called from another thread than the one that uses the pipes.
    """

    def __init__(self, popen: "subprocess.Popen[bytes]") -> None:
        self.pid = popen.pid
        self.unsent = b""  # what its stdin had no room for; `receive` goes on writing it
        self.input_broken = False  # a write failed, because it has closed its stdin or exited
        self.output_ended = False
        self._popen = popen

    @abstractmethod
    def send(self, data: bytes) -> None:
        """Write to its stdin. What does not fit stays in `unsent`."""

    @abstractmethod
    def exchange(self, data: bytes, wait_ms: int) -> bytes:
        """Send `data`, and return the start of the reply if that comes within `wait_ms`.

        This is the fast path for each question. If anything else happens, it returns no bytes, and leaves
        that to `receive`.
        """

    @abstractmethod
    def receive(self, wait_ms: int, read_output: bool = True) -> tuple[bytes, bytes]:
        """Wait until any of its pipes is ready, serve them all, and return the new stdout and stderr."""

    @abstractmethod
    def read_stderr(self) -> bytes:
        """Return a chunk of its stderr without waiting, or no bytes if there is none."""

    @abstractmethod
    def has_unread_input(self) -> bool:
        """Return whether it has yet to read some of what it was sent."""

    @abstractmethod
    def close_input(self) -> None:
        """End its stdin, after what has been written to it."""

    def is_computing(self) -> bool:
        """Return whether its main thread is known to be at work, and not waiting for something."""
        return False

    @abstractmethod
    def suspend(self) -> None:
        """Stop all its processes from running. This does nothing if they are suspended already."""

    @abstractmethod
    def resume(self) -> None:
        """Undo `suspend`. This does nothing if they are not suspended."""

    @abstractmethod
    def kill(self) -> None:
        """Kill all its processes. `end` must still be called."""

    @abstractmethod
    def end(self) -> None:
        """Kill all its processes, wait until they are gone, and close the pipes. It can be called twice."""

    def exit_status(self, wait_seconds: float = 0) -> int | None:
        """Return its exit status (negative for a signal), or None if it still runs after `wait_seconds`."""
        if not wait_seconds:
            return self._popen.poll()
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(wait_seconds)
        return self._popen.returncode
