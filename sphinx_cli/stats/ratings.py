"""Ratings and their intervals. docs/ratings.md gives the model in words.

A seat's expected share of the point is a softmax of its bot's strength plus the seat's own. The parameters
are the bots' strengths, then one for each seat of each size of table, in natural logarithms of odds.
"""

from collections.abc import Iterator, Sequence
from math import log, sqrt
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.game.pieces import PLAYER_COUNTS
from sphinx_cli.stats.tally import Sample, patterns_of

Floats: TypeAlias = NDArray[np.float64]
Indexes: TypeAlias = NDArray[np.intp]

ELO: Final = 400 / log(10)
Z_95: Final = 1.959964
BOT_PRIOR_ELO: Final = 800
SEAT_PRIOR_ELO: Final = 200
# Imagined deals, which vary as the model says, for each unit of leverage. With 2, a match in which every
# pair is level gets the margin that the rule of three gives.
_IMAGINED_DEALS: Final = 2
_LEAST_MARGIN: Final = 0.1  # the precision to which ratings are published
_CHUNK_CELLS: Final = 1 << 18
_SEATS: Final = tuple((players, seat) for players in PLAYER_COUNTS for seat in range(1, players + 1))


class Estimate(NamedTuple):
    """A number of Elo, and half the width of its 95 % interval."""

    elo: float
    margin: float

    @property
    def low(self) -> float:
        return self.elo - self.margin

    @property
    def high(self) -> float:
        return self.elo + self.margin


class Ratings:
    def __init__(self, samples: list[tuple[Sample, int]]) -> None:
        names = sorted({name for pattern, _ in patterns_of(samples) for name in pattern.seats})
        self._index = {name: index for index, name in enumerate(names)}
        prior = np.array([BOT_PRIOR_ELO] * len(names) + [SEAT_PRIOR_ELO] * len(_SEATS))
        precision = (ELO / prior) ** 2
        batches = list(_batches(samples, self._index))
        self._strengths, curvature = _fit(batches, precision)
        self._covariance = _sandwich(batches, self._strengths, curvature, precision)

    def of_bot(self, name: str) -> Estimate:
        """Against the mean of the bots that have played. One that has not keeps the prior."""
        if name not in self._index:
            return Estimate(0.0, Z_95 * BOT_PRIOR_ELO)
        return self._contrast(self._index[name], slice(len(self._index)))

    def lead(self, name: str, rival: str) -> Estimate:
        return self._contrast(self._index[name], slice(self._index[rival], self._index[rival] + 1))

    def of_seat(self, players: int, seat: int) -> Estimate:
        """Against the mean of that table's other seats."""
        first = len(self._index) + _SEATS.index((players, 1))
        against_all = self._contrast(first + seat - 1, slice(first, first + players))
        return Estimate(*(value * players / (players - 1) for value in against_all))

    def _contrast(self, one: int, others: slice) -> Estimate:
        covariance = self._covariance
        variance = (
            covariance[one, one] - 2 * covariance[one, others].mean() + covariance[others, others].mean()
        )
        difference = self._strengths[one] - self._strengths[others].mean()
        return Estimate(ELO * float(difference), max(_LEAST_MARGIN, ELO * Z_95 * sqrt(max(variance, 0.0))))


class _Batch(NamedTuple):
    """Samples of one shape. The axes are sample, game and seat; smaller tables get empty seats."""

    counts: Floats
    bots: Indexes
    seats: Indexes
    taken: NDArray[np.bool_]
    points: Floats

    @property
    def parameters(self) -> Indexes:
        """The two that act on each seat, side by side along the last axis."""
        return np.concatenate([self.bots, self.seats], axis=2)

    @property
    def stakes(self) -> Floats:
        """1 for each game, but 0 if nobody scored: such a game says nothing about who is better."""
        stakes: Floats = self.points.sum(axis=2, keepdims=True)
        return stakes

    def log_chances(self, strengths: Floats) -> Floats:
        logits = np.where(self.taken, strengths[self.bots] + strengths[self.seats], -1e9)
        logits -= logits.max(axis=2, keepdims=True)
        log_chances: Floats = logits - np.log(np.exp(logits).sum(axis=2, keepdims=True))
        return log_chances

    def surprises(self, chances: Floats) -> Floats:
        """Points less expected points, for each of `parameters`: the gradient of the log-likelihood."""
        return np.tile(self.points - self.stakes * chances, 2)

    def variances(self, chances: Floats) -> Floats:
        """The model's covariance of each game's `surprises`, which is also the game's curvature."""
        spread = chances[..., None] * (np.eye(chances.shape[2]) - chances[..., None, :])
        return np.tile(self.stakes[..., None] * spread, (2, 2))


