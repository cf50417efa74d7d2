"""Takes a copy of a folder bot, and lays the copy out as a folder that the bot can be built and played in.

An `Entrant` always describes the author's folder, and names its copy by a digest. `Workspace` turns that into
a real folder in the store, which all runs of the same files share, so that a bot is built only once. After
the build, the workspace is sealed: the size and date of each file are noted. Whatever differs from the seal
was written by the bot. It is reported after the run and undone before the next, so that every run of a
version starts from the same files. Only what `bot.toml` lists under `writes` is linked to the author's
folder.
"""

import os
import platform
import posixpath
import re
import shutil
import stat
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Final, Self

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.disk import locked
from sphinx_cli.entrants.commands import resolve_command
from sphinx_cli.entrants.contents import (
    Contents,
    Entry,
    code_of,
    is_code_or_build_file,
    is_litter,
    matches,
    site_folders,
)
from sphinx_cli.entrants.programs import BrokenBot, absolute
from sphinx_cli.entrants.store import FOR_EVER, Listing, Store, is_folder, read_json, remove, walk, write_json
from sphinx_cli.entrants.watch import files_in_place
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, BotFile, read_bot_file
from sphinx_cli.names import listed
from sphinx_cli.process import system
from sphinx_cli.records.run import Copy, Entrant, Run
from sphinx_cli.text import printable

# A larger file is a read-only link to the stored one. A smaller one is copied, so the bot may write to it.
_SHARED_BYTES: Final = 256 * limits.KIB


def with_copy(entrant: Entrant, confined: bool, store: Path | None = None) -> Entrant:
    """Return a folder bot with a copy of its folder as that is now, and any other bot as it is.

    A bot that already names a copy keeps it. `store` is by default the user's own. Raises BrokenBot.
    """
    if entrant.kind != "folder" or (entrant.copy and not entrant.copy.is_past):
        return entrant
    folder, copy = Path(entrant.folder or ""), entrant.copy
    try:
        if copy is None:
            kept_in = Store(store)
            digest = kept_in.add(Contents(folder, confined, entrant.readable))
            copy = Copy(digest=digest, store=str(kept_in.root) if store else None)
        listing = listing_of(copy)
        bot = bot_file_of(copy, listing)
    except InputError as error:
        raise BrokenBot(entrant.name, str(error)) from None

    def findable(value: str) -> str:
        """A flag may name a file that the copy lacks, such as `--option bot.Book=../other.txt`."""
        name = posixpath.normpath(value)
        is_copied = name in listing or any(other.startswith(f"{name}/") for other in listing)
        is_outside = name.startswith("../") and os.path.exists(folder / name)
        return str(absolute(name, folder.resolve())) if is_outside and not is_copied else value

    options = {name: findable(value) for name, value in entrant.options.items()}
    env = {name: findable(value) for name, value in entrant.env.items()}
    entrant = evolve(entrant, copy=copy, options=options, env=env)
    in_place = _paths_in_place(folder, Store(copy.store), listing, bot)
    return evolve(entrant, files=entrant.files or files_in_place(entrant, confined, in_place, bot))


def _paths_in_place(folder: Path, store: Store, listing: Listing, bot: BotFile) -> Iterator[str]:
    """Yield what no copy replaces: environments, and absolute paths in `reads` or into the bot's folder."""
    yield from (item for item in bot.reads if Path(item).is_absolute())
    own_path = re.compile(re.escape(f"{folder.resolve().as_posix()}/") + r"[\w./+-]+")
    for name, entry in listing.items():
        if _is_environment(entry) and entry.value:
            yield str(folder / name)
        elif entry.is_file and is_code_or_build_file(name):
            yield from own_path.findall(code_of(store.file_path(entry)))


def with_copies(run: Run) -> Run:
    """Return the run with a copy of each folder bot. One that cannot be copied fails at its start."""
    bots = list(run.bots)
    for index, bot in enumerate(bots):
        with suppress(BrokenBot):
            bots[index] = with_copy(bot, run.settings.sandbox)
    return evolve(run, bots=tuple(bots))


