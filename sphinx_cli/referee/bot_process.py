"""One running bot: lines with deadlines, bounded buffers, and a fair stopwatch."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter_ns
from typing import TypeAlias

from sphinx_cli import limits
from sphinx_cli.process import system
from sphinx_cli.process.children import Child
from sphinx_cli.referee.cpu_meter import CpuMeter
from sphinx_cli.referee.seat import Fault
from sphinx_cli.text import printable, shorten
from sphinx_cli.wire.to_bot import QUIT

# Told of all traffic: ">" to the bot, "<" from it, "!" its stderr.
Listener: TypeAlias = Callable[[str, bytes], None]

NS_PER_MS = 1_000_000

# The referee waits in slices, and charges a bot little more than one slice for each. Time for which
# the referee itself was held up (a busy machine, Ctrl-Z, a closed lid) is therefore not the bot's.
SLICE_MS = 25
_MOST_CHARGED_NS = 32 * NS_PER_MS  # Windows rounds a slice up to two of its ticks
_METERED_AFTER_NS = 20 * NS_PER_MS
_MOST_BUFFERED_BYTES = limits.MIB
_EXIT_GRACE_SECONDS = 0.25
_PROBE = b"timeout\n"  # no part of the protocol, so a bot ignores it
_PROBE_PATIENCE_MS = 200


class NoAnswer(Fault):
    """The bot read what it was sent, and no answer came in time."""

    def __init__(self, message: str, keyword: str) -> None:
        super().__init__("timeout", message)
        self.keyword = keyword  # the first word of the answer that was due


class BotProcess:
    """The referee's end of a bot. `send` starts the stopwatch, and a wait past its limit raises Fault."""

    def __init__(
        self,
        child: Child,
        stall_ms: int,
        listener: Listener | None = None,
        to_origin: Callable[[str], str] | None = None,
    ) -> None:
        """`stall_ms` is how long the bot may leave its stdin unread when there is no clock.

        `to_origin` turns the paths of the bot's copy, in its stderr, into those of its author's folder.
        """
        self.to_origin = to_origin
        self.child = child
        self.pid = child.pid
        self.spent_ns = 0  # the stopwatch
        self.unread = bytearray()  # output of the bot that has not been taken as lines yet
        self.has_answered = False  # it has sent a `bestmove`, and so is known to flush its output
        self.meter: CpuMeter | None = None  # once it has kept the referee waiting in this game
        self.listener = listener
        self._stall_ns = stall_ms * NS_PER_MS
        self._output_ended = False
        self._stderr_tail = bytearray()
        self._stderr_dropped = 0
        self._last_tick_ns = 0

    def send(self, data: bytes) -> None:
        """Write to the bot without waiting, and start the stopwatch."""
        if self.listener:
            self.listener(">", data)
        self.spent_ns = 0
        self._last_tick_ns = perf_counter_ns()
        self.child.send(data)

    def exchange(self, data: bytes) -> bytes:
        """`send`, and in the usual case return the reply, after one write, one wait and one read.

        The result may be nothing, or part of a line: add it to `unread` to go on with `read_line`.
        """
        if self.unread or self.listener:
            self.send(data)
            return b""
        start = perf_counter_ns()
        reply = self.child.exchange(data, SLICE_MS)
        self.time_since(start)
        return reply

    def time_since(self, start_ns: int) -> None:
        """Set the stopwatch after a first wait, which began at this reading of `perf_counter_ns`."""
        self._last_tick_ns = now = perf_counter_ns()
        self.spent_ns = min(now - start_ns, _MOST_CHARGED_NS)

    def buffered_line(self) -> bytes | None:
        """Return a whole line that has already been read. One that is too long is dropped, and is a Fault."""
        end = self.unread.find(b"\n")
        length = len(self.unread) if end < 0 else end
        if end < 0 and length <= limits.BOT_LINE_BYTES:
            return None
        line = bytes(self.unread[:length])
        del self.unread[: length + 1]
        if length > limits.BOT_LINE_BYTES:
            problem = f"It wrote a line of over {limits.BOT_LINE_BYTES // limits.KIB} KiB."
            start = shorten(line[:200].decode(errors="replace"), 100)
            raise Fault("protocol", f"{problem} End each line with a newline.", start)
        return line

    def read_line(self, limit_ns: int | None, awaited: str) -> bytes:
        """Return the next line. `awaited` names, for a Fault's message, the answer that is due."""
        while (line := self.buffered_line()) is None:
            self._wait(limit_ns, awaited)
        return line

    def flush(self, limit_ns: int | None) -> None:
        """Wait until the pipe has taken all that was sent."""
        while self.child.unsent:
            self._wait(limit_ns, "")

    def start_meter(self, clock_ns: int) -> None:
        """Measure its CPU time from this reading of the stopwatch on, until `stop_meter`."""
        self.meter = self.meter or CpuMeter(self.child)
        self.meter.start(clock_ns)

    def stop_meter(self) -> None:
        """End any measurement. Call this before the stopwatch starts again."""
        if self.meter:
            self.meter.stop(self.spent_ns)

    def has_read_all(self, patience_ms: int = 0) -> bool:
        """Return whether the bot has read all that it was sent, or does so within `patience_ms`."""
        while (is_behind := self.child.has_unread_input()) and patience_ms > 0:
            time.sleep(0.001)
            patience_ms -= 1
        return not is_behind

    def seems_unflushed(self, keyword: str) -> bool:
        """Return whether a bot that owes a `keyword` line believes that it has answered.

        Such a bot waits for input, and so reads another line at once. One that is only slow does not, or
        answers first. Call this only on a bot that is about to be ended.
        """
        if self.has_answered:
            return False
        self.child.send(_PROBE)
        if not self.has_read_all(_PROBE_PATIENCE_MS):
            return False
        output, stderr = self.child.receive(0)
        self._keep_stderr(stderr)
        return keyword.encode() not in (self.unread + output).lower()

    def take_stderr(self) -> str:
        """Return the end of what the bot has written to stderr since the last call."""
        for _ in range(3):  # a full pipe, and no more: a flood must not hold the referee here
            if not (chunk := self.child.read_stderr()):
                break
            self._keep_stderr(chunk)
        if not self._stderr_tail:
            return ""
        dropped = f"[{self._stderr_dropped:,} earlier bytes not kept]\n" if self._stderr_dropped else ""
        text = dropped + self._stderr_tail.decode(errors="replace").replace("\r\n", "\n")
        self._stderr_tail.clear()
        self._stderr_dropped = 0
        return self.to_origin(text) if self.to_origin else text

    def exit_status(self, wait_seconds: float = 0) -> int | None:
        """Return the bot's exit status (negative for a signal), or None if it still runs after the wait."""
        return self.child.exit_status(wait_seconds)

    def ask_to_quit(self) -> None:
        """Send `quit`, and end the bot's stdin."""
        self.send(QUIT)
        self.close_stdin()

    def close_stdin(self) -> None:
        """End the bot's stdin, after what has been sent."""
        self.child.close_input()

    def _wait(self, limit_ns: int | None, awaited: str) -> None:
        """Wait for one slice, in which all three pipes are served."""
        child = self.child
        if self._output_ended or child.input_broken:
            raise self._gone()
        if limit_ns is None and self.spent_ns > self._stall_ns and child.has_unread_input():
            limit_ns = self._stall_ns
        if limit_ns is not None and self.spent_ns > limit_ns:
            raise self._late(limit_ns, awaited)
        if self.spent_ns > _METERED_AFTER_NS and not (self.meter and self.meter.is_running):
            self.start_meter(self.spent_ns)
            self._last_tick_ns = perf_counter_ns()  # the reading is not on the bot's clock
        # Asked before the wait, so that whatever it wrote before its exit is still read.
        exited = child.exit_status() is not None
        left_ms = SLICE_MS if limit_ns is None else (limit_ns - self.spent_ns) // NS_PER_MS + 1
        has_room = len(self.unread) < _MOST_BUFFERED_BYTES
        output, stderr = child.receive(0 if exited else min(SLICE_MS, left_ms), has_room)
        self._keep_stderr(stderr)
        self.unread += output
        # After an exit, a child of the bot may still hold its stdout open.
        self._output_ended = not output and (exited or child.output_ended)
        if self.listener and (output or self._output_ended):
            self.listener("<", output)
        now = perf_counter_ns()
        self.spent_ns += min(now - self._last_tick_ns, _MOST_CHARGED_NS)
        self._last_tick_ns = now

    def _keep_stderr(self, chunk: bytes) -> None:
        if chunk and self.listener:
            shown = self.to_origin(chunk.decode(errors="replace")).encode() if self.to_origin else chunk
            self.listener("!", shown)
        self._stderr_tail += chunk
        if (excess := len(self._stderr_tail) - limits.STDERR_BYTES) > 0:
            del self._stderr_tail[:excess]
            self._stderr_dropped += excess

    def _gone(self) -> Fault:
        status = self.exit_status(_EXIT_GRACE_SECONDS)
        if status is None and self._output_ended:
            return Fault("crash", "It closed its stdout.")
        if status is None:
            return Fault("timeout", "It closed its stdin, so it could not be sent any more.")
        if system.is_shutdown_status(status):
            # If the whole run is being stopped, our own signal comes now, before a forfeit is logged.
            time.sleep(_EXIT_GRACE_SECONDS)
        fault = Fault("crash", f"It {system.describe_exit(status)}.")
        fault.exit = status
        return fault

    def _late(self, limit_ns: int, awaited: str) -> Fault:
        within, keyword = f"within {max(0, limit_ns) // NS_PER_MS:,} ms", awaited.strip("`")
        if self.child.has_unread_input():
            return Fault("timeout", f"It did not read its stdin {within}.")
        if keyword.encode() in self.unread.lower():
            line = shorten(self.unread[:400].decode(errors="replace"), 200)
            return Fault(
                "timeout", f"It sent no {awaited} {within}, only a line with no newline at its end.", line
            )
        return NoAnswer(f"It sent no {awaited} {within}.", keyword)


class DialoguePrinter:
    """A listener for `Launcher`. It writes to stderr, which leaves stdout to the results."""

    def __init__(self) -> None:
        self._unfinished: dict[tuple[str, str], bytes] = {}

    def __call__(self, name: str, direction: str, data: bytes) -> None:
        """Print the lines that `data` completes. Empty `data` means the end, and prints what is left."""
        *lines, rest = (self._unfinished.pop((name, direction), b"") + data).split(b"\n")
        if rest and data and len(rest) < limits.BOT_LINE_BYTES:
            self._unfinished[name, direction] = rest
        elif rest:
            lines.append(rest)
        with suppress(OSError):  # its reader, such as `head`, has had enough
            for line in lines:
                print(name, direction, printable(line.decode(errors="replace").rstrip("\r")), file=sys.stderr)
