"""Lists what a folder, a zip file or a tar file holds. Nothing is unpacked, and the work is bounded."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Final, Literal, NamedTuple, TypeAlias, cast

from sphinx_cli import limits
from sphinx_cli.text import printable, shorten

Parts: TypeAlias = tuple[str, ...]

ARCHIVE_SUFFIX: Final = re.compile(r"(\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz|zst|rar|7z))+$", re.IGNORECASE)
# What the standard library raises for a damaged archive.
ARCHIVE_ERRORS: Final = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    ValueError,
    OverflowError,
    RecursionError,
    NotImplementedError,
)

# Made by systems, editors and tools, and never part of a bot.
_CLUTTER: Final = re.compile(
    r"__MACOSX|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|.*:Zone\.Identifier|\.git|\.hg|\.svn|\.github|\.idea"
    r"|\.vscode|\.vs|\.?venv|__pycache__|\.(mypy|pytest|ruff)_cache|\.ipynb_checkpoints|\.sphinx-build.*",
    re.IGNORECASE,
)
_DECOMPRESSORS: Final[dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
_OTHER_FORMATS: Final = {b"Rar!": "RAR", b"7z\xbc\xaf": "7-Zip", b"\x28\xb5\x2f\xfd": "Zstandard"}
_ZIP_INDEX_BYTES_PER_FILE = 256
_TAR_HEADER_BYTES_PER_FILE = 2048
_LARGEST_TAR_READ = limits.MIB
_ZIP_ENCRYPTED, _ZIP_UTF8 = 0x1, 0x800


class Unusable(Exception):
    """A submission cannot be used. The message is for the student who made it."""


class Allowance(NamedTuple):
    """How much a folder or an archive may hold, once unpacked."""

    files: int
    size: int  # in bytes

    def too_many_files(self) -> Unusable:
        """Return the error for passing the limit on files."""
        return Unusable(
            f"It holds more than the limit of {self.files:,} files. Leave out libraries and build folders."
        )

    def too_large(self) -> Unusable:
        """Return the error for passing the limit on size."""
        return Unusable(
            f"Unpacked, it is larger than the limit of {self.size // limits.MIB:,} MiB. "
            "Leave out what the bot does not need."
        )


class PathItem(NamedTuple):
    """A file, folder or link in a listing."""

    parts: Parts  # its path; an archive may put `..` or an empty first part (for `/`) here
    kind: Literal["file", "folder", "link", "special"]
    size: int = 0  # as the archive states it
    executable: bool = False
    open: Callable[[], IO[bytes]] = io.BytesIO  # for a link, its content is the path that it points to

    @property
    def shown(self) -> str:
        """Its path, fit for a message."""
        return shorten(printable("/".join(self.parts)), 100)

    def head(self, size: int) -> bytes:
        """Return its first bytes, or none if they cannot be read."""
        with suppress(Unusable, OSError, *ARCHIVE_ERRORS), self.open() as file:
            return file.read(size)
        return b""


def file_item(path: Path, parts: Parts, status: os.stat_result) -> PathItem:
    """Return the item for something on disk. Links are not followed."""
    if stat.S_ISREG(status.st_mode):
        return PathItem(
            parts, "file", status.st_size, bool(status.st_mode & stat.S_IXUSR), lambda: path.open("rb")
        )
    if stat.S_ISLNK(status.st_mode):
        return PathItem(parts, "link", open=lambda: io.BytesIO(os.fsencode(path.readlink())))
    return PathItem(parts, "folder" if stat.S_ISDIR(status.st_mode) else "special")


def list_folder(folder: Path, allowance: Allowance, leave_out: Path) -> list[PathItem]:
    """Return all that a folder holds, without clutter and without the folder `leave_out`."""
    items: list[PathItem] = []
    waiting: list[Parts] = [()]
    for parts in waiting:
        directory = folder.joinpath(*parts)
        try:
            for path in sorted(directory.iterdir()):
                if not _CLUTTER.fullmatch(path.name) and path != leave_out:
                    items.append(item := file_item(path, (*parts, path.name), path.lstat()))
                    waiting += [item.parts] if item.kind == "folder" else []
        except OSError as error:
            if not parts:
                raise Unusable(f"It cannot be read: {error.strerror}.") from None
            # Only the submission that holds this folder fails, when it is unpacked.
            items.append(PathItem(parts, "file", open=partial(_raise, error)))
        if len(items) > allowance.files:
            raise allowance.too_many_files()
    return items


@contextmanager
def list_archive(file: IO[bytes], name: str, allowance: Allowance) -> Iterator[list[PathItem]]:
    """Yield all that an archive holds, without clutter. The format is told by content, not by `name`."""
    name = shorten(printable(name), 100)
    start = file.read(8)
    file.seek(0)
    if not start:
        raise Unusable(f"{name} is an empty file. The upload may have failed: send it again.")
    for magic, kind in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise Unusable(f"{name} is a {kind} archive, which Sphinx cannot open. Send a zip or tar file.")
    with ExitStack() as stack:
        try:
            lister = _zip_items if start.startswith(b"PK") else _tar_items
            items = list(lister(file, start, allowance, stack))
        except (OSError, *ARCHIVE_ERRORS):
            raise Unusable(
                f"{name} is damaged or cut short, or it is not a zip or tar file. Make it again."
            ) from None
        yield [item for item in items if item.parts and not any(map(_CLUTTER.fullmatch, item.parts))]


class _BoundedReader:
    """A file that refuses huge reads. The archive modules read an index or a header whole, however large."""

    def __init__(self, file: IO[bytes] | io.BufferedIOBase, largest_read: int, error: Unusable) -> None:
        self._file, self._largest_read, self._error = file, largest_read, error
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size > self._largest_read:
            raise self._error
        return self._file.read(size)


def _zip_items(file: IO[bytes], _start: bytes, allowance: Allowance, stack: ExitStack) -> Iterator[PathItem]:
    largest_index = max(allowance.files * _ZIP_INDEX_BYTES_PER_FILE, limits.MIB)
    bounded = _BoundedReader(file, largest_index, allowance.too_many_files())
    archive = stack.enter_context(zipfile.ZipFile(cast(IO[bytes], bounded)))
    for info in archive.infolist():
        name, mode = info.filename, info.external_attr >> 16
        if not info.flag_bits & _ZIP_UTF8:
            with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so
                name = name.encode("cp437").decode()
        if name.endswith(("/", "\\")):
            yield PathItem(_parts(name), "folder")
        else:
            opener = partial(_open_in_zip, archive, info)
            kind: Literal["link", "file"] = "link" if stat.S_ISLNK(mode) else "file"
            yield PathItem(_parts(name), kind, info.file_size, bool(mode & stat.S_IXUSR), opener)


def _open_in_zip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & _ZIP_ENCRYPTED:
        raise Unusable("The zip file is protected by a password. Send one without a password.")
    # For the other methods, zipfile does not bound the memory that one read takes.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unusable(
            "The zip file uses an unusual compression method. Make it again with the usual one, Deflate."
        )
    return archive.open(info)


def _tar_items(file: IO[bytes], start: bytes, allowance: Allowance, stack: ExitStack) -> Iterator[PathItem]:
    decompress = next((kind for magic, kind in _DECOMPRESSORS.items() if start.startswith(magic)), None)
    stream = stack.enter_context(decompress(file)) if decompress else file
    bounded = _BoundedReader(
        stream, _LARGEST_TAR_READ, Unusable("The tar file has a header that is too long.")
    )
    archive = stack.enter_context(tarfile.TarFile(fileobj=cast(IO[bytes], bounded), encoding="utf-8"))
    size = 0
    for count, info in enumerate(archive, 1):
        # A tar file has no index: the next header lies behind this file's data, so check before going on.
        size += max(info.size, 0)
        if size > allowance.size or info.offset > size + count * _TAR_HEADER_BYTES_PER_FILE + limits.MIB:
            raise allowance.too_large()
        if count > allowance.files:
            raise allowance.too_many_files()
        parts = _parts(info.name)
        if info.isreg():
            opener = partial(cast(Callable[..., IO[bytes]], archive.extractfile), info)
            yield PathItem(parts, "file", max(info.size, 0), bool(info.mode & stat.S_IXUSR), opener)
        elif info.issym() or info.islnk():
            # A hard link's target starts from the top of the archive.
            target = info.linkname if info.issym() else _relative(_parts(info.linkname), parts[:-1])
            yield PathItem(parts, "link", open=partial(io.BytesIO, target.encode(errors="replace")))
        else:
            yield PathItem(parts, "folder" if info.isdir() else "special")


def _relative(target: Parts, folder: Parts) -> str:
    while target and folder and target[0] == folder[0]:
        target, folder = target[1:], folder[1:]
    return "/".join([".."] * len(folder) + list(target))


def _parts(name: str) -> Parts:
    """Some Windows tools write backslashes. A path from the root keeps an empty first part, to be refused."""
    first, *rest = re.split(r"[/\\]", name)
    parts = tuple(part for part in (first, *rest) if part not in ("", "."))
    return ("", *parts) if parts and not first else parts


def _raise(error: OSError) -> IO[bytes]:
    raise error
