"""The axis of the plot of ratings."""

from collections.abc import Sequence
from math import ceil, floor, log10

from sphinx_cli.stats.ratings import Estimate

_MOST_TICKS = 5  # as many as fit on a phone


class Axis:
    def __init__(self, ratings: Sequence[Estimate]) -> None:
        low = min([-1.0, *(rating.low for rating in ratings)])
        high = max([1.0, *(rating.high for rating in ratings)])
        padding = (high - low) * 0.04
        self._low, self._high = low - padding, high + padding
        rough = max(1.0, (high - low) / _MOST_TICKS)
        unit = 10 ** floor(log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        self.ticks = [step * index for index in range(ceil(low / step), floor(high / step) + 1)]

    def at(self, elo: float) -> str:
        """As a percentage of the width, so that the plot stretches and its text does not."""
        return f"{(elo - self._low) / (self._high - self._low):.2%}"
