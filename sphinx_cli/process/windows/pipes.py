"""Pipes that never block our end. Anonymous pipes cannot do that, so these are named, with overlapped I/O."""

import _winapi
import msvcrt
import os
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from uuid import uuid4

from sphinx_cli.process.child import CHUNK_BYTES

_REJECT_REMOTE_CLIENTS = 8
_MOST_EVENTS = 63  # that one wait can take; Python adds one for Ctrl-C


class Reader:
    """Our end of a child's stdout or stderr. One read is always under way, until the pipe ends."""

    def __init__(self) -> None:
        self._handle, self.child_end = _make_pipe(we_write=False)
        self._read: _winapi.Overlapped | None = None
        self._begin_read()

    @property
    def has_ended(self) -> bool:
        """Whether all has been read, and the child has closed its end."""
        return self._read is None

    def events(self) -> list[int]:
        """Return the event that is set when `take` has something to do, unless the pipe has ended."""
        return [self._read.event] if self._read else []

    def take(self) -> bytes:
        """Return what has arrived, without waiting."""
        if not self._read or not _is_done(self._read):
            return b""
        try:
            self._read.GetOverlappedResult(True)
        except OSError:
            self._read = None
            return b""
        data = self._read.getbuffer() or b""
        self._begin_read()
        return data

    def close(self) -> None:
        """Close our end."""
        if self._read:
            _cancel(self._read)
            self._read = None
        _winapi.CloseHandle(self._handle)

    def _begin_read(self) -> None:
        try:
            self._read, _error = _winapi.ReadFile(self._handle, CHUNK_BYTES, overlapped=True)
        except OSError:
            self._read = None


class Writer:
    """Our end of a child's stdin.

    The pipe has no buffer, so a write completes only when the child has read it. That tells us whether a
    bot reads. The writes under way take the buffer's place.
    """

    def __init__(self) -> None:
        self._handle, self.child_end = _make_pipe(we_write=True)
        self._writes: deque[tuple[_winapi.Overlapped, bytes]] = deque()
        self.is_broken = False  # the child closed its end with something unread, or before a write
        self.is_closed = False

    def events(self) -> list[int]:
        """Return the event that is set when the child has read the oldest write, if there is one."""
        return [self._writes[0][0].event] if self._writes else []

    def write(self, data: bytes) -> int:
        """Begin to write as much as a POSIX pipe would hold, and return how many bytes that was."""
        data = data[: CHUNK_BYTES - self.unread_bytes()]
        return self._begin_write(data)

    def unread_bytes(self) -> int:
        """Return the total length of the writes that the child has not read to their end."""
        cancelled = b""  # Windows cancels a write when the thread that began it ends
        while self._writes and _is_done(self._writes[0][0]):
            write, data = self._writes.popleft()
            try:
                written, _error = write.GetOverlappedResult(True)
                cancelled += data[written:]
            except OSError:
                self.is_broken = True
        self._begin_write(cancelled)
        return sum(len(data) for _write, data in self._writes)

    def close(self) -> None:
        """Close our end. What the child has not read is lost."""
        if not self.is_closed:
            self.is_closed = True
            while self._writes:
                _cancel(self._writes.pop()[0])
            _winapi.CloseHandle(self._handle)

    def _begin_write(self, data: bytes) -> int:
        if not data or self.is_broken or self.is_closed:
            return 0
        try:
            write, _error = _winapi.WriteFile(self._handle, data, overlapped=True)
        except OSError:
            self.is_broken = True
            return 0
        self._writes.append((write, data))
        return len(data)


def wait_for_any(events: Sequence[int], wait_ms: int) -> None:
    """Wait until one of the events is set. This may return early, but never late."""
    if not events:
        time.sleep(wait_ms / 1000)
        return
    with suppress(InterruptedError):  # Ctrl-C, with a handler that raises nothing
        wait_ms = wait_ms if len(events) <= _MOST_EVENTS else min(wait_ms, 1)
        _winapi.WaitForMultipleObjects(events[:_MOST_EVENTS], False, wait_ms)


def is_set(event: int) -> bool:
    """Return whether an event is set."""
    return _winapi.WaitForSingleObject(event, 0) == _winapi.WAIT_OBJECT_0


def _is_done(operation: _winapi.Overlapped) -> bool:
    return is_set(operation.event)


def _cancel(operation: _winapi.Overlapped) -> None:
    with suppress(OSError):
        operation.cancel()
        operation.GetOverlappedResult(True)  # until then, Windows may still use its buffer


def _make_pipe(we_write: bool) -> tuple[int, int]:
    """Return the handle of our end, and a file descriptor for the child's end, which blocks as usual."""
    name = rf"\\.\pipe\sphinx-{uuid4().hex}"
    # Both ends get both rights, because some runtimes, such as node's, set the mode of their stdin.
    mode = _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE
    ours = _winapi.CreateNamedPipe(
        name, mode, _REJECT_REMOTE_CLIENTS, 1, 0, 0 if we_write else CHUNK_BYTES, 0, _winapi.NULL
    )
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    theirs = _winapi.CreateFile(name, access, 0, _winapi.NULL, _winapi.OPEN_EXISTING, 0, _winapi.NULL)
    return ours, msvcrt.open_osfhandle(theirs, os.O_NOINHERIT)
