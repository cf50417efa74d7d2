"""Finds programs, and explains why one cannot be started."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from textwrap import indent
from typing import Final

from sphinx_cli.entrants.command_advice import shell_advice
from sphinx_cli.entrants.file_kinds import (
    BATCH_SUFFIXES,
    COMPILED_SUFFIXES,
    first_bytes,
    foreign_system,
    is_archive,
    is_text,
    shebang,
)
from sphinx_cli.errors import InputError
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.process.system import IS_WINDOWS
from sphinx_cli.records.run import Entrant
from sphinx_cli.text import printable, shorten

PYTHON_NAMES: Final = ("python3", "python", "py", "python.exe", "python3.exe")
# What to install for a program that is missing.
TOOLCHAINS: Final = {
    "node": "Node.js",
    "java": "a Java runtime",
    "javac": "a Java development kit",
    "cc": "a C compiler",
    "gcc": "a C compiler",
    "c++": "a C++ compiler",
    "g++": "a C++ compiler",
    "rustc": "Rust",
    "cargo": "Rust",
    "sh": "a POSIX shell, such as that of Git for Windows",
}
_OTHER_NAMES: Final = {"cc": ("gcc", "clang"), "c++": ("g++", "clang++"), "make": ("mingw32-make",)}
_MOST_PATH_ENTRIES: Final = 256
_SHELLS: Final = ("sh", "bash", "dash", "zsh", "ksh")
# These may be upgraded between two sessions of a run without making a bot another bot.
_INTERPRETER: Final = re.compile(
    r"(python|pypy|py|node|deno|bun|java|(ba|da|z|k)?sh|perl|ruby|lua|php|dotnet|env|sphinx)[\d.]*(\.exe)?",
    re.I,
)


class BrokenBot(InputError):
    """A bot that cannot be found, built or started. `why` is the reason, in whole sentences."""

    def __init__(self, name: str, why: str) -> None:
        super().__init__(f"{name} cannot play.\n{indent(why, '    ')}")
        self.name = name
        self.why = why


def absolute(path: str | Path, base: Path) -> Path:
    """Return a path that a user typed as an absolute one, from `base`. `bots\\ada` works on every system.

    Links are kept, because a virtual environment's Python is known by its link.
    """
    text = str(path)
    if "\\" in text and not os.path.lexists(base / text):
        text = text.replace("\\", "/")
    return Path(os.path.normpath(base.absolute() / os.path.expanduser(text)))


def is_path(word: str) -> bool:
    """Return whether a command's word names a file by its path, and is not a name to look up on PATH."""
    return "/" in word or "\\" in word


def is_installed(program: Path) -> bool:
    """Return whether a program is Sphinx's Python or lies on PATH, and so is no file of one bot."""
    return program == Path(sys.executable) or program.parent in map(Path, os.get_exec_path())


def is_interpreter(program: str) -> bool:
    """Return whether a program is a common language's interpreter or runtime."""
    return bool(_INTERPRETER.fullmatch(Path(program).name)) and (
        is_installed(Path(program)) or Path(program).parent.name in ("bin", "Scripts")
    )


def find_program(name: str, folder: Path, env: Mapping[str, str]) -> str | None:
    """Return the full path of the program `name`, or None.

    A PATH in the bot's `env` is searched before Sphinx's own. If the name is missing, the names that
    other systems use for the same tool are tried, and for Python, Sphinx's own interpreter.
    """
    # On Windows an activated environment has `python` but no `python3`.
    names = ["python", name] if IS_WINDOWS and name in PYTHON_NAMES else [name, *_OTHER_NAMES.get(name, ())]
    entries = env.get("PATH", "").split(os.pathsep)[:_MOST_PATH_ENTRIES]
    own_path = [str(absolute(entry, folder)) for entry in entries if entry]
    search_path = os.pathsep.join([*own_path, *os.get_exec_path()])
    for candidate in names:
        found = shutil.which(candidate, path=search_path)
        # Windows comes with a `python` there that only opens its store.
        if found and not (name in PYTHON_NAMES and Path(found).parent.name == "WindowsApps"):
            return str(Path(found).absolute())
    return sys.executable if name in PYTHON_NAMES else None


def find_interpreter(name: str, folder: Path, env: Mapping[str, str]) -> str | None:
    """Return the full path of the program that a `#!` line names, or None. The script lies in `folder`."""
    if not is_path(name):
        return find_program(name, folder, env)
    return next((str(path) for path in (folder / name, Path(name).absolute()) if os.path.isfile(path)), None)


