"""What a later version of the protocol may send, and a bot of today must accept."""

import re


def with_unknown_lines(lines: bytes) -> bytes:
    """Return `lines` with unknown ones among them. Some begin as known lines do, to catch a prefix test."""
    lines = re.sub(rb"(?m)^(?=newgame )", "sponsor Café du Nil\n".encode(), lines)
    lines = re.sub(rb"(?m)^(?=roll )", b"gong\nquitter 2\n", lines)
    return re.sub(rb"(?m)^(?=view )", b"viewers 3 standing\nboardroom\n", lines)


def with_unknown_words(lines: bytes) -> bytes:
    """Return `lines` with unknown keys, reasons and words in them."""
    lines = lines.replace(b"sphinx 1\n", b"sphinx 2\n")
    lines = re.sub(rb"(?m)^(newgame|board|view|go) ", rb"\1 torch lit ", lines)
    lines = re.sub(rb"(?m)^((?:newgame|board|view) .*)$", rb"\1 sand 7,-", lines)
    lines = re.sub(rb"(?m)^(out \d) \w+", rb"\1 cursed", lines)
    return re.sub(rb"(?m)^(?!newgame|board|view|go |setoption)(.+)$", rb"\1 more 9", lines)
