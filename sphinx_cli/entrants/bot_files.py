"""Lists the files that make up a bot: those in its folder, behind its links, and those that it names.

A file is known by its path from the bot's folder, with forward slashes. One that the bot names by an absolute
path, outside its folder, is known by that path.

A confined bot decides what its folder links to and what its scripts name. Such a file could be one that
changes all the time, and would stop the run. So for a confined bot only its own files count, which it
cannot write to, and those that the organiser named.
"""

import os
import re
import stat
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Final

from sphinx_cli import limits
from sphinx_cli.entrants.bot_folder import entries_in, read_stamp
from sphinx_cli.entrants.file_kinds import is_source, shebang
from sphinx_cli.entrants.programs import absolute
from sphinx_cli.entrants.references import named_files
from sphinx_cli.entrants.resolve import BrokenBot, is_installed, main_file
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, find_bot_file, read_bot_file
from sphinx_cli.records.folder import GAMES_FILE, RUN_FILE
from sphinx_cli.records.run import Entrant
from sphinx_cli.text import is_utf8

# These may be upgraded between two sessions of a run without making a bot another bot.
_INTERPRETER: Final = re.compile(
    r"(python|pypy|py|node|deno|bun|java|(ba|da|z|k)?sh|perl|ruby|lua|php|dotnet|env|sphinx)[\d.]*(\.exe)?",
    re.I,
)
_KERNEL_FOLDERS: Final = ("/proc/", "/sys/", "/dev/")
_SYSTEM_FOLDERS: Final = (*_KERNEL_FOLDERS, "/etc/", "/usr/", "/bin/", "/lib/", "/var/log/")
_SYSTEM_VARIABLE: Final = re.compile(r"PATH|.*(HOME|TMP|TEMP|CACHE).*", re.I)
_MOST_SCRIPTS: Final = 200  # of one folder, that are searched for the names of files outside it
_MOST_FOLDERS: Final = 16  # that are searched for such names, and that links lead to
_MOST_WORDS: Final = 2000


def files_of(entrant: Entrant, confined: bool) -> list[str]:
    """Return the names of a bot's files, without what it builds or says that it writes. Raises BrokenBot."""
    if entrant.folder is None:
        return []
    inside = files_in_folder(entrant, confined)
    names = dict.fromkeys([*inside, *outside_files(entrant, confined, inside)])
    return _without_outputs(entrant, names, confined)


def files_in_folder(entrant: Entrant, confined: bool) -> list[str]:
    """Return the names of the files in a folder bot's folder, and of its links to files."""
    if entrant.kind != "folder":
        return []
    folder = Path(entrant.folder or "")
    return [
        name
        for name, status in entries_in(folder, entrant.name).items()
        if stat.S_ISREG(status.st_mode)
        or (os.path.isfile(folder / name) and (not confined or _lies_in(folder / name, folder)))
    ]


def outside_files(entrant: Entrant, confined: bool, inside: Sequence[str]) -> list[str]:
    """Return the names of the files that a bot uses beyond `inside`, the files of its own folder."""
    folder, known = Path(entrant.folder or ""), set(inside)
    # The organiser wrote the words of a command bot. Those of a folder bot are its author's.
    trusts_words = not confined or entrant.kind == "command"
    words = [*entrant.readable, *_programs(entrant, trusts_words)]
    words += islice(_words(entrant), _MOST_WORDS) if trusts_words else []
    found: dict[Path, bool] = {}  # whether it is named by an absolute path
    search_folders = [folder]
    for word in dict.fromkeys(words):
        path = absolute(word, folder)
        if os.path.isdir(path) and _is_particular(path, folder):
            search_folders.append(path)
            found |= dict.fromkeys(_tree(path, entrant.name), Path(word).is_absolute())
        elif os.path.isfile(path) and not str(path).startswith(_KERNEL_FOLDERS):
            found[path] = Path(word).is_absolute()
    if entrant.kind == "folder":
        found |= dict.fromkeys(_behind_folder_links(folder, entrant.name, confined), False)
    if trusts_words:
        own = (folder / name for name in inside if is_source(Path(name)) or "/" not in name)
        scripts = [*islice(own, _MOST_SCRIPTS), *islice(found, _MOST_SCRIPTS)]
        wanted = partial(
            _may_be_named, home=(main_file(entrant) or folder / BOT_FILE).parent, confined=confined
        )
        found = named_files(scripts, search_folders[:_MOST_FOLDERS], wanted) | found
    names = (_name_of(path, folder, is_absolute) for path, is_absolute in found.items())
    return [name for name in names if name not in known and not _is_in_run_folder(folder / name)]


def build_outputs(entrant: Entrant) -> frozenset[str]:
    """Return the names of the files and folders that the bot's builds have made."""
    return read_stamp(Path(entrant.folder or "")).outputs if entrant.build else frozenset()


def new_sources(entrant: Entrant, known: Iterable[str]) -> list[str]:
    """Return the source files in a folder bot's folder that are not `known`, and not made by the bot."""
    folder, old = Path(entrant.folder or ""), set(known)
    try:
        entries = entries_in(folder, entrant.name) if entrant.kind == "folder" else {}
    except BrokenBot:
        return []  # the folder has gone, which its known files show
    added = [name for name, status in entries.items() if name not in old and stat.S_ISREG(status.st_mode)]
    sources = [name for name in added if is_source(Path(name)) and not Path(name).name.startswith(".")]
    return _without_outputs(entrant, sources, confined=False) if sources else []