def listing_of(copy: Copy) -> Listing:
    """Return what a copy holds. Raises InputError if it has gone."""
    if (listing := Store(copy.store).listing(copy.digest)) is None:
        raise InputError(_missing(copy))
    return listing


def differing_files(first: Listing, second: Listing) -> list[str]:
    """Return the names that two copies do not hold alike."""
    described = [{(name, entry.kind, entry.value) for name, entry in one.items()} for one in (first, second)]
    return sorted({name for name, _kind, _value in described[0] ^ described[1]})


def bot_file_of(copy: Copy, listing: Listing) -> BotFile:
    """Return the `bot.toml` of a copy. Raises InputError if it has gone."""
    store, entry = Store(copy.store), next(item for name, item in listing.items() if name.lower() == BOT_FILE)
    if entry.kind == "link":
        entry = listing.get(entry.value, entry)
    if not store.has_file(entry):
        raise InputError(_missing(copy))
    return read_bot_file(store.file_path(entry))


def lay_out(store: Store, listing: Listing, folder: Path, shared: Container[str] = ()) -> None:
    """Write a copy's files and links to `folder`. Large `shared` files are links to the stored ones."""
    # Links come last, so that nothing is written through one.
    for name, entry in sorted(listing.items(), key=lambda item: item[1].kind == "link"):
        path = Path(os.path.normpath(folder / name))
        path.parent.mkdir(parents=True, exist_ok=True)
        if entry.kind == "folder":
            path.mkdir(exist_ok=True)
        elif entry.kind == "link" and not os.path.lexists(path):
            path.symlink_to(entry.value)
        elif entry.is_file and not (name in shared and _share(store, name, entry, path)):
            shutil.copyfile(store.file_path(entry), path)
            path.chmod(0o755 if entry.kind == "program" else 0o644)
            os.utime(path, ns=(entry.modified_ns, entry.modified_ns))


def _share(store: Store, name: str, entry: Entry, path: Path) -> bool:
    """Make `path` another name of the stored file, if that is worth it and the file system allows it."""
    if entry.size < _SHARED_BYTES and "node_modules/" not in name:
        return False
    draft = store.root / "files" / f".{os.urandom(8).hex()}.part"
    try:
        draft.hardlink_to(store.file_path(entry))
        draft.replace(path)
    except OSError:
        remove(draft)
        return False
    return True


