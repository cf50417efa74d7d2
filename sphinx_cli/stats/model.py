"""Fits the rating model, and measures how uncertain the fit is. docs/ratings.md gives the model in words.

A seat's expected share of the point is a softmax of its bot's strength plus the seat's own. The parameters
are the bots' strengths, then one for each of `SEATS`, in natural logarithms of odds.
"""

from collections.abc import Sequence
from math import log
from typing import Final, NamedTuple

import numpy as np

from sphinx_cli.game.pieces import PLAYER_COUNTS
from sphinx_cli.stats.tally import Deals, Flags, Floats, Indexes

ELO: Final = 400 / log(10)  # Elo per unit of strength
BOT_PRIOR_ELO: Final = 800
SEAT_PRIOR_ELO: Final = 200
# Each seat of each size of table, as (players, seat).
SEATS: Final = tuple((players, seat) for players in PLAYER_COUNTS for seat in range(1, players + 1))

# The observed variance is blended with that of this many pseudo-deals per unit of leverage, which vary as the
# model says. With 2, a match in which every pair is level gets the margin that the rule of three gives.
_PSEUDO_DEALS: Final = 2
# Luck-adjusted results vary less, so their pseudo-deals do too, but they keep at least this share of the raw
# variance. That allows for rare large results, such as a forfeit in a won position, that a short run lacks.
_MIN_VARIANCE_RATIO: Final = 0.25
_MAX_NEWTON_STEPS: Final = 200
_MAX_REFITS: Final = 20


class Fit(NamedTuple):
    """The fitted model."""

    strengths: Floats  # shape (parameters,)
    covariance: Floats  # shape (parameters, parameters): from how much the deals were seen to vary
    model_covariance: Floats  # the same shape: what it would be if every game were an independent win or loss
    result_variances: Floats  # shape (parameters,): the variance of the total of each parameter's results
    variance_ratio: float = 1.0  # the variance of the luck-adjusted results over that of the raw ones


def fit(all_deals: Sequence[Deals], bots: int) -> Fit:
    """Fit the model to each game's points less its luck."""
    precision = (ELO / np.array([BOT_PRIOR_ELO] * bots + [SEAT_PRIOR_ELO] * len(SEATS))) ** 2
    batches = [_DealBatch(deals, bots) for deals in all_deals]
    strengths, curvature = _maximise(batches, precision, np.zeros(len(precision)), free=len(precision))
    inverse = np.linalg.inv(curvature).astype(np.float64)
    spread = _spread(batches, strengths, inverse, variance_ratio=1.0)
    raw = Fit(strengths, inverse @ (spread + np.diag(precision)) @ inverse, inverse, spread.diagonal().copy())
    if not any(deals.luck.any() for deals in all_deals):
        return raw
    for batch in batches:
        batch.subtract_luck()
    return _refit_bots(batches, precision, raw, bots)


def _refit_bots(batches: Sequence["_DealBatch"], precision: Floats, raw: Fit, bots: int) -> Fit:
    """Fit the bots to the luck-adjusted results, and keep the seats as the raw results have them.

    Luck has mean zero in every seat, so both kinds of results measure the same seat bonus. But a strong
    bot's adjusted score from one seat can pass 100 %, which only an enormous bonus and lead would explain.
    """
    strengths, curvature = _maximise(batches, precision, raw.strengths, free=bots)
    variance_ratio = _variance_ratio(batches, strengths)
    for _ in range(_MAX_REFITS):
        if not _bound_totals(batches, strengths[:bots]):
            break
        strengths, curvature = _maximise(batches, precision, raw.strengths, free=bots)
    inverse = np.zeros_like(curvature)
    inverse[:bots, :bots] = np.linalg.inv(curvature[:bots, :bots])
    spread = _spread(batches, strengths, inverse, min(1.0, max(_MIN_VARIANCE_RATIO, variance_ratio)))
    # How an error in the seats' bonuses moves each parameter: shape (parameters, seats).
    seat_effects = (np.eye(len(precision)) - inverse @ curvature)[:, bots:]
    covariance = inverse @ (spread + np.diag(precision)) @ inverse
    covariance += seat_effects @ raw.covariance[bots:, bots:] @ seat_effects.T
    model_covariance = np.linalg.inv(curvature).astype(np.float64)
    return Fit(strengths, covariance, model_covariance, spread.diagonal().copy(), variance_ratio)


