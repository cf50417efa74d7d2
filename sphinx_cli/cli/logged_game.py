"""Opens the game that `analyse` or `ask` names."""

from pathlib import Path

from attrs import frozen

from sphinx_cli.league.folder import open_game
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.replay import Step
from sphinx_cli.ui.replay.steps import open_finished


@frozen
class OpenedGame:
    """A logged game that has been checked against the rules."""

    folder: RunFolder
    record: GameRecord
    steps: list[Step]


def open_logged_game(path: Path, game: str) -> OpenedGame:
    """Return a game of a run or a league. Raises SphinxError if it is missing, unfinished or damaged."""
    folder, number = open_game(path, game)
    logged = open_finished(folder, number)
    return OpenedGame(folder, logged.record, logged.steps)