class Workspace:
    """The folder in which one copy is built and played. Its methods raise InputError."""

    def __init__(self, entrant: Entrant, confined: bool) -> None:
        assert entrant.copy
        self.name = entrant.name
        self._entrant, self._copy, self._confined = entrant, entrant.copy, confined
        self.store = Store(entrant.copy.store)
        self.origin = Path(os.path.realpath(entrant.folder or ""))
        # All that a build may depend on, beside the copy's own files.
        variant = [str(self.origin), confined, platform.system(), platform.machine()]
        variant += [sorted(entrant.env.items()), sorted(entrant.files.items())] if entrant.build else []
        name = f"{entrant.copy.digest}-{sha256(ascii(variant).encode()).hexdigest()[:8]}"
        self.root = self.store.root / "built" / name
        self._top, self._seal_path = self.root / "in", self.root / "seal.json"

    @cached_property
    def folder(self) -> Path:
        """The bot's working directory. It lies as deep as its `../` paths need, under the same names."""
        depth = max((name.count("../") for name in (*self._listing, *self._writes)), default=0)
        parts = ["_"] * (depth + 1) + list(self.origin.parts[1:])
        return self._top.joinpath(*parts[-depth - 1 :])

    @cached_property
    def _listing(self) -> Listing:
        return listing_of(self._copy)

    @cached_property
    def _bot(self) -> BotFile:
        return bot_file_of(self._copy, self._listing)

    @cached_property
    def _writes(self) -> list[str]:
        return [] if self._confined else [item for item in self._bot.writes if not Path(item).is_absolute()]

    def placed(self) -> Entrant:
        """Return the bot as it is started: with its folder, commands and variables in the workspace."""
        entrant = self._entrant
        env = {name: self._in_copy(value) for name, value in entrant.env.items()}
        if search_path := [] if self._confined else self._python_path(env):
            env["PYTHONPATH"] = os.pathsep.join(search_path)

        def resolved(words: Sequence[str], before: Sequence[str], build: Sequence[str]) -> tuple[str, ...]:
            command = resolve_command([self._in_copy(word) for word in words], self.folder, env, build)
            # A resumed run keeps its interpreter, even if PATH now leads to another.
            is_same_tool = before and command and Path(before[0]).name == Path(command[0]).name
            if is_same_tool and not Path(command[0]).is_relative_to(self._top) and os.path.isfile(before[0]):
                return (before[0], *command[1:])
            return command

        return evolve(
            entrant,
            folder=str(self.folder),
            command=resolved(self._bot.run, entrant.command, self._bot.build),
            build=resolved(self._bot.build, entrant.build, ()),
            env=env,
            readable=(*entrant.readable, *([str(self._top)] if self.folder.parent != self._top else [])),
        )

    def to_origin(self, text: str) -> str:
        """Return a message with the author's own paths. A past version's lines are right only in its copy."""
        if self._copy.is_past:
            return text
        depth = len(self.folder.relative_to(self._top).parts)
        top = self.origin.parents[min(depth, len(self.origin.parents)) - 1]
        for ours in {os.path.realpath(self._top), str(self._top)}:
            text = text.replace(ours + os.sep, os.path.join(top, ""))  # noqa: PTH118
        return text

    def make(self, build: Callable[[Entrant], str]) -> str | None:
        """Lay the copy out and build it, unless that was done before. Then return what that build printed.

        `build` is given the bot as it is placed here. It returns the build's output, or raises.
        """
        with self._locked():
            if seal := read_json(self._seal_path):
                return str(seal["log"])
            if not self.store.has_copy(self._copy.digest):
                raise InputError(_missing(self._copy))
            remove(self._top)
            # A build may write into any file, so it gets none that is shared.
            unwritten = {name for name in self._listing if not matches(name, self._writes)}
            lay_out(self.store, self._listing, self.folder, () if self._bot.build else unwritten)
            for name in (name for name, entry in self._listing.items() if _is_environment(entry)):
                if os.path.isdir(self.origin / name):
                    system.link_folder(self.folder / name, self.origin / name)
            self._link_writes()
            log = ""
            if self._bot.build:
                before = self._state()
                log = build(self.placed())
                for name, _signature in before.items() & self._state().items():
                    if (entry := self._listing.get(name)) and entry.is_file:
                        _share(self.store, name, entry, self.folder / name)
            write_json(self._seal_path, {"log": log, "files": self._state()}, durable=False)
        return None

    def written(self) -> list[str]:
        """Return the files that the bot has made, changed or removed, and that are not under `writes`."""
        if (sealed := read_json(self._seal_path).get("files")) is None:
            return []
        now = self._state()
        return sorted(name for name in now.keys() | sealed.keys() if now.get(name) != sealed.get(name))

    def enter(self, user: str) -> None:
        """Note a new user. The first undoes what earlier runs wrote here."""
        with self._locked():
            if not _has_users(self.root) and (sealed := read_json(self._seal_path).get("files")):
                self._return_writes()
                if sealed.keys() & (written := self.written()):
                    self._seal_path.unlink()
                else:
                    for name in written:
                        remove(self.folder / name)
                    self._link_writes()
            (self.root / f"{user}.user").touch()

    def leave(self, user: str) -> None:
        """Forget a user. The last takes to the author's folder what the bot has made under `writes`."""
        with self._locked():
            (self.root / f"{user}.user").unlink(missing_ok=True)
            if self._writes and not _has_users(self.root):
                self._return_writes()

    def needs_origin(self) -> bool:
        """Return whether the bot writes to the author's folder as it plays."""
        return bool(self._writes)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with locked(self.store.folder(f"built/{self.root.name}"), "another command", FOR_EVER):
            try:
                yield
            except OSError as error:
                raise self.store.write_error(error) from None

    def _entries(self) -> Iterator[tuple[str, os.stat_result]]:
        """Yield all that is in the workspace, by path from the bot's folder."""
        inner = self.folder.relative_to(self._top).as_posix()
        for name, status in walk(self._top):
            if name.startswith(f"{inner}/"):
                yield name[len(inner) + 1 :], status
            elif not f"{inner}/".startswith(f"{name}/"):
                yield posixpath.relpath(f"/{name}", f"/{inner}"), status

    def _state(self) -> dict[str, str]:
        return {
            name: f"{status.st_size}@{status.st_mtime_ns}" if stat.S_ISREG(status.st_mode) else "other"
            for name, status in self._entries()
            if not matches(name, self._writes)
            and not any(item.startswith(f"{name}/") for item in self._writes)
            and not any(map(is_litter, name.split("/")))
        }

    def _link_writes(self) -> None:
        """Link to each path under `writes`. Where that cannot be done, `_return_writes` makes up for it."""
        if not self._writes or not self.origin.is_dir():
            for name, _status in self._entries() if self._writes else ():
                if matches(name, self._writes) and not (self.folder / name).exists():
                    remove(self.folder / name)
            return
        names = [item for item in self._writes if not re.search(r"[*?[]", item)]
        if len(names) < len(self._writes):
            names += [name for name, _status in walk(self.origin) if matches(name, self._writes)]
        for name in names:
            ours, theirs = self.folder / name, self.origin / name
            # A link to a missing file makes the file when it is opened, but one to a missing folder cannot.
            if os.path.lexists(ours) or not (theirs.exists() or (theirs.suffix and theirs.parent.is_dir())):
                continue
            ours.parent.mkdir(parents=True, exist_ok=True)
            with suppress(OSError):  # Windows lets few users make links
                (system.link_folder if theirs.is_dir() else Path.symlink_to)(ours, theirs)
            if theirs.exists() and not (ours.exists() and ours.samefile(theirs)):
                if theirs.is_dir():
                    shutil.copytree(theirs, ours, dirs_exist_ok=True)
                else:
                    shutil.copy2(theirs, ours)

    def _return_writes(self) -> None:
        """Move to the author's folder the files that no link led there, such as one saved by renaming."""
        if not self._writes or not self.origin.is_dir():
            return
        made = [(name, status) for name, status in self._entries() if matches(name, self._writes)]
        for name, status in made:
            theirs = self.origin / name
            if is_folder(status):
                theirs.mkdir(parents=True, exist_ok=True)
            elif stat.S_ISREG(status.st_mode) and not (
                theirs.exists() and theirs.stat().st_mtime_ns > status.st_mtime_ns
            ):
                theirs.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(self.folder / name, theirs)
        for name, _status in reversed(made):
            remove(self.folder / name)

    def _in_copy(self, text: str) -> str:
        """Return `text` with each absolute path into the author's folder changed to lead into the copy."""
        spellings = "|".join(re.escape(path) for path in {str(self.origin), self._entrant.folder or ""})
        return re.sub(rf"(?:{spellings})(?![^/\\\s:;,])", lambda _found: str(self.folder), text)

    def _python_path(self, env: dict[str, str]) -> list[str]:
        """Return a PYTHONPATH, if Python would otherwise import from the author's folder.

        It would after `pip install -e`, which leaves that folder's path in the environment.
        """
        given = env.get("PYTHONPATH", os.environ.get("PYTHONPATH", ""))
        environments = [self.origin / name for name, entry in self._listing.items() if _is_environment(entry)]
        own = re.compile(re.escape(str(self.origin)) + r"""(?![^/\\\s'"])[^'"\r\n]*""")
        found: list[str] = []
        for site in (site for path in environments for site in site_folders(path)):
            for file in (*site.glob("*.pth"), *site.glob("__editable__*.py")):
                paths = own.findall(file.read_text(encoding="utf-8", errors="replace"))
                found += paths if file.suffix == ".pth" else [str(Path(path).parent) for path in paths]
        if not found and not own.search(given):
            return []
        return [self._in_copy(path) for path in dict.fromkeys([given, *found]) if path]


