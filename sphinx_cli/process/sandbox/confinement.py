"""What a sandbox is told about a process, and what it offers."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

from attrs import Factory, frozen

from sphinx_cli.process.child import Child

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "nix/store")
# Maven's settings.xml and npm's npmrc are left out, because they can hold passwords.
_SETTINGS = (
    *("ld.so.*", "alternatives", "localtime", "java*", "python3*", "perl", "mono", "ssl/openssl.cnf"),
    *("maven/m2.conf", "maven/logging", "maven/toolchains.xml", "m2.conf", "groovy"),
)
HOME = Path("/tmp")  # of a confined process


@frozen(kw_only=True)
class Confinement:
    """The files and variables that a process gets, beside `system_paths()` and a private /tmp.

    Where one path lies inside another, the deeper one decides.
    """

    shown: frozenset[Path]  # read-only
    covered: frozenset[Path]  # a folder looks empty, and a file cannot be opened
    folder: Path | None  # the working directory, if it is not /tmp
    may_write_folder: bool
    env: Mapping[str, str]
    links: Mapping[Path, Path] = Factory(dict)  # to make below `HOME`, each with its target


class Sandbox(Protocol):
    """Starts processes that have no network, see no other process, and see only the files given."""

    @property
    def warnings(self) -> Sequence[str]:
        """Sentences that say which limits this machine's sandbox cannot enforce."""

    def spawn(self, command: Sequence[str], confinement: Confinement, stderr: int | None) -> Child:
        """Start a confined command and return it, as `children.spawn` does."""


@cache
def system_paths() -> list[Path]:
    """Return the system's programs, libraries and harmless settings, which every confined process sees."""
    settings = [path for pattern in _SETTINGS for path in sorted(Path("/etc").glob(pattern))]
    return [path for path in (*(Path("/", name) for name in _SYSTEM), *settings) if path.exists()]
