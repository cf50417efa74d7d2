"""The bots of a contest: which are rated, which are listed, and whose games do not count."""

from collections.abc import Collection
from typing import NamedTuple

from sphinx_cli.errors import InputError
from sphinx_cli.records.league_folder import Stage
from sphinx_cli.stats.contest import Contest
from sphinx_cli.text import printable


class RatedBot(NamedTuple):
    """A bot with its own rating. In a league, each version of an entrant is one."""

    name: str
    version: int  # 0 outside a league
    replaced: bool  # a replaced version informs the others' ratings, but is not listed

    @property
    def label(self) -> str:
        """The name, with the version if that has been replaced."""
        return f"{self.name} (version {self.version})" if self.replaced else self.name


class Numbering:
    """Numbers the bots of a contest from 0, in an order that does not depend on the order of the runs."""

    def __init__(self, contest: Contest, exclude: Collection[str] = ()) -> None:
        current = {entry.name: entry.working.number for entry in contest.entries if entry.working}
        known = set(current.items()) | _versions_in_runs(contest)
        self.disqualified = {
            entry.name: entry.disqualified
            for entry in contest.entries
            if entry.disqualified is not None and entry.name not in exclude
        }
        self.bots = [
            RatedBot(name, version, replaced=version != current.get(name, 0))
            for name, version in sorted(known)
            if name not in exclude and name not in self.disqualified
        ]
        self._numbers = {(bot.name, bot.version): number for number, bot in enumerate(self.bots)}

    def numbers_in(self, stage: Stage) -> dict[str, int]:
        """Return the number of each bot of a run, by its name there. Bots that do not count are left out."""
        versions = {name: _version_of(stage, name) for name in stage.folder.run.names}
        return {name: self._numbers[key] for name, key in versions.items() if key in self._numbers}

    def anchor_number(self, name: str) -> int:
        """Return the number of the bot that `--anchor` names. Raises InputError if it is not listed."""
        for number, bot in enumerate(self.bots):
            if bot.name == name and not bot.replaced:
                return number
        raise InputError(f"--anchor: {printable(name)} is not in the standings. Anchor another bot.")


def _versions_in_runs(contest: Contest) -> set[tuple[str, int]]:
    return {_version_of(stage, name) for stage in contest.stages for name in stage.folder.run.names}


def _version_of(stage: Stage, name: str) -> tuple[str, int]:
    return name, stage.versions.get(name, 0)
