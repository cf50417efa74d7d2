"""Opens the game that `analyse` or `ask` names."""

from pathlib import Path

from attrs import frozen

from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.league.folder import open_game
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.codec import Damaged
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.replay import Step, replay
from sphinx_cli.records.saved_game import SAVED_FILE
from sphinx_cli.records.verify import verify_game


@frozen
class OpenedGame:
    """A logged game that has been checked against the rules."""

    folder: RunFolder
    record: GameRecord
    steps: list[Step]


def open_logged_game(path: Path, game: str) -> OpenedGame:
    """Return a game of a run or a league. Raises SphinxError if it is missing, unfinished or damaged."""
    folder, number = open_game(path, game)
    refuse_unfinished_game(folder)
    record = folder.game(number)
    try:
        verify_game(folder.run, record)
    except Damaged as damage:
        raise SphinxError(
            f"{path}: game {game} is damaged: {damage}. Restore the log from a copy; "
            "`sphinx verify` checks all its games."
        ) from None
    return OpenedGame(folder, record, list(replay(folder.run, record)))


def refuse_unfinished_game(folder: RunFolder) -> None:
    """Raise InputError if the folder holds a game of `sphinx play` that is not over."""
    if (folder.path / SAVED_FILE).exists() and not any(folder.lines()):
        finish = quote_command(["sphinx", "play", "--continue", str(folder.path)])
        raise InputError(f"The game in {folder.path} is not over. Finish it with `{finish}`.")
