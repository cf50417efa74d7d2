"""Finds the one bot among a submission's files, or says why there is none."""

from itertools import takewhile
from pathlib import PurePosixPath
from typing import Final, NamedTuple

from sphinx_cli.files.bot_file import BOT_FILE
from sphinx_cli.league.intake.item_kinds import (
    SCRIPT_SUFFIXES,
    is_bot_file,
    is_runnable_source,
    source_suffix,
    starts_like_program,
    stem,
)
from sphinx_cli.league.intake.listing import Parts, PathItem, Unusable
from sphinx_cli.text import printable

_MAIN_NAMES: Final = ("bot", "main", "mybot", "my_bot")
_DOCUMENT_SUFFIXES: Final = {".pdf", ".doc", ".docx", ".odt", ".html", ".md", ".txt", ".png", ".jpg"}
_NAMES_LISTED = 5
_ADD_BOT_FILE: Final = (
    f'Add a file {BOT_FILE} that says how to start the bot, such as: run = "python3 bot.py"'
)


class FoundBot(NamedTuple):
    """The part of a submission that is the bot. It has either a `bot_file` or a `program`."""

    items: list[PathItem]  # with paths from the bot's folder
    bot_file: str | None = None  # its name as submitted, such as `bot.toml.txt`
    program: str | None = None  # the source file or program to start, if there is no `bot.toml`
    notes: tuple[str, ...] = ()


def find_bot(items: list[PathItem]) -> FoundBot:
    """Return the bot among `items`. Raise Unusable if there is none, or more than one."""
    files = [item for item in items if item.kind == "file"]
    if not files:
        raise Unusable("It is empty: no files were handed in.")
    if bot_files := list(filter(is_bot_file, files)):
        chosen = _top_bot_file(bot_files)
        folder = chosen.parts[:-1]
        outside = [item for item in files if is_runnable_source(item) and item.parts[: len(folder)] != folder]
        notes = (f"Left out {_listed(outside)}: only the folder with the {BOT_FILE} is taken.",)
        return FoundBot(_under(folder, items), bot_file=chosen.parts[-1], notes=notes if outside else ())
    programs = list(filter(is_runnable_source, files)) or list(filter(_is_program, files))
    if not programs:
        raise Unusable(
            f"It has no {BOT_FILE}, and no program that Sphinx can start without one. "
            f"It holds only {_listed(files)}. {_advice(files)}"
        )
    chosen = _main_program(programs)
    return FoundBot(_under(chosen.parts[:-1], items), program=chosen.parts[-1])


def _top_bot_file(bot_files: list[PathItem]) -> PathItem:
    """Bots further down inside a bot's folder are its own business, such as sparring partners."""
    top = _common_folder(bot_files)
    at_top = [item for item in bot_files if item.parts[:-1] == top]
    exact = [item for item in at_top if item.parts[-1] == BOT_FILE]
    if exact or len(at_top) == 1:
        return (exact or at_top)[-1]
    raise Unusable(
        f"It holds several bots ({_listed(bot_files)}), and it is not clear which one should play. "
        "Hand in only one."
    )


def _main_program(programs: list[PathItem]) -> PathItem:
    if len(programs) == 1:
        return programs[0]
    # A script finds its own modules, but nobody can guess how several files are to be compiled.
    top = _common_folder(programs)
    named = [
        item for item in programs if item.parts[:-1] == top and stem(item.parts[-1]).lower() in _MAIN_NAMES
    ]
    suffixes = {source_suffix(item.parts[-1]) for item in programs}
    if len(named) == len(suffixes) == 1 and suffixes <= set(SCRIPT_SUFFIXES):
        return named[0]
    raise Unusable(
        f"It has no {BOT_FILE}, and it is not clear how to start it from {_listed(programs)}. {_ADD_BOT_FILE}"
    )


def _is_program(item: PathItem) -> bool:
    suffix = PurePosixPath(item.parts[-1]).suffix.lower()
    return suffix not in (".class", ".o", ".so", ".dll", ".dylib") and starts_like_program(item.head(4))


def _advice(files: list[PathItem]) -> str:
    """Return what a student should do whose files hold nothing that can be started."""
    suffixes = {PurePosixPath(item.parts[-1]).suffix.lower() for item in files}
    if ".ipynb" in suffixes:
        return "Save the notebook as a .py file."
    return "Hand in a zip file of the bot's folder." if suffixes <= _DOCUMENT_SUFFIXES else _ADD_BOT_FILE


def _common_folder(items: list[PathItem]) -> Parts:
    levels = zip(*(item.parts[:-1] for item in items), strict=False)
    return tuple(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))


def _under(folder: Parts, items: list[PathItem]) -> list[PathItem]:
    depth = len(folder)
    return [
        item._replace(parts=item.parts[depth:])
        for item in items
        if item.parts[:depth] == folder and len(item.parts) > depth
    ]


def _listed(items: list[PathItem]) -> str:
    depth = len(_common_folder(items))
    shown = ", ".join(item._replace(parts=item.parts[depth:]).shown for item in items[:_NAMES_LISTED])
    more = len(items) - _NAMES_LISTED
    return printable(f"{shown} and {more:,} more" if more > 0 else shown)