def _batches(samples: list[tuple[Sample, int]], index: dict[str, int]) -> Iterator[_Batch]:
    by_shape: dict[tuple[int, int], list[tuple[Sample, int]]] = {}
    for entry in samples:
        sample = entry[0]
        by_shape.setdefault((len(sample), max(len(game.seats) for game in sample)), []).append(entry)
    for (games, players), entries in by_shape.items():
        step = max(1, _CHUNK_CELLS // (2 * games * players) ** 2)
        for start in range(0, len(entries), step):
            yield _batch(entries[start : start + step], (games, players), index)


def _batch(entries: list[tuple[Sample, int]], shape: tuple[int, int], index: dict[str, int]) -> _Batch:
    patterns = [pattern for pattern, _ in patterns_of(entries)]
    sizes = np.array([len(pattern.seats) for pattern in patterns]).reshape(-1, shape[0], 1)
    places = np.arange(shape[1])
    taken = places < sizes
    bots, points = np.zeros(taken.shape, np.intp), np.zeros(taken.shape)
    bots[taken] = [index[name] for pattern in patterns for name in pattern.seats]
    points[taken] = [point for pattern in patterns for point in pattern.points]
    first_seats = np.searchsorted([players for players, _ in _SEATS], sizes)
    seats = len(index) + first_seats + places * taken
    return _Batch(np.array([count for _, count in entries], float), bots, seats, taken, points)


def _fit(batches: Sequence[_Batch], precision: Floats) -> tuple[Floats, Floats]:
    """The peak of the posterior, by Newton's method, and the curvature there."""

    def log_posterior(strengths: Floats) -> float:
        fits = (batch.counts @ (batch.points * batch.log_chances(strengths)).sum((1, 2)) for batch in batches)
        return float(sum(fits) - precision @ strengths**2 / 2)

    strengths = np.zeros(len(precision))
    height = log_posterior(strengths)
    for _ in range(200):
        gradient, curvature = -precision * strengths, np.diag(precision)
        for batch in batches:
            chances, counts = np.exp(batch.log_chances(strengths)), batch.counts[:, None, None]
            np.add.at(gradient, batch.parameters.ravel(), (counts * batch.surprises(chances)).ravel())
            _add_blocks(curvature, batch.parameters, counts[..., None] * batch.variances(chances))
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 1e-10:
            break
        while (reached := log_posterior(strengths + step)) < height - 1e-12 * abs(height):
            step /= 2
        strengths, height = strengths + step, reached
    return strengths, curvature


def _sandwich(batches: Sequence[_Batch], strengths: Floats, curvature: Floats, precision: Floats) -> Floats:
    """The covariance of the fit, from how much whole deals were seen to vary.

    A few deals, or many that all end alike, can show no variation by luck. So each deal's own surprise is
    blended with the model's variance, the more so the less is known about the bots that played it.
    """
    inverse = np.linalg.inv(curvature).astype(np.float64)
    spread = np.diag(precision)
    for batch in batches:
        chances, parameters = np.exp(batch.log_chances(strengths)), batch.parameters
        even_chances = batch.taken / batch.taken.sum(axis=2, keepdims=True)
        doubt = inverse[parameters[..., :, None], parameters[..., None, :]]
        free_seats = batch.taken.shape[2] - 1
        leverage = (doubt * batch.variances(even_chances)).sum(axis=(1, 2, 3)) / free_seats
        imagined = _IMAGINED_DEALS * leverage
        # The fit has absorbed the share `leverage` of a deal's own surprise.
        weights = batch.counts / (1 - np.minimum(leverage, 1) + imagined)
        surprises = batch.surprises(chances).reshape(len(weights), -1)
        observed = weights[:, None, None] * surprises[:, :, None] * surprises[:, None, :]
        _add_blocks(spread, parameters.reshape(surprises.shape), observed)
        _add_blocks(spread, parameters, (weights * imagined)[:, None, None, None] * batch.variances(chances))
    return inverse @ spread @ inverse


def _add_blocks(matrix: Floats, indexes: Indexes, blocks: Floats) -> None:
    """Add each square block to the rows and columns that the last axis of `indexes` names."""
    cells = indexes[..., :, None] * len(matrix) + indexes[..., None, :]
    np.add.at(matrix.reshape(-1), cells.ravel(), blocks.ravel())
