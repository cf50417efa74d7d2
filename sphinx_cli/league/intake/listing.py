"""Lists what a folder, a zip file or a tar file holds. Nothing is unpacked, and the work is bounded.

Names are composed (NFC), as code spells them. A Mac stores them decomposed, but finds them either way.
"""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import struct
import tarfile
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import IO, Final, Literal, NamedTuple, TypeAlias, cast

from sphinx_cli import limits
from sphinx_cli.entrants.file_kinds import is_source
from sphinx_cli.names import normalised
from sphinx_cli.text import decode_text, printable, shorten

Parts: TypeAlias = tuple[str, ...]

ARCHIVE_SUFFIX: Final = re.compile(r"(\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz|zst|rar|7z))+$", re.IGNORECASE)
# What the standard library raises for a damaged archive.
ARCHIVE_ERRORS: Final = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    struct.error,
    IndexError,
    MemoryError,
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
# A Python environment has any name, and may even be the project's own folder. These lie beside its mark.
_ENVIRONMENT_MARKS: Final = ("pyvenv.cfg", "conda-meta")
_ENVIRONMENT_PARTS: Final = {*_ENVIRONMENT_MARKS, "bin", "lib", "lib64", "include", "scripts", "share", "etc"}
_DECOMPRESSORS: Final[dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
_OTHER_FORMATS: Final = {b"Rar!": "RAR", b"7z\xbc\xaf": "7-Zip", b"\x28\xb5\x2f\xfd": "Zstandard"}
_ZIP_INDEX_BYTES_PER_FILE = 256
_TAR_HEADER_BYTES_PER_FILE = 2048
_LARGEST_TAR_HEADER = 32 * limits.KIB
_LONGEST_NAME = 300
_DEEPEST_PATH = 3 * limits.PATH_DEPTH
_ZIP_ENCRYPTED, _ZIP_UTF8 = 0x1, 0x800
_ZIP_UNICODE_PATH = 0x7075
# Windows writes a zip file's names in the console's code page, and does not say which that is.
_CODE_PAGES: Final = "cp437 cp850 cp852 cp857 cp866 cp737 cp862 cp775 cp932 gb18030 cp949 big5"
_SOURCES_READ = 20  # to see how an archive's own code spells its names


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
    kind: Literal["file", "folder", "link", "special", "clutter"]  # what lies inside clutter is not listed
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

    def text(self) -> str:
        """Return its start as text, for searching."""
        start = self.head(256 * limits.KIB)
        return start.decode() if start.isascii() else decode_text(start)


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
    """Return all that a folder holds, without the folder `leave_out`."""
    items: list[PathItem] = []
    waiting: list[tuple[Path, Parts]] = [(folder, ())]
    for directory, parts in waiting:
        try:
            paths = sorted(path for path in directory.iterdir() if path != leave_out)
            in_environment = any(path.name in _ENVIRONMENT_MARKS for path in paths)
            for path in paths:
                item = file_item(path, (*parts, normalised(path.name)), path.lstat())
                if _is_clutter(path.name, in_environment):
                    item = PathItem(item.parts, "clutter")
                items.append(item)
                waiting += [(path, item.parts)] if item.kind == "folder" else []
        except OSError as error:
            if not parts:
                raise Unusable(f"It cannot be read: {error.strerror}.") from None
            # Only the submission that holds this folder fails, when it is unpacked.
            items.append(PathItem(parts, "file", open=partial(_raise, error)))
        if len(items) > allowance.files:
            raise allowance.too_many_files()
    return items


@contextmanager
def list_archive(file: IO[bytes], name: str, allowance: Allowance, scratch: Path) -> Iterator[list[PathItem]]:
    """Yield all that an archive holds. The format is told by content, not by `name`.

    A compressed tar file is spooled to the folder `scratch` when the first of its files is read.
    """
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
            if start.startswith(b"PK"):
                items = list(_zip_items(file, allowance, stack))
            else:
                items = list(_tar_items(file, start, allowance, scratch, stack))
        except (OSError, *ARCHIVE_ERRORS):
            raise Unusable(
                f"{name} is damaged or cut short, or it is not a zip or tar file. Make it again."
            ) from None
        yield _with_clutter_marked(items)


def _is_clutter(name: str, in_environment: bool) -> bool:
    return bool(_CLUTTER.fullmatch(name)) or (in_environment and name.lower() in _ENVIRONMENT_PARTS)


def _with_clutter_marked(items: list[PathItem]) -> list[PathItem]:
    """Return the items, with one of the kind `clutter` in place of each such file or folder."""
    environments = {
        item.parts[:depth]
        for item in items
        for depth, name in enumerate(item.parts[: limits.PATH_DEPTH])
        if name in _ENVIRONMENT_MARKS
    }
    kept, clutter = list[PathItem](), dict[Parts, None]()
    for item in items:
        for depth, name in enumerate(item.parts[: limits.PATH_DEPTH]):
            if _is_clutter(name, bool(environments) and item.parts[:depth] in environments):
                clutter[item.parts[: depth + 1]] = None
                break
        else:
            kept += [item] if item.parts else []
    return [*kept, *(PathItem(parts, "clutter") for parts in clutter)]


class _BoundedReader:
    """A file that refuses huge reads. The archive modules read an index or a header whole, however large."""

    def __init__(self, file: IO[bytes] | io.BufferedIOBase, largest_read: int, error: Unusable) -> None:
        self._file, self._largest_read, self._error = file, largest_read, error
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable
        self.deadline: float | None = time.thread_time() + limits.TAR_LISTING_CPU_S

    def read(self, size: int = -1) -> bytes:
        if size > self._largest_read:
            raise self._error
        if self.deadline and time.thread_time() > self.deadline:
            raise Unusable(
                f"It takes longer to read than the limit of {limits.TAR_LISTING_CPU_S} s. Send a zip file."
            )
        return self._file.read(size)


def _zip_items(file: IO[bytes], allowance: Allowance, stack: ExitStack) -> Iterator[PathItem]:
    largest_index = max(allowance.files * _ZIP_INDEX_BYTES_PER_FILE, limits.MIB)
    bounded = _BoundedReader(file, largest_index, allowance.too_many_files())
    bounded.deadline = None  # the index is one read, and the same reader serves the files much later
    archive = stack.enter_context(zipfile.ZipFile(cast(IO[bytes], bounded)))
    if sum(info.compress_size for info in archive.infolist()) > file.seek(0, os.SEEK_END):
        raise zipfile.BadZipFile  # its files overlap, so the same bytes would be inflated many times
    items, unspelled = [], {}
    for index, info in enumerate(archive.infolist()):
        name, mode = _zip_name(info), info.external_attr >> 16
        if isinstance(name, bytes):
            unspelled[index], name = name, info.filename
        if info.orig_filename.endswith(("/", "\\")):
            items.append(PathItem(_parts(name), "folder"))
        else:
            opener = partial(_open_in_zip, archive, info)
            kind: Literal["link", "file"] = "link" if stat.S_ISLNK(mode) else "file"
            items.append(PathItem(_parts(name), kind, info.file_size, bool(mode & stat.S_IXUSR), opener))
    code_page = _code_page(list(unspelled.values()), items) if unspelled else ""
    for index, item in enumerate(items):
        raw = unspelled.get(index)
        yield item._replace(parts=_parts(raw.decode(code_page, errors="replace"))) if raw else item


def _zip_name(info: zipfile.ZipInfo) -> str | bytes:
    """Return a file's name, or its bytes if they are in some code page."""
    if info.flag_bits & _ZIP_UTF8 or info.orig_filename.isascii():
        return info.filename
    raw, extra = info.orig_filename.encode("cp437"), info.extra
    while len(extra) >= 4:
        tag, size = struct.unpack_from("<HH", extra)
        # WinRAR and Info-ZIP add the name in UTF-8, after a version and the checksum of the other name.
        if tag == _ZIP_UNICODE_PATH and extra[5:9] == struct.pack("<I", zlib.crc32(raw)):
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    try:
        return raw.decode()  # macOS writes UTF-8 without saying so
    except UnicodeDecodeError:
        return raw


def _code_page(names: list[bytes], items: list[PathItem]) -> str:
    """Return the code page in which the archive's own code spells one of `names`, or else the likeliest."""
    import chardet  # slow to import, and seldom needed

    sources = (item for item in items if item.parts and is_source(Path(item.parts[-1])))
    code = "\n".join(item.text() for item in islice(sources, _SOURCES_READ))
    for page in _CODE_PAGES.split():
        words = (word for name in names[:100] for word in _parts(name.decode(page, errors="replace"))[-3:])
        if any(word in code for word in words if not word.isascii()):
            return page
    return chardet.detect(b" ".join(names), include_encodings=_CODE_PAGES.split())["encoding"] or "cp437"


def _open_in_zip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & _ZIP_ENCRYPTED:
        raise Unusable("The zip file is protected by a password. Send one without a password.")
    # For the other methods, zipfile does not bound the memory that one read takes.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unusable(
            "The zip file uses an unusual compression method. Make it again with the usual one, Deflate."
        )
    return archive.open(info)


