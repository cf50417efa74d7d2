"""The bots of a contest: which are rated, which are listed, and whose games do not count."""

import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sphinx_cli.errors import InputError
from sphinx_cli.stats.contest import Contest, Stage
from sphinx_cli.text import printable, suggestion

_NAMES_LISTED = 8


class RatedBot(NamedTuple):
    """A bot with its own rating. In a league, each version of an entrant is one."""

    name: str
    version: int  # 0 outside a league
    replaced: bool  # a replaced version informs the others' ratings, but is not listed

    @property
    def label(self) -> str:
        """The name, with the version if that has been replaced."""
        return f"{self.name} (version {self.version})" if self.replaced else self.name


class Roster:
    """Numbers the bots of a contest from 0, in an order that does not depend on the order of the runs."""

    def __init__(self, contest: Contest, exclude: Collection[str] = ()) -> None:
        current = {entry.name: entry.current.number for entry in contest.entries if entry.current}
        known = set(current.items()) | _versions_in_runs(contest)
        self.disqualified = {
            entry.name: entry.disqualified
            for entry in contest.entries
            if entry.disqualified is not None and entry.name not in exclude
        }
        self.bots = [
            RatedBot(name, version, replaced=version != current.get(name, version))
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


def find_name(contest: Contest, flag: str, text: str) -> str:
    """Return the name of the bot that the user typed after `flag`. Raises InputError if there is none.

    Letter case and the encoding of accents may differ, as long as only one name fits.
    """
    names = sorted(
        {name for name, _ in _versions_in_runs(contest)} | {entry.name for entry in contest.entries}
    )
    if text in names:
        return text
    fitting = [name for name in names if _folded(name) == _folded(text)]
    if len(fitting) == 1:
        return fitting[0]
    advice = f"It could be {' or '.join(fitting)}; type one exactly." if fitting else suggestion(text, names)
    raise InputError(printable(f"{flag}: there is no bot named '{text}'. {advice}"))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().casefold())


def _versions_in_runs(contest: Contest) -> set[tuple[str, int]]:
    return {_version_of(stage, name) for stage in contest.stages for name in stage.folder.run.names}


def _version_of(stage: Stage, name: str) -> tuple[str, int]:
    return stage.versions.get(name, (name, 0))


def listed(names: Sequence[str]) -> str:
    """Join names for a sentence. A long list is cut, and says how many more there are."""
    shown = [printable(name) for name in names[:_NAMES_LISTED]]
    if len(names) > _NAMES_LISTED:
        shown.append(f"{len(names) - _NAMES_LISTED:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