def why_not_runnable(program: str, is_tool: bool = False, env: Mapping[str, str] | None = None) -> str | None:
    """Return why a resolved command's first word cannot be started, or None if nothing is known against it.

    `is_tool` says that it comes from a `bot.toml`, where a bare name is most likely a compiler or runtime.
    """
    shown, path = _shown(program), Path(program)
    if not is_path(program):
        return f"{_not_on_path(program, is_tool)}\n{_searched(env or {})}"
    if not os.path.isfile(program):
        if not IS_WINDOWS and re.search(r"(^|/)[A-Za-z]:[\\/]", program):
            return f"{shown} was not found: it has a Windows drive letter. Write a path of this system."
        return f"{shown} was not found. Check the path."
    if is_archive(path):
        return f"{shown} is an archive. Unpack it, and name the folder or the program in it."
    if not os.access(program, os.R_OK) and not os.access(program, os.X_OK):
        return f"{shown} may not be read. Fix its permissions."
    if not path.stat().st_size:
        return f"{shown} is empty. Was it saved?"
    if interpreter := shebang(path)[:1]:
        if not find_interpreter(interpreter[0], path.parent, env or {}):
            return (
                f"The `#!` line of {shown} names `{_shown(interpreter[0])}`, which was not found. "
                "Install it, or correct that line."
                + ("" if is_path(interpreter[0]) else f"\n{_searched(env or {})}")
            )
    elif path.suffix.lower() in COMPILED_SUFFIXES:
        return f"{shown} is source code. Give it a folder with a bot.toml that has `build` and `run`."
    # With its run bit, a foreign binary is tried: WSL, for one, starts Windows programs.
    if (IS_WINDOWS or is_text(path) or not os.access(program, os.X_OK)) and (
        problem := _made_elsewhere(path)
    ):
        return problem
    if is_text(path) and not interpreter and not (IS_WINDOWS and path.suffix.lower() in BATCH_SUFFIXES):
        return (
            f"{shown} is text with no `#!` line, so nothing says what runs it. Name its interpreter before "
            "it, or begin it with a line such as `#!/bin/sh`."
        )
    if not os.access(program, os.X_OK):
        return f"{shown} may not be run. Use `chmod +x` on it, or name its interpreter before it."
    return None


def start_hint(entrant: Entrant) -> str:
    """Return lines that help to explain why a bot failed its handshake; none for a built-in bot."""
    if entrant.kind == "builtin" or not entrant.command:
        return ""
    command = f"The command was: {shorten(printable(' '.join(entrant.command)), 400)}"
    return "\n".join(filter(None, [*_likely_causes(entrant), shell_advice("run", entrant.command), command]))


def _likely_causes(entrant: Entrant) -> Iterator[str]:
    program, folder = Path(entrant.command[0]), Path(entrant.folder or "")
    if problem := _made_elsewhere(program):
        yield problem
    if program.parent != folder and os.path.isfile(folder / program.name):
        name = _shown(program.name)
        yield f"The `{name}` on PATH ran. To run the folder's own, write ./{name}"
    is_shell = program.stem in _SHELLS
    for script in [absolute(word, folder) for word in entrant.command[1:2]] if is_shell else [program]:
        if not is_text(script):
            continue
        if b"\r\n" in first_bytes(script, 4096) and not IS_WINDOWS:
            yield (
                f"{_shown(script.name)} has Windows line ends (CRLF), which a shell cannot read. "
                "Save it with LF line ends."
            )
        elif is_shell and not shebang(script) and script.suffix != ".sh":
            yield f"{_shown(script.name)} has no `#!` line, so a shell ran it. Add one if that is wrong."


def _made_elsewhere(program: Path) -> str | None:
    if system := foreign_system(program):
        return (
            f"{_shown(str(program))} is a program for {system}, and cannot run here. "
            "Give the source, with a `build` command in its bot.toml."
        )
    return None


def _not_on_path(program: str, is_tool: bool) -> str:
    if program in TOOLCHAINS or (is_tool and "." not in program):
        wanted = TOOLCHAINS.get(program, "it")
        return f"The toolchain is missing: `{_shown(program)}` is not on PATH. Install {wanted}."
    if re.fullmatch(r"\w+=.*", program):
        return f"`{_shown(program)}` is no program, and no shell runs the command. Set variables under `env`."
    return (
        f"`{_shown(program)}` was not found: it is no built-in bot ({', '.join(BUILTIN_NAMES)}), "
        "no file or folder, and no program on PATH. Check the spelling, or install it."
    )


def _searched(env: Mapping[str, str]) -> str:
    own = f"the bot's own, {_shown(env['PATH'])}, and then " if "PATH" in env else ""
    search_path = shorten(printable(os.pathsep.join(os.get_exec_path())), 1000)
    return f"The PATH searched was {own}that of Sphinx: {search_path}"


def _shown(word: str) -> str:
    return shorten(printable(word), 300)
