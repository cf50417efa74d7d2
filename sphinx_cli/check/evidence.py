"""Puts verdicts and their evidence into words for the bot's author."""

from collections.abc import Callable
from pathlib import Path
from textwrap import fill, indent

from sphinx_cli.check.checklist import Verdict
from sphinx_cli.check.conversation import Failure
from sphinx_cli.files.user_folders import cache_folder
from sphinx_cli.text import printable, shorten

_LINES_SHOWN = 8
_LINE_CHARS = 240
_WIDTH = 94


def describe(verdict: Verdict, input_file: Path | None = None, style: Callable[[str], str] = str) -> str:
    """Return a verdict's line of the checklist, with the evidence for a failure. `style` colours its mark."""
    if verdict.failure:
        return f"  {style('FAIL')}  {verdict.name}\n{indent(_evidence(verdict.failure, input_file), ' ' * 8)}"
    if not verdict.tried:
        return f"  --    {verdict.name} (not tried)"
    remark = f" ({shorten(printable(verdict.remark), 60)})" if verdict.remark else ""
    return f"  {style('ok')}    {verdict.name}{remark}"


def _evidence(failure: Failure, input_file: Path | None) -> str:
    parts = [
        fill(shorten(printable(failure.message), 2 * _LINE_CHARS), _WIDTH),
        *failure.hint.splitlines(),
        _excerpt("Sent", ">", failure.sent.decode().splitlines()),
        _excerpt("Came back", "<", failure.received),
        _excerpt("End of its stderr", "|", failure.stderr.rstrip().expandtabs(4).splitlines()),
        fill(f"Likely fix: {printable(failure.fix)}", _WIDTH),
    ]
    if input_file:
        parts.append(f"To repeat it, give the bot this file as its stdin: {printable(str(input_file))}")
    return "\n".join(parts)


def save_input(item: str, failure: Failure) -> Path | None:
    """Save all that the bot was sent, until this item next fails. Return the file, or None if that fails."""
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
