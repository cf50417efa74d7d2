"""`sphinx` in a real pseudo-terminal, and what that terminal shows."""

import os
import re
import time

import pexpect
import pyte

from support import SPHINX

PANEL = 39  # the column at which the text beside the board starts, at 80 by 24
_PATIENCE_SECONDS = 120
# Requests for keyboard modes, which pyte would print as text.
_UNKNOWN_TO_PYTE = re.compile(r"\x1b\[(?:[<>][0-9]*u|\?[0-9]+\$p)")


class Terminal:
    """A command on a screen. Every step waits for what it should cause, so none depends on speed."""

    def __init__(self, *args, columns=80, rows=24, env=None, command=SPHINX):
        self.screen = pyte.Screen(columns, rows)
        self._stream = pyte.Stream(self.screen)
        self.output = ""
        self.lines = self.screen.display
        self.running = True
        unwanted = ("NO_COLOR", "LC_ALL", "COLUMNS", "LINES")
        inherited = {name: value for name, value in os.environ.items() if name not in unwanted}
        self.child = pexpect.spawn(
            command[0],
            [*command[1:], *map(str, args)],
            env=inherited | {"TERM": "xterm-256color", "PYTHONUTF8": "1"} | (env or {}),
            dimensions=(rows, columns),
            encoding="utf-8",
        )
        self.child.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.child.close(force=True)

    def wait(self, expected):
        """Read until the screen shows some words, or until a function returns true."""
        holds = expected if callable(expected) else lambda: self.shows(expected)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not holds():
            assert self.running and time.monotonic() < deadline, f"never saw {expected!r}:\n{self.text}"
            self._read()

    def press(self, keys, expected=None):
        """Send keys, and wait for what is expected."""
        self.child.send(keys)
        if expected:
            self.wait(expected)

    def type(self, line, expected=None):
        """Send a line and Enter, and wait for what is expected."""
        self.press(line + "\r", expected)

    def enter(self, expected=None, pause=0.35):
        """Press Enter by itself, late enough after the last one to be no slip."""
        time.sleep(pause)
        self.press("\r", expected)

    def wait_a_moment(self):
        """Read for a short while, before something is tried again."""
        for _ in range(10):
            self._read()

    def shows(self, words):
        """Return whether the words are on the screen, on one line or wrapped in the panel."""
        return words in self.text or words in self.panel

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self.child.setwinsize(rows, columns)

    def exit_code(self):
        """Wait for the command to end."""
        self.wait(lambda: not self.running)
        self.child.close()
        return self.child.exitstatus

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def panel(self):
        """The text beside the board, as one line."""
        return " ".join(" ".join(line[PANEL:] for line in self.lines).split())

    @property
    def sphinxes(self):
        """What the rows under the board say of g1 to e3."""
        cells = dict(re.findall(r"([ge][123]) (\S+)", " ".join(line[:PANEL] for line in self.lines[19:22])))
        return tuple(
            None if cells[slot] == "?" else cells[slot] for slot in sorted(cells, key="g1g2g3e1e2e3".find)
        )

    def _read(self):
        """Read what comes, until the output pauses."""
        text = ""
        try:
            while True:
                text += self.child.read_nonblocking(1 << 16, timeout=0.03)
        except pexpect.TIMEOUT:
            pass
        except pexpect.EOF:
            self.running = False
        if text:
            self.output += text
            self._stream.feed(_UNKNOWN_TO_PYTE.sub("", text))
            self.lines = self.screen.display
        assert "Traceback" not in text, text
