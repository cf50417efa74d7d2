"""The files that a bot uses where they lie, so that a change to one never counts under the bot's old name.

These are a loose script or command with the files that it names, whatever a copied bot names by an absolute
path, and master's trained network. `Entrant.files` holds their digests, by path from the bot's folder or by
absolute path.
"""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Final

from sphinx_cli import limits
from sphinx_cli.entrants.contents import (
    KERNEL_FOLDERS,
    SYSTEM_FOLDERS,
    Contents,
    code_of,
    is_environment,
    is_litter,
    matches,
    packages_digest,
    path_words,
    site_folders,
)
from sphinx_cli.entrants.file_kinds import first_bytes, is_source, is_text, shebang, starts_like_program
from sphinx_cli.entrants.programs import absolute, is_interpreter, is_path
from sphinx_cli.entrants.store import walk
from sphinx_cli.files.bot_file import BOT_FILE, BotFile
from sphinx_cli.game.board import Board
from sphinx_cli.names import listed
from sphinx_cli.opponents.master import files as master_files
from sphinx_cli.records.run import Entrant
from sphinx_cli.text import is_utf8, shorten

MISSING: Final = "missing"

_NETWORK: Final = "master:"  # before the name of a file in master's cache
_SYSTEM_VARIABLE: Final = re.compile(r"PATH|.*(HOME|TMP|TEMP|CACHE).*", re.I)
_IMPORT_LINE: Final = re.compile(r"(?m)^.{0,80}\b(?:import|require|require_relative)\b.*")
_MODULE_ENDINGS: Final = (".py", "/__init__.py", "/__main__.py", ".js", ".rb", ".lua", ".class")
_MOST_SEARCHED_FOLDERS: Final = 4  # that a script names, and in which its modules are looked for
_MOST_LOOKUPS: Final = 20_000
_FORMAT_1_FILES: Final = 500  # runs of format 1 kept no more digests than this


def files_in_place(
    entrant: Entrant, confined: bool, more: Iterable[str] = (), bot: BotFile | None = None
) -> dict[str, str]:
    """Return a digest for each file that the bot uses in place. `bot` is the `bot.toml` of its copy."""
    folder, paths = Path(entrant.folder or ""), [*entrant.readable]
    if bot is None:
        is_command = entrant.kind == "command"
        paths += _named(entrant, entrant.command) if is_command else filter(is_path, entrant.options.values())
    elif not confined:  # or its author could stop a contest, by naming a file that keeps changing
        outside = (word for word in _named(entrant, [*bot.run, *bot.build]) if Path(word).is_absolute())
        paths += [word for word in outside if not Path(word).is_relative_to(folder)]
        paths += [*more, *(value for value in entrant.options.values() if Path(value).is_absolute())]
    found = [file for path in dict.fromkeys(paths) for file in _files_at(absolute(path, folder), folder)]
    if entrant.kind == "command":
        found += _named_by_scripts(entrant, found, confined)
    names = [_name_of(path, folder) for path in found if is_utf8(str(path))]
    names = [name for name in names if not (bot and matches(name, bot.writes))]
    room, digests = limits.BOT_DIGEST_BYTES, {}
    for name in dict.fromkeys(names):
        path = absolute(name, folder)
        size = path.stat().st_size if os.path.isfile(path) else 0
        digests[name] = _digest(path) if size <= room else _size_and_time(path)
        room -= size if size <= room else 0
    return digests


def network_files(board: Board) -> dict[str, str]:
    """Return the digests of the files in which master would find a network that the user has trained."""
    paths = {master_files.cache_folder() / master_files.network_name(board), master_files.find_network(board)}
    own = (path for path in paths if path and path.parent == master_files.cache_folder())
    return {_NETWORK + path.name: _digest(path) for path in own}


def changed_files(entrant: Entrant, names: Iterable[str] | None = None) -> list[str]:
    """Return those of the bot's files, or of `names`, that differ from `entrant.files` or have gone."""

    def differs(name: str) -> bool:
        path, old = path_of(entrant, name), entrant.files[name]
        return old != (_size_and_time(path) if "@" in old else _digest(path))

    return list(filter(differs, entrant.files if names is None else names))


def changed_in_folder(entrant: Entrant, confined: bool) -> list[str]:
    """Like `changed_files`, for a folder bot whose `files` list its whole folder. New source files count."""
    changed, present = changed_files(entrant), Contents(Path(entrant.folder or ""), confined).files
    if len(entrant.files) not in (0, _FORMAT_1_FILES):
        changed += [name for name in present if name not in entrant.files and is_source(Path(name))]
    built = []
    with suppress(OSError, ValueError, KeyError, TypeError):
        # Up to format 2, a bot was built in its own folder, and this file listed what the build had made.
        built = list(json.loads(first_bytes(Path(entrant.folder or "", ".sphinx-build"), 1 << 24))["outputs"])
    return [name for name in changed if name not in built]


def has_only_grown(entrant: Entrant, name: str) -> bool:
    """Return whether a data file still begins with the lines that it had, as a bot's log does."""
    path, content = path_of(entrant, name), hashlib.sha256()
    for line in [] if is_code(path) else first_bytes(path, limits.RECORD_BYTES).splitlines(keepends=True):
        content.update(line)
        if content.hexdigest()[:16] == entrant.files.get(name):
            return name.lower() != BOT_FILE
    return False


def is_binding(entrant: Entrant, name: str) -> bool:
    """Return whether a change to this file makes another bot.

    It does unless it is a data file that only the text of a loose script names, which may be the bot's notes.
    """
    path = path_of(entrant, name)
    if entrant.kind != "command" or name.startswith(_NETWORK) or is_code(path) or not os.path.exists(path):
        return True
    named = [*entrant.readable, *_named(entrant, entrant.command)]
    return any(
        path.is_relative_to(absolute(word, Path(entrant.folder or ""))) for word in named if word != "."
    )


