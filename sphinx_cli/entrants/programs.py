"""From the words of a command to a program that can be started from anywhere."""

import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.text import printable

_INTERPRETERS = {
    ".py": [sys.executable],
    ".js": ["node"],
    ".mjs": ["node"],
    ".cjs": ["node"],
    ".jar": ["java", "-jar"],
    ".sh": ["sh"],
}
_TOOLCHAINS = {
    "node": "Node.js",
    "java": "a Java runtime",
    "javac": "a Java development kit",
    "cc": "a C compiler",
    "gcc": "a C compiler",
    "rustc": "Rust",
    "cargo": "Rust",
}


def resolve_command(words: Sequence[str], folder: Path, made_by_build: bool = False) -> tuple[str, ...]:
    """The program gets a full path, and a script its interpreter. One that is missing stays as it is."""
    if not words:
        return ()
    program, *arguments = words
    if "/" not in program and (found := _on_path(program)):
        return (found, *arguments)
    path = absolute(program, folder)
    if not os.path.isfile(path) and not (made_by_build and (path.suffix in _INTERPRETERS or "/" in program)):
        return (str(path) if "/" in program else program, *arguments)
    if interpreter := _interpreter(path):
        return (_on_path(interpreter[0]) or interpreter[0], *interpreter[1:], str(path), *arguments)
    return (str(path), *arguments)


def absolute(path: str | Path, base: Path) -> Path:
    """Links are kept, because a virtual environment's Python is known by its link."""
    return Path(os.path.normpath(base.absolute() / os.path.expanduser(path)))


def why_not_runnable(program: str, is_tool: bool = False) -> str | None:
    if "/" not in program:
        if program in _TOOLCHAINS or (is_tool and "." not in program):
            wanted = _TOOLCHAINS.get(program, "it")
            return f"The toolchain is missing: `{printable(program)}` is not on PATH. Install {wanted}."
        return (
            f"`{printable(program)}` was not found: it is no built-in bot ({', '.join(BUILTIN_NAMES)}), "
            "no file or folder, and no program on PATH. Check the spelling, or install it."
        )
    if not os.path.isfile(program):
        return f"{printable(program)} was not found. Check the path."
    if not os.access(program, os.X_OK):
        return (
            f"{printable(program)} may not be run. Use `chmod +x` on it, or name its interpreter before it."
        )
    return None


def shebang(path: Path) -> list[str]:
    """The words of a script's `#!` line, without `env`."""
    words = _first_line(path).removeprefix(b"\xef\xbb\xbf").decode(errors="replace").replace("\0", "").split()
    if not words or not words[0].startswith("#!"):
        return []
    words = " ".join(words).removeprefix("#!").split()
    return [word for word in words[1:] if word != "-S"] if words and words[0].endswith("/env") else words


def _interpreter(path: Path) -> list[str]:
    """Nothing for a file that the system can run as it is."""
    first_line = _first_line(path)
    # The kernel takes a carriage return for part of the interpreter's name.
    if os.access(path, os.X_OK) and first_line.startswith(b"#!") and b"\r" not in first_line:
        return []
    return _INTERPRETERS.get(path.suffix.lower()) or shebang(path)


def _first_line(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():  # opening a named pipe would wait for ever
            with path.open("rb") as file:
                return file.readline(256)
    return b""


def _on_path(program: str) -> str | None:
    found = shutil.which(program) or (sys.executable if program in ("python", "python3") else None)
    return found and str(Path(found).absolute())
