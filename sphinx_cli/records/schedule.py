"""Who sits where in game N, on which deal. Computed on demand; part of the log format."""

from functools import lru_cache
from itertools import permutations
from math import comb
from typing import NamedTuple


class Fixture(NamedTuple):
    game: int
    deal: int
    seats: tuple[str, ...]


class Schedule:
    def __init__(
        self, names: tuple[str, ...], players: int, games_a_table: int, duplicate: bool, gauntlet: str | None
    ) -> None:
        self._always: tuple[str, ...] = () if gauntlet is None else (gauntlet,)
        self._field = tuple(name for name in names if name != gauntlet)
        self._players = players
        self._games_a_table = games_a_table
        self._duplicate = duplicate
        self._circles = lru_cache(maxsize=16)(self._circles_of)
        self.tables = comb(len(self._field), players - len(self._always))
        self.games = self.tables * games_a_table

    def fixture(self, game: int) -> Fixture:
        if not 1 <= game <= self.games:
            raise IndexError(f"the schedule has games 1 to {self.games}, not {game}")
        table, place = divmod(game - 1, self._games_a_table)
        block, rotation = divmod(place, self._players)
        circles = self._circles(table)
        circle = circles[block % len(circles)]
        deal = (game - 1) // self._players + 1 if self._duplicate else game
        return Fixture(game, deal, circle[rotation:] + circle[:rotation])

    def _circles_of(self, table: int) -> list[tuple[str, ...]]:
        """Every order in which a table's bots can follow each other."""
        chosen = _nth_combination(len(self._field), self._players - len(self._always), table)
        first, *others = (*self._always, *(self._field[index] for index in chosen))
        return [(first, *order) for order in permutations(others)]


def _nth_combination(count: int, size: int, rank: int) -> list[int]:
    """What `itertools.combinations(range(count), size)` yields at position `rank`."""
    chosen: list[int] = []
    for candidate in range(count):
        if len(chosen) == size:
            break
        starting_here = comb(count - candidate - 1, size - len(chosen) - 1)
        if rank < starting_here:
            chosen.append(candidate)
        else:
            rank -= starting_here
    return chosen
