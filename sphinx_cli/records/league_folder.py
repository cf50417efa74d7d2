"""Reading a league's folder, open or published. Readers take no lock."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from attrs import Factory, frozen

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.names import find_name
from sphinx_cli.records.codec import Damaged, NewerFormat, decode
from sphinx_cli.records.folder import FINISHED_FILE, RunFolder
from sphinx_cli.records.league import FORMAT, Appeal, LeagueRecord, RunEntry
from sphinx_cli.records.league_entrants import Member, Version, upgrade_entrants
from sphinx_cli.records.secret import commitment_to
from sphinx_cli.text import printable

LEAGUE_FILE = "league.json"
SECRET_FILE = "secret.txt"
COMMITMENT_FILE = "commitment.txt"
ENTRIES_FOLDER = "entries"
RUNS_FOLDER = "runs"
GRADES_FILE = "grades.csv"  # beside the entrants' folders in the feedback


def is_league(path: Path) -> bool:
    """Return whether `path` is the folder of a league, open or published."""
    return os.path.isfile(path / LEAGUE_FILE)


def league_around(path: Path) -> Path | None:
    """Return the league of which `path` is a run, if it is one."""
    runs = path.resolve().parent
    return (
        runs.parent
        if runs.name == RUNS_FOLDER and path.resolve().name.isdigit() and is_league(runs.parent)
        else None
    )


@frozen
class Stage:
    """One run of a contest, and what has become of its bots since. A lone run is a stage with no `entry`."""

    folder: RunFolder
    number: int = 1  # from 1
    entry: RunEntry | None = None
    replaced: frozenset[str] = frozenset()  # the bots that have a newer version in play
    disqualified: frozenset[str] = frozenset()
    replayed: Mapping[int, str] = Factory(dict)  # games that were played again, with the new games' labels

    @property
    def final(self) -> bool:
        """Whether `league final` played it. A final is rated apart, and decides the top places."""
        return self.entry is not None and self.entry.final

    @property
    def versions(self) -> Mapping[str, int]:
        """In a league: by entrant's name, the version that plays in it."""
        return self.entry.versions if self.entry else {}

    @property
    def appeal(self) -> Appeal | None:
        """The games that it plays again, if `league appeal` played it."""
        return self.entry.appeal if self.entry else None

    @property
    def continues(self) -> int | None:
        """The first run of the final that it adds to, if it does."""
        return self.entry.continues if self.entry else None

    @property
    def finished(self) -> bool:
        """Whether all its games have been played."""
        return self.folder.finished_games() is not None

    def counts(self, seats: Iterable[str], game: int = 0) -> bool:
        """Return whether a game counts: it does unless it was played again, or a bot is disqualified."""
        return game not in self.replayed and self.disqualified.isdisjoint(seats)

    def is_current(self, name: str) -> bool:
        """Return whether the bot of this name in this run is the version that is in play today."""
        return name not in self.replaced and name not in self.disqualified

    def label(self, game: int) -> str:
        """Return what commands call a game of this run: `17`, or in a league `2:17`."""
        return f"{self.number}:{game}" if self.entry else str(game)


