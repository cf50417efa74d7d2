"""From a finished game to its line in the log. This runs in the worker that played the game."""

from typing import cast

from sphinx_cli.records.codec import encode_game
from sphinx_cli.records.game import GameRecord, Luck
from sphinx_cli.records.run import Run


def game_line(run: Run, record: GameRecord) -> bytes:
    """Return the game's line of `games.jsonl`, with its line end. A luck-adjusted run's holds its luck."""
    if not run.settings.luck_adjusted:
        return encode_game(record)
    from sphinx_cli.analysis.luck.events import LUCK_VERSION, game_luck  # only such a run pays for loading it

    luck: Luck = {"version": LUCK_VERSION, "points": game_luck(run, record)}
    # The luck goes before the turns, where standings stop reading.
    head = {key: value for key, value in record.items() if key not in ("turns", "remarks")}
    return encode_game(cast(GameRecord, {**head, "luck": luck, **record}))
