"""Notices when a bot's files change while it plays."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from sphinx_cli.entrants.bot_files import build_outputs, is_code, new_sources
from sphinx_cli.entrants.bot_folder import BUILD_STAMP, entries_in
from sphinx_cli.entrants.file_kinds import shebang
from sphinx_cli.entrants.fingerprint import MISSING, differs, digests, fingerprint, lists_every_file
from sphinx_cli.entrants.programs import absolute, is_path
from sphinx_cli.entrants.resolve import BrokenBot, is_installed
from sphinx_cli.records.run import Entrant
from sphinx_cli.text import printable, shorten

# What the file system says of a file. It differs after any write, also if the old content is put back.
Signature: TypeAlias = tuple[int, ...]

_NAMES_SHOWN = 5
_GONE: Signature = ()
_STALE: Signature = (-1,)  # matches no file


class FileWatch:
    """The files of one bot that has been built. Files are named as in `Entrant.files`.

    They are compared with `entrant.files`, or if that is empty, with their state at this moment.
    """

    def __init__(self, entrant: Entrant, confined: bool) -> None:
        self.entrant = entrant
        self._confined = confined
        self._folder = folder = Path(entrant.folder or "")
        entries, recorded = {}, dict(entrant.files)
        with suppress(BrokenBot):  # a broken bot may be left in the run, to forfeit its games
            entries = entries_in(folder, entrant.name) if entrant.kind == "folder" else {}
            recorded = recorded or fingerprint(entrant, confined)
        self._outputs = build_outputs(entrant)
        built = [name for name in entries if name in self._outputs and stat.S_ISREG(entries[name].st_mode)]
        self._digests = {name: recorded[name] for name in recorded if name not in self._outputs}
        self._signatures = self.signatures([*self._digests, *built])
        self._modes = {name: _mode(folder / name) for name in self._signatures}
        self.changed_before = set(self.changed(self._digests))  # before this session of the run
        self._signatures |= dict.fromkeys(self.changed_before, _STALE)
        self._digests |= digests(folder, built)
        subfolders = [name for name, status in entries.items() if stat.S_ISDIR(status.st_mode)]
        self._folders = self.signatures([".", *subfolders] if entries else [])
        self._known = {*recorded, *([] if lists_every_file(entrant) else entries)}
        # A program elsewhere, such as the interpreter, may be upgraded, but it must stay in place.
        programs = [entrant.command[0], *filter(is_path, shebang(Path(entrant.command[0]))[:1])]
        self._needed = [str(folder)] if entrant.kind == "folder" or not confined else []
        self._needed += [path for path in programs if not confined or is_installed(Path(path))]
        self._needed = [path for path in self._needed if os.path.exists(path)]

    def touched(self) -> list[str]:
        """Return the files that were written, moved, removed or added. This reads no file, so it is quick."""
        if gone := [path for path in self._needed if not os.path.exists(path)]:
            self._digests[gone[0]] = "present"
            return gone[:1]
        if (folders := self.signatures(self._folders)) != self._folders:
            self._folders = folders
            for name in new_sources(self.entrant, self._known):
                self._known.add(name)
                self._digests[name], self._signatures[name] = MISSING, _GONE
        now = self.signatures(self._signatures)
        return [name for name, old in self._signatures.items() if now[name] != old]

    def changed(self, names: Iterable[str]) -> list[str]:
        """Return those of `names` that have other content than at the start, or have lost a permission."""
        return [
            name
            for name in names
            if self._modes.get(name, 0) & ~_mode(self._folder / name)
            or differs(self._folder / name, self._digests[name])
        ]

    def could_write(self, name: str) -> bool:
        """Return whether a change to this file can be the bot's own work, as a log or a saved table is."""
        return not self._confined and name in self._signatures and not is_code(self.entrant, name)

    def written_between(self, start_ns: int, end_ns: int) -> list[str]:
        """Return the files that the bot could write, and that were written in this time, after its build."""
        built_ns = _modified_ns(self._folder / BUILD_STAMP) if self.entrant.build else 0
        return [
            name
            for name in self._signatures
            if max(start_ns, built_ns) < _modified_ns(self._folder / name) <= end_ns
            and self.could_write(name)
        ]

    def accept(self, names: Iterable[str]) -> None:
        """Take these files as they are now, because their content has not changed."""
        self._signatures |= self.signatures(name for name in names if name in self._signatures)

    def ignore(self, names: Iterable[str]) -> None:
        """Stop watching these files."""
        for name in names:
            self._signatures.pop(name, None)

    def path_of(self, name: str) -> str:
        """Return the file's real path, which is the same for all bots that share the file."""
        return os.path.realpath(self._folder / name)

    def signatures(self, names: Iterable[str]) -> dict[str, Signature]:
        """Return the present signature of each file, by name."""
        return {name: _signature(os.path.join(self._folder, name)) for name in names}  # noqa: PTH118


def _signature(path: str) -> Signature:
    """This runs after every game, so it takes a string: a `Path` is slow to make."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return _GONE
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _mode(path: Path) -> int:
    """The owner's permissions to read and to run a file."""
    try:
        return path.stat().st_mode & (stat.S_IRUSR | stat.S_IXUSR)
    except OSError:
        return 0


def _modified_ns(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0


def describe_files(entrant: Entrant, names: Iterable[str]) -> str:
    """Return a short list of changed files for a message. One that has gone is shown with its whole path."""
    folder = Path(entrant.folder or "")
    if not os.path.isdir(folder):
        return printable(f"its folder {folder} is missing")
    shown = [
        name if os.path.exists(folder / name) else f"{absolute(name, folder)} is missing" for name in names
    ]
    more = f", and {len(shown) - _NAMES_SHOWN:,} more" if len(shown) > _NAMES_SHOWN else ""
    return ", ".join(shorten(printable(text), 300) for text in shown[:_NAMES_SHOWN]) + more
