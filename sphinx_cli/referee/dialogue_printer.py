"""Shows every line between the referee and its bots as it passes."""

import sys
from contextlib import suppress

from sphinx_cli import limits
from sphinx_cli.text import printable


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
