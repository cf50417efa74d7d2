"""Games packed into arrays, by deal. Deals with the same bots and results are stored once, with a count."""

from array import array
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from attrs import Factory, define
from numpy.typing import NDArray

from sphinx_cli.records.game import Outcome

Floats: TypeAlias = NDArray[np.float64]
Indexes: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]

# What is stored for each seat of each game.
_Seat: TypeAlias = tuple[int, float, bool, float]  # bot, points in twelfths, whether it forfeited, luck
_EMPTY_SEAT: Final[_Seat] = (-1, 0.0, False, 0.0)
_TWELFTHS: Final = 12  # a half, a third and a quarter of a point are then exact in 32 bits
_MIN_DEALS_PER_MERGE: Final = 4096
_CHUNK_CELLS: Final = 1 << 18  # bounds the temporary arrays of the fit, which has a square block per deal


class Deals(NamedTuple):
    """Deals of one shape. Deals are independent of each other; the games of one deal are not.

    `counts` has the shape (deals,). The others have the shape (deals, games, seats).
    """

    counts: Floats  # how often each deal's results came up
    bots: Indexes  # -1 for an empty seat, where one deal was played by tables of different sizes
    points: Floats  # as played
    forfeited: Flags
    luck: Floats  # all zero unless results are luck-adjusted


@define
class Conduct:
    """One bot's thinking time and forfeits."""

    questions: int = 0
    think_us: int = 0
    forfeits: Counter[str] = Factory(Counter)  # by reason


class GameTally:
    """Collects games. What it returns does not depend on the order in which they were added."""

    def __init__(self, bots: int, luck_adjusted: bool = False) -> None:
        self.games = 0
        self.conduct = [Conduct() for _ in range(bots)]
        self.luck_adjusted = luck_adjusted
        self.luck_version = 0  # the newest of any luck that counts
        self._open: dict[Hashable, list[list[_Seat]]] = {}
        self._stores: dict[tuple[int, int], _DealStore] = {}

    def add(self, outcome: Outcome, bots: Sequence[int], seed: str, games_per_deal: int | None) -> None:
        """Add a game between `bots`, which are given by seat.

        A deal is packed once it has `games_per_deal` games. None means that another run may add more.
        """
        self.games += 1
        for bot, questions, think_us in zip(bots, outcome.questions, outcome.think_us, strict=True):
            conduct = self.conduct[bot]
            conduct.questions += questions
            conduct.think_us += think_us
        forfeited = [False] * len(bots)
        for forfeit in outcome.forfeits:
            forfeited[forfeit["seat"] - 1] = True
            self.conduct[bots[forfeit["seat"] - 1]].forfeits[forfeit["reason"]] += 1
        luck: Sequence[float] = [0.0] * len(bots)
        if self.luck_adjusted and outcome.luck:
            luck, self.luck_version = outcome.luck, max(self.luck_version, outcome.luck_version or 0)
        twelfths = [points * _TWELFTHS for points in outcome.points]
        games = self._open.setdefault((seed, outcome.deal), [])
        games.append(list(zip(bots, twelfths, forfeited, luck, strict=True)))
        if len(games) == games_per_deal:
            self._store(self._open.pop((seed, outcome.deal)))

    def absorb(self, other: "GameTally", bots: Sequence[int]) -> None:
        """Add the games of another tally, which shares no deal with this one. Its bot N is `bots[N]` here."""
        self.games += other.games
        self.luck_version = max(self.luck_version, other.luck_version)
        for bot, theirs in zip(bots, other.conduct, strict=True):
            conduct = self.conduct[bot]
            conduct.questions += theirs.questions
            conduct.think_us += theirs.think_us
            if theirs.forfeits:
                conduct.forfeits += theirs.forfeits
        other._store_open_deals()
        for shape, store in other._stores.items():
            self._store_of(shape).absorb(store, bots)

    def deals(self) -> list[Deals]:
        """Return all the deals, in chunks. A deal that still lacks games counts with those that it has."""
        self._store_open_deals()
        return [chunk for shape in sorted(self._stores) for chunk in self._stores[shape].chunks()]

    def _store(self, games: list[list[_Seat]]) -> None:
        self._store_of((len(games), max(map(len, games)))).add(games)

    def _store_open_deals(self) -> None:
        while self._open:
            self._store(self._open.popitem()[1])

    def _store_of(self, shape: tuple[int, int]) -> "_DealStore":
        if shape not in self._stores:
            self._stores[shape] = _DealStore(*shape)
        return self._stores[shape]


class _DealStore:
    """The deals of one shape. Equal ones are merged whenever the store has doubled."""

    def __init__(self, games: int, seats: int) -> None:
        self._games, self._seats = games, seats
        self._pending = array("f")
        self._pending_counts = array("d")
        # Each deal is one opaque value, so that numpy can sort and compare whole deals.
        self._deal_type = np.dtype((np.void, games * seats * len(_EMPTY_SEAT) * self._pending.itemsize))
        self._distinct = np.empty(0, self._deal_type)
        self._counts = np.empty(0)

    def add(self, games: list[list[_Seat]]) -> None:
        """Add the games of one deal."""
        for game in sorted(games):
            for seat in game + [_EMPTY_SEAT] * (self._seats - len(game)):
                self._pending.extend(seat)
        self._pending_counts.append(1)
        if len(self._pending_counts) >= max(_MIN_DEALS_PER_MERGE, len(self._counts)):
            self._merge()

    def absorb(self, other: "_DealStore", bots: Sequence[int]) -> None:
        """Add the deals of another store, whose bot N is `bots[N]` here."""
        other._merge()
        seats = other._distinct.view(np.float32).reshape(-1, len(_EMPTY_SEAT)).copy()
        # An empty seat has the bot -1, which stays so as the last of these.
        seats[:, 0] = np.array([*bots, -1])[seats[:, 0].astype(np.intp)]
        self._pending.frombytes(seats.tobytes())
        self._pending_counts.frombytes(other._counts.tobytes())

    def chunks(self) -> Iterator[Deals]:
        """Yield the distinct deals, a limited number at a time."""
        self._merge()
        cells = self._distinct.view(np.float32).reshape(-1, self._games, self._seats, len(_EMPTY_SEAT))
        step = max(1, _CHUNK_CELLS // (2 * self._games * self._seats) ** 2)
        for start in range(0, len(cells), step):
            bots, twelfths, forfeited, luck = np.moveaxis(cells[start : start + step], -1, 0)
            yield Deals(
                counts=self._counts[start : start + step],
                bots=bots.astype(np.intp),
                points=twelfths.astype(float) / _TWELFTHS,
                forfeited=forfeited.astype(bool),
                luck=luck.astype(float),
            )

    def _merge(self) -> None:
        if not self._pending_counts:
            return
        deals = np.concatenate([self._distinct, np.frombuffer(self._pending, self._deal_type)])
        counts = np.concatenate([self._counts, np.frombuffer(self._pending_counts)])
        self._pending, self._pending_counts = array("f"), array("d")
        self._distinct, positions = np.unique(deals, return_inverse=True)
        self._counts = np.bincount(positions, counts).astype(float)