class _DealBatch:
    """Deals as the fit needs them. Arrays have the shape (deals, games, seats) unless it says otherwise."""

    def __init__(self, deals: Deals, bots: int) -> None:
        self.counts = deals.counts[:, None, None]
        self.bots, self.points, self.taken = deals.bots, deals.points, deals.bots >= 0
        table_sizes = self.taken.sum(axis=2, keepdims=True)
        first_seats = bots + np.searchsorted([players for players, _ in SEATS], table_sizes)
        self.seats = first_seats + np.arange(self.taken.shape[2]) * self.taken  # their parameters
        # 1 for each game, but 0 if nobody scored: such a game says nothing about who is better.
        self.stakes = deals.points.sum(axis=2, keepdims=True)
        self.results = deals.points  # what is fitted
        self.is_adjusted = False
        self._luck = deals.luck

    def subtract_luck(self) -> None:
        """Make the results luck-adjusted."""
        # The fit needs luck that sums to zero at each table, which stored luck does only up to rounding.
        excess = self._luck.sum(axis=2, keepdims=True) / self.taken.sum(axis=2, keepdims=True)
        self.results = self.points - (self._luck - self.taken * excess) * (self.stakes > 0)
        self.is_adjusted = True

    def parameters(self) -> Indexes:
        """Return the parameter of each seat's bot, then of each seat: shape (deals, games, 2 * seats)."""
        return np.concatenate([self.bots * self.taken, self.seats], axis=2)

    def log_chances(self, strengths: Floats) -> Floats:
        """Return the logarithm of each seat's expected share of the point."""
        logits = np.where(self.taken, strengths[self.bots] + strengths[self.seats], -1e9)
        logits -= logits.max(axis=2, keepdims=True)
        log_chances: Floats = logits - np.log(np.exp(logits).sum(axis=2, keepdims=True))
        return log_chances

    def residuals(self, chances: Floats) -> Floats:
        """Return results less expected points, for each of `parameters`: the log-likelihood's gradient."""
        return np.tile(self.results - self.stakes * chances, 2)

    def variances(self, chances: Floats) -> Floats:
        """Return the model's covariance of `residuals`: shape (deals, games, 2 * seats, 2 * seats).

        It is also the curvature of each game's log-likelihood.
        """
        spread = chances[..., None] * (np.eye(chances.shape[2]) - chances[..., None, :])
        return np.tile(self.stakes[..., None] * spread, (2, 2))


def _maximise(
    batches: Sequence[_DealBatch], precision: Floats, start: Floats, free: int
) -> tuple[Floats, Floats]:
    """Return the peak of the posterior, found by Newton's method, and the curvature there.

    Only the first `free` parameters move from `start`.
    """

    def log_posterior(strengths: Floats) -> float:
        fits = ((batch.counts * batch.results * batch.log_chances(strengths)).sum() for batch in batches)
        return float(sum(fits) - precision @ strengths**2 / 2)

    strengths, value = start, log_posterior(start)
    for _ in range(_MAX_NEWTON_STEPS):
        gradient, curvature = -precision * strengths, np.diag(precision)
        for batch in batches:
            chances, parameters = np.exp(batch.log_chances(strengths)), batch.parameters()
            np.add.at(gradient, parameters.ravel(), (batch.counts * batch.residuals(chances)).ravel())
            _add_blocks(curvature, parameters, batch.counts[..., None] * batch.variances(chances))
        step = np.zeros(len(strengths))
        step[:free] = np.linalg.solve(curvature[:free, :free], gradient[:free])
        if gradient @ step < 1e-10:
            break
        while (reached := log_posterior(strengths + step)) < value - 1e-12 * abs(value):
            step /= 2
        strengths, value = strengths + step, reached
    return strengths, curvature


def _bound_totals(batches: Sequence[_DealBatch], strengths: Floats) -> bool:
    """Raise impossible totals to zero, and return whether there were any.

    Less their luck, the weakest bots can have a negative total against all the rest. No ratings explain that,
    so it counts as a score of 0 %. The same rule bounds the strongest at 100 %. A total is raised by the same
    amount in each of its games, so the variation between games stays as it was.
    """
    ranks = strengths.argsort().argsort()
    bounded = False
    for _ in ranks:
        totals = _totals_of_weakest(batches, ranks)
        if totals.min() > -1e-6:
            break
        _give_points(batches, ranks <= totals.argmin(), -totals.min())
        bounded = True
    return bounded


