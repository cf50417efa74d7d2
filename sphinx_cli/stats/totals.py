"""Counts of results: for each bot, for each seat, and for each pair of bots."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
from attrs import frozen

from sphinx_cli.game.pieces import PLAYER_COUNTS
from sphinx_cli.stats.tally import Deals, Floats

_MAX_SEATS = max(PLAYER_COUNTS)
_COLUMNS = ("games", "wins", "draws", "points", "luck")


@frozen
class Results:
    """The results of one bot, or of one seat, in some games."""

    games: int = 0
    wins: int = 0
    draws: int = 0
    points: float = 0.0
    luck: float = 0.0  # in points; zero unless results are luck-adjusted

    @property
    def losses(self) -> int:
        """The games in which it took no points."""
        return self.games - self.wins - self.draws

    @property
    def raw_score(self) -> float | None:
        """The points per game, or None without games."""
        return self.points / self.games if self.games else None

    @property
    def score(self) -> float | None:
        """The points less the luck, per game. Only this mean is kept within 0 to 1, never a single game."""
        return min(1.0, max(0.0, (self.points - self.luck) / self.games)) if self.games else None


@frozen
class Meetings:
    """The games in which one bot shared a table with one opponent."""

    games: int = 0
    points: float = 0.0
    opponent_points: float = 0.0

    @property
    def share(self) -> float | None:
        """The bot's share of the points that the two took, so that equal bots have 0.5 at any table."""
        both = self.points + self.opponent_points
        return self.points / both if both else None


class Totals:
    """Adds up the deals of a tally. Bots are numbered from 0 and seats from 1."""

    def __init__(self, all_deals: Sequence[Deals], bots: int) -> None:
        self.games_with = np.zeros((bots, bots))  # [a, b]: the games in which both played
        self.points_with = np.zeros((bots, bots))  # [a, b]: the points that a took in those games
        # Sums of `_COLUMNS`, by bot and seat, and by size of table and seat.
        self._by_bot = np.zeros((bots, _MAX_SEATS, len(_COLUMNS)))
        self._by_table_size = np.zeros((_MAX_SEATS + 1, _MAX_SEATS, len(_COLUMNS)))
        for deals in all_deals:
            self._add(deals)

    def has_played(self, bot: int) -> bool:
        """Return whether a bot has any games."""
        return bool(self._by_bot[bot].any())

    def of_bot(self, bot: int) -> Results:
        """Return the results of a bot from all seats."""
        return _results(self._by_bot[bot].sum(axis=0))

    def of_bot_by_seat(self, bot: int) -> dict[int, Results]:
        """Return the results of a bot from each seat."""
        return {seat: _results(sums) for seat, sums in enumerate(self._by_bot[bot], 1)}

    def of_seats(self) -> dict[tuple[int, int], Results]:
        """Return the results of each seat that was played, by (players, seat)."""
        return {
            (players, seat): _results(self._by_table_size[players, seat - 1])
            for players in PLAYER_COUNTS
            for seat in range(1, players + 1)
            if self._by_table_size[players].any()
        }

    def meetings_of(self, bot: int) -> dict[int, Meetings]:
        """Return the meetings of a bot with each opponent that it has played."""
        games, points = self.games_with, self.points_with
        return {
            other: Meetings(int(games[bot, other]), float(points[bot, other]), float(points[other, bot]))
            for other in map(int, np.flatnonzero(games[bot]))
        }

    def _add(self, deals: Deals) -> None:
        bots, points, taken = deals.bots, deals.points, deals.bots >= 0
        counts = np.broadcast_to(deals.counts[:, None, None], bots.shape)
        columns = (taken, points == 1, (points > 0) & (points < 1), points, deals.luck)
        sums = np.stack([counts[taken] * column[taken] for column in columns], axis=1)
        seats = np.broadcast_to(np.arange(bots.shape[2]), bots.shape)[taken]
        table_sizes = np.broadcast_to(taken.sum(axis=2, keepdims=True), bots.shape)[taken]
        np.add.at(self._by_bot, (bots[taken], seats), sums)
        np.add.at(self._by_table_size, (table_sizes, seats), sums)
        for seat, other in permutations(range(bots.shape[2]), 2):
            met = taken[..., seat] & taken[..., other]
            pairs = (bots[..., seat][met], bots[..., other][met])
            np.add.at(self.games_with, pairs, counts[..., seat][met])
            np.add.at(self.points_with, pairs, (counts * points)[..., seat][met])


def _results(sums: Floats) -> Results:
    games, wins, draws, points, luck = map(float, sums)
    return Results(int(games), int(wins), int(draws), points, luck)
