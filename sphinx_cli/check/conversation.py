"""The checker's conversation with one process of a bot, and what a failure in it most likely means."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Final, TypeAlias

from sphinx_cli.check.scenarios import Scenario, ScriptedGame
from sphinx_cli.entrants.programs import start_hint
from sphinx_cli.game.actions import RESIGN, Legal
from sphinx_cli.process import system
from sphinx_cli.records.run import Entrant
from sphinx_cli.referee.bot_process import NS_PER_MS, BotProcess
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.referee.seat import Fault
from sphinx_cli.text import shorten
from sphinx_cli.wire.from_bot import decode_line, split_keyword
from sphinx_cli.wire.options import Option, parse_option, setoption_lines
from sphinx_cli.wire.to_bot import HELLO, QUIT, SeatFeed, opening_lines

# Rewrites what the referee would send, as a later version of the protocol might.
Dialect: TypeAlias = Callable[[bytes], bytes]

_LINES_KEPT: Final = 1000
_FLUSH_AT_EXIT_MS: Final = 1000
_ASKED_BY: Final = {"sphinxok": "sphinx", "readyok": "isready", "bestmove": "go"}
_IF_SLOW: Final = "If the bot is only slow, raise --timeout."
_TOO_SLOW: Final = "The bot is slow. Make it faster, or raise --timeout, and the time limits of a run."
_ONCE: Final = "Write exactly one `bestmove` for each `go`, and none at any other time."


class Failure(Exception):
    """A bot failed an item. `fix` is the likely fix, or empty if the symptom does not point to one."""

    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.sent = b""  # everything, since the process started
        self.received: list[str] = []  # since it was last sent something
        self.stderr = ""
        self.hint = ""  # lines on how the bot was started, if it failed to start


class Unflushed(Failure):
    """The answer was written, but only left the bot when it exited."""


class Conversation:
    """One process of a bot. Any method may raise Failure, after which the process is gone."""

    def __init__(self, launcher: Launcher, entrant: Entrant, dialect: Dialect = bytes) -> None:
        self.resigned = False
        self._launcher = launcher
        self._entrant = entrant
        self._declared: dict[str, Option] = {}  # by name in lower case
        self._settings = launcher.settings
        self._dialect = dialect
        self._sent = bytearray()
        self._received: list[str] = []
        self._stderr = ""
        self._last_action = ""
        try:
            self._process: BotProcess = launcher.start(entrant)
        except Fault as fault:
            failure = Failure(fault.message, "Run the bot's command by hand, to see why.")
            failure.hint = start_hint(entrant)
            raise failure from None

    def greet(self) -> list[str]:
        """Shake hands, and return the bot's lines before `sphinxok`."""
        self._send(HELLO)
        try:
            self._await("sphinxok")
        except Failure as failure:
            failure.hint = start_hint(self._entrant)
            raise
        options = (
            parse_option(rest) for word, rest in map(split_keyword, self._received) if word == "option"
        )
        self._declared = {option.name.lower(): option for option in options if option}
        return self._received[:-1]

    def set_options(self, options: Mapping[str, str]) -> None:
        """Send a `setoption` line for each of `options`."""
        self._send(setoption_lines(options, self._declared))

    def play(self, scenario: Scenario) -> None:
        """Play one game to its end."""
        game, clock = ScriptedGame(scenario), scenario.clock
        state, feed = game.state, SeatFeed(scenario.seat, clock)
        self._send(
            opening_lines(scenario.board, scenario.players, scenario.seat, state.rounds, game.bot_seed)
        )
        self._await("readyok")
        used_ms = 0
        while not state.over:
            shown_ms = clock.movetime_ms
            if clock.time_ms is not None:
                shown_ms = clock.time_ms + clock.inc_ms * state.round - used_ms
            action = self._ask(feed.question(state, shown_ms), state.legal)
            if scenario.timed and shown_ms is not None:
                used_ms += min(self._time_taken(shown_ms), shown_ms)
            if action == RESIGN:
                self.resigned = True
                game.resign()
            else:
                game.answer(action)
        self._send(feed.ending(state))

    def quit(self) -> str:
        """Send `quit`, and return a remark on the exit. Stdin stays open, so only `quit` can end the bot."""
        self._send(QUIT)
        return self._await_exit("`quit`")

    def end_input(self) -> str:
        """Close the bot's stdin, and return a remark on how it exited."""
        self._process.close_stdin()
        return self._await_exit("the end of its input")

    def close(self) -> None:
        """End the process at once."""
        self._launcher.dismiss(self._process, Fault("", ""))

    def failed(self, failure: Failure) -> Failure:
        """End the process, and return `failure` with the evidence added."""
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
                fix = f"That was its previous answer too, so it may be sending each one twice. {_ONCE}"
            else:
                fix = "Answer with one of the words after `legal` in the `go` line, exactly as it stands."
            raise self.failed(Failure(f"It answered with {what}.", fix))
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
            if (keyword, heard[0]) == ("sphinxok", "uciok"):
                message = "It answered `uciok`, as a chess engine does."
                raise self.failed(Failure(message, "This is not UCI: answer `sphinx 1` with `sphinxok`."))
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
        if not process.has_read_all():
            return Failure(
                f"{message} It has not read its input.",
                f"Read the referee's lines from stdin. {_IF_SLOW}",
            )
        # At the end of its input a program exits, and its buffers are written out.
        process.close_stdin()
        with suppress(Fault):
            self._read_until(keyword, process.spent_ns + _FLUSH_AT_EXIT_MS * NS_PER_MS)
            if self._is_slow(keyword):
                return Failure(f"{message} The answer came later.", _TOO_SLOW)
            return Unflushed(
                f"Its `{keyword}` came only after its input was closed.",
                "Flush stdout after every line: `print(..., flush=True)` in Python, `fflush(stdout)` in C. "
                "Also read stdin a line at a time, not all at once.",
            )
        self._stderr = process.take_stderr()
        if keyword in self._stderr.lower().split():
            return Failure(message, f"Write `{keyword}` to stdout, not to stderr.")
        return Failure(
            message, f"Answer every `{_ASKED_BY[keyword]}` line with a `{keyword}` line. {_IF_SLOW}"
        )

    def _is_slow(self, keyword: str) -> bool:
        """Whether an answer that came after the input was closed was only late, and not held in a buffer.

        A new process gets the same input, closed at once. A buffered answer now comes in time.
        """
        lines = self._sent.decode().splitlines()
        still_asked = sum(split_keyword(line)[0] == _ASKED_BY[keyword] for line in lines)
        again = Conversation(self._launcher, self._entrant)
        limit_ns = self._settings.start_timeout_ms * NS_PER_MS
        try:
            again._send(bytes(self._sent))
            again._process.flush(limit_ns)
            again._process.close_stdin()
            previous_ns = 0
            while still_asked:
                word = again._hear(again._process.read_line(previous_ns + limit_ns, f"`{keyword}`"))[0]
                still_asked -= word == keyword
                previous_ns = again._process.spent_ns if word in _ASKED_BY else previous_ns
        except Fault as fault:
            return fault.reason == "timeout"
        finally:
            again.close()
        return False

    def _await_exit(self, cause: str) -> str:
        seconds = self._settings.quit_timeout_ms / 1000
        status = self._process.exit_status(seconds)
        if status is None:
            raise self.failed(Failure(f"It was still running {seconds:g} s after {cause}."))
        self.close()
        return f"it {system.describe_exit(status)}" if status else ""
