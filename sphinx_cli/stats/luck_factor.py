"""The factor by which luck is scaled before it is subtracted, so that it does no harm.

Luck is a control variate: it has mean zero, and goes with the result. The variance of `points - factor *
luck` is least at `factor = cov(points, luck) / var(luck)`, which is near 1 between equals and 0 where one
side always wins. A factor fitted on a deal's own games would go with that deal's luck, and so add bias.
Each deal therefore gets the factor of all the others, and each pair of a sequential test that of the pairs
before it.
"""

from collections.abc import Sequence
from typing import Final

import numpy as np

from sphinx_cli.stats.tally import Deals, Flags, Floats, Indexes

# Tables and verdicts that were stored with an earlier version subtracted all of the luck, and still do.
FIRST_SCALED_VERSION: Final = 2
# Added to one bot's sum of squared luck, so that a few deals give a small factor. Three games add as much.
_PRIOR_SQUARES: Final = 0.5


class RunningFactor:
    """The factor that suits the results so far of one bot."""

    def __init__(self) -> None:
        self._count = 0
        self._mean_points = self._mean_luck = self._products = self._squares = 0.0

    @property
    def value(self) -> float:
        """The factor, from 0 to 1."""
        return min(1.0, max(0.0, self._products / (self._squares + _PRIOR_SQUARES)))

    def add(self, points: float, luck: float) -> None:
        """Count the next deal, by Welford's updates."""
        self._count += 1
        surprise = luck - self._mean_luck
        self._mean_luck += surprise / self._count
        self._mean_points += (points - self._mean_points) / self._count
        self._products += surprise * (points - self._mean_points)
        self._squares += surprise * (luck - self._mean_luck)


def with_scaled_luck(all_deals: Sequence[Deals], bots: int) -> tuple[list[Deals], float]:
    """Return the deals, each with its luck times the factor of the others, and the factor of them all."""
    sums = np.zeros((bots, 5))
    for deals in all_deals:
        players, moments, is_first = _moments(deals)
        np.add.at(sums, players[is_first], (deals.counts[:, None, None] * moments)[is_first])
    by_bot = _centred(sums)
    total = by_bot.sum(axis=0)
    scaled = []
    for deals in all_deals:
        players, moments, is_first = _moments(deals)
        own_part = (by_bot[players] - _centred(sums[players] - moments)) * is_first[..., None]
        factors = _factor(total - own_part.sum(axis=1))
        scaled.append(deals._replace(luck=deals.luck * factors[:, None, None]))
    return scaled, float(_factor(total))


def _moments(deals: Deals) -> tuple[Indexes, Floats, Flags]:
    """Return, for each seat of each deal: its bot, that bot's terms, and whether it is the bot's first seat.

    The terms are 1, points, luck, their product and luck squared, of the bot's totals over the deal's games.
    Its points count from an even share, so that tables of different sizes can be added up.
    """
    taken = deals.bots >= 0
    even_share = deals.points.sum(axis=2, keepdims=True) / taken.sum(axis=2, keepdims=True)
    players = deals.bots.reshape(len(taken), -1)
    is_same = players[:, :, None] == players[:, None, :]
    points, luck = (
        (is_same * part.reshape(len(taken), 1, -1)).sum(axis=2)
        for part in (deals.points - even_share, deals.luck)
    )
    is_first = (is_same.argmax(axis=2) == np.arange(players.shape[1])) & (players >= 0)
    return players, np.stack([np.ones_like(luck), points, luck, points * luck, luck * luck], axis=2), is_first


def _centred(sums: Floats) -> Floats:
    """Return the sums of products and of squares about the means, from sums of the terms of `_moments`."""
    count, points, luck, products, squares = np.moveaxis(sums, -1, 0)
    count = count.clip(1)
    return np.stack([products - points * luck / count, squares - luck * luck / count], axis=-1)


def _factor(centred: Floats) -> Floats:
    # A deal counts once for each bot, and has at least two. Rounding keeps a factor of nothing at exactly 0.
    factor: Floats = np.round(centred[..., 0] / (centred[..., 1] + 2 * _PRIOR_SQUARES), 9).clip(0, 1)
    return factor
