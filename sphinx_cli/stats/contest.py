"""What is rated: one run, several runs together, or the runs and entrants of a league."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import Factory, frozen

from sphinx_cli.errors import InputError
from sphinx_cli.records.folder import RunFolder


@frozen(kw_only=True)
class Version:
    """One submission of a league's entrant."""

    number: int  # from 1
    added: str  # ISO date and time
    problem: str | None = None  # why it never played, in one line that may be published


@frozen(kw_only=True)
class Entry:
    """One entrant of a league, with all its submissions."""

    name: str
    versions: tuple[Version, ...]  # oldest first
    disqualified: str | None = None  # the reason, which may be empty; None if it is not disqualified

    @property
    def current(self) -> Version | None:
        """The newest version that works, or None if none does."""
        return next((version for version in reversed(self.versions) if version.problem is None), None)


@frozen
class Stage:
    """One run of a contest."""

    folder: RunFolder
    # In a league: the entrant and the version number behind each name of the run.
    versions: Mapping[str, tuple[str, int]] = Factory(dict)
    final: bool = False  # whether it is rated apart, and decides the top places
    number: int | None = None  # labels its games as `RUN:GAME`; by default its position, from 1


@frozen(kw_only=True)
class Contest:
    """Runs that are rated together."""

    stages: Sequence[Stage]
    entries: Sequence[Entry] = ()  # only a league has them
    path: Path | None = None  # the folder of a league
    title: str | None = None
    luck_adjusted: bool = False  # the default, if the user does not choose
    secrets: Sequence[str] = ()  # texts that no page may show
    facts: Mapping[str, str] = Factory(dict)  # by label: more conditions to publish

    @property
    def by_number(self) -> dict[int, Stage]:
        """The stages, by the run numbers that label their games."""
        return {stage.number or position: stage for position, stage in enumerate(self.stages, 1)}


def contest_of_runs(paths: Sequence[Path]) -> Contest:
    """Open run folders as one contest. Raises InputError if a run is named twice."""
    folders: dict[str, RunFolder] = {}
    for folder in map(RunFolder, paths):
        if (first := folders.setdefault(folder.run.id, folder)) is not folder:
            raise InputError(
                f"{first.path} and {folder.path} are the same run, whose games would count twice. "
                "Name it once."
            )
    return Contest(stages=[Stage(folder) for folder in folders.values()])
