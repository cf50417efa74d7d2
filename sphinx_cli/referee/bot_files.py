"""The files that make up a bot, and digests that tell when they change."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sphinx_cli import limits
from sphinx_cli.records.folder import GAMES_FILE, RUN_FILE
from sphinx_cli.records.run import Entrant
from sphinx_cli.referee.entrants import BrokenBot, main_file
from sphinx_cli.referee.programs import absolute
from sphinx_cli.text import printable

BUILD_STAMP = ".sphinx-build"

_NOT_PART_OF_A_BOT = {".git", ".hg", ".venv", ".DS_Store", ".mypy_cache", "__pycache__", BUILD_STAMP}
_MOST_DIGESTS_KEPT = 500
_CODE = re.compile(r".*\.(py|[cm]?js|ts|c|cc|cpp|h|hpp|rs|java|jar|kt|go|cs|hs|ml|rb|pl|lua|sh|toml)", re.I)


def files_in(folder: Path, owner: str) -> Iterator[Path]:
    """Regular files, the shallowest first, without run folders and links that lead outside."""
    waiting, count, real_folder = [folder], 0, folder.resolve()
    for directory in waiting:
        try:
            entries = sorted(directory.iterdir())
        except OSError as error:
            raise BrokenBot(owner, printable(f"{directory} cannot be read: {error.strerror}.")) from None
        if directory != folder and {RUN_FILE, GAMES_FILE} <= {entry.name for entry in entries}:
            continue
        for path in entries:
            count += 1
            if count > limits.BOT_FOLDER_FILES:
                why = f"{folder} holds more than the limit of {limits.BOT_FOLDER_FILES:,} files."
                raise BrokenBot(owner, f"{printable(why)} Give the bot a folder of its own.")
            if path.name in _NOT_PART_OF_A_BOT:
                continue
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(real_folder):
                continue
            if path.is_file():
                yield path
            elif path.is_dir() and not path.is_symlink():
                waiting.append(path)


def source_files(entrant: Entrant) -> list[Path]:
    """A folder's files without what its builds made, or a command's program or script."""
    if entrant.kind != "folder":
        return [file] if (file := main_file(entrant)) else []
    folder = Path(entrant.folder or "")
    built = set(read_stamp(folder)["outputs"])
    return [path for path in files_in(folder, entrant.name) if str(path.relative_to(folder)) not in built]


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
    paths = source_files(entrant)[:_MOST_DIGESTS_KEPT]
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
