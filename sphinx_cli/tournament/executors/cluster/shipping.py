"""Packs a run and its bots' files for another machine, and unpacks them there."""

import os
import re
import stat
import sys
from collections.abc import Sequence
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import TypeAlias

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.entrants.bot_files import build_outputs, files_of
from sphinx_cli.entrants.bot_folder import entries_in
from sphinx_cli.entrants.commands import resolve_command
from sphinx_cli.entrants.programs import absolute
from sphinx_cli.entrants.resolve import BrokenBot, is_installed, main_file, refreshed
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.text import printable

# By a file's absolute path at home: its mode, and its content or, for a link, where that leads.
# A command bot's own program or script comes first.
Files: TypeAlias = dict[str, tuple[int, bytes]]

_OWN_PYTHON = "<python>"


def pack_files(entrant: Entrant, confined: bool) -> Files:
    """Return a bot's own files and, as far as the limit allows, those that it names by a relative path.

    Raises BrokenBot.
    """
    folder = Path(entrant.folder or "")
    try:
        entries = _own_entries(entrant)
        room = limits.BOT_FOLDER_SHIPPED_BYTES - sum(status.st_size for status in entries.values())
        if room < 0:
            most = limits.BOT_FOLDER_SHIPPED_BYTES // limits.MIB
            raise BrokenBot(entrant.name, f"Its files are over the limit of {most} MiB for a cluster.")
        relative = [name for name in files_of(entrant, confined) if not Path(name).is_absolute()]
        for path in (absolute(name, folder) for name in relative if entries):
            is_packed = path in entries and not stat.S_ISLNK(entries[path].st_mode)
            if not is_packed and not _leads_into(path, entries) and (status := path.stat()).st_size <= room:
                # A link that leads out of the folder would lead nowhere on a worker.
                for link in (path, *path.parents):
                    if link in entries and stat.S_ISLNK(entries[link].st_mode):
                        del entries[link]
                entries[path], room = status, room - status.st_size
        return {
            str(path): (status.st_mode, _content(path, status.st_mode)) for path, status in entries.items()
        }
    except OSError as error:
        raise BrokenBot(
            entrant.name, printable(f"{error.filename} cannot be read: {error.strerror}.")
        ) from None


def portable(run: Run) -> Run:
    """Return the run with the programs from this machine's PATH by name, to be found again on another's."""

    def by_name(command: Sequence[str]) -> tuple[str, ...]:
        if command and command[0] == sys.executable:
            return (_OWN_PYTHON, *command[1:])
        if command and is_installed(Path(command[0])):
            return (re.sub(r"(?i)\.exe$", "", Path(command[0]).name), *command[1:])
        return tuple(command)

    bots = (evolve(bot, command=by_name(bot.command), build=by_name(bot.build)) for bot in run.bots)
    return evolve(run, bots=tuple(bots))


def unpack(entrant: Entrant, files: Files, root: Path) -> Entrant:
    """Write the files under `root`, at their paths from home, and return the entrant that runs them."""
    if entrant.folder is None:
        return refreshed(entrant)
    home = entrant.folder
    # On a shared file system a script stays where it is, beside all that it uses.
    in_place = (
        entrant.kind == "command"
        and os.path.isdir(home)
        and all(_holds(Path(path), files[path][1]) for path in list(files)[:1])
    )

    def moved(path: str) -> str:
        belongs = path in files or (entrant.kind == "folder" and _pure(path).is_relative_to(_pure(home)))
        return str(_under(root, path)) if belongs and not in_place else path

    folder = Path(home) if in_place else _under(root, home)
    if not in_place:
        folder.mkdir(parents=True, exist_ok=True)
        for path, (mode, content) in files.items():
            _make(_under(root, path), mode, content)

    def resolved(command: Sequence[str]) -> tuple[str, ...]:
        words = [sys.executable if word == _OWN_PYTHON else moved(word) for word in command]
        return resolve_command(words, folder, entrant.env)

    return evolve(
        entrant, command=resolved(entrant.command), build=resolved(entrant.build), folder=str(folder)
    )


def _own_entries(entrant: Entrant) -> dict[Path, os.stat_result]:
    """A folder's entries without what its builds made, or a command's program or script."""
    if entrant.kind != "folder":
        return {file: file.stat()} if (file := main_file(entrant)) else {}
    folder, built = Path(entrant.folder or ""), build_outputs(entrant)
    return {
        folder / name: status
        for name, status in entries_in(folder, entrant.name).items()
        if name not in built
    }


def _leads_into(path: Path, entries: dict[Path, os.stat_result]) -> bool:
    """Whether `path` is a relative link to one of `entries`, and so works as it is."""
    return (
        path.is_symlink()
        and not path.readlink().is_absolute()
        and absolute(path.readlink(), path.parent) in entries
    )


def _pure(path: str) -> PurePath:
    """A path of the runner's system, which need not be this one."""
    return PureWindowsPath(path) if re.match(r"[A-Za-z]:|\\\\", path) else PurePosixPath(path)


def _under(root: Path, path: str) -> Path:
    pure = _pure(path)
    return root.joinpath(re.sub(r"\W", "", pure.drive), *pure.parts[1:])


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
