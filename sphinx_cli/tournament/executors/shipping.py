"""Packs a run and its bots' files for another machine, and unpacks them there."""

import os
import stat
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.entrants.bot_files import build_outputs
from sphinx_cli.entrants.bot_folder import entries_in
from sphinx_cli.entrants.commands import resolve_command
from sphinx_cli.entrants.resolve import BrokenBot, main_file, refreshed
from sphinx_cli.records.run import Entrant, Run

# By a file's absolute path at home: its mode, and its content or, for a link, where that leads.
Files: TypeAlias = dict[str, tuple[int, bytes]]

_OWN_PYTHON = "<python>"


def pack_files(entrant: Entrant) -> Files:
    """Raises BrokenBot."""
    try:
        entries = sources(entrant)
        if sum(status.st_size for _path, status in entries) > limits.BOT_FOLDER_SHIPPED_BYTES:
            most = limits.BOT_FOLDER_SHIPPED_BYTES // limits.MIB
            raise BrokenBot(entrant.name, f"Its files are over the limit of {most} MiB for a cluster.")
        return {str(path): (status.st_mode, _content(path, status.st_mode)) for path, status in entries}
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
        and all(_holds(Path(path), content) for path, (_mode, content) in files.items())
    )

    def moved(path: str) -> str:
        belongs = path in files or (entrant.kind == "folder" and Path(path).is_relative_to(home))
        return f"{root}{path}" if belongs and not in_place else path

    folder = home if in_place else Path(f"{root}{home}")
    if not in_place:
        folder.mkdir(parents=True, exist_ok=True)
        for path, (mode, content) in files.items():
            _make(Path(moved(path)), mode, content)

    def resolved(command: Sequence[str]) -> tuple[str, ...]:
        return resolve_command(
            [sys.executable if word == _OWN_PYTHON else moved(word) for word in command], folder
        )

    return evolve(
        entrant, command=resolved(entrant.command), build=resolved(entrant.build), folder=str(folder)
    )


def sources(entrant):
    if entrant.kind != "folder":
        return [(file, file.stat())] if (file := main_file(entrant)) else []
    folder, built = Path(entrant.folder or ""), build_outputs(entrant)
    return [(folder / n, s) for n, s in entries_in(folder, entrant.name).items() if n not in built]


def _content(path: Path, mode: int) -> bytes:
    if stat.S_ISLNK(mode):
        return os.fsencode(path.readlink())
    return path.read_bytes() if stat.S_ISREG(mode) else b""


def _holds(path: Path, content: bytes) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK) and path.read_bytes() == content


def _make(path: Path, mode: int, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if stat.S_ISDIR(mode):
        path.mkdir(exist_ok=True)
    elif stat.S_ISLNK(mode):
        path.symlink_to(os.fsdecode(content))
    elif stat.S_ISREG(mode):
        path.write_bytes(content)
        path.chmod(mode & 0o777 | 0o600)
