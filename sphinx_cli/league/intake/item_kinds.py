"""What a file in a submission is, judged by its name or its first bytes."""

import re
from pathlib import PurePosixPath
from typing import Final

from sphinx_cli.league.intake.listing import ARCHIVE_SUFFIX, PathItem

SCRIPT_SUFFIXES: Final = (".py", ".js", ".mjs", ".cjs", ".sh", ".jar")
BUILDABLE_SUFFIXES: Final = (".c", ".cpp", ".cc", ".cxx", ".rs", ".go", ".java")

# Editors add `.txt`, and browsers and platforms add a number.
_BOT_FILE: Final = re.compile(r"bot(?:-\d+| ?\(\d+\))?\.toml(?:\.txt|\.toml)?", re.IGNORECASE)
# Linux, Windows, and the three forms of macOS.
_PROGRAM_STARTS: Final = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def is_bot_file(item: PathItem) -> bool:
    """Return whether the item is a `bot.toml`, under that name or a usual misspelling of it."""
    return item.kind == "file" and bool(_BOT_FILE.fullmatch(item.parts[-1]))


def has_archive_name(item: PathItem) -> bool:
    """Return whether the item's name is that of an archive."""
    return item.kind == "file" and bool(ARCHIVE_SUFFIX.search(item.parts[-1]))


def is_runnable_source(item: PathItem) -> bool:
    """Return whether the item is a source file that Sphinx can build or run without a `bot.toml`."""
    return item.kind == "file" and source_suffix(item.parts[-1]) in (*SCRIPT_SUFFIXES, *BUILDABLE_SUFFIXES)


def source_suffix(name: str) -> str:
    """Return a file's extension in lower case, looking past a `.txt` that an editor added."""
    return PurePosixPath(name.lower().removesuffix(".txt")).suffix


def starts_like_program(start: bytes) -> bool:
    """Return whether these first bytes are those of a compiled program, or of a script with a `#!` line."""
    return start.startswith((b"#!", *_PROGRAM_STARTS))


def stem(name: str) -> str:
    """Return a file's name without its extensions: `ada` for `ada.tar.gz` and for `ada.py.txt`."""
    if (bare := ARCHIVE_SUFFIX.sub("", name)) != name:
        return bare or name
    return re.sub(r"(?<=.)\.[A-Za-z][A-Za-z0-9]{0,4}(\.txt)?$", "", name)