class Workspaces:
    """A context manager for the workspaces that one launcher or one run uses. None is pruned meanwhile."""

    def __init__(self, confined: bool) -> None:
        self._confined = confined
        self._user = os.urandom(8).hex()
        self._stores: set[Path] = set()
        self._entered: dict[Path, Workspace] = {}
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        """Leave every workspace."""
        self._resources.close()
        self._stores, self._entered = set(), {}

    def of(self, entrant: Entrant) -> Workspace:
        """Return the workspace of a bot that has a copy. Raises BrokenBot."""
        workspace = Workspace(entrant, self._confined)
        try:
            if workspace.store.root not in self._stores:
                own = workspace.store.folder(f"users/{self._user}")
                self._resources.callback(shutil.rmtree, own, ignore_errors=True)
                self._resources.enter_context(locked(own, "another command", FOR_EVER))
                self._stores.add(workspace.store.root)
            if workspace.root not in self._entered:
                workspace.enter(self._user)
                self._entered[workspace.root] = workspace
                self._resources.callback(workspace.leave, self._user)
        except InputError as error:
            raise BrokenBot(entrant.name, str(error)) from None
        return workspace

    def warnings(self) -> Iterator[str]:
        """Yield a warning for each bot that wrote into its copy."""
        for workspace in self._entered.values() if not self._confined else ():
            written = workspace.written()
            if outermost := [name for name in written if posixpath.dirname(name) not in written]:
                patterns = ", ".join(f'"{name}"' for name in outermost[:3])
                yield printable(
                    f"{workspace.name} wrote {listed(outermost)} into its copy, {workspace.folder}, "
                    "and the next run starts without those changes. To keep them in your own folder, "
                    f"add to its {BOT_FILE}: writes = [{patterns}]"
                )


