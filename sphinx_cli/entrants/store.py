"""The folder in which copies of bots are kept. Each distinct file is stored once, under its SHA-256.

files/SHA256            a file's content, read-only; with `.x` if it has the run bit
copies/DIGEST.json      a copy: the list of its files
built/DIGEST-VARIANT/   a copy that has been laid out and built, from which a bot plays
users/                  a lock for each process that uses some of those
known/                  the digests of each bot's files, so that a large file is read only once
versions/, runs/        the numbered versions of each bot, and the runs that play from them
"""

import json
import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, Final, TypeAlias

from sphinx_cli import limits
from sphinx_cli.disk import locked, replace_file
from sphinx_cli.entrants.contents import Contents, Entry
from sphinx_cli.errors import InputError
from sphinx_cli.files.user_folders import state_folder
from sphinx_cli.process import system
from sphinx_cli.text import printable

Listing: TypeAlias = dict[str, Entry]  # a copy's entries, by path from the bot's folder

FORMAT: Final = 1
FOR_EVER: Final = -1  # as the time to wait for a lock

# Every stored file has this date. One with another may have been written to, through a link in some copy.
_STORED_NS: Final = 946_684_800 * 10**9
_SMALL_BYTES: Final = 64 * limits.KIB
# A file could be saved twice within one tick of the file system's clock, and so look unchanged.
_SETTLED_NS: Final = 2 * 10**9
_JUNCTION: Final = 0xA0000003  # Windows' IO_REPARSE_TAG_MOUNT_POINT


def digest_of(listing: Mapping[str, Entry]) -> str:
    """Return the name of a copy, which follows from its files alone."""
    described = sorted((name, entry.kind, entry.value) for name, entry in listing.items())
    return sha256(json.dumps(described).encode()).hexdigest()[:20]


def folder_key(folder: Path) -> str:
    """Return a file name that stands for a bot's folder."""
    return sha256(os.fsencode(os.path.realpath(folder))).hexdigest()[:16]


class Store:
    """A store of copies: the user's own, a league's, or that of a cluster's worker."""

    def __init__(self, root: str | Path | None = None) -> None:
        self.root = Path(root or state_folder() / "bots").absolute()

    def folder(self, name: str) -> Path:
        """Return one of the store's folders, after creating it. Only the user may enter the store."""
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.root / name).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self.write_error(error) from None
        return self.root / name

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out, and raise InputError if the disk fails."""
        with locked(self.folder("."), "another command", FOR_EVER):
            try:
                yield
            except OSError as error:
                raise self.write_error(error) from None

    def write_error(self, error: OSError) -> InputError:
        """Return the error to raise when a copy cannot be made."""
        return InputError(
            printable(f"Cannot keep a copy of it in {self.root}: {error.strerror} ({error.filename}). ")
            + "Make room, as with `sphinx versions --prune`, or set XDG_STATE_HOME to a writable folder."
        )

    def add(self, contents: Contents) -> str:
        """Store a bot's files as a copy, and return its digest."""
        with self.writing():
            return self._add_listing(self._list(contents, with_files=True))

    def digest_now(self, contents: Contents) -> str:
        """Return the digest that a copy of these files would have, without storing them."""
        with self.writing():
            return digest_of(self._list(contents, with_files=False))

    def _list(self, contents: Contents, with_files: bool) -> Listing:
        """Only a file whose size or dates have changed since the last call is read."""
        known_path = self.folder("known") / f"{folder_key(contents.folder)}.json"
        known, listing = read_json(known_path).get("files", {}), dict(contents.others)
        settled, now = {}, time.time_ns()
        for name, status in contents.files.items():
            is_program = status.st_mode & stat.S_IXUSR and not system.IS_WINDOWS
            signature = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            *then, value = known.get(name, [""])
            entry = Entry("program" if is_program else "file", value, status.st_size, status.st_mtime_ns)
            if then != signature or (with_files and not self.has_file(entry)):
                with _opened(contents.folder / name) as file:
                    # Most small files are stored already, and hashing one costs less than a draft of it.
                    if is_hashed := not with_files or entry.size < _SMALL_BYTES:
                        entry = entry._replace(value=_sha256(file))
                    if with_files and not (is_hashed and self.has_file(entry)):
                        file.seek(0)
                        entry = self._add_file(file, entry)
            listing[name] = entry
            if now - max(status.st_ctime_ns, status.st_mtime_ns) > _SETTLED_NS:
                settled[name] = [*signature, entry.value]
        if settled != known:
            write_json(known_path, {"files": settled}, durable=False)
        return listing

    def add_received(self, listing: Listing, contents: Iterable[tuple[Entry, IO[bytes]]]) -> str:
        """Store a copy that comes from another machine, and return its digest."""
        with self.writing():
            for entry, file in contents:
                self._add_file(file, entry)
            return self._add_listing(listing)

    def listing(self, digest: str) -> Listing | None:
        """Return what a copy holds, or None if its list is missing or damaged."""
        with suppress(TypeError, KeyError, AttributeError):
            stored = read_json(self.root / "copies" / f"{digest}.json")["entries"]
            listing = {name: Entry(*fields) for name, fields in stored.items()}
            return listing if digest_of(listing) == digest else None
        return None

    def has_copy(self, digest: str) -> bool:
        """Return whether a copy is here, with all its files."""
        listing = self.listing(digest)
        return listing is not None and all(self.has_file(item) for item in listing.values() if item.is_file)

    def file_path(self, entry: Entry) -> Path:
        """Return where a file's content lies."""
        return self.root / "files" / (entry.value + ".x" * (entry.kind == "program"))

    def has_file(self, entry: Entry) -> bool:
        """Return whether a file's content is here, and has not been written to."""
        path = self.file_path(entry)
        try:
            status = path.stat()
            if status.st_size != entry.size or status.st_mtime_ns == _STORED_NS:
                return status.st_size == entry.size
            # A backup may have restored the content without its date.
            with path.open("rb") as file:
                is_intact = _sha256(file) == entry.value
            if is_intact:
                _mark_stored(path, entry)
        except OSError:
            return False
        return is_intact

    def size(self) -> int:
        """Return the bytes that the store takes."""
        return bytes_in(self.root)

    def _add_file(self, source: IO[bytes], entry: Entry) -> Entry:
        """The digest is of the bytes that were copied, so it is right even if the file is being saved."""
        draft, content = self.folder("files") / ".incoming.part", sha256()
        remove(draft)
        try:
            with draft.open("xb") as file:
                while chunk := source.read(limits.MIB):
                    content.update(chunk)
                    file.write(chunk)
                entry = entry._replace(value=content.hexdigest(), size=file.tell())
            if not self.has_file(entry):
                _mark_stored(draft, entry)
                remove(self.file_path(entry))
                draft.replace(self.file_path(entry))
        finally:
            remove(draft)
        return entry

    def _add_listing(self, listing: Listing) -> str:
        digest = digest_of(listing)
        path = self.folder("copies") / f"{digest}.json"
        if self.listing(digest) is None:
            write_json(path, {"entries": listing})
        path.touch()  # a copy that was taken a moment ago is about to be used, and is not pruned
        return digest