def _tar_items(
    file: IO[bytes], start: bytes, allowance: Allowance, scratch: Path, stack: ExitStack
) -> Iterator[PathItem]:
    decompress = next((kind for magic, kind in _DECOMPRESSORS.items() if start.startswith(magic)), None)
    stream = stack.enter_context(decompress(file)) if decompress else file
    too_long = Unusable("The tar file has a header that is too long.")
    bounded = _BoundedReader(stream, _LARGEST_TAR_HEADER, too_long)
    archive = stack.enter_context(tarfile.TarFile(fileobj=cast(IO[bytes], bounded), encoding="utf-8"))

    @cache
    def contents() -> tarfile.TarFile:
        """Each step back in a compressed stream would decompress it again from its start."""
        spool = stack.enter_context(tempfile.TemporaryFile(dir=scratch))  # noqa: SIM115
        stream.seek(0)
        while (left := archive.offset - spool.tell()) and (data := stream.read(min(left, limits.MIB))):
            spool.write(data)
        spool.seek(0)
        return tarfile.TarFile(fileobj=spool, encoding="utf-8")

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
            opener = partial(lambda info: cast(IO[bytes], contents().extractfile(info)), info)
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
    first, *rest = re.split(r"[/\\]", normalised(name))
    # What is cut here is too long or too deep to be unpacked anyway, and would only be slow to look at.
    parts = tuple(part[:_LONGEST_NAME] for part in (first, *rest) if part not in ("", "."))[:_DEEPEST_PATH]
    return ("", *parts) if parts and not first else parts


def _raise(error: OSError) -> IO[bytes]:
    raise error
