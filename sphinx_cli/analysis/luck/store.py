"""The luck of games that were logged without it."""

from collections.abc import Iterator
from typing import Final

from attrs import frozen

from sphinx_cli.analysis.luck.events import LUCK_VERSION, game_luck
from sphinx_cli.analysis.store import GameStore, Progress
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import GameRecord, Outcome
from sphinx_cli.records.run import Run

LUCK_FILE: Final = "luck.jsonl"
_MOST_LUCK: Final = 1000  # in points; far above any real game's


@frozen
class StoredLuck:
    """The luck of one game, and the `LUCK_VERSION` that worked it out."""

    version: int
    by_seat: tuple[float, ...]


def luck_store(folder: RunFolder) -> GameStore[StoredLuck]:
    """Return the store of a run's luck."""

    def fits(luck: StoredLuck) -> bool:
        is_numbers = all(abs(points) < _MOST_LUCK for points in luck.by_seat)
        return is_numbers and len(luck.by_seat) == folder.run.settings.players

    return GameStore(folder, LUCK_FILE, StoredLuck, _luck_of, fits=fits, holds_names=False)


def outcomes_with_luck(
    folder: RunFolder, *, concurrency: int | None = None, progress: Progress | None = None
) -> Iterator[Outcome]:
    """Yield `folder.outcomes()`, each with its luck.

    Luck that is in the log or in the store is used whatever its version, so an upgrade changes no result.
    """
    store = luck_store(folder)
    for outcome, luck in store.values(lambda outcome: outcome.luck is None, concurrency, progress):
        yield outcome._replace(luck=luck.by_seat, luck_version=luck.version) if luck else outcome


def _luck_of(run: Run, record: GameRecord) -> StoredLuck:
    return StoredLuck(LUCK_VERSION, game_luck(run, record))
