"""Decides whether the bots of an interrupted run are still those that it began with."""

import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from attrs import evolve

from sphinx_cli.entrants.bot_files import is_code, is_interpreter
from sphinx_cli.entrants.file_kinds import foreign_system
from sphinx_cli.entrants.fingerprint import changed_files
from sphinx_cli.entrants.programs import PYTHON_NAMES, TOOLCHAINS, find_program
from sphinx_cli.entrants.resolve import refreshed, reread
from sphinx_cli.entrants.watch import describe_files
from sphinx_cli.errors import InputError
from sphinx_cli.records.run import Entrant, Run

RESTORE_OR_ACCEPT = (
    "Restore the files, or resume with --accept-changes to count both versions under one name."
)


def bots_for_resume(run: Run, accept_changes: bool) -> tuple[Run, list[str]]:
    """Return the run with its bots as they are started today, and a sentence on each bot that has changed.

    Unless changes are accepted, changed code raises InputError. Another changed file may be the bot's own
    notes; `BotGuard` finds that out before it lets a game of that bot count.
    """
    changed = [(bot, names) for bot in run.bots if (names := changed_files(bot))]
    notes = [
        f"The bot {bot.name} has changed since the run began ({describe_files(bot, names)})."
        for bot, names in changed
    ]
    if accept_changes:
        # With no digests, a bot is held to its files as they are when play begins.
        bots = [evolve(reread(bot), files={}) for bot in run.bots]
    elif any(run.settings.sandbox or is_code(bot, name) for bot, names in changed for name in names):
        raise InputError("\n".join([*notes, RESTORE_OR_ACCEPT]))
    else:
        bots = list(run.bots)
        notes = [f"{note} Its games count only if it made that change itself." for note in notes]
    return evolve(run, bots=tuple(_with_present_tools(refreshed(bot)) for bot in bots)), notes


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
