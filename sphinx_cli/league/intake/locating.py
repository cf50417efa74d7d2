"""Finds the one bot among a submission's files, or says why there is none."""

import re
import shlex
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Final

from attrs import evolve, frozen

from sphinx_cli.entrants.command_advice import bot_file_advice
from sphinx_cli.entrants.file_kinds import starts_like_program
from sphinx_cli.files.bot_file import BOT_FILE
from sphinx_cli.league.intake.item_kinds import (
    SCRIPT_SUFFIXES,
    Mentions,
    is_bot_file,
    is_code,
    is_document,
    is_runnable_source,
    source_suffix,
    speakers,
    stem,
)
from sphinx_cli.league.intake.listing import Parts, PathItem, Unusable
from sphinx_cli.league.intake.projects import Commands, read_projects
from sphinx_cli.text import printable

_MAIN_NAMES: Final = ("bot", "main", "mybot", "my_bot")
_NAMES_LISTED = 5
_FOLDERS_TRIED = 20  # for a build file


@frozen(kw_only=True)
class FoundBot:
    """The part of a submission that is the bot. It has a `bot_file`, a `program` or `commands`."""

    items: list[PathItem]  # with paths from the bot's folder
    bot_file: str | None = None  # its name as submitted, such as `bot.toml.txt`
    program: str | None = None  # the path of a lone source file or program
    commands: Commands | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def find_bot(items: list[PathItem], given: Commands) -> FoundBot:
    """Return the bot among `items`. Raise Unusable if there is none, or more than one.

    The organiser may have `given` its commands, which settles what would be unclear.
    """
    files = [item for item in items if item.kind == "file"]
    if not files:
        raise Unusable("It is empty: no files were handed in.")
    bot_files = list(filter(is_bot_file, files))
    if chosen := _top_bot_file(bot_files):
        others = [item for item in bot_files if item.parts[:-1] == chosen.parts[:-1] and item is not chosen]
        warnings = (f"Took {chosen.parts[-1]}, and not {listed_items(others)}.",) if others else ()
        return _in_folder(
            chosen.parts[:-1], items, FoundBot(items=[], bot_file=chosen.parts[-1], warnings=warnings)
        )
    top = common_folder([item for item in files if not is_document(item)] or files)
    if given.run:
        return _in_folder(top, items, FoundBot(items=[], commands=given))
    if bot_files:
        raise Unusable(
            f"It holds several bots ({listed_items(bot_files)}), and it is not clear which one should play. "
            "Hand in only one."
        )
    return _project(items) or _python_package(items) or _lone_program(items, top)


def listed_items(items: Sequence[PathItem]) -> str:
    """Return the first few paths for a message, without the folder that they share."""
    depth = len(common_folder(items))
    shown = ", ".join(item._replace(parts=item.parts[depth:]).shown for item in items[:_NAMES_LISTED])
    more = len(items) - _NAMES_LISTED
    return printable(f"{shown} and {more:,} more" if more > 0 else shown)


def common_folder(items: Sequence[PathItem]) -> Parts:
    """Return the deepest folder that holds all the items."""
    levels = zip(*(item.parts[:-1] for item in items), strict=False)
    return tuple(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))


def _top_bot_file(bot_files: list[PathItem]) -> PathItem | None:
    """Bots further down inside a bot's folder are its own business, such as sparring partners."""
    top = common_folder(bot_files)
    at_top = [item for item in bot_files if item.parts[:-1] == top]
    exact = [item for item in at_top if item.parts[-1] == BOT_FILE]
    return (exact or at_top)[-1] if exact or len(at_top) == 1 else None


def _project(items: list[PathItem]) -> FoundBot | None:
    """A build file counts if every source that speaks the protocol lies in its folder, in its language."""
    code = list(filter(is_code, items))
    bots = speakers(code)
    folder = common_folder(bots or code)
    for depth in reversed(range(len(folder) + 1)[-_FOLDERS_TRIED:]):
        files = {"/".join(item.parts): item for item in _under(folder[:depth], items) if item.kind == "file"}
        projects = list(read_projects(files))
        if projects and not (bots and all(source_suffix(bot.parts[-1]) == ".py" for bot in bots)):
            (file, commands), *others = projects
            built = f"built with `{shlex.join(commands.build)}`, and " if commands.build else ""
            started = f"started as `{shlex.join(commands.run)}`"
            note = f"It has no {BOT_FILE}. As its {file} says, it is {built}{started}."
            warnings = tuple(f"Went by its {file}, and not by its {other.file}." for other in others)
            bot = FoundBot(items=[], commands=commands, notes=(note,), warnings=warnings)
            return _without_old_build(_in_folder(folder[:depth], items, bot))
    return None


def _without_old_build(bot: FoundBot) -> FoundBot:
    """What Cargo and CMake left on the student's computer names that computer's paths."""
    marks = [item.parts for item in bot.items if item.parts[-1] in ("CMakeCache.txt", ".rustc_info.json")]
    projects = {item.parts[:-1] for item in bot.items if item.parts[-1] == "CMakeLists.txt"} | {()}
    # After a build among the sources, only the mark goes.
    stale = {parts if parts[:-1] in projects else parts[:-1] for parts in marks[:_FOLDERS_TRIED]}
    if not stale:
        return bot
    kept = [item for item in bot.items if all(item.parts[: len(parts)] != parts for parts in stale)]
    note = f"Left out {printable(', '.join(sorted(map('/'.join, stale))))}, from an earlier build."
    return evolve(bot, items=kept, notes=(*bot.notes, note))


