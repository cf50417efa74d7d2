"""Packs a run and its bots' files for another machine, and unpacks them there."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.referee.bot_files import digest, source_files
from sphinx_cli.referee.entrants import BrokenBot, refreshed
from sphinx_cli.referee.programs import resolve_command

# By a file's absolute path at home: its permission bits, its digest and its content.
Files: TypeAlias = dict[str, tuple[int, str, bytes]]

_OWN_PYTHON = "<python>"


def pack_files(entrant: Entrant) -> Files:
    """Raises BrokenBot."""
    try:
        paths = source_files(entrant)
        if sum(path.stat().st_size for path in paths) > limits.BOT_FOLDER_SHIPPED_BYTES:
            most = limits.BOT_FOLDER_SHIPPED_BYTES // limits.MIB
            raise BrokenBot(entrant.name, f"Its files are over the limit of {most} MiB for a cluster.")
        return {str(path): (path.stat().st_mode & 0o777, digest(path), path.read_bytes()) for path in paths}
    except OSError as error:
        raise BrokenBot(entrant.name, f"{error.filename} cannot be read: {error.strerror}.") from None


def portable(run: Run) -> Run:
    """Programs that were found on this machine's PATH go by name, to be found again on the other's."""

    def by_name(command: Sequence[str]) -> tuple[str, ...]:
        if command and command[0] == sys.executable:
            return (_OWN_PYTHON, *command[1:])
        if command and str(Path(command[0]).parent) in os.get_exec_path():
            return (Path(command[0]).name, *command[1:])
        return tuple(command)

    bots = (evolve(bot, command=by_name(bot.command), build=by_name(bot.build)) for bot in run.bots)
    return evolve(run, bots=tuple(bots))


def unpack(entrant: Entrant, files: Files, root: Path) -> Entrant:
    """Writes the files under `root`, at their paths from home, and points the entrant at them."""
    if entrant.folder is None:
        return refreshed(entrant)
    home = Path(entrant.folder)
    # On a shared file system a script stays where it is, beside the modules that it imports.
    in_place = (
        entrant.kind == "command"
        and home.is_dir()
        and all(digest(Path(path)) == expected for path, (_mode, expected, _content) in files.items())
    )

    def moved(path: str) -> str:
        belongs = path in files or (entrant.kind == "folder" and Path(path).is_relative_to(home))
        return f"{root}{path}" if belongs and not in_place else path

    folder = home if in_place else Path(f"{root}{home}")
    if not in_place:
        folder.mkdir(parents=True, exist_ok=True)
        for path, (mode, _digest, content) in files.items():
            target = Path(moved(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
            target.chmod(mode | 0o600)

    def resolved(command: Sequence[str]) -> tuple[str, ...]:
        return resolve_command(
            [sys.executable if word == _OWN_PYTHON else moved(word) for word in command], folder
        )

    return evolve(
        entrant, command=resolved(entrant.command), build=resolved(entrant.build), folder=str(folder)
    )
