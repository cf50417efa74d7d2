"""What a copy of a bot's folder holds. docs/versions.md gives these rules as a table.

A file is known by its path from the bot's folder, with forward slashes. That path may begin with `../`.

A confined bot's author decides what its folder links to and what its files name, and must not be handed a
secret that way. So its copy takes nothing from outside its folder. For a path that the organiser made
`readable` it holds a link, and the sandbox decides what that leads to.
"""

import os
import posixpath
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Final, Literal, NamedTuple

from sphinx_cli import limits
from sphinx_cli.entrants.file_kinds import COMPILED_SUFFIXES, first_bytes, is_source, is_text
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, BotFile, find_bot_file, read_bot_file
from sphinx_cli.files.user_folders import cache_folder, state_folder
from sphinx_cli.text import printable, shorten

KERNEL_FOLDERS: Final = ("/proc/", "/sys/", "/dev/")
SYSTEM_FOLDERS: Final = (*KERNEL_FOLDERS, "/etc/", "/usr/", "/bin/", "/lib/", "/var/log/")

_LITTER: Final = re.compile(
    r"\.(git|hg|svn|idea|vscode|DS_Store|mypy_cache|pytest_cache|ruff_cache|sphinx-build)|__pycache__"
    r"|nohup\.out|\.#.*|#.*#|.*~|\..*\.sw[op]"
)
# Pairs of names that mark the folder of a run, a tuning and a league.
_RESULT_MARKS: Final = (
    {"run.json", "games.jsonl"},
    {"tune.json", "template.json"},
    {"league.json", "entries"},
)
_OBJECT_SUFFIXES: Final = (".o", ".class", ".rlib")
_BUILD_FILES: Final = ("CMakeLists.txt", "Cargo.toml", "go.mod", "package.json", "pom.xml", "build.gradle")
_COMMENT: Final = re.compile(r"(?m)^[ \t]*(#(?![ \t]*include)|//).*")
_LEADS_UP: Final = re.compile(r"(?<![\w.])(?:\.\./)+[\w.+-][\w./+-]*")
_BYTES_READ: Final = 256 * limits.KIB  # of each source file


class Entry(NamedTuple):
    """One thing in a copy. A `program` is a file with the run bit."""

    kind: Literal["file", "program", "link", "folder", "environment"]
    value: str = ""  # a file's SHA-256, where a link leads, or a digest of an environment's packages
    size: int = 0
    modified_ns: int = 0  # kept for the sake of `make`; no part of the copy's identity

    @property
    def is_file(self) -> bool:
        """Whether it has content in the store."""
        return self.kind in ("file", "program")


def is_litter(name: str) -> bool:
    """Return whether a file or folder of this name belongs to an editor, a cache or version control."""
    return bool(_LITTER.fullmatch(name))


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Return whether a pattern under `writes` or `ignore` covers this path, or a folder that holds it."""
    return any(fnmatchcase(name, item) or fnmatchcase(name, f"{item}/*") for item in patterns)


def path_words(texts: Iterable[str]) -> Iterator[str]:
    """Yield all that may be a path: each text, and the parts of `--net=FILE`, `-IDIR` or a search path."""
    for text in texts:
        parts = (re.sub(r"^-[IL]", "", part) for part in re.split(rf"[\s=,{os.pathsep}]+", text))
        yield from filter(None, dict.fromkeys([text, *parts]))


def code_of(path: Path) -> str:
    """Return the start of a source file, without the lines that are comments."""
    return _COMMENT.sub("", first_bytes(path, _BYTES_READ).decode(errors="replace"))


def is_environment(path: Path) -> bool:
    """Return whether this is a Python environment, of venv or of conda."""
    return os.path.isfile(path / "pyvenv.cfg") or os.path.isdir(path / "conda-meta")


def site_folders(environment: Path) -> list[Path]:
    """Return the folders that hold an environment's packages."""
    return [*environment.glob("lib/python*/site-packages"), *environment.glob("Lib/site-packages")]


def packages_digest(environment: Path) -> str:
    """Return a digest of the names and versions of the packages in a Python environment."""
    names = sorted(path.name for site in site_folders(environment) for path in site.glob("*.*-info"))
    return sha256(ascii(names).encode()).hexdigest()[:16]


