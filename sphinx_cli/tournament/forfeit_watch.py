"""Notices a bot that does nothing but forfeit, whose results say nothing about anyone's strength."""

from collections import Counter
from collections.abc import Sequence

from sphinx_cli.records.game import Forfeit

FIRST_GAMES = 3  # forfeits that show it from a bot's first game on
GAMES_IN_A_ROW = 20  # forfeits that show it later, after a game that the bot did finish


class ForfeitWatch:
    """Counts each bot's forfeits in a row, in the order of the log."""

    def __init__(self) -> None:
        self.total = 0
        self._in_a_row: Counter[str] = Counter()
        self._finished_a_game: set[str] = set()

    def add(self, seats: Sequence[str], forfeits: Sequence[Forfeit]) -> dict[str, str]:
        """Count a game. Return a sentence for each bot that forfeited it and now only forfeits, by name."""
        self.total += len(forfeits)
        reasons = {seats[forfeit["seat"] - 1]: forfeit["reason"] for forfeit in forfeits}
        found = {}
        for name in seats:
            if name in reasons:
                self._in_a_row[name] += 1
                if games := self._too_many(name):
                    found[name] = (
                        f"{name} only forfeits: it has forfeited {games} (the last: {reasons[name]})."
                    )
            elif len(reasons) < len(seats) - 1 or not reasons:
                # If all its opponents went out, the game may have ended before it could fail too.
                del self._in_a_row[name]
                self._finished_a_game.add(name)
        return found

    def is_settled(self, bots: int) -> bool:
        """Return whether a game with no forfeit would change nothing, among this many bots."""
        return len(self._finished_a_game) == bots and not self._in_a_row

    def _too_many(self, name: str) -> str | None:
        count = self._in_a_row[name]
        if name in self._finished_a_game:
            return f"{count:,} games in a row" if count >= GAMES_IN_A_ROW else None
        return f"{count:,} games and finished none" if count >= FIRST_GAMES else None
