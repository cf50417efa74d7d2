"""Makes an unpacked submission a proper bot folder, where there is only one way to do so."""

import json
import re
import shlex
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from attrs import asdict, evolve

from sphinx_cli import limits
from sphinx_cli.entrants.file_kinds import first_bytes, foreign_system, shebang
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, BotFile, Command, read_bot_file
from sphinx_cli.league.intake.item_kinds import Mentions, source_suffix
from sphinx_cli.league.intake.listing import PathItem, Unusable
from sphinx_cli.league.intake.locating import FoundBot
from sphinx_cli.league.intake.projects import Commands
from sphinx_cli.text import decode_text, printable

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
_JAVA_CLASS: Final = re.compile(r"^public\s+(?:final\s+)?class\s+(\w+)", re.MULTILINE)
_JAVA_PACKAGE: Final = re.compile(r"^package\s+([\w.]+)\s*;", re.MULTILINE)
_VIRTUAL_ENVIRONMENT: Final = re.compile(r"[^/\\]*env[^/\\]*[/\\](?:bin|Scripts)[/\\]", re.IGNORECASE)
_READ_AS_UTF8: Final = (".java", ".py", ".rs", ".go", ".kt")
_CODING_LINE: Final = re.compile(rb"(?:.*\n)?[ \t]*#.{0,80}coding[:=] ?(?!utf)", re.IGNORECASE)  # Python's
# What a browser, a platform or an editor adds to a file's name.
_ADDITIONS: Final = re.compile(r"(?:-\d+| ?\(\d+\))(?=\.[^.]+$)|(?<=\w)\.txt$")


def repair(folder: Path, bot: FoundBot, given: Commands) -> list[str]:
    """Give the folder a `bot.toml` that names files which exist. Return notes, or raise Unusable.

    The commands that the organiser has `given` take the place of the bot's own.
    """
    notes = list(_restore_accents(folder, bot.items))
    if bot.program:
        notes += _describe_program(folder, bot.program)
    elif bot.commands:
        _write_bot_file(folder, BotFile(build=Command(bot.commands.build), run=Command(bot.commands.run)))
    elif bot.bot_file and bot.bot_file != BOT_FILE:
        _rename(folder / bot.bot_file, BOT_FILE)
        notes.append(f"Took {bot.bot_file} as {BOT_FILE}.")
    try:
        settings = read_bot_file(folder / BOT_FILE)
    except InputError as error:
        if not given.run:
            raise Unusable(str(error).replace(str(folder / BOT_FILE), BOT_FILE)) from None
        settings = BotFile(run=Command(given.run))
    if changes := {key: words for key, words in given._asdict().items() if words}:
        settings = evolve(settings, **changes)
        _write_bot_file(folder, settings)
        notes += [
            f"The organiser has set its {key} to `{shlex.join(words)}`." for key, words in changes.items()
        ]
    if (
        not settings.build
        and _VIRTUAL_ENVIRONMENT.search(settings.run[0])
        and not (folder / settings.run[0]).exists()
    ):
        raise Unusable(
            f"{BOT_FILE} starts {printable(settings.run[0])}, but a virtual environment works only on the "
            "computer that made it. Write python3 there, and ask the organiser for any libraries."
        )
    notes += _restore_names(folder, [*settings.build, *settings.run])
    notes += _fix_line_ends(folder)
    notes += _fix_encodings(folder, settings.build)
    if settings.build:
        notes += _drop_foreign_program(folder, settings.run[0])
    return list(map(printable, notes))


def _write_bot_file(folder: Path, bot: BotFile) -> None:
    def toml(value: object) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{toml(key)} = {toml(item)}" for key, item in value.items()) + "}"
        return json.dumps(value, ensure_ascii=False)

    lines = [f"{key} = {toml(value)}\n" for key, value in sorted(asdict(bot).items()) if value]
    (folder / BOT_FILE).write_bytes("".join(lines).encode(errors="replace"))


def _describe_program(folder: Path, program: str) -> Iterator[str]:
    """Write the `bot.toml` of a lone program, and yield the notes that say so."""
    suffix, path = source_suffix(program), folder / program
    build: tuple[str, ...] = ()
    # The name under which a lone file arrives is often the student's, and is no part of the bot.
    if suffix == ".java":
        path, main_class = _named_as_class(path)
        build = ("javac", "-encoding", "UTF-8", "-d", ".", f"./{path.relative_to(folder).as_posix()}")
        run: tuple[str, ...] = ("java", "-XX:+UseSerialGC", "-cp", ".", main_class)
    elif suffix in _BUILDS:
        path = _rename(path, f"bot{suffix}")
        if (folder / "bot").is_file():
            (folder / "bot").unlink()
            yield "Left out the program bot, which is built again here."
        build = tuple(word.format(path.relative_to(folder).as_posix()) for word in _BUILDS[suffix])
        run = ("./bot",)
    else:
        if sum(1 for _ in folder.rglob(f"*{suffix}")) <= 1:
            path = _rename(path, f"bot{suffix}")
        if suffix == ".py":
            path.chmod(0o644)  # so that Sphinx's Python runs it, and not the one on the student's `#!` line
        run = (f"./{path.relative_to(folder).as_posix()}",)
    _write_bot_file(folder, BotFile(build=Command(build), run=Command(run)))
    renamed = "" if path == folder / program else f"taken as {path.name} and "
    how = f"built with `{shlex.join(build)}`" if build else "started as it is"
    yield f"It has no {BOT_FILE}, so {program} is {renamed}{how}."


def _named_as_class(path: Path) -> tuple[Path, str]:
    """Java requires a file to be named after its public class. Return the new path and the class."""
    source = decode_text(first_bytes(path, limits.FILE_BYTES))
    public, package = _JAVA_CLASS.search(source), _JAVA_PACKAGE.search(source)
    name = public[1] if public else path.name.partition(".")[0]
    return _rename(path, f"{name}.java"), f"{package[1]}.{name}" if package else name


def _restore_accents(folder: Path, items: list[PathItem]) -> Iterator[str]:
    """Names were composed when they were listed. Code that was pasted from a Mac spells them decomposed."""
    accented = [item for item in items if not unicodedata.is_normalized("NFD", item.parts[-1])]
    code = Mentions(items if accented else [])
    for item in accented:
        name = unicodedata.normalize("NFD", item.parts[-1])
        if item.kind == "file" and name in code and item.parts[-1] not in code:
            _rename(folder.joinpath(*item.parts), name)
            yield f"Spelled the accents of {item.shown} as its code does."


def _fix_encodings(folder: Path, build: tuple[str, ...]) -> Iterator[str]:
    """On Windows, editors save and `javac` reads the local code page. Here, compilers read UTF-8."""
    if "-encoding" in build and not {"UTF-8", "UTF8"} & set(map(str.upper, build)):
        return
    for path in sorted(path for path in folder.rglob("*") if path.suffix in _READ_AS_UTF8):
        data = first_bytes(path, limits.FILE_BYTES)
        if len(data) < limits.FILE_BYTES and not _is_plain_utf8(data, path) and not _CODING_LINE.match(data):
            path.write_bytes(decode_text(data).encode())
            yield f"Saved {path.name} as UTF-8."


def _is_plain_utf8(data: bytes, path: Path) -> bool:
    has_fatal_mark = path.suffix == ".java" and data.startswith(b"\xef\xbb\xbf")
    return data.decode(errors="replace").encode() == data and not has_fatal_mark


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
    """Return the file's path afterwards. It keeps its name rather than take the place of another file."""
    target = path.with_name(name)
    return path if target.exists() and not target.samefile(path) else path.replace(target)
