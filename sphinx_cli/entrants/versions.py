"""The numbered versions of each folder bot, the runs that played them, and what can be pruned.

A folder's files become a version when a run that plays them is stored. So a draft that was only checked, or
that did not build, gets no number, and is never what `@last` means. A revision from git becomes one when it
is named, with the date of its commit. A bot is known by the real path of its folder.
"""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Final, TypeVar

import cattrs
from attrs import Factory, asdict, define, evolve, field

from sphinx_cli.disk import require_free
from sphinx_cli.entrants.contents import Contents
from sphinx_cli.entrants.copies import (
    bot_file_of,
    copies_in_use,
    differing_files,
    keep_only,
    lay_out,
    listing_of,
    with_copies,
)
from sphinx_cli.entrants.git import commit_of, copy_at, date_of
from sphinx_cli.entrants.store import Store, folder_key, read_json, remove, write_json
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import find_bot_file
from sphinx_cli.names import listed
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.run import Copy, Entrant, Run
from sphinx_cli.text import printable, shorten

Stored = TypeVar("Stored")

_DRAFT_SECONDS: Final = 600  # a copy with no number is kept this long, as a run may be about to play it


@define(kw_only=True)
class Version:
    """One distinct copy of a bot."""

    number: int  # from 1
    digest: str
    created: str = field(factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    commit: str | None = None
    uncommitted: bool = False  # whether the folder differed from that commit
    confined: bool = False  # whether it was copied for the sandbox
    options: dict[str, str] = Factory(dict)  # those of its bot.toml
    pruned: bool = False


@define(kw_only=True)
class History:
    """The versions of the bot in one folder, by number."""

    folder: str
    versions: list[Version] = Factory(list)

    @property
    def newest_first(self) -> list[Version]:
        """The versions by date. An old revision from git may have a high number."""
        return sorted(self.versions, key=lambda version: (version.created, version.number), reverse=True)

    def with_digest(self, digest: str | None) -> Version | None:
        """Return the version that is this copy, if one is."""
        return next((version for version in self.versions if version.digest == digest), None)


@define(kw_only=True)
class RunNote:
    """A run, a tuning or a saved game that plays from copies."""

    id: str
    kind: str
    created: str
    path: str
    folders: dict[str, str]  # by the digest of each copy, the folder that it was taken from
    finished: bool = False
    mixed: bool = False  # whether changes were accepted, so that its results belong to no one version

    def opened(self, history: History | None = None) -> RunFolder | None:
        """Return the run, unless it has gone. It may have moved together with the bot of `history`."""
        places = [Path(self.path)]
        for digest, folder in self.folders.items():
            if history and history.with_digest(digest):
                with suppress(ValueError):  # another drive
                    places.append(
                        Path(os.path.normpath(Path(history.folder, os.path.relpath(self.path, folder))))
                    )
        for place in places:
            with suppress(InputError):
                if (found := RunFolder(place)).run.id == self.id:
                    return found
        return None

    @property
    def is_unfinished(self) -> bool:
        """Whether it may yet be resumed. One that is not where it was may only have been moved."""
        found = self.opened()
        return found.finished_games() is None if found else not self.finished


class Archive:
    """The versions and runs that the user's store knows."""

    def __init__(self) -> None:
        self.store = Store()

    def histories(self) -> list[History]:
        """Return the history of every bot."""
        return list(self._read_all("versions", History))

    def runs(self) -> list[RunNote]:
        """Return every run that has played from a copy, the oldest first."""
        return sorted(self._read_all("runs", RunNote), key=lambda note: note.created)

    def history(self, folder: Path, present: str | None = None) -> History:
        """Return a folder's history, which may be empty.

        `present` is the digest of its files. A folder that has moved is recognised by that.
        """
        real = os.path.realpath(folder)
        if (path := self._history_path(real)).exists():
            return _read(path, History)
        moved = next((old for old in self._orphans if old.with_digest(present)), None)
        if moved is None:
            return History(folder=real)
        self._orphans.remove(moved)
        old_path, moved.folder = self._history_path(moved.folder), real
        self.save(moved)
        old_path.unlink(missing_ok=True)
        return moved

    def save(self, item: History | RunNote) -> None:
        """Write a history or a note of a run."""
        path = self._history_path(item.folder) if isinstance(item, History) else self.note_path(item.id)
        self.store.folder(path.parent.name)
        write_json(path, asdict(item))

    def note_path(self, run_id: str) -> Path:
        """Return the file of a run's note."""
        return self.store.root / "runs" / f"{re.sub(r'[^0-9A-Za-z]', '_', run_id)[:64]}.json"

    def present_digest(self, folder: Path, confined: bool = False) -> str | None:
        """Return the digest of the folder's files, or None if the bot has gone."""
        if not (os.path.isdir(folder) and find_bot_file(folder)):
            return None
        return self.store.digest_now(Contents(folder, confined))

    def present_version(self, history: History) -> Version | None:
        """Return the version that the folder holds now, if it holds one."""
        present = self._present_digests(history)
        return next((version for version in reversed(history.versions) if version.digest in present), None)

    def history_now(self, folder: Path) -> History:
        """Return a folder's history, also if the folder has been moved here since its last run."""
        history = self.history(folder)
        return history if history.versions else self.history(folder, self.present_digest(folder))

    def _present_digests(self, history: History) -> set[str | None]:
        """A confined copy follows other rules, so the same files can give two digests."""
        kinds = {version.confined for version in history.versions}
        return {self.present_digest(Path(history.folder), confined) for confined in kinds}

    def find(self, folder: Path, label: str) -> Version:
        """Return the version that a number or `last` means. Raises InputError."""
        history, shown = self.history_now(folder), printable(folder.name)
        if not history.versions:
            raise InputError(
                f"{shown} has no versions yet. Each run that it plays keeps its files as a version. "
                f"For a committed state, write {shown}@git:HEAD."
            )
        if label == "last":
            present = self._present_digests(history)
            found = next((old for old in history.newest_first if old.digest not in present), None)
            problem = f"{shown} has no version that differs from its present files. Change it first."
        else:
            found = next((old for old in history.versions if str(old.number) == label.lstrip("0")), None)
            problem = f"{shown} has no version {shorten(label, 20)}. Its last is {len(history.versions)}."
        if found is None:
            raise InputError(f"{problem} `sphinx versions` lists them.")
        if found.pruned or not self.store.has_copy(found.digest):
            way = f" Its commit is still there: {shown}@git:{found.commit[:12]}" if found.commit else ""
            way = "" if found.uncommitted else way
            raise InputError(f"Version {found.number} of {shown} was pruned, or is damaged.{way}")
        return found

    def restore(self, version: Version, out: Path) -> list[str]:
        """Write a version's files to a free folder. Return those that lay outside the bot's folder."""
        listing = listing_of(Copy(digest=version.digest, version=version.number))
        require_free(out, "--out")
        inside = {name: entry for name, entry in listing.items() if not name.startswith("../")}
        try:
            # With today's date, so that `make` takes no old output for newer than these sources.
            lay_out(self.store, {n: e._replace(modified_ns=time.time_ns()) for n, e in inside.items()}, out)
        except OSError as error:
            raise InputError(
                printable(f"Cannot write to {out}: {error.strerror}. Choose another --out.")
            ) from None
        return sorted(listing.keys() - inside.keys())

    def prune(self, folders: Iterable[str], keep: int, forget_missing: bool) -> tuple[int, list[RunNote]]:
        """Remove the files of all but the newest `keep` versions of these bots, and all their idle builds.

        Return the number of versions removed, and the unfinished runs for whose sake others were kept.
        """
        with self.store.writing():
            unfinished = [note for note in self.runs() if note.is_unfinished]
            for note in [note for note in unfinished if forget_missing and not os.path.exists(note.path)]:
                unfinished.remove(note)
                self.note_path(note.id).unlink()
            needed, removed, spared = (
                copies_in_use(self.store).union(*(note.folders for note in unfinished)),
                0,
                set(),
            )
            for history in (self.history(Path(folder)) for folder in folders):
                for digest in {version.digest for version in history.versions} - needed:
                    for path in self.store.root.glob(f"built/{digest}-*"):
                        remove(path)
                for version in history.newest_first[keep:]:
                    if version.digest in needed:
                        spared.add(version.digest)
                    elif not version.pruned:
                        version.pruned, removed = True, removed + 1
                self.save(history)
            self.sweep(unfinished)
        return removed, [note for note in unfinished if spared & note.folders.keys()]

    def sweep(self, unfinished: Iterable[RunNote]) -> None:
        """Delete whatever no version, unfinished run or running command needs. Hold the store's lock."""
        root = self.store.root
        versions = [version for history in self.histories() for version in history.versions]
        numbered = {version.digest for version in versions}
        needed = {version.digest for version in versions if not version.pruned} | copies_in_use(self.store)
        needed = needed.union(*(note.folders for note in unfinished))
        for path in root.glob("copies/*.json"):
            if path.stem not in numbered and time.time() - path.stat().st_mtime < _DRAFT_SECONDS:
                needed.add(path.stem)
            elif path.stem not in numbered | needed:
                path.unlink()  # a pruned version keeps its list, to show what changed
        keep_only(self.store, needed)

    def has_old_drafts(self) -> bool:
        """Return whether there are copies that never became versions, and that `sweep` would delete."""
        numbered = {version.digest for history in self.histories() for version in history.versions}
        drafts = (path for path in self.store.root.glob("copies/*.json") if path.stem not in numbered)
        return any(time.time() - path.stat().st_mtime > _DRAFT_SECONDS for path in drafts)

    @cached_property
    def _orphans(self) -> list[History]:
        return [history for history in self.histories() if not os.path.exists(history.folder)]

    def _history_path(self, folder: str) -> Path:
        return self.store.root / "versions" / f"{folder_key(Path(folder))}.json"

    def _read_all(self, name: str, shape: type[Stored]) -> Iterator[Stored]:
        return (_read(path, shape) for path in sorted(self.store.root.glob(f"{name}/*.json")))


def _read(path: Path, shape: type[Stored]) -> Stored:
    """A damaged file is not passed over, or the copies that it names would be pruned."""
    try:
        return cattrs.structure(read_json(path), shape)
    except cattrs.BaseValidationError:
        raise InputError(printable(f"{path} is damaged. Restore it from a backup, or delete it.")) from None


def past_copy(folder: Path, label: str, warn: Callable[[str], None]) -> Copy:
    """Return the copy that follows a bot's `@`: a number, `last` or `git:REV`. Raises InputError."""
    archive, folder = Archive(), Path(os.path.realpath(folder))
    if label.startswith("git:"):
        copy = copy_at(folder, label.removeprefix("git:"), warn)
        with archive.store.writing():
            return _numbered(archive, folder, copy, confined=False)
    version = archive.find(folder, label)
    return Copy(digest=version.digest, version=version.number, is_past=True)


def has_versions(folder: Path) -> bool:
    """Return whether the bot in this folder has played a run, even if the folder has gone since."""
    return bool(Archive().history(folder).versions)


def recorded(run: Run, path: Path, is_mixed: bool = False) -> Run:
    """Return the run with a numbered copy of each folder bot. None is pruned until the run in `path` ends."""
    bots = with_copies(run).bots
    own = [bot for bot in bots if bot.copy and not bot.copy.store]
    if not own:
        return run
    archive, numbered, folders = Archive(), {}, {}
    with archive.store.writing():
        for bot in own:
            assert bot.copy
            folder = folders[bot.copy.digest] = os.path.realpath(bot.folder or "")
            numbered[bot.name] = _numbered(archive, Path(folder), bot.copy, run.settings.sandbox)
        note = RunNote(
            id=run.id, kind=run.kind, created=run.created, path=str(path.resolve()), folders=folders
        )
        archive.save(evolve(note, mixed=is_mixed))
        if archive.has_old_drafts():
            archive.sweep(other for other in archive.runs() if other.is_unfinished)
    return evolve(run, bots=tuple(evolve(bot, copy=numbered.get(bot.name, bot.copy)) for bot in bots))


def record_finished(run: Run) -> None:
    """Note that a run has ended, so that its copies may be pruned even after its folder has gone."""
    archive = Archive()
    if (path := archive.note_path(run.id)).exists():
        with archive.store.writing():
            archive.save(evolve(_read(path, RunNote), finished=True))


def describe_versions(bots: Iterable[Entrant]) -> str:
    """Return which version each bot is, and how two versions of one bot differ. It may be empty."""
    numbered = [(bot, bot.copy) for bot in bots if bot.copy and bot.copy.version]
    if not numbered:
        return ""
    text = f"{listed([f'{bot.name} is version {copy.version}' for bot, copy in numbered])}."
    if len(numbered) == 2 and numbered[0][0].folder == numbered[1][0].folder:
        differing = differing_files(*(listing_of(copy) for _bot, copy in numbered))
        text += f" They differ in {listed(differing)}." if differing else " Their files are the same."
    return text


def _numbered(archive: Archive, folder: Path, copy: Copy, confined: bool) -> Copy:
    """Return the copy with its number, after entering it in the folder's history. Hold the store's lock."""
    history = archive.history(folder, copy.digest)
    before, version = asdict(history), history.with_digest(copy.digest)
    if version is None:
        options = bot_file_of(copy, listing_of(copy)).options
        version = Version(number=len(history.versions) + 1, digest=copy.digest, options=options)
        version.confined = confined and not copy.is_past
        if copy.commit:
            version.created = min(version.created, date_of(folder, copy.commit).isoformat())
        history.versions.append(version)
    if version.uncommitted or not version.commit:
        if copy.commit:
            version.commit, version.uncommitted = copy.commit, False
        # A repository's settings can make git run any program, so git is kept away from a confined bot's.
        elif not (confined or copy.version):
            commit, uncommitted = commit_of(folder)
            if not (version.commit and uncommitted):
                version.commit, version.uncommitted = commit, uncommitted
    version.pruned = False
    if asdict(history) != before:
        archive.save(history)
    return evolve(copy, version=version.number)
