"""The terminal itself: whether it can show a board, painting it, and reading from it."""

import os
import select
import shutil
import signal
import sys
import termios
import tty
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Final

from rich.console import Console
from rich.text import Text

from sphinx_cli.ui.widgets.frame import MIN_COLUMNS, MIN_ROWS

_ENTER_FULL_SCREEN: Final = "\x1b[?1049h"
_LEAVE_FULL_SCREEN: Final = "\x1b[?1049l"
_HOME: Final = "\x1b[H"
_CLEAR_LINE: Final = "\x1b[2K"
_CLEAR_BELOW: Final = "\x1b[J"
_STDIN: Final = 0
_LINE_BYTES: Final = 4096


def can_draw() -> bool:
    columns, rows = size()
    return (
        os.isatty(_STDIN)
        and sys.stdout.isatty()
        and os.environ.get("TERM") not in ("dumb", "unknown")
        and sys.stdout.encoding.lower().startswith("utf")
        and columns >= MIN_COLUMNS
        and rows >= MIN_ROWS
    )


def size() -> tuple[int, int]:
    """Columns and rows. The terminal is asked first, since COLUMNS and LINES do not follow a resize."""
    with suppress(OSError, ValueError):
        columns, rows = os.get_terminal_size(sys.stdout.fileno())
        if columns and rows:
            return columns, rows
    columns, rows = shutil.get_terminal_size()
    return columns, rows


class Canvas:
    """The alternate screen, which leaves nothing in the scrollback for the next player to find."""

    def __init__(self) -> None:
        self._console = Console(force_terminal=True, highlight=False, markup=False, emoji=False)
        self._compose: Callable[[int, int], Sequence[Text]] | None = None
        self._painting = False

    @contextmanager
    def opened(self) -> Iterator[None]:
        on_resize = signal.signal(signal.SIGWINCH, self._repaint)
        on_resume = signal.signal(signal.SIGCONT, self._repaint)
        try:
            _write(_ENTER_FULL_SCREEN)
            yield
        finally:
            signal.signal(signal.SIGWINCH, on_resize)
            signal.signal(signal.SIGCONT, on_resume)
            with suppress(OSError):  # the terminal may be gone
                _write(_HOME + _CLEAR_BELOW + _LEAVE_FULL_SCREEN)

    def paint(self, compose: Callable[[int, int], Sequence[Text]]) -> None:
        """`compose` makes the lines for a size, and is called again when that changes."""
        self._compose, self._painting = compose, True
        try:
            columns, rows = size()
            lines = self._rendered(compose(columns, rows)[-rows:], columns)
            _write(_HOME + "\n".join(_CLEAR_LINE + line for line in lines) + _CLEAR_BELOW)
        finally:
            self._painting = False

    def print(self, lines: Sequence[Text]) -> None:
        _write("".join(line + "\n" for line in self._rendered(lines, size()[0])))

    def _rendered(self, lines: Sequence[Text], columns: int) -> list[str]:
        self._console.width = columns
        with self._console.capture() as capture:
            self._console.print(Text("\n").join(lines), no_wrap=True, overflow="crop")
        return capture.get().split("\n")[: len(lines)]

    def _repaint(self, *_signal: object) -> None:
        if self._compose and not self._painting:
            self.paint(self._compose)


def read_line() -> str:
    """Raises EOFError at the end of input. Reads a byte at a time, so that `wait` sees what is left."""
    line = bytearray()
    while (byte := _read_byte()) != b"\n":
        if not byte:
            if line:
                break
            raise EOFError
        if len(line) < _LINE_BYTES:
            line += byte
    return line.decode(errors="replace").strip().removeprefix("\ufeff")


def wait(seconds: float) -> bool:
    """Sleep, unless or until something is typed. True if it was."""
    return bool(select.select([_STDIN], [], [], seconds)[0])


@contextmanager
def single_keys() -> Iterator[None]:
    before, on_resume = termios.tcgetattr(_STDIN), signal.getsignal(signal.SIGCONT)

    def resume(number: int, frame: FrameType | None) -> None:
        tty.setcbreak(_STDIN, termios.TCSANOW)  # the shell has undone it, after Ctrl-Z
        if callable(on_resume):
            on_resume(number, frame)

    try:
        signal.signal(signal.SIGCONT, resume)
        tty.setcbreak(_STDIN, termios.TCSANOW)
        yield
    finally:
        signal.signal(signal.SIGCONT, on_resume)
        with suppress(termios.error):
            termios.tcsetattr(_STDIN, termios.TCSANOW, before)


def read_key() -> str:
    """One character, or a whole escape sequence. Empty at the end of input."""
    key = _read_byte()
    if key == b"\x1b" and wait(0.05):
        key += _read_byte()
        while key[1:2] in (b"[", b"O") and (len(key) == 2 or key[-1] < ord("@")) and (byte := _read_byte()):
            key += byte
    return key.decode(errors="replace")


def _read_byte() -> bytes:
    try:
        return os.read(_STDIN, 1)
    except OSError:  # the terminal was closed, or there never was any input
        return b""


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
