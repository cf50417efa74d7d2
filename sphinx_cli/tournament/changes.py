"""What has changed between a run's start and its resume: its place, its bots, its board file, and Sphinx."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path, PureWindowsPath

from attrs import evolve

from sphinx_cli import __version__
from sphinx_cli.entrants.copies import bot_file_of, listing_of, with_copy
from sphinx_cli.entrants.file_kinds import foreign_system
from sphinx_cli.entrants.programs import PYTHON_NAMES, TOOLCHAINS, BrokenBot, find_program, is_interpreter
from sphinx_cli.entrants.resolve import refreshed, reread, with_settings
from sphinx_cli.entrants.store import Store
from sphinx_cli.entrants.watch import (
    changed_files,
    changed_in_folder,
    describe_files,
    has_only_grown,
    is_binding,
)
from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import read_board
from sphinx_cli.records.codec import Damaged, decode_game
from sphinx_cli.records.folder import RUN_FILE, RunFolder
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.records.verify import verify_game
from sphinx_cli.text import plural, printable
from sphinx_cli.tournament.relocation import relocated

MIXED = "Both versions count under that name."  # the end of the note on a change that was accepted


def require_resumable(folder: RunFolder) -> None:
    """Raise InputError if `run.json` cannot start its bots, or has been edited since games were logged."""
    run, where = folder.run, printable(str(folder.path / RUN_FILE))
    for bot in run.bots:
        if not bot.command and not bot.builtin:
            raise InputError(
                f"{where} has no command for {printable(bot.name)}, so no game can be played. "
                "Resume the original run, not a published copy."
            )
        with_settings(bot, {}, {})  # refuses options and variables that cannot be passed on
    for line in islice(folder.lines(), 1):
        try:
            verify_game(run, decode_game(line.data))
        except Damaged as damage:
            raise InputError(
                f"{line} does not follow from {where}: {damage}. Restore whichever of them was edited."
            ) from None


def as_it_is_today(run: Run, path: Path, accept_changes: bool, played: int) -> tuple[Run, list[str]]:
    """Return the run as it is played now from `path`, and a sentence on each change since it began.

    A bot whose code has changed raises InputError. If the change is accepted, the run gains a note.
    """
    run = relocated(run, path)
    bots, changes, refused, notes = [], [], [], list(run.notes)
    for old in run.bots:
        bot, change, warnings = _bot_today(old, run.settings.sandbox, accept_changes)
        bots.append(_with_present_tools(refreshed(bot)))
        changes += warnings
        if change:
            changes.append(f"The bot {bot.name} has changed since the run began ({change}).")
            refused += [] if accept_changes else [old]
        if change and played:
            notes.append(
                f"The files of {bot.name} changed after {plural(played, 'game')} of this run. {MIXED}"
            )
    if refused:
        raise InputError("\n".join([*changes, restore_or_accept(refused)]))
    run = evolve(run, bots=tuple(bots), notes=tuple(notes))
    if run.board_file and not _has_same_board(run.board_file, run):
        changes.append(
            f"The board file {printable(run.board_file)} has changed or gone; the run keeps its own copy."
        )
    if run.version != __version__ and any(bot.builtin for bot in run.bots):
        changes.append(
            f"The run began under Sphinx {printable(run.version)}; "
            f"the built-in bots of {__version__} may play differently."
        )
    return run, changes


def restore_or_accept(bots: Sequence[Entrant]) -> str:
    """Return the advice for bots that have changed."""
    advice = "Restore the files, or resume with --accept-changes to count both versions under one name."
    if any(bot.kind == "command" for bot in bots):
        advice += " A bot with a bot.toml plays from a copy, so you can edit it meanwhile."
    return advice


def data_warning(bot: Entrant, names: Sequence[str]) -> str:
    """Return the warning for changed data files that may be the bot's own notes."""
    return (
        f"A data file of {bot.name} has changed ({describe_files(bot, names)}). Unless the bot wrote it "
        "itself, two versions now count under one name."
    )


def _bot_today(bot: Entrant, confined: bool, accept_changes: bool) -> tuple[Entrant, str, list[str]]:
    """Return the bot as it would play now, how that differs from the stored one, and any warnings."""
    if bot.kind == "folder":
        return _folder_bot_today(bot, confined, accept_changes)
    changed = changed_files(bot)
    binding = [name for name in changed if is_binding(bot, name)]
    warnings = [data_warning(bot, changed)] if changed and not binding else []
    # With no digests, a bot is held to its files as they are when play begins.
    return evolve(bot, files={}) if binding else bot, describe_files(bot, binding), warnings


def _folder_bot_today(bot: Entrant, confined: bool, accept_changes: bool) -> tuple[Entrant, str, list[str]]:
    folder, copy = Path(bot.folder or ""), bot.copy
    if copy is None:  # a run of format 1 or 2, whose bot played in its folder and could keep a log there
        try:
            changed = changed_in_folder(bot, confined)
        except InputError as error:
            why = str(error).rstrip(".") if os.path.isdir(folder) else f"its folder {folder} is missing"
            return evolve(bot, files={}), printable(why), []
        logs = [name for name in changed if not confined and has_only_grown(bot, name)]
        change = describe_files(bot, [name for name in changed if name not in logs])
        return evolve(reread(bot), files={}), change, [data_warning(bot, logs)] if logs else []
    change, store = describe_files(bot, changed_files(bot)), Store(copy.store)
    today = evolve(bot, files={}) if change else bot
    is_lost = not store.has_copy(copy.digest)
    if is_lost or accept_changes:
        # A lost copy is taken again, which mends it if the folder still holds the same files.
        with suppress(BrokenBot):
            present = reread(evolve(bot, copy=None) if is_lost else bot)
            if present is not bot:
                today = with_copy(present, confined, store.root if copy.store else None)
        if today.copy and today.copy.digest == copy.digest and store.has_copy(copy.digest):
            today = evolve(today, copy=copy)
        else:
            gone = f"its copy has gone from {store.root}, and " if is_lost else ""
            change = printable(f"{gone}{folder} no longer holds the same files")
    is_cut_off = (
        not (is_lost or confined or os.path.isdir(folder)) and bot_file_of(copy, listing_of(copy)).writes
    )
    lost_writes = printable(f"{folder} is missing, so {bot.name} plays without the files under its `writes`.")
    return today, change, [lost_writes] if is_cut_off else []


def _with_present_tools(bot: Entrant) -> Entrant:
    """An interpreter or compiler that has gone, or that belongs to another system, is looked up again."""

    def found_again(command: Sequence[str]) -> tuple[str, ...]:
        if not command or (os.path.isfile(command[0]) and not foreign_system(Path(command[0]))):
            return tuple(command)
        name = PureWindowsPath(command[0]).name.removesuffix(".exe")  # this reads either system's paths
        is_tool = is_interpreter(command[0]) or name in (*PYTHON_NAMES, *TOOLCHAINS)
        found = find_program(name, Path(bot.folder or ""), bot.env) if is_tool else None
        return (found or command[0], *command[1:])

    return evolve(bot, command=found_again(bot.command), build=found_again(bot.build))


def _has_same_board(board_file: str, run: Run) -> bool:
    try:
        return read_board(board_file) == run.board
    except InputError:
        return False
