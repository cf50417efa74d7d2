"""Where things lie in the plots. Places are percentages, so that a plot stretches but its text does not."""

from collections import Counter
from collections.abc import Sequence
from math import ceil, floor, log10
from string import ascii_lowercase

from sphinx_cli.stats.table import Standing

_MAX_TICKS = 5  # as many as fit on a phone
_PADDING = 0.04


class Axis:
    """A scale that holds all the `values`, with a few round `ticks`."""

    def __init__(self, values: Sequence[float]) -> None:
        low, high = min(values), max(values)
        if high - low < 2:
            low, high = low - 1, high + 1
        padding = (high - low) * _PADDING
        self._low, self._high = low - padding, high + padding
        rough = max(1.0, (high - low) / _MAX_TICKS)
        unit = 10 ** floor(log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        self.ticks = [step * index for index in range(ceil(low / step), floor(high / step) + 1)]

    def across(self, value: float) -> str:
        """Return the place of a value from the left."""
        return f"{(value - self._low) / (self._high - self._low):.2%}"

    def down(self, value: float) -> str:
        """Return the place of a value from the top, on an axis that points up."""
        return f"{(self._high - value) / (self._high - self._low):.2%}"


def rating_axis(bots: Sequence[Standing], *others: float) -> Axis:
    """Return an axis that holds the bots' intervals, and the other values."""
    return Axis([*others, *(end for bot in bots for end in (bot.rating.low, bot.rating.high))])


def distinct_ranks(bots: Sequence[Standing]) -> list[str]:
    """Return the bots' ranks as headings. Those that are shared gain a letter: 1, 2a, 2b, 4."""
    sharing, seen = Counter(bot.rank for bot in bots), Counter[int | None]()
    headings = []
    for bot in bots:
        repeats, letter = divmod(seen[bot.rank], len(ascii_lowercase))
        seen[bot.rank] += 1
        suffix = ascii_lowercase[letter] * (repeats + 1) if sharing[bot.rank] > 1 else ""
        headings.append(f"{bot.rank}{suffix}")
    return headings
