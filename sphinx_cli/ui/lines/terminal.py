"""Whether the terminal can show the full screen, and text in lines for when it cannot."""

import os
import shutil
import sys
import textwrap
import unicodedata
from contextlib import suppress
from importlib import import_module
from typing import Final

import click

from sphinx_cli.text import printable

MIN_COLUMNS: Final = 72
MIN_ROWS: Final = 18
_DUMB_TERMINALS: Final = ("dumb", "unknown")
_LINE_BYTES: Final = 4096  # what is kept of a line that is read from a pipe


def can_draw() -> bool:
    """Return whether the standard streams are a terminal that is fit for the full screen."""
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty() and shows_unicode()):
        return False
    try:
        columns, rows = os.get_terminal_size(sys.stdout.fileno())
    except OSError:  # on Windows, NUL passes for a terminal
        return False
    # A terminal that does not know its size says 0, and is then taken for 80 by 24.
    is_large = (columns or MIN_COLUMNS) >= MIN_COLUMNS and (rows or MIN_ROWS) >= MIN_ROWS
    return is_large and os.environ.get("TERM") not in _DUMB_TERMINALS


def shows_unicode() -> bool:
    """Return whether output may be more than ASCII. Python writes UTF-8 even under `LC_ALL=C`."""
    return sys.stdout.encoding.lower().startswith("utf") and os.environ.get("LC_ALL") not in ("C", "POSIX")


def say(*lines: str) -> None:
    """Print lines in ASCII. On a terminal they are wrapped between words."""
    width = max(20, shutil.get_terminal_size().columns - 1) if sys.stdout.isatty() else None
    for text in lines:
        for line in _in_ascii(text).split("\n"):
            print(_filled(line, width) if width else line)
    sys.stdout.flush()


def hide_earlier_lines() -> None:
    """Clear a terminal's screen and its scrollback. One that obeys no escape codes can only be scrolled."""
    if not sys.stdout.isatty():
        return
    if os.environ.get("TERM") in _DUMB_TERMINALS:
        say(*[""] * shutil.get_terminal_size().lines)
    else:
        # The scrollback comes last, as some terminals move a cleared screen into it.
        click.echo("\x1b[H\x1b[2J\x1b[3J", nl=False)


def ask_line(prompt: str) -> str:
    """Print a prompt, and return the next line of input. Raises EOFError at the end of input."""
    try:
        if sys.stdin.isatty() and sys.stdout.isatty():
            typed, echo = _edited_line(prompt), ""
        else:
            print(prompt, end="", flush=True)
            typed = _piped_line()
            echo = printable(typed) + "\n"
    except EOFError:
        say("")
        raise
    say(echo)
    return typed


def _edited_line(prompt: str) -> str:
    # Once it is imported, the arrow keys edit the line. Windows has no such module, and needs none.
    with suppress(ImportError):
        import_module("readline")
    try:
        return input(prompt).strip()
    except UnicodeDecodeError:
        return "\ufffd"
    except OSError:  # the terminal was closed
        raise EOFError from None


def _piped_line() -> str:
    line = rest = sys.stdin.buffer.readline(_LINE_BYTES)
    if not line:
        raise EOFError
    while rest and not rest.endswith(b"\n"):
        rest = sys.stdin.buffer.readline(_LINE_BYTES)
    return line.decode("utf-8-sig", errors="replace").strip()


def _in_ascii(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text)
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return unaccented.encode("ascii", "backslashreplace").decode()


def _filled(line: str, width: int) -> str:
    # Paths and commands stay whole, so that they can be copied.
    indent = " " * 5 if line.startswith(" ") else ""
    return textwrap.fill(
        line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
