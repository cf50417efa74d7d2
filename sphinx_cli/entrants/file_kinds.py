"""Tells scripts, programs and archives apart by their names and their first bytes."""

import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Final

from sphinx_cli.process import system

BATCH_SUFFIXES: Final = (".bat", ".cmd")
# Of languages whose source must be built before it can run.
COMPILED_SUFFIXES: Final = (".c", ".cc", ".cpp", ".cxx", ".rs", ".java", ".kt", ".go", ".cs", ".hs", ".zig")
_CODE_SUFFIXES: Final = {
    *BATCH_SUFFIXES,
    *COMPILED_SUFFIXES,
    *(".h", ".hh", ".hpp", ".hxx", ".ml", ".scala", ".swift", ".jar", ".sh", ".bash", ".zsh", ".ps1"),
    *(".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".pm", ".lua", ".php", ".jl", ".r"),
}

# zip, gzip, bzip2, xz, 7-Zip, RAR, Zstandard and tar
_ARCHIVE_START: Final = re.compile(
    rb"(?s)PK\x03\x04|PK\x05\x06|\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd"
    rb"|.{257}ustar[\0 ]"
)
_PROGRAM_STARTS: Final = {
    "Linux": (b"\x7fELF",),
    "macOS": (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0\x02"),
    "Windows": (b"MZ",),
}
_ELF_PROCESSOR: Final = slice(18, 20)


def first_bytes(path: Path, count: int = 512) -> bytes:
    """Return the start of a file, or nothing if it is no regular file or cannot be read."""
    with suppress(OSError, ValueError):
        if path.is_file():  # opening a named pipe would wait for ever
            with path.open("rb") as file:
                return file.read(count)
    return b""


def is_source(path: Path) -> bool:
    """Return whether the file's name is that of program code in a common language."""
    return path.suffix.lower() in _CODE_SUFFIXES


def is_text(path: Path) -> bool:
    """Return whether the file begins as text does. An empty file does not."""
    start = first_bytes(path)
    return bool(start) and b"\0" not in start and not _ARCHIVE_START.match(start)


def is_archive(path: Path) -> bool:
    """Return whether the file is a zip, tar or other archive. A `.jar` or `.pyz` counts as a program."""
    return path.suffix.lower() not in (".jar", ".pyz") and starts_like_archive(first_bytes(path))


def starts_like_archive(start: bytes) -> bool:
    """Return whether these first bytes are those of a zip, tar or other archive."""
    return bool(_ARCHIVE_START.match(start))


def starts_like_program(start: bytes) -> bool:
    """Return whether these first bytes are those of a compiled program, or of a script with a `#!` line."""
    return start.startswith(b"#!") or _system_of(start) is not None


def foreign_system(path: Path) -> str | None:
    """Return the system that a program was made for, such as "Windows", if that is not this one."""
    start = first_bytes(path)
    made_for = _system_of(start)
    if path.suffix.lower() in BATCH_SUFFIXES and not shebang(path):
        made_for = "Windows"
    if made_for == system.NAME == "Linux":
        own = first_bytes(Path(sys.executable))
        return "another kind of processor" if start[_ELF_PROCESSOR] != own[_ELF_PROCESSOR] else None
    return None if made_for == system.NAME else made_for


def shebang(path: Path) -> list[str]:
    """Return the words of a script's `#!` line, or an empty list if it has no such line.

    A leading `env` is left out, unless it has options or sets variables.
    """
    line = first_bytes(path, 256).removeprefix(b"\xef\xbb\xbf").partition(b"\n")[0]
    if not line.startswith(b"#!"):
        return []
    words = line[2:].decode(errors="replace").replace("\0", "").split()
    if not words or not words[0].endswith("/env"):
        return words
    command = words[2:] if words[1:2] == ["-S"] else words[1:]
    return [words[0], *command] if command and re.search("^-|=", command[0]) else command


def _system_of(start: bytes) -> str | None:
    return next((name for name, marks in _PROGRAM_STARTS.items() if start.startswith(marks)), None)
