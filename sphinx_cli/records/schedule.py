"""Who sits where in each numbered game, and on which deal. This is part of the log format."""

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, permutations
from math import comb
from typing import NamedTuple, Self


class Fixture(NamedTuple):
    """One game of a schedule: its number, its deal's number, and the bots' names in seat order."""

    game: int
    deal: int
    seats: tuple[str, ...]


class Pairings:
    """A list of tables, each a tuple of bot indexes in seat order. It takes two bytes per seat."""

    def __init__(self, tables: Iterable[Sequence[int]]) -> None:
        """Raise ValueError if the tables differ in size, or if one holds a bot twice."""
        self._seats = array("H")
        self.players = 0
        for table in tables:
            self.players = self.players or len(table)
            if not 0 < self.players == len(table) == len(set(table)):
                raise ValueError("every pairing must have the same number of different bots")
            self._seats.extend(table)

    @classmethod
    def of_names(cls, names: Sequence[str], tables: Iterable[Sequence[str]]) -> Self:
        """Return the pairings for tables that are given by name. `names` are the run's bots, in order."""
        index_of = {name: index for index, name in enumerate(names)}
        return cls([index_of[name] for name in table] for table in tables)

    @property
    def bots_needed(self) -> int:
        """The smallest number of bots for which every index is valid."""
        return max(self._seats, default=-1) + 1

    def __len__(self) -> int:
        return len(self._seats) // (self.players or 1)

    def __getitem__(self, index: int) -> tuple[int, ...]:
        return tuple(self._seats[index * self.players : (index + 1) * self.players])

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return map(self.__getitem__, range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pairings) and (self.players, self._seats) == (other.players, other._seats)

    def __hash__(self) -> int:
        return hash(self._seats.tobytes())


class Schedule(ABC):
    """The games of a run, numbered from 1 to `games`."""

    def __init__(self, games: int, players: int, duplicate: bool) -> None:
        self.games = games
        self.players = players
        self._games_per_deal = players if duplicate else 1

    def fixture(self, game: int) -> Fixture:
        """Return the seats and the deal of a game. Raise IndexError if the schedule has no such game."""
        if not 1 <= game <= self.games:
            raise IndexError(f"the schedule has games 1 to {self.games}, not {game}")
        return Fixture(game, (game - 1) // self._games_per_deal + 1, self._seats(game - 1))

    @abstractmethod
    def _seats(self, index: int) -> tuple[str, ...]:
        """Return the names at the game with this index, which counts from 0."""


class StoredSchedule(Schedule):
    """One game for each stored pairing or, with duplicate deals, one for each rotation of it."""

    def __init__(self, names: tuple[str, ...], players: int, pairings: Pairings, duplicate: bool) -> None:
        super().__init__(len(pairings) * (players if duplicate else 1), players, duplicate)
        self._names = names
        self._pairings = pairings

    def _seats(self, index: int) -> tuple[str, ...]:
        pairing, rotation = divmod(index, self._games_per_deal)
        circle = tuple(self._names[bot] for bot in self._pairings[pairing])
        return circle[rotation:] + circle[:rotation]


class TableGroup(NamedTuple):
    """The tables that hold the bots `always` and any `choose` of `others`, numbered from `first_table`."""

    first_table: int
    always: tuple[str, ...]
    others: tuple[str, ...]
    choose: int

    @property
    def tables(self) -> int:
        """The number of tables in the group."""
        return comb(len(self.others), self.choose)


class RoundRobin(Schedule):
    """Every set of bots is a table or, with a gauntlet, every set that holds one of the gauntlet's bots.

    Fixtures are computed on demand, so its size does not depend on the number of games.
    """

    def __init__(
        self,
        names: tuple[str, ...],
        players: int,
        games: int,
        duplicate: bool,
        gauntlet: Sequence[str] = (),
        extensions: Sequence[int] = (),
    ) -> None:
        """Each table has `games` games. Each of `extensions` adds that many more, with later numbers."""
        self.groups = _table_groups(names, players, gauntlet)
        self.tables = sum(group.tables for group in self.groups)
        # The games per table before each stage, and at the end.
        self._stage_starts = [0, *accumulate(chain([games], extensions))]
        self.games_per_table = self._stage_starts[-1]
        self._circles = lru_cache(maxsize=1024)(self._circles_of)
        super().__init__(self.tables * self.games_per_table, players, duplicate)

    def game_at(self, table: int, place: int) -> int:
        """Return the number of a table's game. The table and the game's place at it count from 0."""
        start, length = self._stage(place)
        return start * self.tables + table * length + place - start + 1

    def _stage(self, place: int) -> tuple[int, int]:
        """Return the first place and the length of the stage that holds this place."""
        stage = bisect_right(self._stage_starts, place)
        start = self._stage_starts[stage - 1]
        return start, self._stage_starts[stage] - start

    def _seats(self, index: int) -> tuple[str, ...]:
        start, length = self._stage(index // self.tables)
        table, offset = divmod(index - start * self.tables, length)
        block, rotation = divmod(start + offset, self.players)
        circles = self._circles(table)
        circle = circles[block % len(circles)]
        return circle[rotation:] + circle[:rotation]

    def _circles_of(self, table: int) -> list[tuple[str, ...]]:
        """Return every order in which a table's bots can follow each other."""
        group = next(group for group in reversed(self.groups) if group.first_table <= table)
        chosen = _nth_combination(len(group.others), group.choose, table - group.first_table)
        first, *rest = (*group.always, *(group.others[index] for index in chosen))
        return [(first, *order) for order in permutations(rest)]


def _table_groups(names: tuple[str, ...], players: int, gauntlet: Sequence[str]) -> list[TableGroup]:
    if not gauntlet:
        return [TableGroup(0, (), names, players)]
    groups, first_table = [], 0
    for name in gauntlet:
        names = tuple(other for other in names if other != name)
        groups.append(TableGroup(first_table, (name,), names, players - 1))
        first_table += groups[-1].tables
    return groups


def _nth_combination(count: int, size: int, rank: int) -> list[int]:
    """Return what `itertools.combinations(range(count), size)` yields at position `rank`."""
    chosen = []
    later = comb(count, size) - 1 - rank  # the combinations that come after it
    for left in range(size, 0, -1):
        above = bisect_right(_binomials(count, left), later) - 1
        later -= comb(above, left)
        chosen.append(count - 1 - above)
    return chosen


@lru_cache(maxsize=64)
def _binomials(count: int, size: int) -> list[int]:
    return [comb(pool, size) for pool in range(count)]
