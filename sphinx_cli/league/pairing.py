"""Chooses who plays whom, so that every entrant reaches a number of games, mostly against its equals."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count
from math import ceil
from random import Random
from typing import TypeAlias

Table: TypeAlias = tuple[str, ...]

_ROUNDS = 12  # about so many tables per entrant; more games at one table save starting bots again
_SPREAD = 0.1  # the noise on each rank, as a share of the field: it varies the opponents and links them all
_LEAST_SPREAD = 1.5  # in ranks, for a small field
_LAST_ROUNDS = 3  # in these, small differences in the games played are only evened out
_LINK_EVERY = 4  # rounds; those who lack games meet the others at least this often


def pair_by_strength(
    games_lacking: Mapping[str, int], ratings: Mapping[str, float], players: int, random: Random
) -> Iterator[Table]:
    """Yield the seats of one game after another, until no entrant in `games_lacking` lacks any.

    Games come in rounds, so that a run that is stopped has treated all about equally. Each table plays in
    every rotation of its seats. An entrant with no rating meets opponents of any strength.
    """
    return _Pairing(games_lacking, ratings, players, random).games()


class _Pairing:
    def __init__(
        self, games_lacking: Mapping[str, int], ratings: Mapping[str, float], players: int, random: Random
    ) -> None:
        self._players = players
        self._random = random
        # A block is one game in each rotation. Below zero, an entrant has played that many beyond the goal.
        self._blocks = {name: ceil(games / players) for name, games in sorted(games_lacking.items())}
        rated = sorted((name for name in self._blocks if name in ratings), key=lambda name: ratings[name])
        self._ranks = {name: (rank + 0.5) / len(rated) for rank, name in enumerate(rated)}  # from 0 to 1
        self._spread = max(_SPREAD, _LEAST_SPREAD / len(self._blocks))
        self._most_per_table = max(1, max(self._blocks.values()) // _ROUNDS)
        self._meetings: Counter[frozenset[str]] = Counter()

    def games(self) -> Iterator[Table]:
        for round_number in count():
            if (most := max(self._blocks.values())) <= 0:
                return
            # Rounds get shorter towards the end, and those who are ahead wait, so that all finish together.
            blocks = max(1, min(self._most_per_table, most // 4))
            behind = [name for name, lacking in self._blocks.items() if lacking > most - blocks]
            self._random.shuffle(behind)
            places = {name: self._place(name) for name in self._blocks}
            links = self._links(behind, most, round_number)
            for name in behind[:links]:
                yield from self._play(self._linked(name, places, most), blocks)
            waiting = sorted(behind[links:], key=places.__getitem__, reverse=self._random.random() < 0.5)
            while waiting:
                yield from self._play(self._filled(self._next_table(waiting), places), blocks)

    def _links(self, behind: list[str], most: int, round_number: int) -> int:
        """Return how many of those who are behind should, in this round, meet those who are far ahead.

        New entries that met only each other could not be compared with the rest of the field.
        """
        ahead = sum(lacking <= most / 2 for lacking in self._blocks.values()) / len(self._blocks)
        if not ahead or (round_number and most <= _LAST_ROUNDS):
            return 0
        links = int(len(behind) * ahead**2 / (self._players - 1) + self._random.random())
        return max(links, round_number % _LINK_EVERY == 0)

    def _place(self, name: str) -> float:
        if name in self._ranks:
            return self._random.gauss(self._ranks[name], self._spread)
        return self._random.random()

    def _next_table(self, waiting: list[str]) -> list[str]:
        """Take the first who waits and, from the next few, those who have met that table least."""
        table = [waiting.pop(0)]
        while waiting and len(table) < self._players:
            near = range(min(2, len(waiting)))
            table.append(waiting.pop(min(near, key=lambda index: self._met(waiting[index], table))))
        return table

    def _linked(self, name: str, places: Mapping[str, float], most: int) -> list[str]:
        """Return a table for one who is behind, if possible with those who are far ahead."""
        others = sorted(
            (other for other in self._blocks if other != name),
            key=lambda other: (self._blocks[other] > most / 2, self._cost(other, name, places)),
        )
        return [name, *others[: self._players - 1]]

    def _filled(self, table: list[str], places: Mapping[str, float]) -> list[str]:
        """Return the table with its free seats given to those who lack the most games."""
        if len(table) == self._players:
            return table
        others = sorted(
            (other for other in self._blocks if other not in table),
            key=lambda other: (-max(0, self._blocks[other]), self._cost(other, table[0], places)),
        )
        return [*table, *others][: self._players]

    def _cost(self, opponent: str, name: str, places: Mapping[str, float]) -> float:
        """The best opponent is near in strength, and has not played much beyond the goal."""
        distance = abs(places[opponent] - places[name]) / self._spread
        return distance - self._blocks[opponent] / self._most_per_table / 2

    def _met(self, name: str, table: list[str]) -> int:
        return sum(self._meetings[frozenset((name, other))] for other in table)

    def _play(self, table: list[str], blocks: int) -> Iterator[Table]:
        lacking = [self._blocks[name] for name in table if self._blocks[name] > 0]
        for _block in range(min(blocks, min(lacking, default=0))):
            self._random.shuffle(table)  # varies who follows whom
            for first in range(self._players):
                yield (*table[first:], *table[:first])
            for name in table:
                self._blocks[name] -= 1
        self._meetings.update(frozenset((one, other)) for one in table for other in table if one < other)