def is_code(entrant: Entrant, name: str) -> bool:
    """Return whether a file is surely part of the program, and so cannot be notes that the bot keeps."""
    folder = Path(entrant.folder or "")
    path = absolute(name, folder)
    started = entrant.command[: 2 if is_interpreter(entrant.command[0]) else 1]
    is_started = any(path == absolute(word, folder) for word in started)
    return is_started or is_source(path) or name.lower() == BOT_FILE or bool(shebang(path))


def is_interpreter(program: str) -> bool:
    """Return whether a program is a common language's interpreter or runtime."""
    return bool(_INTERPRETER.fullmatch(Path(program).name)) and (
        is_installed(Path(program)) or Path(program).parent.name in ("bin", "Scripts")
    )


def _programs(entrant: Entrant, trusts_words: bool) -> list[str]:
    """The bot's program, the one that its `#!` line names, and its build script, but no common tool."""
    program = entrant.command[0]
    builders = [word for word in entrant.build[:1] if not is_installed(Path(word))]
    programs = [program, *shebang(Path(program))[:1], *builders]
    return [
        word for word in programs if not is_interpreter(word) and (trusts_words or is_installed(Path(word)))
    ]


def _may_be_named(path: Path, home: Path, confined: bool) -> bool:
    """Whether a file that a script in `home` names counts as part of the bot."""
    if confined:
        return is_source(path) and _lies_in(path, home)
    return path.is_relative_to(home) or not str(path).startswith(_SYSTEM_FOLDERS)


def _words(entrant: Entrant) -> Iterator[str]:
    """All that may be a path in the bot's arguments, options and variables."""
    variables = [value for name, value in entrant.env.items() if not _SYSTEM_VARIABLE.fullmatch(name)]
    for text in (*entrant.command[1:], *entrant.build[1:], *entrant.options.values(), *variables):
        # Also the parts of `--weights=FILE`, `-IFOLDER`, a search path and a line for `sh -c`.
        parts = re.split(rf"[\s=,{os.pathsep}]+", re.sub(r"^-[IL]", "", text))
        yield from (word for word in (text, *parts) if word and not is_interpreter(word))
        if re.fullmatch(r"\w[\w.]*", text):  # the argument of `python -m`, or a Java class
            yield from (text.replace(".", "/") + suffix for suffix in (".py", ".class"))


def _is_particular(path: Path, folder: Path) -> bool:
    """Whether a folder can belong to one bot, unlike the working folder, the home folder or `/tmp`."""
    general = (folder, Path(os.path.expanduser("~")), Path(tempfile.gettempdir()))
    return not any(other.is_relative_to(path) for other in general) and not f"{path}/".startswith(
        _SYSTEM_FOLDERS
    )


def _tree(folder: Path, owner: str) -> list[Path]:
    with suppress(BrokenBot):  # the bot cannot read it either, or it is too large to be one bot's
        files = filter(os.path.isfile, (folder / name for name in entries_in(folder, owner)))
        return list(islice(files, limits.BOT_OUTSIDE_FILES))
    return []


def _behind_folder_links(folder: Path, owner: str, confined: bool) -> Iterator[Path]:
    """A link to a folder of the bot's own counts too, as it can be pointed at another version."""
    links = (
        folder / name for name, status in entries_in(folder, owner).items() if stat.S_ISLNK(status.st_mode)
    )
    for link in islice(filter(os.path.isdir, links), _MOST_FOLDERS):
        is_own = _lies_in(link, folder)
        real, real_folder = Path(os.path.realpath(link)), Path(os.path.realpath(folder))
        if real != real_folder and (is_own or (not confined and _is_particular(real, real_folder))):
            yield from (path for path in _tree(link, owner) if not confined or _lies_in(path, folder))


def _without_outputs(entrant: Entrant, names: Iterable[str], confined: bool) -> list[str]:
    folder, built, patterns = Path(entrant.folder or ""), build_outputs(entrant), _declared_writes(entrant)
    streams = []  # a run's own output may be redirected into a bot's folder
    for descriptor in (1, 2):
        with suppress(OSError):
            streams.append(os.fstat(descriptor))

    def counts(name: str) -> bool:
        if name in built or not is_utf8(name) or any(fnmatchcase(name, item) for item in patterns):
            return False
        try:
            status = (folder / name).stat()
        except OSError:
            return False
        # An empty file holds nothing for a bot to play by, and is most likely there for it to fill.
        is_blank = status.st_size == 0 and not confined and not is_source(Path(name))
        return not is_blank and not any(os.path.samestat(status, stream) for stream in streams)

    return list(filter(counts, names))


def _declared_writes(entrant: Entrant) -> list[str]:
    """The patterns under `writes` in its `bot.toml`. One that names a folder covers all that is in it."""
    with suppress(InputError):
        if entrant.kind == "folder" and (path := find_bot_file(Path(entrant.folder or ""))):
            patterns = [Path(item.replace("\\", "/")).as_posix() for item in read_bot_file(path).writes]
            return [*patterns, *(f"{item}/*" for item in patterns)]
    return []


def _name_of(path: Path, folder: Path, is_absolute: bool) -> str:
    if path.is_relative_to(folder):
        return path.relative_to(folder).as_posix()
    if is_absolute or path.anchor != folder.anchor:
        return path.as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()


def _lies_in(path: Path, folder: Path) -> bool:
    real = Path(os.path.realpath(path))
    return real.is_relative_to(os.path.realpath(folder)) and not _is_in_run_folder(real)


def _is_in_run_folder(path: Path) -> bool:
    return all(os.path.isfile(path.parent / name) for name in (RUN_FILE, GAMES_FILE))