class Contents:
    """The things that belong in a copy of a bot's folder, as that is now. Raises InputError."""

    def __init__(self, folder: Path, confined: bool = False, readable: Sequence[str] = ()) -> None:
        self.folder = Path(os.path.realpath(folder))
        self.files: dict[str, os.stat_result] = {}
        self.others: dict[str, Entry] = {}  # links, empty folders and environments
        self._confined, self._readable = confined, [os.path.realpath(path) for path in readable]
        self._own_folders = {os.path.realpath(path) for path in (state_folder(), cache_folder())}
        self._streams = list(_redirected_output())
        self._seen: set[str] = set()
        self._bytes = 0
        try:
            self._gather()
        except OSError as error:
            raise InputError(
                printable(f"{shorten(str(error.filename), 200)} cannot be read: {error.strerror}.")
                + " Fix that, or list it under `ignore` in bot.toml."
            ) from None

    def _gather(self) -> None:
        if (bot_file := find_bot_file(self.folder)) is None:
            raise InputError(printable(f"{self.folder} is missing, or has no {BOT_FILE}."))
        self._bot = bot = read_bot_file(bot_file)
        # A confined bot cannot write, so it is given these files to read.
        self._left_out = [*bot.ignore, *([] if self._confined else bot.writes)]
        self._add(".")
        self._drop_build_outputs(bot)
        self._add(bot_file.name, is_named=True)
        words = [*path_words([*bot.run, *bot.build, *bot.options.values(), *bot.env.values()])]
        for word in words:
            name = posixpath.normpath(word.replace("\\", "/"))
            if name.startswith("../") or not bot.build:
                self._add_named(name)
        for item in bot.reads:
            if not os.path.lexists(self.folder / item):
                raise InputError(printable(f"{bot_file}: reads: {item} does not exist. Check the path."))
            if not Path(item).is_absolute() and self._may_take(item):
                self._add(self._name_of(item), is_named=True)
        named = " ".join([*words, *self._read_sources()]).replace("\\", "/")
        for name, entry in self.others.items():
            if entry.kind == "environment" and f"{posixpath.basename(name)}/" in named:
                self.others[name] = Entry("environment", packages_digest(self.folder / name))

    def _add(self, name: str, is_named: bool = False) -> None:
        """Add a file, or a whole folder. One that `is_named` is added even if a build made it."""
        waiting, resolved = [name], cache(Path.resolve)
        for name in waiting:
            if name in self._seen or (
                name != "." and matches(name, self._left_out) and not _is_bot_file(name)
            ):
                continue
            path = self.folder / name
            if (
                self._confined
                and (name.startswith("../") or path.parent != resolved(path.parent))
                and name != "."
            ):
                self._link_outside(name)
                continue
            try:
                status = path.lstat()
            except FileNotFoundError:
                continue  # an editor's scratch file
            is_link = stat.S_ISLNK(status.st_mode)
            if not stat.S_ISREG(status.st_mode) and name != "." and self._is_shared_environment(path):
                self.others[name] = Entry("environment")
            elif is_link and (link := self._kept_link(name)):
                self.others[name] = link
            elif stat.S_ISDIR((status := path.stat() if is_link else status).st_mode):
                if not is_named and self._is_build_folder(name):
                    continue
                waiting += self._names_in(name)
            elif stat.S_ISREG(status.st_mode):
                self._add_file(name, status)
            self._seen.add(name)
            if len(self._seen) > limits.BOT_FOLDER_FILES:
                raise self._too_large(f"{limits.BOT_FOLDER_FILES:,} files", name)

    def _link_outside(self, name: str) -> None:
        """A path through a link needs no entry. The link's own is enough."""
        if name.startswith("../") and not any(name.startswith(f"{other}/") for other in self.others):
            self.others = {
                other: entry for other, entry in self.others.items() if not other.startswith(f"{name}/")
            }
            self.others[name] = Entry("link", os.path.normpath(self.folder / name))

    def _add_file(self, name: str, status: os.stat_result) -> None:
        if not any(os.path.samestat(status, stream) for stream in self._streams):
            self.files[name] = status
            self._bytes += status.st_size
        if self._bytes > limits.BOT_FOLDER_BYTES:
            raise self._too_large(f"{limits.BOT_FOLDER_BYTES >> 30} GiB", name)

    def _names_in(self, name: str) -> list[str]:
        path = self.folder / name
        inner = {child.name for child in path.iterdir()}
        if name != "." and (str(path) in self._own_folders or any(marks <= inner for marks in _RESULT_MARKS)):
            return []
        if not inner:
            self.others[name] = Entry("folder")
        children = (child for child in sorted(inner) if not is_litter(child))
        return [self._name_of(f"{name}/{child}") for child in children]

    def _name_of(self, path: str) -> str:
        """Return the one spelling of a path, so that `../mybot/x` is `x`."""
        name = posixpath.normpath(path)
        if name.startswith(".."):
            return Path(os.path.relpath(self.folder / name, self.folder)).as_posix()
        return name

    def _kept_link(self, name: str) -> Entry | None:
        """Return the link as the copy has it, or None if the copy takes what it leads to in its place."""
        path = self.folder / name
        real = Path(os.path.realpath(path))
        if real.is_relative_to(self.folder):
            return Entry("link", Path(os.path.relpath(real, os.path.normpath(path.parent))).as_posix())
        if self._confined:
            return Entry("link", str(real if self._may_take(name) else path.readlink()))
        if not real.exists() or _is_of_the_system(real):
            return Entry("link", str(real))
        if any(holder.is_relative_to(real) for holder in (self.folder, path.parent.resolve())):
            raise InputError(
                printable(f"{path} is a link to a folder that holds it, so it cannot be copied. ")
                + "Link to what the bot needs from there, or list the link under `ignore` in bot.toml."
            )
        return None

    def _is_shared_environment(self, path: Path) -> bool:
        """An environment holds its own absolute path, so it is used where it lies. A sandbox hides that."""
        return not self._confined and is_environment(path)

    def _is_build_folder(self, name: str) -> bool:
        path = self.folder / name
        beside = ("Cargo.toml", "pom.xml") if path.name == "target" else ()
        beside = ("build.gradle", "build.gradle.kts") if path.name in ("build", ".gradle") else beside
        marks: list[Path] = [
            path / "CMakeCache.txt",
            path / "CACHEDIR.TAG",
            *(path.with_name(file) for file in beside),
        ]
        return name != "." and (
            any(os.path.isfile(mark) for mark in marks) or (name == "target" and bool(self._bot.build))
        )

    def _drop_build_outputs(self, bot: BotFile) -> None:
        """The copy is built from source, so building by hand makes no new version, and nothing is stale."""
        if not bot.build or not any(name.lower().endswith(COMPILED_SUFFIXES) for name in self.files):
            return
        program = posixpath.normpath(bot.run[0].replace("\\", "/"))
        for name in list(self.files):
            is_program = name in (program, f"{program}.exe") and not is_text(self.folder / name)
            if is_program or name.endswith(_OBJECT_SUFFIXES):
                del self.files[name]
                self._seen.remove(name)
                if inner := posixpath.dirname(name):
                    self.others[inner] = Entry("folder")

    def _add_named(self, name: str) -> None:
        """Add what a relative path names. A folder above the bot's is too much to take unasked."""
        if Path(name).is_absolute() or not os.path.exists(self.folder / name) or not self._may_take(name):
            return
        name = self._name_of(name)
        if self.folder.is_relative_to(os.path.normpath(self.folder / name)):
            return
        for above in reversed(Path(name).parents[:-1]):
            if above.name != ".." and self._is_shared_environment(self.folder / above):
                name = above.as_posix()
                break
            if above.as_posix() in self.others:
                return  # the path leads through a link
        self._add(name, is_named=True)

    def _may_take(self, name: str) -> bool:
        real = Path(os.path.realpath(self.folder / name))
        allowed = [str(self.folder), *self._readable]
        return not self._confined or any(map(real.is_relative_to, allowed))

    def _read_sources(self) -> Iterator[str]:
        """Add what the source files name as `../PATH`, which the copy would lack. Yield the text of each."""
        if self._confined and not self._readable:
            return
        read: set[str] = set()
        while unread := [name for name in self.files if name not in read]:
            read.update(unread)
            for name in filter(is_code_or_build_file, unread):
                yield (text := code_of(self.folder / name))
                for path in set(_LEADS_UP.findall(text)):
                    for start in {".", posixpath.dirname(name) or "."}:
                        outer = self._name_of(f"{start}/{path}")
                        for candidate in (outer, f"{outer}.js") if outer.startswith("../") else ():
                            self._add_named(candidate)

    def _too_large(self, limit: str, name: str) -> InputError:
        return InputError(
            printable(f"{self.folder} passes the limit of {limit} for a bot, at {shorten(name, 200)}. ")
            + "Give the bot a folder of its own, or list what it does not need under `ignore` in bot.toml."
        )


def _is_of_the_system(path: Path) -> bool:
    """An installed program finds its libraries from its own place, so it cannot be copied."""
    return path.as_posix().startswith(SYSTEM_FOLDERS) and not path.is_relative_to("/usr/src")


def _is_bot_file(name: str) -> bool:
    return name.lower() == BOT_FILE


def is_code_or_build_file(name: str) -> bool:
    """Return whether the file of this name in a copy is one whose text may hold paths."""
    path = Path(name)
    is_own = "node_modules" not in path.parts
    return is_own and (is_source(path) or not path.suffix or path.name in _BUILD_FILES)


def _redirected_output() -> Iterator[os.stat_result]:
    """A run's own output may be redirected into a bot's folder."""
    for descriptor in (1, 2):
        with suppress(OSError):
            yield os.fstat(descriptor)
