"""Lets Maven, Gradle, Cargo and npm work in the sandbox, which has no network and an empty home folder.

Each of them keeps what it has downloaded in a store below the home folder. If a `readable` path holds such a
store, a link in the sandbox's home leads to it. The store stays read-only, so that one entry cannot change
another's libraries, and the tool writes its locks and logs beside the link.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from sphinx_cli.process.sandbox.confinement import HOME

PROGRAMS = ("mvn", "gradle", "cargo", "cmake", "npm")
_GRADLE_STORE = ".gradle/caches/modules-2"
_GRADLE_SHARED = HOME / ".gradle-shared"  # Gradle writes to its own store, but can read a second one
_STORES = {
    store: HOME / store
    for store in (
        ".m2/repository",
        ".cargo/registry/index",
        ".cargo/registry/cache",
        ".cargo/git/db",
        ".npm/_cacache/index-v5",
        ".npm/_cacache/content-v2",
    )
} | {_GRADLE_STORE: _GRADLE_SHARED / "modules-2"}
_OFFLINE = {
    "CARGO_NET_OFFLINE": "true",
    "npm_config_offline": "true",
    "MAVEN_ARGS": "--offline --batch-mode",
    # Maven notes which mirror gave it a file, and without the organiser's settings would refuse that file.
    # It also colours its output, even in a pipe.
    "MAVEN_OPTS": "-Daether.enhancedLocalRepository.trackingFilename=untracked -Djansi.mode=strip",
}


def store_links(readable: Iterable[str]) -> dict[Path, Path]:
    """Return the links to make in the sandbox, each with the store that it leads to.

    A path can be a store, or a folder above it up to the home folder: `~/.m2/repository`, `~/.m2` or `~`.
    """
    links = {}
    for path in map(Path, readable):
        for store, link in _STORES.items():
            parts = PurePosixPath(store).parts
            for named in range(len(parts) + 1):
                found = path.joinpath(*parts[named:])
                if found.parts[-len(parts) :] == parts and os.path.isdir(found):
                    links[link] = found
    return links


def offline_variables(links: Mapping[Path, Path]) -> dict[str, str]:
    """Return the variables with which the tools do not wait for a network, and find the stores."""
    shared = {"GRADLE_RO_DEP_CACHE": str(_GRADLE_SHARED)} if _STORES[_GRADLE_STORE] in links else {}
    return _OFFLINE | shared
