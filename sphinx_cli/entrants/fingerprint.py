"""The files that make up a bot, and digests that tell when they change."""

import hashlib
import json
import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from sphinx_cli import limits
from sphinx_cli.entrants.programs import absolute
from sphinx_cli.entrants.resolve import BrokenBot, main_file
from sphinx_cli.records.folder import GAMES_FILE, RUN_FILE
from sphinx_cli.records.run import Entrant
from sphinx_cli.text import printable, shorten

BUILD_STAMP = ".sphinx-build"

_NOT_PART_OF_A_BOT = {".git", ".hg", ".venv", ".DS_Store", ".mypy_cache", "__pycache__", BUILD_STAMP}
_MOST_DIGESTS_KEPT = 500
_CODE = re.compile(r".*\.(py|[cm]?js|ts|c|cc|cpp|h|hpp|rs|java|jar|kt|go|cs|hs|ml|rb|pl|lua|sh|toml)", re.I)


def entries_in(folder: Path, owner: str) -> list[tuple[Path, os.stat_result]]:
    """Files, folders and links, the shallowest first. Links are not followed; run folders are left out."""
    entries: list[tuple[Path, os.stat_result]] = []
    waiting = [folder]
    try:
        for directory in waiting:
            paths = sorted(path for path in directory.iterdir() if path.name not in _NOT_PART_OF_A_BOT)
            if directory != folder and {RUN_FILE, GAMES_FILE} <= {path.name for path in paths}:
                continue
            if len(entries) + len(paths) > limits.BOT_FOLDER_FILES:
                why = f"{folder} holds more than the limit of {limits.BOT_FOLDER_FILES:,} files."
                raise BrokenBot(owner, f"{printable(why)} Give the bot a folder of its own.")
            for path in paths:
                with suppress(FileNotFoundError):  # a running bot's scratch file
                    entries.append((path, status := path.lstat()))
                    waiting += [path] if stat.S_ISDIR(status.st_mode) else []
    except OSError as error:
        why = f"{shorten(str(error.filename), 200)} cannot be read: {error.strerror}."
        raise BrokenBot(owner, printable(why)) from None
    return entries


def sources(entrant: Entrant) -> list[tuple[Path, os.stat_result]]:
    """A folder's entries without what its builds made, or a command's program or script."""
    if entrant.kind != "folder":
        return [(file, file.stat())] if (file := main_file(entrant)) else []
    folder = Path(entrant.folder or "")
    built = set(read_stamp(folder)["outputs"])
    return [
        entry for entry in entries_in(folder, entrant.name) if str(entry[0].relative_to(folder)) not in built
    ]


def read_stamp(folder: Path) -> dict[str, Any]:
    """What the last build left. The file is only a cache: anything amiss means building again."""
    path = folder / BUILD_STAMP
    try:
        stamp = json.loads(path.read_bytes()) if path.is_file() and path.stat().st_size < 1 << 24 else {}
        return {"digest": stamp["digest"], "outputs": [str(name) for name in stamp["outputs"]]}
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return {"digest": None, "outputs": []}


def digest(path: Path) -> str:
    try:
        if not path.is_file():
            return "missing"
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return "unreadable"


def fingerprint(entrant: Entrant) -> dict[str, str]:
    """Digests by path from the bot's folder."""
    paths = [path for path, status in sources(entrant) if stat.S_ISREG(status.st_mode)][:_MOST_DIGESTS_KEPT]
    names = (os.path.relpath(path, entrant.folder) for path in paths)
    return {name: digest(path) for name, path in zip(names, paths, strict=True) if name.isprintable()}


def changed_files(entrant: Entrant) -> list[str]:
    """Files added since do not count: a bot may write notes of its own."""
    return [
        name for name, before in entrant.files.items() if digest(Path(entrant.folder or "", name)) != before
    ]


def is_code(entrant: Entrant, name: str) -> bool:
    """Whether one of its `files` is surely part of the program, and not notes that the bot keeps itself."""
    path = absolute(name, Path(entrant.folder or ""))
    return entrant.kind == "command" or str(path) in entrant.command or bool(_CODE.fullmatch(name))
