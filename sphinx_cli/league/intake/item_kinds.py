"""What a file in a submission is, judged by its name or its start."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Final

from sphinx_cli.entrants.file_kinds import is_source, starts_like_archive
from sphinx_cli.league.intake.listing import ARCHIVE_SUFFIX, PathItem

SCRIPT_SUFFIXES: Final = (".py", ".js", ".mjs", ".cjs", ".sh", ".jar")
BUILDABLE_SUFFIXES: Final = (".c", ".cpp", ".cc", ".cxx", ".rs", ".go", ".java")

# Editors add `.txt`, and browsers and platforms add a number.
_BOT_FILE: Final = re.compile(r"bot(?:-\d+| ?\(\d+\))?\.toml(?:\.txt|\.toml)?", re.IGNORECASE)
_BUILD_FILE: Final = re.compile(
    r"(?:gnu)?makefile|cmakelists\.txt|cargo\.toml|package\.json|pom\.xml", re.IGNORECASE
)
_DOCUMENT: Final = re.compile(
    r".*\.(?:pdf|docx?|odt|rtf|pages|pptx?|odp|xlsx?|ods|ipynb|tex|bib|md|rst|html?|png|jpe?g|gif|svg|mp4|mov)"
    r"|(?:.*[-_ ])?(?:read ?me|report|essay|write-?up|licen[cs]e)(?:[-_ \d].*\.txt|\.txt|-\d+)?",
    re.IGNORECASE,
)
_SPEAKS_PROTOCOL: Final = re.compile(r"sphinxok|sphinx_cli.{0,200}\brun\b|kit\.run\(")
_PATH_WORD: Final = re.compile(r"[\w.-]+/?")
_SOURCES_READ: Final = 100  # of one submission


def is_bot_file(item: PathItem) -> bool:
    """Return whether the item is a `bot.toml`, under that name or a usual misspelling of it."""
    return item.kind == "file" and bool(_BOT_FILE.fullmatch(item.parts[-1]))


def has_archive_name(item: PathItem) -> bool:
    """Return whether the item's name is that of an archive."""
    return item.kind == "file" and bool(ARCHIVE_SUFFIX.search(item.parts[-1]))


def is_runnable_source(item: PathItem) -> bool:
    """Return whether the item is a source file that Sphinx can build or run without a `bot.toml`."""
    return _is_own_file(item) and source_suffix(item.parts[-1]) in (*SCRIPT_SUFFIXES, *BUILDABLE_SUFFIXES)


def source_suffix(name: str) -> str:
    """Return a file's extension in lower case, looking past a `.txt` that an editor added."""
    return PurePosixPath(name.lower().removesuffix(".txt")).suffix


def is_archive(item: PathItem) -> bool:
    """Return whether the item is an archive. Some platforms rename files, and drop the extension."""
    if item.kind != "file" or has_archive_name(item):
        return item.kind == "file"
    # A .jar, a .docx and an .npz are zip files too, but are not meant to be opened.
    return stem(item.parts[-1]) == item.parts[-1] and starts_like_archive(item.head(512))


def is_document(item: PathItem) -> bool:
    """Return whether the item is for people to read, such as a report or a picture."""
    return item.kind == "file" and bool(_DOCUMENT.fullmatch(item.parts[-1]))


def is_code(item: PathItem) -> bool:
    """Return whether the item is a source file in any common language, or says how to build or start one."""
    name = item.parts[-1]
    return _is_own_file(item) and bool(
        is_source(Path(name)) or is_runnable_source(item) or is_bot_file(item) or _BUILD_FILE.fullmatch(name)
    )


class Mentions:
    """The names of files and folders that the code among some items may use. A folder's ends in `/`."""

    def __init__(self, items: Iterable[PathItem]) -> None:
        # A set, because thousands of names may be looked up in megabytes of code.
        self._words: set[str] = set()
        for item in islice(filter(is_code, items), _SOURCES_READ):
            self._words.update(_PATH_WORD.findall(item.text()))

    def __contains__(self, name: str) -> bool:
        return self._words.issuperset(_PATH_WORD.findall(name))


def speakers(items: Iterable[PathItem]) -> list[PathItem]:
    """Return the source files that speak the protocol, by themselves or through the kit."""
    sources = islice(filter(is_runnable_source, items), _SOURCES_READ)
    return [item for item in sources if _SPEAKS_PROTOCOL.search(item.text())]


def _is_own_file(item: PathItem) -> bool:
    """The libraries that a bot brings along are never the bot."""
    return item.kind == "file" and not {"node_modules", "site-packages"} & set(item.parts)


def stem(name: str) -> str:
    """Return a file's name without its extensions: `ada` for `ada.tar.gz` and for `ada.py.txt`."""
    if (bare := ARCHIVE_SUFFIX.sub("", name)) != name:
        return bare or name
    return re.sub(r"(?<=.)\.[A-Za-z][A-Za-z0-9]{0,4}(\.txt)?$", "", name)