def _mark_stored(path: Path, entry: Entry) -> None:
    path.chmod(0o600)  # on Windows, a read-only file's date cannot be set
    os.utime(path, ns=(_STORED_NS, _STORED_NS))
    path.chmod(0o555 if entry.kind == "program" else 0o444)


def _sha256(file: BufferedReader) -> str:
    return file_digest(file, "sha256").hexdigest()


def _opened(path: Path) -> BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(
            printable(f"{path} cannot be read: {error.strerror}. ")
            + "Fix that, or list it under `ignore` in bot.toml."
        ) from None


def read_json(path: Path) -> dict[str, Any]:
    """Return the object in one of the store's files, or an empty one if the file is missing or damaged."""
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def write_json(path: Path, value: Mapping[str, object], durable: bool = True) -> None:
    """Write one of the store's files. Unlike orjson, `json` can store a name that is not valid UTF-8."""
    replace_file(path, json.dumps({"format": FORMAT, **value}).encode(), durable=durable)


def walk(root: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield all that lies in a folder, by path from it. Links are not followed."""
    waiting = [""]
    for prefix in waiting:
        with suppress(OSError), os.scandir(root / prefix) as children:
            for child in children:
                with suppress(OSError):
                    yield prefix + child.name, (status := child.stat(follow_symlinks=False))
                    waiting += [f"{prefix}{child.name}/"] if is_folder(status) else []


def is_folder(status: os.stat_result) -> bool:
    """Return whether this is a real folder. On Windows, a junction to one has the same mode."""
    return stat.S_ISDIR(status.st_mode) and getattr(status, "st_reparse_tag", 0) != _JUNCTION


def bytes_in(root: Path) -> int:
    """Return the size of the files in a folder. A file with several names counts once."""
    sizes = {}
    for name, status in walk(root):
        if stat.S_ISREG(status.st_mode):
            with suppress(OSError):  # on Windows, a folder's listing lacks the inode
                sizes[status.st_ino or (root / name).stat().st_ino or name] = status.st_size
    return sum(sizes.values())


def remove(path: Path) -> None:
    """Remove a file, a link or a whole folder, whatever permissions a build has left on it."""
    if not (os.path.lexists(path) and is_folder(path.lstat())):
        if system.IS_WINDOWS and path.is_file() and not path.is_symlink():
            path.chmod(0o600)
        path.unlink(missing_ok=True)
        return
    path.chmod(0o700)
    for name, status in walk(path):
        if is_folder(status) or (system.IS_WINDOWS and stat.S_ISREG(status.st_mode)):
            (path / name).chmod(0o700)
    shutil.rmtree(path)
