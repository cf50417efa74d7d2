"""Makes an unpacked submission a proper bot folder, where there is only one way to do so."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from sphinx_cli import limits
from sphinx_cli.entrants.file_kinds import first_bytes, foreign_system, shebang
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, read_bot_file
from sphinx_cli.league.intake.item_kinds import source_suffix
from sphinx_cli.league.intake.listing import Unusable
from sphinx_cli.league.intake.locating import FoundBot
from sphinx_cli.text import printable

_CPP: Final = ("c++", "-O2", "-o", "bot", "{}")
# By extension, the command that builds `./bot` from the one source file `{}`.
_BUILDS: Final = {
    ".c": ("cc", "-O2", "-o", "bot", "{}", "-lm"),
    ".cpp": _CPP,
    ".cc": _CPP,
    ".cxx": _CPP,
    ".rs": ("rustc", "-O", "--edition", "2021", "--crate-name", "bot", "{}"),
    ".go": ("go", "build", "-o", "bot", "{}"),
}
_JAVA_CLASS: Final = re.compile(rb"^public\s+(?:final\s+)?class\s+(\w+)", re.MULTILINE)
_JAVA_PACKAGE: Final = re.compile(rb"^package\s+([\w.]+)\s*;", re.MULTILINE)
_VIRTUAL_ENVIRONMENT: Final = re.compile(r"(?:^|/)\.?venv/", re.IGNORECASE)
# What a browser, a platform or an editor adds to a file's name.
_ADDITIONS: Final = re.compile(r"(?:-\d+| ?\(\d+\))(?=\.[^.]+$)|(?<=\w)\.txt$")


def repair(folder: Path, bot: FoundBot) -> list[str]:
    """Give the folder a `bot.toml` that names files which exist. Return notes, or raise Unusable."""
    notes = []
    if bot.program:
        notes.append(_write_bot_file(folder, bot.program))
    elif bot.bot_file and bot.bot_file != BOT_FILE:
        _rename(folder / bot.bot_file, BOT_FILE)
        notes.append(f"Took {bot.bot_file} as {BOT_FILE}.")
    try:
        settings = read_bot_file(folder / BOT_FILE)
    except InputError as error:
        raise Unusable(str(error).replace(str(folder / BOT_FILE), BOT_FILE)) from None
    if not settings.build and _VIRTUAL_ENVIRONMENT.search(settings.run[0]):
        raise Unusable(
            f"{BOT_FILE} starts {printable(settings.run[0])}, but a virtual environment works only on the "
            "computer that made it. Write python3 there, and ask the organiser for any libraries."
        )
    notes += _restore_names(folder, [*settings.build, *settings.run])
    notes += _fix_line_ends(folder)
    if settings.build:
        notes += _drop_foreign_program(folder, settings.run[0])
    return list(map(printable, notes))


def _write_bot_file(folder: Path, program: str) -> str:
    suffix, path = source_suffix(program), folder / program
    # The name under which a lone file arrives is often the student's, and is no part of the bot.
    if suffix == ".java":
        commands = _java_commands(path)
    elif suffix in _BUILDS:
        path = _rename(path, f"bot{suffix}")
        (folder / "bot").unlink(missing_ok=True)
        commands = {"build": [word.format(path.name) for word in _BUILDS[suffix]], "run": ["./bot"]}
    else:
        if sum(1 for _ in folder.rglob(f"*{suffix}")) <= 1:
            path = _rename(path, f"bot{suffix}")
        if suffix == ".py":
            path.chmod(0o644)  # so that Sphinx's Python runs it, and not the one on the student's `#!` line
        commands = {"run": [f"./{path.name}"]}
    lines = [f"{key} = {json.dumps(words, ensure_ascii=False)}\n" for key, words in commands.items()]
    (folder / BOT_FILE).write_bytes("".join(lines).encode(errors="replace"))
    built = f"built with `{' '.join(commands['build'])}`" if "build" in commands else "started as it is"
    return f"It has no {BOT_FILE}, so {program} is {built}."


def _java_commands(path: Path) -> dict[str, list[str]]:
    """Java requires a file to be named after its public class."""
    with path.open("rb") as file:
        source = file.read(limits.FILE_BYTES)
    public, package = _JAVA_CLASS.search(source), _JAVA_PACKAGE.search(source)
    name = public[1].decode() if public else path.name.partition(".")[0]
    _rename(path, f"{name}.java")
    main_class = f"{package[1].decode()}.{name}" if package else name
    return {
        "build": ["javac", "-encoding", "UTF-8", "-d", ".", f"./{name}.java"],
        "run": ["java", "-XX:+UseSerialGC", "-cp", ".", main_class],
    }


def _restore_names(folder: Path, words: list[str]) -> Iterator[str]:
    """Rename `Bot.py` or `bot (1).py` to the `bot.py` that a command asks for, if only one file fits."""
    names = [path.name for path in folder.iterdir()]
    for wanted in dict.fromkeys(word.removeprefix("./") for word in words):
        if wanted not in names and re.fullmatch(r"[^/\\:]+\.\w+", wanted):
            fitting = [name for name in names if _ADDITIONS.sub("", name).casefold() == wanted.casefold()]
            if len(fitting) == 1 and fitting[0] not in words and (folder / fitting[0]).is_file():
                _rename(folder / fitting[0], wanted)
                yield f"Took {fitting[0]} as {wanted}, which {BOT_FILE} names."


def _fix_line_ends(folder: Path) -> Iterator[str]:
    """A shell takes the CR of a Windows line end as part of the line's last word, also under `make`."""
    for path in sorted(folder.iterdir()):
        interpreter = "".join(shebang(path)[:1])
        is_for_shell = path.suffix == ".sh" or path.name.lower() == "makefile" or interpreter.endswith("sh")
        text = first_bytes(path, limits.FILE_BYTES) if is_for_shell else b""
        if b"\r\n" in text and b"\0" not in text and len(text) < limits.FILE_BYTES:
            path.write_bytes(text.replace(b"\r\n", b"\n"))
            yield f"Changed the Windows line ends of {path.name}, which a shell cannot read."


def _drop_foreign_program(folder: Path, program: str) -> Iterator[str]:
    """`make` would take a program from the student's own computer to be up to date."""
    path = folder / program
    if path.resolve().is_relative_to(folder.resolve()) and (system := foreign_system(path)):
        path.unlink()
        yield f"Left out {program}, which was made for {system}. It is built again here."


def _rename(path: Path, name: str) -> Path:
    return path.replace(path.with_name(name))
