"""The seal of a published league: the SHA-256 of a list that holds the SHA-256 of every other file.

The list has the form that `sha256sum` writes, so a seal can be checked without Sphinx.
"""

import os
from collections.abc import Iterator
from hashlib import file_digest, sha256
from pathlib import Path

from attrs import frozen

from sphinx_cli import limits
from sphinx_cli.disk import replace_file

LIST_FILE = "SHA256SUMS"
UNSEALED = (LIST_FILE, ".git")  # a site is often published from a repository
_NOT_A_FILE = b"0" * 64


@frozen
class FileList:
    """What a folder's list says, and how the folder differs from it."""

    seal: str
    changed: list[str]
    missing: list[str]
    added: list[str]


def seal_folder(folder: Path) -> str:
    """Write the list of a folder's files, and return the seal."""
    listing = b"".join(b"%s  %s\n" % (digest, name) for name, digest in sorted(_digests(folder)))
    replace_file(folder / LIST_FILE, listing)
    return sha256(listing).hexdigest()


def compare_with_list(folder: Path) -> FileList | None:
    """Return how a folder differs from its list, or None if it has no list."""
    if not os.path.isfile(folder / LIST_FILE):
        return None
    with (folder / LIST_FILE).open("rb") as file:
        listing = file.read(limits.RECORD_BYTES)
    listed = {name: digest for digest, _, name in (line.partition(b"  ") for line in listing.splitlines())}
    found = dict(_digests(folder))
    changed = {name for name in listed.keys() & found.keys() if listed[name] != found[name]}
    differences = (changed, listed.keys() - found.keys(), found.keys() - listed.keys())
    return FileList(sha256(listing).hexdigest(), *(sorted(map(os.fsdecode, names)) for names in differences))


def _digests(folder: Path, prefix: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
    """Yield each file's name and digest. A link is never followed, and differs from any file."""
    for path in folder.iterdir():
        if not prefix and path.name in UNSEALED:
            continue
        name = prefix + os.fsencode(path.name).replace(b"\n", b"\\n").replace(b"\r", b"\\r")
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            yield name, _NOT_A_FILE
        elif path.is_dir():
            yield from _digests(path, name + b"/")
        else:
            with path.open("rb") as file:
                yield name, file_digest(file, "sha256").hexdigest().encode()