class League:
    """A league's folder. Raises InputError if `path` is none."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.record = _read_record(path)

    @property
    def names(self) -> list[str]:
        """The names of all entrants, broken and disqualified ones too."""
        return [member.name for member in self.record.entrants]

    @property
    def playing(self) -> dict[str, Version]:
        """By name, the version that is in play, for each entrant that has one."""
        return {member.name: version for member in self.record.entrants if (version := member.current)}

    @property
    def is_published(self) -> bool:
        """Whether this is the folder that `league close` wrote, and not the organiser's own."""
        return _is_published(self.path, self.record)

    @cached_property
    def runs(self) -> list[Stage]:
        """All runs in order, finals too."""
        return [self.open_run(entry) for entry in self.record.runs]

    def forget_runs(self) -> None:
        """Make `runs` read the folders again, after the record has changed."""
        for name in ("runs", "_working", "_disqualified", "_replayed"):
            self.__dict__.pop(name, None)

    def open_run(self, entry: RunEntry) -> Stage:
        """Return one run. Raise InputError if its folder is missing or damaged."""
        replaced = frozenset(name for name, number in entry.versions.items() if self._working[name] != number)
        replayed = self._replayed.get(entry.number, {})
        return Stage(self._folder_of(entry), entry.number, entry, replaced, self._disqualified, replayed)

    def _folder_of(self, entry: RunEntry) -> RunFolder:
        path = self.run_path(entry.number)
        if not os.path.isdir(path):
            raise InputError(
                f"{path} is missing, with the games of run {entry.number}. Restore it from a copy."
            )
        return self.open_folder(path, {logged: name for name, logged in entry.logged_as.items()})

    def open_folder(self, path: Path, names: Mapping[str, str]) -> RunFolder:
        """Return a run's folder. `names` gives the present name for those in its logs that have changed."""
        return RunFolder(path, names)

    @cached_property
    def _working(self) -> dict[str, int | None]:
        return {
            member.name: member.working.number if member.working else None for member in self.record.entrants
        }

    @cached_property
    def _disqualified(self) -> frozenset[str]:
        return frozenset(member.name for member in self.record.entrants if member.disqualified is not None)

    @cached_property
    def _replayed(self) -> dict[int, dict[int, str]]:
        """By run: its games that were played again. They count until all of that appeal's games are over."""
        replayed: dict[int, dict[int, str]] = {}
        for entry in self.record.runs:
            if entry.appeal and (self.run_path(entry.number) / FINISHED_FILE).exists():
                labels = {old: f"{entry.number}:{new}" for new, old in enumerate(entry.appeal.games, 1)}
                replayed.setdefault(entry.appeal.run, {}).update(labels)
        return replayed

    def run_path(self, number: int) -> Path:
        """Return the folder of the run with this number."""
        return self.path / RUNS_FOLDER / str(number)

    def version_path(self, member: Member, number: int) -> Path:
        """Return the folder that holds the league's copy of a version."""
        return self.path / ENTRIES_FOLDER / member.folder / str(number)

    def output_path(self, member: Member, number: int, step: str) -> Path:
        """Return the file that holds what the `build` or the `check` of a version printed."""
        return self.path / ENTRIES_FOLDER / member.folder / f"{number}-{step}.txt"

    def digests_path(self, member: Member, number: int) -> Path:
        """Return the file with the digests that a version's files had after its check."""
        return self.path / ENTRIES_FOLDER / member.folder / f"{number}-files.json"

    def secret(self) -> str:
        """Return the secret. Raise InputError if it is lost, or is not the one that was committed to."""
        secret = self.known_secret()
        if secret is None or commitment_to(secret) != self.record.commitment:
            what = "is missing" if secret is None else "does not match the league's commitment"
            raise InputError(f"{self.path / SECRET_FILE} {what}. Restore it from a copy.")
        return secret

    def known_secret(self) -> str | None:
        """Return the secret as it is stored, without checking it, or None if this folder lacks it."""
        if self.record.secret is not None:
            return self.record.secret
        try:
            return (self.path / SECRET_FILE).read_text(encoding="utf-8-sig", errors="replace").strip()
        except FileNotFoundError:
            return None

    def entrant_named(self, text: str) -> Member:
        """Return the entrant with this name. Raises InputError if there is none."""
        return self.record.entrants[self.names.index(find_name(text, self.names, str(self.path)))]


def _read_record(path: Path) -> LeagueRecord:
    try:
        with (path / LEAGUE_FILE).open("rb") as file:
            stored = file.read(limits.RECORD_BYTES)
        record = decode(stored, LeagueRecord, FORMAT)
        _check_record(record)
    except (FileNotFoundError, NotADirectoryError):
        what = f"is not a league: it has no {LEAGUE_FILE}" if path.exists() else "does not exist"
        raise InputError(f"{path} {what}. `sphinx league new DIR` makes a league.") from None
    except NewerFormat:
        raise InputError(f"{path} is a league of a newer Sphinx. Upgrade Sphinx to open it.") from None
    except Damaged as damage:
        raise InputError(f"{path / LEAGUE_FILE} is damaged: {damage}. Restore it from a copy.") from None
    if record.format == 1 and not _is_published(path, record):
        upgrade_entrants(record.entrants, stored)
        record.format = FORMAT  # it is stored so when the league next changes
    return record


def _is_published(path: Path, record: LeagueRecord) -> bool:
    return bool(record.closed) and not any(
        os.path.exists(path / name) for name in (SECRET_FILE, ENTRIES_FOLDER)
    )


def _check_record(record: LeagueRecord) -> None:
    """Raise Damaged unless the parts fit together, so that no other module needs to check."""
    members = {member.name: member for member in record.entrants}
    if len(members) < len(record.entrants):
        raise Damaged("two entrants have the same name")
    for member in record.entrants:
        if not re.fullmatch(r"(?!\.\.?$)[^/\\:\0]+", member.folder):
            raise Damaged(f"the folder of {printable(member.name)} is not a file name")
        if any(v.number != n for n, v in enumerate(member.versions, 1)):
            raise Damaged(f"the versions of {printable(member.name)} are not numbered from 1")
    folders = {member.folder for member in record.entrants}
    for person in record.roster.people if record.roster else ():
        if person.entrant not in folders:
            raise Damaged(f"{printable(person.name)} is on the roster, but is no entrant")
    for number, run in enumerate(record.runs, 1):
        if run.number != number:
            raise Damaged(f"run {number} is missing from its list of runs")
        if not 1 <= (run.continues or 1) <= number or (run.appeal and not 1 <= run.appeal.run < number):
            raise Damaged(f"run {number} refers to a run that is not before it")
        for name, version in run.versions.items():
            if name not in members or not 1 <= version <= len(members[name].versions):
                raise Damaged(
                    f"run {number} has version {version} of {printable(name)}, which was never added"
                )
