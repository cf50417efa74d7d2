"""A failure as the bot's author reads it."""

from pathlib import Path
from textwrap import fill

from sphinx_cli.check.conversation import Failure
from sphinx_cli.files.user_folders import cache_folder
from sphinx_cli.text import printable, shorten

_LINES_SHOWN = 8
_LINE_CHARS = 240
_WIDTH = 94


def describe(failure: Failure, input_file: Path | None) -> str:
    parts = [
        fill(shorten(printable(failure.message), 2 * _LINE_CHARS), _WIDTH),
        _excerpt("Sent", ">", failure.sent.decode().splitlines()),
        _excerpt("Came back", "<", failure.received),
        _excerpt("End of its stderr", "|", failure.stderr.rstrip().expandtabs(4).splitlines()),
        fill(f"Likely mend: {printable(failure.mend)}", _WIDTH),
    ]
    if input_file:
        parts.append(f"To repeat it, give the bot this file as its stdin: {printable(str(input_file))}")
    return "\n".join(parts)


def save_input(item: str, failure: Failure) -> Path | None:
    """Keep all that the bot was sent, until this item next fails. None if that cannot be done."""
    if not failure.sent:
        return None
    try:
        path = cache_folder() / "check" / f"{item.replace(' ', '-')}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(failure.sent)
    except (OSError, RuntimeError):  # the latter: no home folder
        return None
    return path


def _excerpt(title: str, mark: str, lines: list[str]) -> str:
    if not lines:
        return f"{title}: nothing"
    if len(lines) > _LINES_SHOWN:
        title += f" (the last {_LINES_SHOWN} lines)"
    shown = (f"  {mark} {shorten(printable(line), _LINE_CHARS)}" for line in lines[-_LINES_SHOWN:])
    return "\n".join([f"{title}:", *shown])
