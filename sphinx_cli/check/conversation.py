"""The checker's talk with one process of a bot, and what a failure in it most likely means."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Final, TypeAlias

from sphinx_cli.check.scenarios import Performance, Scenario
from sphinx_cli.game.actions import RESIGN, Legal
from sphinx_cli.process import system
from sphinx_cli.records.run import Entrant
from sphinx_cli.referee.bot_process import NS_PER_MS, BotProcess
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.referee.seat import Fault
from sphinx_cli.text import shorten
from sphinx_cli.wire.from_bot import decode_line, split_keyword
from sphinx_cli.wire.to_bot import HELLO, QUIT, SeatFeed, opening_lines, option_lines

# Rewrites what the referee would send, as a later version of the protocol might.
Dialect: TypeAlias = Callable[[bytes], bytes]

_LINES_KEPT: Final = 1000
_FLUSH_AT_EXIT_MS: Final = 1000
_ASKED_BY: Final = {"sphinxok": "sphinx", "readyok": "isready", "bestmove": "go"}
_ONCE: Final = "Write exactly one `bestmove` for each `go`, and none at any other time."


class Failure(Exception):
    """`mend` is empty where the symptom alone does not point to one."""

    def __init__(self, message: str, mend: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.mend = mend
        self.sent = b""  # everything, since the process started
        self.received: list[str] = []  # since it was last sent something
        self.stderr = ""


class Unflushed(Failure):
    """The answer was written, but only left the bot when it exited."""


class Conversation:
    """Any method may raise Failure, after which the process is gone."""

    def __init__(self, launcher: Launcher, entrant: Entrant, dialect: Dialect = bytes) -> None:
        self.resigned = False
        self._launcher = launcher
        self._settings = launcher.settings
        self._dialect = dialect
        self._sent = bytearray()
        self._received: list[str] = []
        self._stderr = ""
        self._last_action = ""
        try:
            self._process: BotProcess = launcher.start(entrant)
        except Fault as fault:
            raise Failure(fault.message, "Run the bot's command by hand, to see why.") from None

    def greet(self) -> list[str]:
        """The lines before `sphinxok`."""
        self._send(HELLO)
        self._await("sphinxok")
        return self._received[:-1]

    def set_options(self, options: Mapping[str, str]) -> None:
        self._send(option_lines(options))

    def play(self, scene: Scenario) -> None:
        show, clock = Performance(scene), scene.clock
        state, feed = show.state, SeatFeed(scene.seat, clock)
        self._send(opening_lines(scene.board, scene.players, scene.seat, state.rounds, show.bot_seed))
        self._await("readyok")
        used_ms = 0
        while not state.over:
            shown_ms = clock.movetime_ms
            if clock.time_ms is not None:
                shown_ms = clock.time_ms + clock.inc_ms * state.round - used_ms
            action = self._ask(feed.question(state, shown_ms), state.legal)
            if scene.timed and shown_ms is not None:
                used_ms += min(self._time_taken(shown_ms), shown_ms)
            if action == RESIGN:
                self.resigned = True
                show.resign()
            else:
                show.answer(action)
        self._send(feed.ending(state))

    def quit(self) -> str:
        """Returns a remark on how it exited. Its stdin stays open, so that only `quit` can end it."""
        self._send(QUIT)
        return self._await_exit("`quit`")

    def end_input(self) -> str:
        self._process.close_stdin()
        return self._await_exit("the end of its input")

    def close(self) -> None:
        self._launcher.dismiss(self._process, Fault("", ""))

    def failed(self, failure: Failure) -> Failure:
        """End the process, and give `failure` the evidence."""
        if unfinished := decode_line(bytes(self._process.unread[:400]).partition(b"\n")[0]):
            self._received.append(unfinished)
        failure.sent, failure.received = bytes(self._sent), self._received
        failure.stderr = self._stderr + self._launcher.dismiss(self._process, Fault("", ""))
        return failure

    def _ask(self, question: bytes, legal: Legal) -> str:
        with suppress(Fault):
            while (line := self._process.buffered_line()) is not None:
                if self._hear(line)[0] == "bestmove":
                    raise self.failed(Failure("It sent a `bestmove` that was not asked for.", _ONCE))
        self._send(question)
        action = split_keyword(self._await("bestmove"))[0]
        if action not in (*legal, RESIGN):
            what = f"`{shorten(action, 40)}`, which is not in the `legal` list" if action else "no action"
            if action and action == self._last_action:
                mend = f"That was its previous answer too, so it may be sending each one twice. {_ONCE}"
            else:
                mend = "Answer with one of the words after `legal` in the `go` line, exactly as it stands."
            raise self.failed(Failure(f"It answered with {what}.", mend))
        self._last_action = action
        return action

    def _time_taken(self, allowed_ms: int) -> int:
        took_ms = self._process.spent_ns // NS_PER_MS
        if took_ms > allowed_ms + self._settings.margin_ms:
            raise self.failed(Failure(f"It answered after {took_ms:,} ms, and had {allowed_ms:,} ms."))
        return took_ms

    def _send(self, lines: bytes) -> None:
        lines = self._dialect(lines)
        self._sent += lines
        self._received = []
        if self._settings.sandbox:
            self._launcher.wake_only(self._process)
        self._process.send(lines)

    def _hear(self, line: bytes) -> tuple[str, str]:
        text = decode_line(line)
        if len(self._received) == _LINES_KEPT:
            del self._received[0]
        self._received.append(text)
        return split_keyword(text)

    def _read_until(self, keyword: str, limit_ns: int) -> str:
        while (heard := self._hear(self._process.read_line(limit_ns, f"`{keyword}`")))[0] != keyword:
            pass
        return heard[1]

    def _await(self, keyword: str) -> str:
        """The rest of the next line that begins with `keyword`."""
        try:
            return self._read_until(keyword, self._settings.start_timeout_ms * NS_PER_MS)
        except Fault as fault:
            if fault.reason == "timeout":
                raise self.failed(self._why_silent(keyword)) from None
            raise self.failed(Failure(fault.message)) from None

    def _why_silent(self, keyword: str) -> Failure:
        process = self._process
        message = f"It sent no `{keyword}` line within {self._settings.start_timeout_ms / 1000:g} s."
        if keyword in process.unread.decode(errors="replace").lower():
            return Failure(message, "End each line with a newline.")
        if any(keyword in line.lower() for line in self._received):
            return Failure(message, f"`{keyword}` must be the first word of its line, and a word of its own.")
        if not process.has_read_all() and system.IS_LINUX:
            return Failure(
                f"{message} It has not read its input.",
                "Read the referee's lines from stdin. If the bot is only slow, raise --timeout.",
            )
        # At the end of its input a program exits, and its buffers are written out.
        process.close_stdin()
        with suppress(Fault):
            self._read_until(keyword, process.spent_ns + _FLUSH_AT_EXIT_MS * NS_PER_MS)
            return Unflushed(
                f"Its `{keyword}` came only after its input was closed.",
                "Flush stdout after every line: `print(..., flush=True)` in Python, `fflush(stdout)` in C. "
                "Also read stdin a line at a time, not all at once.",
            )
        self._stderr = process.take_stderr()
        if keyword in self._stderr.lower().split():
            return Failure(message, f"Write `{keyword}` to stdout, not to stderr.")
        return Failure(message, f"Answer every `{_ASKED_BY[keyword]}` line with a `{keyword}` line.")

    def _await_exit(self, cause: str) -> str:
        seconds = self._settings.quit_timeout_ms / 1000
        status = self._process.exit_status(seconds)
        if status is None:
            raise self.failed(Failure(f"It was still running {seconds:g} s after {cause}."))
        self.close()
        return f"it {system.describe_exit(status)}" if status else ""