def path_of(entrant: Entrant, name: str) -> Path:
    """Return the file that a name in `entrant.files` stands for."""
    if name.startswith(_NETWORK):
        return master_files.cache_folder() / name.removeprefix(_NETWORK)
    return absolute(name, Path(entrant.folder or ""))


def signature_paths(entrant: Entrant, name: str) -> list[str]:
    """Return the paths whose dates change when this file does."""
    path = path_of(entrant, name)
    return list(map(str, (is_environment(path) and site_folders(path)) or [path]))


def describe_files(entrant: Entrant, names: Iterable[str]) -> str:
    """Return a short list of changed files for a message. One that has gone is shown with its whole path."""

    def shown(name: str) -> str:
        if name.startswith(_NETWORK):
            return f"its trained network, {path_of(entrant, name)}"
        return name if os.path.exists(path_of(entrant, name)) else f"{path_of(entrant, name)} is missing"

    return listed([shorten(shown(name), 300) for name in names])


def _named(entrant: Entrant, command: Iterable[str]) -> list[str]:
    """Return all that may be a path in a command, the options and the variables, but no common tool."""
    words = list(command)
    words += shebang(Path(words[0]))[:1] if words else []
    variables = [value for name, value in entrant.env.items() if not _SYSTEM_VARIABLE.fullmatch(name)]
    named = path_words([*words, *entrant.options.values(), *variables])
    return [word for word in islice(named, _MOST_LOOKUPS) if not is_interpreter(word)]


def _files_at(path: Path, folder: Path) -> list[Path]:
    """Return the file at a path, or the files of a folder that can belong to one bot, unlike `/tmp`."""
    is_system = f"{path.as_posix()}/".startswith(SYSTEM_FOLDERS)
    if not os.path.isdir(path):
        return [path] if _can_matter(path) and not path.as_posix().startswith(KERNEL_FOLDERS) else []
    general = (folder, Path(os.path.expanduser("~")), Path(tempfile.gettempdir()))
    if is_system or any(other.absolute().is_relative_to(path) for other in general):
        return []
    if is_environment(path):
        return [path]
    names = [name for name, _status in islice(walk(path), limits.BOT_OUTSIDE_FILES + 1)]
    inner = (path / name for name in names if not any(map(is_litter, name.split("/"))))
    return [path] if len(names) > limits.BOT_OUTSIDE_FILES else list(filter(_can_matter, inner))


def _can_matter(path: Path) -> bool:
    """A log holds nothing for a bot to play by, and an empty file is there for it to fill."""
    return os.path.isfile(path) and path.suffix != ".log" and (is_source(path) or path.stat().st_size > 0)


def _named_by_scripts(entrant: Entrant, scripts: list[Path], confined: bool) -> Iterator[Path]:
    """Yield the files that a loose script imports or names beside itself, and so on for those."""
    folder, seen, lookups = Path(entrant.folder or ""), set(scripts), 0
    # The command is read as an import, for the sake of `python -m MODULE` and `java CLASS`.
    waiting = [(folder, f"import {' '.join(word for word in entrant.command[1:] if '/' not in word)}")]
    waiting += [
        (path.parent, code_of(path)) for path in scripts[: limits.BOT_OUTSIDE_FILES] if _is_script(path)
    ]
    for home, text in waiting:
        # `$here/engine` and `$(dirname "$0")/engine` leave a word with a slash in front.
        words = set(re.findall(r"[\w./+-]+", re.sub(r"\$\w+", "", text)))
        words |= {word.lstrip("/") for word in words}
        search_path = (absolute(word, home) for word in sorted(words) if "/" in word.strip("/"))
        starts = {home, folder, *islice(filter(os.path.isdir, search_path), _MOST_SEARCHED_FOLDERS)}
        for line in _IMPORT_LINE.findall(text):
            modules = [word.strip("./").replace(".", "/") for word in re.findall(r"[\w./]+", line)]
            modules += [f"{package}/{module}" for package in modules[1:2] for module in modules]
            words.update(module + ending for module in modules for ending in _MODULE_ENDINGS)
        for path in {absolute(word, start) for word in words for start in starts} - seen:
            if (lookups := lookups + 1) > _MOST_LOOKUPS:
                return
            # A confined script's author must not be able to name a file that keeps changing.
            is_own = is_source(path) and path.is_relative_to(folder)
            is_system = not is_own and path.as_posix().startswith(SYSTEM_FOLDERS)
            if (is_own or not confined) and not is_system and _can_matter(path):
                seen.add(path)
                waiting += [(path.parent, code_of(path))] if _is_script(path) else []
                yield path


def is_code(path: Path) -> bool:
    """Return whether a file is source code or a program, and so cannot be notes that a bot keeps."""
    return is_source(path) or path.suffix == ".class" or starts_like_program(first_bytes(path))


def _is_script(path: Path) -> bool:
    return is_code(path) and is_text(path)


def _name_of(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.as_posix()


def _digest(path: Path) -> str:
    """Return the start of a file's SHA-256, or what stands for it."""
    try:
        if path.is_dir():
            return packages_digest(path) if is_environment(path) else _size_and_time(path)
        if not path.is_file():
            return MISSING
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return "unreadable"


def _size_and_time(path: Path) -> str:
    if os.path.isdir(path):
        inner = (item for item in walk(path) if not any(map(is_litter, item[0].split("/"))))
        dates = [status.st_mtime_ns for name, status in inner if os.path.isfile(path / name)]
        return f"{len(dates)}@{max(dates, default=0)}"
    try:
        status = path.stat()
    except OSError:
        return MISSING
    return f"{status.st_size}@{status.st_mtime_ns}"
