"""Digests of a bot's files, which tell whether it is still the bot that a run began with."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from sphinx_cli import limits
from sphinx_cli.entrants.bot_files import build_outputs, files_of, new_sources
from sphinx_cli.records.run import Entrant

MISSING: Final = "missing"

_FIRST_RELEASE_FILES: Final = 500  # it kept no more digests than this


def fingerprint(entrant: Entrant, confined: bool = False) -> dict[str, str]:
    """Return a digest for each of the bot's files, by name. Raises BrokenBot."""
    return digests(Path(entrant.folder or ""), files_of(entrant, confined))


def changed_files(entrant: Entrant) -> list[str]:
    """Return the files that differ from `entrant.files` or have gone, and the source files that are new."""
    folder, built = Path(entrant.folder or ""), build_outputs(entrant)
    changed = [
        name for name, old in entrant.files.items() if name not in built and differs(folder / name, old)
    ]
    return changed + (new_sources(entrant, entrant.files) if lists_every_file(entrant) else [])


def lists_every_file(entrant: Entrant) -> bool:
    """Return whether a file that is not in `entrant.files` must be new."""
    return len(entrant.files) not in (0, _FIRST_RELEASE_FILES)


def digests(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """Return each file's digest by name. So that this stays quick, very large files go by size and time."""
    result, room = {}, limits.BOT_DIGEST_BYTES
    for name in names:
        size = _size(folder / name)
        result[name] = digest(folder / name) if size <= room else _size_and_time(folder / name)
        room -= size if size <= room else 0
    return result


def differs(path: Path, old: str) -> bool:
    """Return whether a file no longer matches what `digests` gave for it."""
    return old != (_size_and_time(path) if "@" in old else digest(path))


def digest(path: Path) -> str:
    """Return the start of a file's SHA-256, or else `missing` or `unreadable`."""
    try:
        if not path.is_file():
            return MISSING
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return "unreadable"


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _size_and_time(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return MISSING
    return f"{status.st_size}@{status.st_mtime_ns}"
