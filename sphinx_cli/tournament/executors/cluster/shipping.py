"""Sends each bot's copy to a worker, which keeps it in a store of its own, and builds it there."""

import io
import os
import re
import sys
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any, TypeAlias

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.entrants.commands import resolve_command
from sphinx_cli.entrants.contents import Entry, matches, path_words
from sphinx_cli.entrants.copies import bot_file_of, lay_out, listing_of
from sphinx_cli.entrants.programs import BrokenBot, is_installed
from sphinx_cli.entrants.resolve import main_file, refreshed
from sphinx_cli.entrants.store import Store, walk
from sphinx_cli.entrants.watch import path_of
from sphinx_cli.errors import InputError
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.text import printable

# By path from the bot's folder: the fields of an `Entry`, and a file's content. Plain values, for Dask's
# sake.
Files: TypeAlias = dict[str, tuple[tuple[Any, ...], bytes]]

_OWN_PYTHON = "<python>"


def pack_files(entrant: Entrant, confined: bool) -> Files:
    """Return a folder bot's copy, or a command's program with the files that it names. Raises BrokenBot."""
    folder, listing, paths = Path(entrant.folder or ""), {}, {}
    try:
        if entrant.copy:
            listing, store = listing_of(entrant.copy), Store(entrant.copy.store)
            paths = {name: store.file_path(entry) for name, entry in listing.items() if entry.is_file}
            writes = [] if confined else bot_file_of(entrant.copy, listing).writes
            kept = (name for name, _status in (walk(folder) if writes else ()) if matches(name, writes))
            paths |= {name: folder / name for name in kept if os.path.isfile(folder / name)}
        elif entrant.kind == "command":
            paths = {Path(os.path.relpath(path, folder)).as_posix(): path for path in _own_files(entrant)}
        if sum(path.stat().st_size for path in paths.values()) > limits.BOT_FOLDER_SHIPPED_BYTES:
            raise InputError(
                f"Its files are over the limit of {limits.BOT_FOLDER_SHIPPED_BYTES // limits.MIB} MiB for a "
                "cluster. Put the large ones on each worker, and name them by an absolute path."
            )
        contents = {name: path.read_bytes() for name, path in paths.items()}
    except OSError as error:
        raise BrokenBot(
            entrant.name, printable(f"{error.filename} cannot be read: {error.strerror}.")
        ) from None
    except InputError as error:
        raise BrokenBot(entrant.name, str(error)) from None
    for name in paths.keys() - listing.keys():
        kind: Any = "program" if paths[name].stat().st_mode & 0o100 else "file"
        listing[name] = Entry(kind, sha256(contents[name]).hexdigest(), len(contents[name]))
    return {name: (tuple(entry), contents.get(name, b"")) for name, entry in listing.items()}


def _own_files(entrant: Entrant) -> Iterable[Path]:
    """What a command names by an absolute path is expected on the worker, except its own program."""
    words = path_words([*entrant.command, *entrant.options.values(), *entrant.env.values()])
    expected = [word for word in (*words, *entrant.readable) if Path(word).is_absolute()]
    folder = Path(entrant.folder or "")
    named = (path_of(entrant, name) for name in entrant.files)
    own = [
        path for path in named if path.is_relative_to(folder) or not any(map(path.is_relative_to, expected))
    ]
    files = (path for path in (main_file(entrant), *own) if path and path.is_file())
    return [path for path in files if path.anchor == folder.anchor and not is_installed(path)]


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
    """Store the files under `root`, and return the entrant that plays from them."""
    if entrant.folder is None:
        return refreshed(entrant)
    store, home = Store(root), _pure(entrant.folder)
    listing = {name: Entry(*fields) for name, (fields, _content) in files.items()}
    contents = ((listing[name], io.BytesIO(files[name][1])) for name in files if listing[name].is_file)
    digest = store.add_received(listing, contents)
    if entrant.copy:
        return evolve(entrant, copy=evolve(entrant.copy, digest=digest, store=str(root)))
    # On a shared file system a script stays where it is, beside all that it uses.
    folder, moved = Path(entrant.folder), {}
    if not (os.path.isdir(folder) and all(_holds(folder / name, files[name][1]) for name in files)):
        folder = root.joinpath("loose", digest, *home.parts[1:])
        if not folder.exists():
            folder.mkdir(parents=True)
            lay_out(store, listing, folder)
        moved = {os.path.normpath(home / name): os.path.normpath(folder / name) for name in files}
    words = [sys.executable if word == _OWN_PYTHON else word for word in entrant.command]
    words = [moved.get(os.path.normpath(word), word) for word in words]
    return evolve(entrant, command=resolve_command(words, folder, entrant.env), folder=str(folder))


def _pure(path: str) -> PurePath:
    """A path of the runner's system, which need not be this one."""
    return PureWindowsPath(path) if re.match(r"[A-Za-z]:|\\\\", path) else PurePosixPath(path)


def _holds(path: Path, content: bytes) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK) and path.read_bytes() == content
