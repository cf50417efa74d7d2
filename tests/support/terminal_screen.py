"""`sphinx` in a real terminal, and what that terminal shows."""

import os
import re

import pexpect
import pyte

from support import SPHINX

PLAY_PROMPT = r"> (\x1b\[0m)?\x1b\[J"
PANEL = 39  # the column at which the text beside the board starts, at 80 by 24


class Terminal:
    def __init__(self, *args, columns=80, rows=24, env=None, prompt=PLAY_PROMPT):
        self.screen = pyte.Screen(columns, rows)
        self._stream = pyte.Stream(self.screen)
        self._prompt = prompt
        self.output = ""
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        self.child = pexpect.spawn(
            SPHINX[0],
            [*SPHINX[1:], *map(str, args)],
            env=inherited | {"TERM": "xterm-256color", "PYTHONUTF8": "1"} | (env or {}),
            dimensions=(rows, columns),
            encoding="utf-8",
            timeout=120,
        )
        self.child.delaybeforesend = None
        self.running = self.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.child.close(force=True)

    def wait(self):
        """Until the next prompt. False if the command ended instead."""
        prompted = self.child.expect([self._prompt, pexpect.EOF]) == 0
        text = self.child.before + (self.child.after if prompted else "")
        self.output += text
        self._stream.feed(text)
        self.lines = self.screen.display
        assert "Traceback (most recent call last):\r\n  File" not in text, text
        self.running = prompted
        return prompted

    def type(self, line):
        return self.press(line + "\n")

    def press(self, keys):
        self.child.send(keys)
        return self.wait()

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self.child.setwinsize(rows, columns)
        self.wait()

    def exit_code(self):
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
        rows = " ".join(line[:PANEL] for line in self.lines if line.startswith(("guards", "edge")))
        return tuple(None if word == "?" else word for word in re.findall(r"[ge][123] (\S+)", rows))
