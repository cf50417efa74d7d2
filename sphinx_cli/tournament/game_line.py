"""From a finished game to its line in the log. This runs in the worker that played the game."""

from sphinx_cli.records.codec import encode_game
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.run import Run


def game_line(run: Run, record: GameRecord) -> bytes:
    """Return the game's line of `games.jsonl`, with its line end."""
    return encode_game(record)
