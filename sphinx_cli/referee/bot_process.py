"""The pipes to one running bot: bounded buffers, no call that blocks, and a fair stopwatch."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from os import read, write
from time import perf_counter_ns
from typing import TypeAlias

from sphinx_cli import limits
from sphinx_cli.process import process_tree, system
from sphinx_cli.referee.seat import Fault
from sphinx_cli.text import shorten
from sphinx_cli.wire.to_bot import QUIT

# Told of all traffic: ">" to the bot, "<" from it, "!" its stderr.
Listener: TypeAlias = Callable[[str, bytes], None]

NS_PER_MS = 1_000_000

# The referee waits in slices, and charges a bot little more than one slice for each. Time for which
# the referee itself was held up (a busy machine, Ctrl-Z, a closed lid) is therefore not the bot's.
_SLICE_MS = 25
_MOST_CHARGED_NS = 30 * NS_PER_MS
_CHUNK_BYTES = 16 * limits.KIB
_QUICK_CHUNK_BYTES = 400  # small enough for Python's own allocator
_MOST_BUFFERED_BYTES = limits.MIB
_EXIT_GRACE_SECONDS = 0.25
_SHUTDOWN_SIGNALS = (-signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP, -signal.SIGKILL)


class BotProcess:
    """`send` starts the stopwatch `spent_ns`; a wait raises Fault once that passes the limit given."""

    def __init__(
        self,
        child: process_tree.Child,
        stall_ms: int,
        listener: Listener | None = None,
        confined: bool = False,
    ) -> None:
        assert child.stdin and child.stdout and child.stderr
        self.pid = child.pid
        self.spent_ns = 0
        self.unread = bytearray()  # from the bot
        self._child = child
        self._listener = listener
        self._confined = confined
        self._stall_ns = stall_ms * NS_PER_MS
        self._stdin, self._stdout = child.stdin.fileno(), child.stdout.fileno()
        self._stderr: int | None = child.stderr.fileno()
        self._poller = select.poll()
        for descriptor in (self._stdin, self._stdout, self._stderr):
            os.set_blocking(descriptor, False)
        self._poller.register(self._stdout, select.POLLIN)
        self._poller.register(self._stderr, select.POLLIN)
        self._only_output = [(self._stdout, select.POLLIN)]
        self._unsent = b""
        self._stdin_closed = False
        self._stdout_closed = False
        self._stderr_tail = bytearray()
        self._stderr_dropped = 0
        self._last_tick_ns = 0

    def send(self, data: bytes) -> None:
        if self._listener:
            self._listener(">", data)
        self.spent_ns = 0
        self._last_tick_ns = perf_counter_ns()
        self._unsent += data
        self._write()

    def exchange(self, data: bytes) -> bytes:
        """`send`, and in the usual case take the reply with one write, one poll and one read.

        The result may be nothing, or part of a line: add it to `unread` to go on with `read_line`.
        """
        if self.unread or self._listener:
            self.send(data)
            return b""
        start = perf_counter_ns()
        try:
            written = write(self._stdin, data)
        except OSError:
            written = 0
        reply = b""
        if written != len(data):
            self._unsent = data[written:]
        elif self._poller.poll(_SLICE_MS) == self._only_output:
            reply = read(self._stdout, _QUICK_CHUNK_BYTES)
        self._last_tick_ns = now = perf_counter_ns()
        self.spent_ns = now - start if now - start < _MOST_CHARGED_NS else _MOST_CHARGED_NS
        return reply

    def buffered_line(self) -> bytes | None:
        """A whole line that has already been read. One that is too long is dropped, and is a Fault."""
        end = self.unread.find(b"\n")
        length = len(self.unread) if end < 0 else end
        if end < 0 and length <= limits.BOT_LINE_BYTES:
            return None
        line = bytes(self.unread[:length])
        del self.unread[: length + 1]
        if length > limits.BOT_LINE_BYTES:
            start = shorten(line[:200].decode(errors="replace"), 100)
            raise Fault("protocol", "It wrote a line of over 64 KiB. End each line with a newline.", start)
        return line

    def read_line(self, limit_ns: int | None, awaited: str) -> bytes:
        """The next line. `awaited` names, for a Fault's message, the answer that is due."""
        while (line := self.buffered_line()) is None:
            self._wait(limit_ns, awaited)
        return line

    def flush(self, limit_ns: int | None) -> None:
        """Wait until the pipe has taken all that was sent."""
        while self._unsent:
            self._wait(limit_ns, "")

    def has_read_all(self, patience_ms: int = 0) -> bool:
        """Whether the bot is known to have taken all that it was sent."""
        while (waiting := system.unread_bytes(self._stdin)) and patience_ms > 0:
            time.sleep(0.001)
            patience_ms -= 1
        return waiting == 0 and not self._unsent

    def take_stderr(self) -> str:
        """The end of what it has written to stderr since the last call."""
        for _ in range(8):  # a full pipe, and no more: a flood must not hold the referee here
            if not self._read_stderr():
                break
        if not self._stderr_tail:
            return ""
        dropped = f"[{self._stderr_dropped:,} earlier bytes not kept]\n" if self._stderr_dropped else ""
        text = dropped + self._stderr_tail.decode(errors="replace")
        self._stderr_tail.clear()
        self._stderr_dropped = 0
        return text

    def exit_status(self, wait_seconds: float = 0) -> int | None:
        """Negative for a signal; None while it runs."""
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(wait_seconds)
        status = self._child.returncode
        # bubblewrap reports a signal as a shell does.
        if self._confined and status is not None and 128 < status < 128 + signal.NSIG:
            return 128 - status
        return status

    def suspend(self) -> None:
        if self._child.returncode is None:
            process_tree.signal_group(self.pid, signal.SIGSTOP)

    def resume(self) -> None:
        if self._child.returncode is None:
            process_tree.signal_group(self.pid, signal.SIGCONT)

    def ask_to_quit(self) -> None:
        self.resume()
        self.send(QUIT)
        self.close_stdin()

    def close_stdin(self) -> None:
        assert self._child.stdin
        self._child.stdin.close()

    def end(self) -> None:
        process_tree.end(self._child)
        self._stderr = None

    def _wait(self, limit_ns: int | None, awaited: str) -> None:
        """One slice of waiting, in which all three pipes are served."""
        if self._stdout_closed or self._stdin_closed:
            raise self._gone()
        if limit_ns is None and self.spent_ns > self._stall_ns and self._is_deaf():
            limit_ns = self._stall_ns
        if limit_ns is not None and self.spent_ns > limit_ns:
            raise self._late(limit_ns, awaited)
        # Asked before the poll, so that whatever it wrote before its exit is still read.
        exited = self._child.poll() is not None
        left_ms = _SLICE_MS if limit_ns is None else (limit_ns - self.spent_ns) // NS_PER_MS + 1
        if self._unsent:
            self._poller.register(self._stdin, select.POLLOUT)
        ready = dict(self._poller.poll(0 if exited else min(_SLICE_MS, left_ms)))
        if self._unsent:
            self._poller.unregister(self._stdin)
            self._write()
        if self._stderr in ready:
            self._read_stderr()
        if self._stdout in ready and len(self.unread) < _MOST_BUFFERED_BYTES:
            chunk = read(self._stdout, _CHUNK_BYTES)
            self._stdout_closed = not chunk
            self.unread += chunk
            if self._listener:
                self._listener("<", chunk)
        elif exited:
            self._stdout_closed = True  # though a child of the bot may hold it open
        now = perf_counter_ns()
        self.spent_ns += min(now - self._last_tick_ns, _MOST_CHARGED_NS)
        self._last_tick_ns = now

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[write(self._stdin, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._stdin_closed = True

    def _read_stderr(self) -> bool:
        if self._stderr is None:
            return False
        try:
            chunk = read(self._stderr, _CHUNK_BYTES)
        except BlockingIOError:
            return False
        if not chunk:
            self._poller.unregister(self._stderr)
            self._stderr = None
        elif self._listener:
            self._listener("!", chunk)
        self._stderr_tail += chunk
        if (excess := len(self._stderr_tail) - limits.STDERR_BYTES) > 0:
            del self._stderr_tail[:excess]
            self._stderr_dropped += excess
        return bool(chunk)

    def _is_deaf(self) -> bool:
        return bool(self._unsent or system.unread_bytes(self._stdin))

    def _gone(self) -> Fault:
        status = self.exit_status(_EXIT_GRACE_SECONDS)
        if status is None and self._stdout_closed:
            return Fault("crash", "It closed its stdout.")
        if status is None:
            return Fault("timeout", "It closed its stdin, so it could not be sent any more.")
        if status in _SHUTDOWN_SIGNALS:
            # If the whole run is being stopped, our own signal comes now, before a forfeit is logged.
            time.sleep(_EXIT_GRACE_SECONDS)
        fault = Fault("crash", f"It {system.describe_exit(status)}.")
        fault.exit = status
        return fault

    def _late(self, limit_ns: int, awaited: str) -> Fault:
        within = f"within {max(0, limit_ns) // NS_PER_MS:,} ms"
        if self._is_deaf():
            return Fault("timeout", f"It did not read its stdin {within}.")
        if awaited.strip("`").encode() in self.unread.lower():
            line = shorten(self.unread[:400].decode(errors="replace"), 200)
            return Fault(
                "timeout", f"It sent no {awaited} {within}, only a line with no newline at its end.", line
            )
        return Fault(
            "timeout", f"It sent no {awaited} {within}. If it printed one, flush stdout after each line."
        )
