"""Makes the standard streams safe to use, whatever they were redirected to."""

import io
import os
import sys
from typing import Any

from sphinx_cli.process import system


class _NeverFailing(io.FileIO):
    """Progress that cannot be shown, on a full disk or a closed terminal, must not stop a run."""

    def write(self, data: Any, /) -> int:
        """Write what can be written, and report all the rest as written too."""
        try:
            return super().write(data) or len(data)
        except OSError:
            return len(data)


def steady_streams() -> None:
    """Open any standard stream that is closed, and keep a full disk or an odd character from being fatal."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # Left closed, its descriptor would go to the next file opened, which might be the log.
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, closefd=False))
    # When redirected, Windows would use its code page and CRLF. Output is the same bytes on every system.
    encoding = "utf-8" if system.IS_WINDOWS and not os.environ.get("PYTHONIOENCODING") else None
    if encoding and isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")  # PowerShell may send a byte-order mark
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")
    if not (system.IS_WINDOWS and sys.stderr.isatty()):  # a console there is not written to as a file
        stderr = io.BufferedWriter(_NeverFailing(sys.stderr.fileno(), "w", closefd=False))
        sys.stderr = io.TextIOWrapper(
            stderr, sys.stderr.encoding, "backslashreplace", "\n", line_buffering=True
        )