def _totals_of_weakest(batches: Sequence[_DealBatch], ranks: Indexes) -> Floats:
    """Return, for each k, the total of the k + 1 weakest bots in their games with any stronger bot."""
    changes = np.zeros(len(ranks))
    for batch in batches:
        own = np.where(batch.taken, ranks[batch.bots], 0)
        strongest = np.broadcast_to(own.max(axis=2, keepdims=True), own.shape)
        results = (batch.counts * batch.results).ravel()
        # A seat's result counts for each k from its own rank up to, but not including, the table's highest.
        np.add.at(changes, own.ravel(), results)
        np.add.at(changes, strongest.ravel(), -results)
    return changes.cumsum()


def _give_points(batches: Sequence[_DealBatch], is_weak: Flags, points: float) -> None:
    """Move `points` from the other bots to the weak ones, evenly over the games in which they met."""
    shifts, games = [], 0.0
    for batch in batches:
        weak, strong = is_weak[batch.bots] & batch.taken, ~is_weak[batch.bots] & batch.taken
        weak_seats, strong_seats = weak.sum(axis=2, keepdims=True), strong.sum(axis=2, keepdims=True)
        met = (weak_seats > 0) & (strong_seats > 0) & (batch.stakes > 0)
        shifts.append(met * (weak / weak_seats.clip(1) - strong / strong_seats.clip(1)))
        games += (batch.counts * met).sum()
    for batch, shift in zip(batches, shifts, strict=True):
        batch.results = batch.results + shift * points / games


def _spread(
    batches: Sequence[_DealBatch], strengths: Floats, inverse: Floats, variance_ratio: float
) -> Floats:
    """Return the covariance of the summed residuals, from how much whole deals were seen to vary.

    It is the middle of a sandwich estimator. A few deals, or many that all end alike, can show no variation
    by chance. So each deal's own residual is blended with the model's variance, and the less is known about
    the bots that played it, the more weight the model gets.
    """
    spread = np.zeros_like(inverse)
    for batch in batches:
        chances, parameters = np.exp(batch.log_chances(strengths)), batch.parameters()
        even_chances = batch.taken / batch.taken.sum(axis=2, keepdims=True)
        uncertainty = inverse[parameters[..., :, None], parameters[..., None, :]]
        free_seats = batch.taken.shape[2] - 1
        leverage = (uncertainty * batch.variances(even_chances)).sum(axis=(1, 2, 3)) / free_seats
        pseudo_deals = _PSEUDO_DEALS * leverage
        # The fit has absorbed the share `leverage` of a deal's own residual.
        weights = batch.counts.ravel() / (1 - np.minimum(leverage, 1) + pseudo_deals)
        # The model knows nothing of the noise that luck adds to one-sided games, so that is never discounted.
        own_weights = batch.counts.ravel() if batch.is_adjusted else weights
        residuals = batch.residuals(chances).reshape(len(weights), -1)
        observed = own_weights[:, None, None] * residuals[:, :, None] * residuals[:, None, :]
        _add_blocks(spread, parameters.reshape(residuals.shape), observed)
        model_weights = variance_ratio * weights * pseudo_deals
        _add_blocks(spread, parameters, model_weights[:, None, None, None] * batch.variances(chances))
    return spread


def _variance_ratio(batches: Sequence[_DealBatch], strengths: Floats) -> float:
    """Return the variance of the luck-adjusted results over that of the raw ones."""
    adjusted = raw = 2.0  # as if four even games had no luck, so that a few games cannot claim a saving
    for batch in batches:
        expected = batch.stakes * np.exp(batch.log_chances(strengths))
        adjusted += (batch.counts * (batch.results - expected) ** 2).sum()
        raw += (batch.counts * (batch.points - expected) ** 2).sum()
    return adjusted / raw


def _add_blocks(matrix: Floats, indexes: Indexes, blocks: Floats) -> None:
    """Add each square block to the rows and columns that the last axis of `indexes` names."""
    cells = indexes[..., :, None] * len(matrix) + indexes[..., None, :]
    np.add.at(matrix.reshape(-1), cells.ravel(), blocks.ravel())