def _python_package(items: list[PathItem]) -> FoundBot | None:
    mains = [item for item in items if item.kind == "file" and item.parts[-1] == "__main__.py"]
    mains = [item for item in mains if item.parts[:-1] == common_folder(mains)]
    if len(mains) != 1:
        return None
    folder = mains[0].parts[:-1]
    if any(bot.parts[: len(folder)] != folder for bot in speakers(items)):
        return None  # the package is a library, and the bot lies beside it
    name = folder[-1] if folder and folder[-1].isidentifier() else ""
    if re.search(
        rf"^\s*(?:from \.|(?:from|import) {name or '[.]'}\b(?!\.py))", mains[0].text(), re.MULTILINE
    ) and not any(item.parts == (*folder, f"{name}.py") for item in items):
        commands = Commands(run=("python3", "-m", name or "bot"))
    else:
        commands, name = Commands(run=("python3", "__main__.py")), ""
    note = f"It has no {BOT_FILE}, so it is started as `{shlex.join(commands.run)}`."
    bot = _in_folder(
        folder[:-1] if name else folder, items, FoundBot(items=[], commands=commands, notes=(note,))
    )
    if "-m" in commands.run and not name:
        return evolve(bot, items=[item._replace(parts=("bot", *item.parts)) for item in bot.items])
    return bot


def _lone_program(items: list[PathItem], top: Parts) -> FoundBot:
    files = [item for item in items if item.kind == "file"]
    programs = list(filter(is_runnable_source, files)) or list(filter(_is_program, files))
    if not programs:
        raise Unusable(
            f"It has no {BOT_FILE}, and no program that Sphinx can start without one. "
            f"It holds only {listed_items(files)}. {_advice(files, top)}"
        )
    chosen = _main_program(programs)
    if not chosen:
        raise Unusable(
            f"It has no {BOT_FILE}, and it is not clear how to start it from {listed_items(programs)}. "
            f"{_advice(files, top)}"
        )
    folder, code = chosen.parts[:-1], Mentions(programs)
    outside = [item for item in files if item.parts[: len(folder)] != folder and not is_document(item)]
    if any(item.parts[-1] in code or f"{item.parts[len(top)]}/" in code for item in outside):
        folder = top  # as with src/bot.py and data/weights.txt
    others = [item for item in programs if item is not chosen]
    is_plain = stem(chosen.parts[-1]).lower() in _MAIN_NAMES and all(
        bot is chosen for bot in speakers(others)
    )
    choice = (f"Chose {chosen.parts[-1]} to start, and not {listed_items(others)}.",) if others else ()
    bot = FoundBot(items=[], program="/".join(chosen.parts[len(folder) :]))
    return _in_folder(folder, items, evolve(bot, notes=choice) if is_plain else evolve(bot, warnings=choice))


def _main_program(programs: list[PathItem]) -> PathItem | None:
    if len(programs) == 1:
        return programs[0]
    # A script finds its own modules, but nobody can guess how several files are to be compiled.
    top = common_folder(programs)
    named = [
        item for item in programs if item.parts[:-1] == top and stem(item.parts[-1]).lower() in _MAIN_NAMES
    ]
    suffixes = [source_suffix(item.parts[-1]) for item in programs]
    if len(named) == len(set(suffixes)) == 1 and suffixes[0] in SCRIPT_SUFFIXES:
        return named[0]
    # The others may belong to a report, such as a script that draws its plots.
    if len(bots := speakers(programs)) != 1:
        return None
    suffix, name = source_suffix(bots[0].parts[-1]), re.escape(stem(bots[0].parts[-1]))
    if suffix not in SCRIPT_SUFFIXES:
        return bots[0] if sum(other not in SCRIPT_SUFFIXES for other in suffixes) == 1 else None
    uses_it = re.compile(rf"(?:import|from|require|source)\W+{name}\b").search
    return None if any(uses_it(item.text()) for item in programs if item is not bots[0]) else bots[0]


def _is_program(item: PathItem) -> bool:
    suffix = PurePosixPath(item.parts[-1]).suffix.lower()
    return suffix not in (".class", ".o", ".so", ".dll", ".dylib") and starts_like_program(item.head(8))


def _advice(files: list[PathItem], top: Parts) -> str:
    """Return what a student should do whose files cannot be started as they are."""
    if not any(map(is_code, files)):
        if any(item.parts[-1].lower().endswith(".ipynb") for item in files):
            return "Save the notebook as a .py file."
        if all(is_document(item) or item.parts[-1].lower().endswith(".txt") for item in files):
            return "Hand in a zip file of the bot's folder."
    return bot_file_advice("/".join(item.parts) for item in _under(top, files))


def _in_folder(folder: Parts, items: list[PathItem], bot: FoundBot) -> FoundBot:
    """Return `bot` with the items of this folder, and with a word on all that lies outside it."""
    outside = [item for item in items if item.kind == "file" and item.parts[: len(folder)] != folder]
    documents = list(filter(is_document, outside))
    others = [item for item in outside if not is_document(item)]
    reason = f"only the folder with {f'the {BOT_FILE}' if bot.bot_file else 'the bot'} is taken"
    return evolve(
        bot,
        items=_under(folder, items),
        notes=(*bot.notes, *([f"Left out {listed_items(documents)}: {reason}."] if documents else [])),
        warnings=(*bot.warnings, *([f"Left out {listed_items(others)}: {reason}."] if others else [])),
    )


def _under(folder: Parts, items: list[PathItem]) -> list[PathItem]:
    depth = len(folder)
    return [
        item._replace(parts=item.parts[depth:])
        for item in items
        if item.parts[:depth] == folder and len(item.parts) > depth
    ]
