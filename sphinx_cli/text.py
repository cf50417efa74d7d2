"""Small helpers for messages, and for text that users supply."""

import re
from collections.abc import Iterable

# `str.isprintable` rejects these, but they are part of ordinary spelling: the joiners of Persian, Indic
# scripts and emoji, the direction marks of Arabic and Hebrew, the Mongolian vowel separator, and the tags of
# regional flags.
_SPELLING_MARKS = re.compile("[\u200c-\u200f\u061c\u180e\U000e0020-\U000e007f]")
# Emoji that are newer than this Python's tables.
_EMOJI = range(0x1F000, 0x1FB00)

_CHOICES_LISTED = 30
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def decode_text(data: bytes) -> str:
    """Return the text of a file that a person saved, without a byte-order mark."""
    import chardet  # slow to import, and most bots read no file

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    # A comment in some other code page must not keep a file from opening.
    return data.decode(found["encoding"] or "utf-8", errors="replace").lstrip("\ufeff")


def printable(text: str) -> str:
    """Return `text` as one line in which escape codes and control characters show as plain text."""
    if text.isprintable():
        return text
    return "".join(char if _is_harmless(char) else ascii(char)[1:-1] for char in text)


def is_printable(text: str) -> bool:
    """Return whether `printable` leaves `text` as it is. Unlike `str.isprintable`, it accepts joiners."""
    return printable(text) == text


def is_utf8(text: str) -> bool:
    """Return whether `text` can be stored as UTF-8. A file name or argument in another encoding cannot."""
    return not re.search(r"[\ud800-\udfff]", text)


def printable_lines(text: str) -> str:
    """Return `text` with `printable` applied to each line, and tabs turned into spaces."""
    return "\n".join(printable(line.expandtabs(4)) for line in text.splitlines())


def shorten(text: str, length: int) -> str:
    """Return `text`, cut to `length` characters and ending in `...` if it was longer."""
    return text if len(text) <= length else text[: length - 3] + "..."


def plural(count: int, noun: str) -> str:
    """Return a count with its noun, such as `1 game` or `1,200 games`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return the sentence that follows the report of an unknown word: the nearest choice, or a list."""
    from difflib import get_close_matches

    known = list(choices)
    if close := get_close_matches(word[:200], known, n=1):
        return f"Did you mean '{close[0]}'?"
    more = f" and {len(known) - _CHOICES_LISTED:,} more" if len(known) > _CHOICES_LISTED else ""
    return f"Use one of: {', '.join(known[:_CHOICES_LISTED])}{more}."


def _is_harmless(char: str) -> bool:
    return char.isprintable() or ord(char) in _EMOJI or bool(_SPELLING_MARKS.fullmatch(char))
