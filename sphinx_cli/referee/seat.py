"""What the referee needs from whoever sits in a seat: a bot's process, or a person."""

from collections.abc import Sequence
from textwrap import indent
from typing import Protocol

from sphinx_cli.game.state import State
from sphinx_cli.records.game import CpuUse, Play, Remark
from sphinx_cli.text import printable, printable_lines, shorten

_OFFENDING_LINE_CHARS = 1000
_STDERR_LINES_SHOWN = 12


class Fault(Exception):
    """A seat forfeits. This is the seat's doing, never an error of the referee's."""

    def __init__(self, reason: str, message: str, line: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason  # the kind of forfeit, as the log names it
        self.message = message
        self.line = line and shorten(line, _OFFENDING_LINE_CHARS)  # the bot's line that caused it
        self.exit: int | None = None  # the process's exit status
        self.stderr = ""
        self.cpu_use: CpuUse = {}  # of a timeout
        # If it was being asked: what follows the action in the record of that play.
        self.timing: Play = ()


class Seat(Protocol):
    """One player of a game. `state` includes hidden facts: pass it on only by `SeatFeed` or `view_of`."""

    def begin(self, state: State, seat: int, bot_seed: int, deal: int) -> None:
        """Get ready for a game, or raise Fault."""

    def ask(self, state: State) -> Play | None:
        """Return a choice from `state.legal`, as `(action, microseconds, clock shown)`, or raise Fault.

        None stops the table until it is told to play on, as when a person has yet to answer.
        """

    def end(self, state: State) -> list[Remark]:
        """Learn how the game ended, and return remarks to log. Seats that forfeited are told too."""


def explain(message: str, line: str | None, legal: Sequence[str], stderr: str) -> str:
    """Return a fault or a logged forfeit as a few lines that are safe to print."""
    lines = [printable(message)]
    if line:
        lines.append(f"Its line: {printable(line)}")
    if legal:
        lines.append(f"Legal actions: {printable(' '.join(legal))}")
    if stderr.strip():
        tail = "\n".join(stderr.rstrip().splitlines()[-_STDERR_LINES_SHOWN:])
        lines += ["End of its stderr:", indent(printable_lines(tail), "  | ", lambda _: True)]
    return "\n".join(lines)