def copies_in_use(store: Store) -> set[str]:
    """Return the digests of the copies that running processes play from."""
    return {path.name.partition("-")[0] for path in store.root.glob("built/*") if _has_users(path)}


def keep_only(store: Store, digests: Collection[str]) -> None:
    """Delete the workspaces and the files that none of these copies needs. Hold the store's lock."""
    for path in store.root.glob("built/*"):
        if path.name.partition("-")[0] not in digests:
            remove(path)
    listings = [store.listing(digest) or {} for digest in digests]
    files = {store.file_path(entry).name for listing in listings for entry in listing.values()}
    for path in store.root.glob("files/*"):
        if path.name not in files and not path.name.startswith("."):
            remove(path)


def _has_users(root: Path) -> bool:
    """Return whether a running process uses the workspace at `root`. Marks of dead ones are removed."""
    for mark in root.glob("*.user"):
        folder = root.parent.parent / "users" / mark.stem
        try:
            with locked(folder, "its user") if folder.is_dir() else ExitStack():
                mark.unlink(missing_ok=True)
        except InputError:
            return True
        shutil.rmtree(folder, ignore_errors=True)
    return False


def _is_environment(entry: Entry) -> bool:
    return entry.kind == "environment"


def _missing(copy: Copy) -> str:
    which = f"Its version {copy.version}" if copy.version else "Its copy"
    return printable(f"{which} was pruned from {Store(copy.store).root}, or is damaged there.")
