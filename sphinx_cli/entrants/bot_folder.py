"""What a bot's folder holds, and what its last build left there."""

import json
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import Final

from attrs import frozen

from sphinx_cli import limits
from sphinx_cli.disk import replace_file
from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.records.folder import GAMES_FILE, RUN_FILE
from sphinx_cli.text import printable, shorten

BUILD_STAMP: Final = ".sphinx-build"

_NOT_PART_OF_A_BOT: Final = {
    *(".git", ".hg", ".venv", ".idea", ".vscode", ".DS_Store"),
    *(".mypy_cache", ".pytest_cache", ".ruff_cache", "__pycache__", BUILD_STAMP),
}
_STAMP_BYTES: Final = 16 * limits.MIB


@frozen
class Stamp:
    """The record of a folder's last build."""

    digest: str | None = None  # of all that the build depended on; None if it failed
    outputs: frozenset[str] = frozenset()  # the paths that builds made, from the folder
    log: str = ""  # the start of what it printed
    entries: frozenset[str] = frozenset()  # all that the folder held afterwards


def read_stamp(folder: Path) -> Stamp:
    """Return the record of the last build. It is only a cache, so a damaged one counts as none."""
    path = folder / BUILD_STAMP
    try:
        fields = (
            json.loads(path.read_bytes()) if path.is_file() and path.stat().st_size < _STAMP_BYTES else {}
        )
        return Stamp(
            fields["digest"],
            frozenset(map(str, fields["outputs"])),
            str(fields.get("log", "")),
            frozenset(map(str, fields.get("entries", ()))),
        )
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return Stamp()


def write_stamp(folder: Path, stamp: Stamp) -> None:
    """Replace the record of the last build."""
    fields: dict[str, object] = {"digest": stamp.digest, "outputs": sorted(stamp.outputs), "log": stamp.log}
    fields["entries"] = sorted(stamp.entries)
    replace_file(folder / BUILD_STAMP, json.dumps(fields).encode())


def entries_in(folder: Path, owner: str) -> dict[str, os.stat_result]:
    """Return the files, folders and links in `folder` by path from it, the shallowest first.

    Links are not followed. Run folders and tools' caches are left out. Raises BrokenBot, naming `owner`.
    """
    entries: dict[str, os.stat_result] = {}
    waiting = [""]
    try:
        for prefix in waiting:
            names = sorted({path.name for path in (folder / prefix).iterdir()} - _NOT_PART_OF_A_BOT)
            if prefix and RUN_FILE in names and GAMES_FILE in names:
                continue
            if len(entries) + len(names) > limits.BOT_FOLDER_FILES:
                why = f"{folder} holds more than the limit of {limits.BOT_FOLDER_FILES:,} files."
                raise BrokenBot(owner, f"{printable(why)} Give the bot a folder of its own.")
            for name in names:
                with suppress(FileNotFoundError):  # a running bot's scratch file
                    status = entries[prefix + name] = os.lstat(f"{folder}/{prefix}{name}")
                    waiting += [f"{prefix}{name}/"] if stat.S_ISDIR(status.st_mode) else []
    except OSError as error:
        why = f"{shorten(str(error.filename), 200)} cannot be read: {error.strerror}."
        raise BrokenBot(owner, printable(why)) from None
    return entries
