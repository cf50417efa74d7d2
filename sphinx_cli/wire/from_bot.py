"""Reads the lines that a bot writes, as leniently as the protocol promises."""

import re

_BLANKS = re.compile(r"[ \t]+")


def decode_line(line: bytes) -> str:
    """Return a bot's line as text, without a byte-order mark, a line end or spaces around it."""
    return line.decode(errors="replace").lstrip("\ufeff \t\r").rstrip(" \t\r\n")


def split_keyword(text: str) -> tuple[str, str]:
    """Return the first word in lower case, and the rest as it was written."""
    keyword, *rest = _BLANKS.split(text, maxsplit=1)
    return keyword.lower(), "".join(rest)
