"""The luck of games that were logged without it."""

from collections.abc import Iterator

from attrs import frozen

from sphinx_cli.analysis.luck.events import LUCK_VERSION, game_luck
from sphinx_cli.analysis.store import GameStore, Progress
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import GameRecord, Outcome
from sphinx_cli.records.run import Run

LUCK_FILE = "luck.jsonl"


@frozen
class _StoredLuck:
    version: int
    by_seat: tuple[float, ...]


def outcomes_with_luck(
    folder: RunFolder, *, concurrency: int | None = None, progress: Progress | None = None
) -> Iterator[Outcome]:
    """Yield `folder.outcomes()`, each with its luck.

    Luck that is in the log or in the store is used whatever its version, so an upgrade changes no result.
    """
    store = GameStore(folder, LUCK_FILE, _StoredLuck, _luck_of)
    for outcome, luck in store.values(lambda outcome: outcome.luck is None, concurrency, progress):
        yield outcome._replace(luck=luck.by_seat, luck_version=luck.version) if luck else outcome


def _luck_of(run: Run, record: GameRecord) -> _StoredLuck:
    return _StoredLuck(LUCK_VERSION, game_luck(run, record))
