"""Clocks and times as people type them. A value is kept exactly, or refused with the cause."""

import re
from decimal import Decimal

from sphinx_cli import limits
from sphinx_cli.files.toml import quoted
from sphinx_cli.game.time_control import TimeControl

_SECONDS = r"\s*([0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})\s*"
# Habits from other runners and other languages, by the character that shows them.
_ADVICE = {
    ",": "Write decimals with a point, and no commas.",
    ":": "Write minutes as seconds.",
    "/": "There are no periods of so many moves.",
}


def milliseconds(seconds: str) -> int:
    """Return a decimal number of seconds in milliseconds. Raise ValueError if it would have to be rounded."""
    exact = Decimal(seconds) * 1000
    if exact != int(exact):
        raise ValueError(
            f"{Decimal(seconds):f} seconds is finer than Sphinx keeps time. "
            "Use whole milliseconds: at most three decimals."
        )
    return int(exact)


def parse_time_control(text: str) -> TimeControl:
    """Return the clock for `GAME+TURN` or `GAME`, in seconds. Raise ValueError with the cause and the fix."""
    found = re.fullmatch(rf"{_SECONDS}(?:\+{_SECONDS})?", text)
    if not found:
        advice = "".join(f" {sentence}" for mark, sentence in _ADVICE.items() if mark in text)
        raise ValueError(
            f"{quoted(text)} is not a time control.{advice} "
            "Write seconds per game, then + and seconds per turn, such as 10+0.1."
        )
    time_ms, inc_ms = (milliseconds(seconds or "0") for seconds in found.groups())
    if not time_ms and not inc_ms:
        raise ValueError(f"{quoted(text)} gives no time at all. For no limit, use --no-clock.")
    if max(time_ms, inc_ms) > limits.SECONDS * 1000:
        raise ValueError(f"{quoted(text)} is above the limit of {limits.SECONDS:,} seconds.")
    return TimeControl(time_ms, inc_ms)


def parse_movetime(text: str) -> TimeControl:
    """Return the clock for a number of milliseconds per question. Raise ValueError with the fix."""
    most = limits.SECONDS * 1000
    if not re.fullmatch(r"\s*[0-9]{1,20}\s*", text) or not 1 <= int(text) <= most:
        raise ValueError(f"{quoted(text)} is not a whole number of milliseconds from 1 to {most:,}.")
    return TimeControl(movetime_ms=int(text))
