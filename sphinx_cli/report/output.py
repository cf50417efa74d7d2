"""The folder of a report. Only files that an earlier report wrote are ever replaced or removed."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from sphinx_cli.disk import replace_file
from sphinx_cli.errors import InputError

# Every later version recognises its own files by these words, so they must never change.
MARK = "Written by sphinx report, which replaces this file."
_MARKED = {
    ".html": f"<!doctype html><!-- {MARK} -->\n",
    ".css": f"/* {MARK} */\n",
    ".js": f"/* {MARK} */\n",
}
# The files that one report may have and the next may not.
_OPTIONAL_FILES = re.compile(r"bots/[a-z0-9-]*-[0-9a-f]{8}\.html|replays/[0-9]+-[0-9]+\.js")


class ReportFolder:
    """The folder to which the files `names` will be written."""

    def __init__(self, path: Path, names: Collection[str]) -> None:
        """Raise InputError, before anything is written, if one of `names` is somebody else's file."""
        self._path = path
        self._names = set(names)
        for folder in (path, path / "bots", path / "replays"):
            if os.path.lexists(folder) and not folder.is_dir():
                raise InputError(f"{folder} is not a folder. Move it, or choose another --out.")
        for name in names:
            if os.path.lexists(path / name) and not _has_mark(path / name):
                raise InputError(
                    f"{path / name} is not part of an earlier report, and would be overwritten. "
                    "Move it, or choose another --out."
                )

    def write(self, name: str, text: str) -> None:
        """Write one file, with the mark in its first line. A reader never sees half of it."""
        target = self._path / name
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            replace_file(target, (_MARKED[target.suffix] + text).encode(), durable=False)
        except OSError as error:
            raise InputError(f"Cannot write {target}: {error.strerror}. Choose another --out.") from None

    def remove_stale_files(self) -> None:
        """Remove the files of an earlier report that this one does not have."""
        for file in (*self._path.glob("bots/*"), *self._path.glob("replays/*")):
            name = file.relative_to(self._path).as_posix()
            if name not in self._names and _OPTIONAL_FILES.fullmatch(name) and _has_mark(file):
                file.unlink()


def _has_mark(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return MARK.encode() in file.readline(200)
