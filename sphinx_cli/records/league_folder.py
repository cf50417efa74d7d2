"""Reading a league's folder, open or published. Readers take no lock."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from attrs import frozen

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.names import find_name
from sphinx_cli.records.codec import Damaged, NewerFormat, decode
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.league import LeagueRecord, RunEntry
from sphinx_cli.records.league_entrants import Member, Version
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


@frozen
class Stage:
    """One run of a contest, and what has become of its bots since. A lone run is a stage with no `entry`."""

    folder: RunFolder
    number: int = 1  # from 1
    entry: RunEntry | None = None
    replaced: frozenset[str] = frozenset()  # the bots that have a newer version in play
    disqualified: frozenset[str] = frozenset()

    @property
    def final(self) -> bool:
        """Whether `league final` played it. A final is rated apart, and decides the top places."""
        return self.entry is not None and self.entry.final

    @property
    def versions(self) -> Mapping[str, int]:
        """In a league: by entrant's name, the version that plays in it."""
        return self.entry.versions if self.entry else {}

    def counts(self, seats: Iterable[str]) -> bool:
        """Return whether a game between these bots counts: it does unless one is disqualified."""
        return self.disqualified.isdisjoint(seats)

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

    @cached_property
    def runs(self) -> list[Stage]:
        """All runs in order, finals too."""
        return [self.open_run(entry) for entry in self.record.runs]

    def forget_runs(self) -> None:
        """Make `runs` read the folders again, after the record has changed."""
        self.__dict__.pop("runs", None)

    def open_run(self, entry: RunEntry) -> Stage:
        """Return one run. Raise InputError if its folder is missing or damaged."""
        path = self.run_path(entry.number)
        if not os.path.isdir(path):
            raise InputError(
                f"{path} is missing, with the games of run {entry.number}. Restore it from a copy."
            )
        working = {member.name: member.working and member.working.number for member in self.record.entrants}
        return Stage(
            RunFolder(path),
            entry.number,
            entry,
            frozenset(name for name, number in entry.versions.items() if working[name] != number),
            frozenset(member.name for member in self.record.entrants if member.disqualified is not None),
        )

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
            record = decode(file.read(limits.RECORD_BYTES), LeagueRecord)
        _check_record(record)
    except (FileNotFoundError, NotADirectoryError):
        what = f"is not a league: it has no {LEAGUE_FILE}" if path.exists() else "does not exist"
        raise InputError(f"{path} {what}. `sphinx league new DIR` makes a league.") from None
    except NewerFormat:
        raise InputError(f"{path} is a league of a newer Sphinx. Upgrade Sphinx to open it.") from None
    except Damaged as damage:
        raise InputError(f"{path / LEAGUE_FILE} is damaged: {damage}. Restore it from a copy.") from None
    return record


def _check_record(record: LeagueRecord) -> None:
    """Raise Damaged unless the parts fit together, so that no other module needs to check."""
    members = {member.name: member for member in record.entrants}
    if len(members) < len(record.entrants):
        raise Damaged("two entrants have the same name")
    for member in record.entrants:
        if not re.fullmatch(r"(?!\.\.?$)[^/\\:\0]+", member.folder):
            raise Damaged(f"the folder of {printable(member.name)} is not a file name")
        if not member.versions or any(v.number != n for n, v in enumerate(member.versions, 1)):
            raise Damaged(f"the versions of {printable(member.name)} are not numbered from 1")
    for number, run in enumerate(record.runs, 1):
        if run.number != number:
            raise Damaged(f"run {number} is missing from its list of runs")
        for name, version in run.versions.items():
            if name not in members or not 1 <= version <= len(members[name].versions):
                raise Damaged(
                    f"run {number} has version {version} of {printable(name)}, which was never added"
                )
