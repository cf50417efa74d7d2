"""Checks stored luck, on which a luck-adjusted table and verdict rest."""

from collections.abc import Iterator
from contextlib import suppress
from math import isclose
from typing import Final

from sphinx_cli.analysis.luck.events import LUCK_VERSION, game_luck
from sphinx_cli.analysis.luck.store import StoredLuck, luck_store
from sphinx_cli.analysis.store import Progress
from sphinx_cli.records.codec import Damaged, decode_game, decode_outcome
from sphinx_cli.records.folder import LogLine, RunFolder
from sphinx_cli.text import plural

_TOLERANCE: Final = 1e-4


class LuckCheck:
    """Works out again all the luck that the standings of some runs would use."""

    def __init__(self) -> None:
        self._unchecked = 0

    @property
    def caveat(self) -> str:
        """A sentence about the luck that could not be checked so far, or nothing."""
        if not self._unchecked:
            return ""
        return (
            f"The luck of {plural(self._unchecked, 'game')} comes from another version of Sphinx, "
            "and could not be checked."
        )

    def problems(self, folder: RunFolder, progress: Progress) -> Iterator[str]:
        """Yield a sentence for each game whose luck, in the log or beside it, does not fit its turns."""
        run, store = folder.run, luck_store(folder)
        for line in folder.lines():
            with suppress(Damaged):  # records/verify.py reports that
                outcome = decode_outcome(line.data, run)
                if outcome.luck is not None:
                    progress(line.number, run.schedule.games)
                    logged = StoredLuck(outcome.luck_version or 0, outcome.luck)
                    if problem := self._mismatch(folder, line, logged):
                        yield problem
                elif run.settings.luck_adjusted and run.settings.sprt:
                    yield f"{line}: it lacks the luck that its sequential test needs"
                elif stored := store.stored_for(line):
                    progress(line.number, run.schedule.games)
                    if problem := self._mismatch(folder, line, stored):
                        yield f"{problem} as in {store.file_of(line)}. That file can be deleted."

    def _mismatch(self, folder: RunFolder, line: LogLine, stored: StoredLuck) -> str | None:
        if stored.version != LUCK_VERSION:
            self._unchecked += 1
            return None
        found = game_luck(folder.run, decode_game(line.data))
        if all(isclose(*pair, abs_tol=_TOLERANCE) for pair in zip(found, stored.by_seat, strict=True)):
            return None
        return f"{line}: its turns give the luck {list(found)}, not {list(stored.by_seat)}"
