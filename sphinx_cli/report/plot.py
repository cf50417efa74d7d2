"""The axis of the plot of ratings."""

from collections.abc import Sequence
from math import ceil, floor, log10

from sphinx_cli.stats.ratings import Estimate

_MAX_TICKS = 5  # as many as fit on a phone


class Axis:
    """A scale that holds all the intervals and the zero of the ratings, with a few round `ticks`."""

    def __init__(self, ratings: Sequence[Estimate], zero: float) -> None:
        self.zero = zero  # the field's mean, or the anchor's Elo
        low = min([zero - 1, *(rating.low for rating in ratings)])
        high = max([zero + 1, *(rating.high for rating in ratings)])
        padding = (high - low) * 0.04
        self._low, self._high = low - padding, high + padding
        rough = max(1.0, (high - low) / _MAX_TICKS)
        unit = 10 ** floor(log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        self.ticks = [step * index for index in range(ceil(low / step), floor(high / step) + 1)]

    def at(self, elo: float) -> str:
        """Return a position as a percentage of the width, so that the plot stretches but not its text."""
        return f"{(elo - self._low) / (self._high - self._low):.2%}"
