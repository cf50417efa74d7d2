"""Turns the words of a command into a command that can be started from any folder."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Final

from sphinx_cli import limits
from sphinx_cli.entrants.file_kinds import first_bytes, is_source, is_text, shebang
from sphinx_cli.entrants.programs import TOOLCHAINS, absolute, find_interpreter, find_program, is_path
from sphinx_cli.process.system import IS_WINDOWS

_INTERPRETERS: Final = {
    ".py": [sys.executable],
    ".pyz": [sys.executable],
    ".js": ["node"],
    ".mjs": ["node"],
    ".cjs": ["node"],
    ".jar": ["java", "-jar"],
    ".sh": ["sh"],
}
_WINDOWS_SUFFIXES: Final = (".exe", ".bat", ".cmd")
_PYTHON: Final = re.compile(r"py|python(3(\.\d+)?)?(\.exe)?")
_MOST_MODULES: Final = 200  # of a script, that are searched for an import of the kit
_KIT_IMPORT: Final = re.compile(rb"(?m)^[ \t]*(from|import)[ \t]+sphinx_cli\b")


def resolve_command(
    words: Sequence[str], folder: Path, env: Mapping[str, str] | None = None, build: Sequence[str] = ()
) -> tuple[str, ...]:
    """Return the command with a full path for its program, and an interpreter before a script.

    `build` is the command that may yet make the program. A program that is not found stays as it is, for
    `why_not_runnable` to explain.
    """
    if not words:
        return ()
    env = env or {}
    program, arguments = words[0], [_with_slashes(word, folder) for word in words[1:]]
    path = _own_program(absolute(program, folder))
    if (
        not is_path(program)
        and not _is_own(program, path, build)
        and (found := find_program(program, folder, env))
    ):
        scripts = [absolute(word, folder) for word in arguments if word.endswith(".py")]
        if _PYTHON.fullmatch(program) and scripts and _lacks_kit(found, scripts[0], env):
            found = sys.executable
        return (found, *arguments)
    if not os.path.isfile(path):
        # A bare name with arguments, as in `ruby bot.rb`, is more likely a missing tool than a built program.
        is_output = is_path(program) or path.suffix or (not arguments and program not in TOOLCHAINS)
        if not build or not (is_output or _is_own(program, path, build)):
            return (str(path) if is_path(program) else program, *arguments)
        if IS_WINDOWS and path.suffix.lower() not in (*_INTERPRETERS, *_WINDOWS_SUFFIXES):
            path = Path(f"{path}.exe")
    return (*_interpreter(path, env), str(path), *arguments)


def _is_own(name: str, path: Path, build: Sequence[str]) -> bool:
    """Return whether a bare name means the folder's own program, even if one on PATH has the same name."""
    return ("-o", name) in pairwise(build) or (os.path.isfile(path) and os.access(path, os.X_OK))


def _own_program(path: Path) -> Path:
    """Return the file that a path means: on Windows, `./bot` is `bot.exe` or `bot.bat`."""
    candidates = [Path(f"{path}{suffix}") for suffix in _WINDOWS_SUFFIXES] if IS_WINDOWS else []
    return next(filter(os.path.isfile, candidates), path)


def _with_slashes(word: str, folder: Path) -> str:
    """Return an argument such as `src\\bot.py` as this system writes it. Other backslashes stay."""
    if IS_WINDOWS or "\\" not in word.strip("\\") or os.path.lexists(folder / word):
        return word
    converted = word.replace("\\", "/")
    return converted if os.path.isdir((folder / converted).parent) else word


def _interpreter(script: Path, env: Mapping[str, str]) -> list[str]:
    """Return the words to put before a file: none if the system can run it as it is, or if nothing can."""
    suffix, named = script.suffix.lower(), shebang(script)
    found = _named_interpreter(named[0], script.parent, env) if named else None
    is_executable = not IS_WINDOWS and os.access(script, os.X_OK)
    is_python = named and _PYTHON.fullmatch(Path(named[0]).name)
    if is_python and found and (found == sys.executable or _lacks_kit(found, script, env)):
        return [sys.executable, *named[1:]]
    # The kernel takes a carriage return for part of the interpreter's name, and knows no byte-order mark.
    if is_executable and re.match(rb"#![^\r\n]*(\n|$)", first_bytes(script)):
        return []
    if found and (suffix != ".py" or is_executable):
        return [found, *named[1:]]
    words = _INTERPRETERS.get(suffix, [])
    if not words and not named and is_executable and is_text(script) and not is_source(script):
        words = ["sh"]  # as a shell does with a script that has no `#!` line
    if not words or is_path(words[0]):
        return words
    return [find_program(words[0], script.parent, env) or words[0], *words[1:]]


def _named_interpreter(name: str, folder: Path, env: Mapping[str, str]) -> str | None:
    """Return the program that a `#!` line names. This system may keep it in another system folder."""
    is_system_path = re.fullmatch(r"(/usr(/local)?|/opt/homebrew)?/bin/[^/]+", name)
    return find_interpreter(name, folder, env) or (
        find_program(Path(name).name, folder, env) if is_system_path else None
    )


def _lacks_kit(python: str, script: Path, env: Mapping[str, str]) -> bool:
    """Return whether the script or one of its modules imports the kit, which that Python lacks under pipx."""
    prefix = Path(python).parent.parent
    installed = (any(prefix.glob(f"{lib}/site-packages/sphinx_referee-*")) for lib in ("lib/python3*", "Lib"))
    search_path = env.get("PYTHONPATH", os.environ.get("PYTHONPATH", "")).split(os.pathsep)
    supplied = (os.path.isdir(absolute(entry, script.parent) / "sphinx_cli") for entry in search_path)
    if prefix == Path(sys.prefix) or any(installed) or any(supplied):
        return False
    text = first_bytes(script, limits.FILE_BYTES).decode(errors="replace")
    imported = set(re.findall(r"(?m)^[ \t]*(?:from|import)[ \t]+(\w+)", text))
    found = (
        chain(script.parent.glob(f"{name}.py"), script.parent.glob(f"{name}/**/*.py")) for name in imported
    )
    modules = islice(chain.from_iterable(found), _MOST_MODULES)
    return any(_KIT_IMPORT.search(first_bytes(path, limits.FILE_BYTES)) for path in (script, *modules))
