"""Writes the folder of `league feedback`. Nothing that the teacher has edited or added there is overwritten.

A hidden file lists the digest of each file that was written. It lists the old and the new digests before any
file is replaced, so the same command goes on after a kill.
"""

import os
from collections import defaultdict
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Final

from attrs import Factory, define

from sphinx_cli.disk import is_leftover, replace_file, require_free
from sphinx_cli.errors import InputError
from sphinx_cli.league.feedback import Dossier
from sphinx_cli.league.feedback_files import entrant_files
from sphinx_cli.league.grades import grades_csv
from sphinx_cli.league.handing_back import filled_sheet, moodle_zip
from sphinx_cli.league.scale import Scale, grades_on
from sphinx_cli.names import file_names, listed
from sphinx_cli.records.league_folder import GRADES_FILE, League
from sphinx_cli.stats.standings import Standings
from sphinx_cli.text import printable

SHEET_FILE: Final = "grades-for-import.csv"
MOODLE_FILE: Final = "moodle-feedback.zip"

_MARK_FILE: Final = ".sphinx-feedback"
_EARLIER_FOLDER: Final = "earlier-feedback"


@define
class Written:
    """What `write_feedback` has to tell."""

    files: list[str] = Factory(list)  # beside the entrants' folders
    column: str | None = None  # of the platform's sheet, if that was filled in
    warnings: list[str] = Factory(list)


def require_feedback_folder(league: League, out: Path) -> None:
    """Raise InputError unless `out` is new, empty, or this league's earlier feedback."""
    if _mark_lines(out)[:1] != [league.record.commitment]:
        require_free(out)


def write_feedback(
    league: League,
    standings: Standings,
    dossiers: dict[str, Dossier],
    out: Path,
    scale: Scale | None = None,
    column: str | None = None,
) -> Written:
    """Write a folder for each entrant, and the files for grading. Raise InputError if an edit is at risk."""
    record, written = league.record, Written()
    folders = file_names(dossiers, (GRADES_FILE, SHEET_FILE, MOODLE_FILE, _EARLIER_FOLDER))
    own = {name: entrant_files(league, standings, dossier) for name, dossier in dossiers.items()}
    files = {f"{folders[name]}/{file}": data for name in own for file, data in own[name].items()}
    grades = _grades(league, standings, dossiers, scale, written) if scale else {}
    files[GRADES_FILE] = grades_csv(league, standings, dossiers, folders, grades)
    if scale and record.roster:
        files[SHEET_FILE], written.column, warnings = filled_sheet(
            record, record.roster, grades, scale, column
        )
        written.warnings += warnings
    elif scale:
        written.warnings.append("There is no sheet to fill in. `sphinx league roster` takes the platform's.")
    folder = _Folder(out, record.commitment)
    sent = {dossiers[name].member: own[name] | folder.teachers_files(folders[name]) for name in own}
    if archive := moodle_zip(record, sent):
        files[MOODLE_FILE] = archive
    folder.write(files, written)
    written.files = [name for name in files if "/" not in name]
    return written


def _grades(
    league: League, standings: Standings, dossiers: dict[str, Dossier], scale: Scale, written: Written
) -> dict[str, str]:
    """The organiser's own bots are no part of the class."""
    roster = league.record.roster
    on_roster = {person.entrant for person in roster.people} if roster else set()
    members = [dossier.member for dossier in dossiers.values()]
    students = [one.name for one in members if (one.folder in on_roster if roster else not one.is_builtin)]
    grades = grades_on(scale, standings, set(students))
    if len(grades) > 1 and len(set(grades.values())) == 1:
        written.warnings.append(
            "The games tell no two entries apart, so all have the same grade. More games may do so."
        )
    if ungraded := [name for name in students if name not in grades]:
        written.warnings.append(
            f"With no place in the table, {listed(ungraded)} got no grade. That is left to you."
        )
    if unlisted := [one.name for one in members if one.name not in students and not one.is_builtin]:
        written.warnings.append(f"As they are not on the roster, {listed(unlisted)} got no grade.")
    return grades


class _Folder:
    def __init__(self, path: Path, commitment: str) -> None:
        self._path, self._commitment = path, commitment
        self._digests: defaultdict[str, set[str]] = defaultdict(set)
        lines = _mark_lines(path)[1:]
        # The mark of a league of format 1 holds the digest of the CSV alone, with no name.
        self._is_unlisted = len(lines) == 1 and " " not in lines[0]
        for digest, _, name in (line.partition(" ") for line in lines):
            self._digests[name or GRADES_FILE].add(digest)

    def teachers_files(self, folder: str) -> dict[str, bytes]:
        """Return the files in an entrant's folder that the teacher has edited or put there."""
        paths = sorted((self._path / folder).glob("[!.]*")) if not self._is_unlisted else []
        return {path.name: path.read_bytes() for path in paths if self._is_edited(f"{folder}/{path.name}")}

    def write(self, files: Mapping[str, bytes], written: Written) -> None:
        new = {name: sha256(data).hexdigest() for name, data in files.items()}
        edited = {name for name in {*files, *self._digests} if self._is_edited(name)}
        if self._is_unlisted:
            edited = {name for name in edited if "/" not in name}
        # An edited file can stay as it is, unless it is now out of date.
        if outdated := sorted(
            name for name in edited if name in new and new[name] not in self._digests[name]
        ):
            paths = [str(self._path / name) for name in outdated]
            have = "has" if len(outdated) == 1 else "have"
            raise InputError(
                f"{listed(paths)} {have} been edited, and would be overwritten, so nothing was written. "
                "Choose another --out, or give your text a file of another name, which is always kept."
            )
        if self._is_unlisted:
            self._set_aside(written)
        self._path.mkdir(parents=True, exist_ok=True)
        self._mark(
            {name: {*self._digests[name], *filter(None, [new.get(name)])} for name in {*new, *self._digests}}
        )
        for name in sorted(set(files) - edited):
            (self._path / name).parent.mkdir(exist_ok=True)
            replace_file(self._path / name, files[name], durable=False)
        for path in (self._path / name for name in set(self._digests) - set(files) - edited):
            path.unlink(missing_ok=True)
            if path.parent != self._path and path.parent.is_dir() and not any(path.parent.iterdir()):
                path.parent.rmdir()
        for path in filter(is_leftover, [*self._path.glob(".*"), *self._path.glob("*/.*")]):
            path.unlink()
        self._mark({name: {digest} for name, digest in new.items()})

    def _is_edited(self, name: str) -> bool:
        path = self._path / name
        return os.path.isfile(path) and sha256(path.read_bytes()).hexdigest() not in self._digests.get(
            name, ()
        )

    def _set_aside(self, written: Written) -> None:
        """Whether the entrants' folders were edited cannot be told."""
        earlier = self._path / _EARLIER_FOLDER
        for folder in [path for path in self._path.iterdir() if path.is_dir() and path != earlier]:
            earlier.mkdir(exist_ok=True)
            folder.rename(earlier / folder.name)
        if earlier.exists():
            written.warnings.append(printable(f"The folders that were there before are now in {earlier}."))

    def _mark(self, digests: Mapping[str, set[str]]) -> None:
        lines = [f"{digest} {name}" for name in sorted(digests) for digest in sorted(digests[name])]
        replace_file(self._path / _MARK_FILE, "\n".join([self._commitment, *lines, ""]).encode())


def _mark_lines(out: Path) -> list[str]:
    path = out / _MARK_FILE
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines() if os.path.isfile(path) else []
    return [line for line in lines if ".." not in Path(line.partition(" ")[2]).parts]
