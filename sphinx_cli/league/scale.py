"""Turns the standings into grades, so that entries that the games cannot tell apart get like grades.

A grade by rank, or by Elo alone, would turn luck into points. Fixed bands would put a cliff between two
neighbours. So an entry is graded on its level: the mean rating of all entries that it cannot be told apart
from. Equal entries then share a level, and close ones have close levels. docs/grades.md gives the rule.
"""

import math
import re
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Final, NamedTuple

from sphinx_cli.errors import InputError
from sphinx_cli.stats.ratings import Estimate
from sphinx_cli.stats.standings import Standings
from sphinx_cli.text import printable

# The lead in Elo at which a bot wins ten games of eleven. No gap between two levels counts for more, so that
# one hopeless entry does not squeeze the others together. A class that spans less does not fill the scale.
CLEAR_LEAD: Final = 400
_NUMBER: Final = r"(-?\d{1,9}(?:[.,]\d{1,9})?)"


class Scale(NamedTuple):
    """The grades of the weakest and of the best. Where 1 is the best grade, `low` is the larger."""

    low: float
    high: float

    def grade(self, share: float) -> str:
        """Return the grade at this share of the way up, with as many decimals as the scale needs."""
        width = abs(self.high - self.low)
        decimals = 0 if width >= 20 and self.low % 1 == self.high % 1 == 0 else 1 if width >= 2 else 2
        grade = min(max(round(self.low + share * (self.high - self.low), decimals), min(self)), max(self))
        return f"{grade:.10g}"


def parse_scale(text: str) -> Scale:
    """Return the scale that `LOW..HIGH` names. Raises InputError."""
    found = re.fullmatch(rf"\s*{_NUMBER}\s*\.\.\s*{_NUMBER}\s*", text)
    if not found or len(set(ends := [float(end.replace(",", ".")) for end in found.groups()])) == 1:
        raise InputError(
            f"--scale: '{printable(text)}' is no scale. "
            "Give the grades of the weakest and of the best, such as 50..100."
        )
    return Scale(*ends)


def can_tell_apart(one: Estimate, other: Estimate, field: int) -> bool:
    """Return whether two ratings in a table of `field` differ by more than luck would give, at 95 %."""
    lower, upper = sorted((one, other))
    # Each rating is a lead over the field's mean, so the errors of two are somewhat opposed.
    margin = math.hypot(upper.elo - upper.low, lower.high - lower.elo) * math.sqrt(field / max(field - 1, 1))
    return upper.elo - lower.elo > margin


def grades_on(scale: Scale, standings: Standings, graded: Collection[str]) -> dict[str, str]:
    """Return the grade of each of the `graded` entrants that has a place, by name."""
    ratings = {name: rating for name, rating in _ratings(standings) if name in graded}
    levels = _levels(list(ratings.values()), len(standings.ranked))
    gaps = (min(upper - lower, CLEAR_LEAD) for upper, lower in pairwise(levels))
    behind = list(accumulate(gaps, initial=0.0))
    span = max(behind[-1], CLEAR_LEAD)
    return {name: scale.grade(1 - gap / span) for name, gap in zip(ratings, behind, strict=False)}


def _ratings(standings: Standings) -> list[tuple[str, Estimate]]:
    """Return each ranked entry's rating, best first. A finalist's is the final's, on the league's scale."""
    final = standings.deciding_final.ranked if standings.deciding_final else []
    finalists = {(bot.name, bot.version) for bot in final}
    names = {bot.name for bot in final}
    others = [(bot.name, bot.rating) for bot in standings.ranked if bot.name not in names]
    before = [
        bot.rating.elo
        for bot in standings.rated
        if (bot.name, bot.version) in finalists and bot.results.games
    ]
    shift = fmean(before or [0.0]) - fmean([bot.rating.elo for bot in final] or [0.0])
    floor = others[0][1].elo if others else -math.inf  # a finalist's place is above all the others
    return [(bot.name, bot.rating.shifted(max(shift, floor - bot.rating.elo))) for bot in final] + others


def _levels(ratings: Sequence[Estimate], field: int) -> list[float]:
    """Return, for each rating in order of place, the mean of all that the games cannot tell apart from it."""
    # Blocks of places, each with its level, its weight and its size. A level above that of the place before
    # is pooled with it, as in isotonic regression. That happens only where the margins differ.
    blocks: list[tuple[float, float, int]] = []
    for rating in ratings:
        alike = [other for other in ratings if not can_tell_apart(rating, other, field)]
        level = fmean([other.elo for other in alike], list(map(_weight, alike)))
        weight, size = _weight(rating), 1
        while blocks and blocks[-1][0] < level:
            last_level, last_weight, last_size = blocks.pop()
            level = fmean([level, last_level], [weight, last_weight])
            weight, size = weight + last_weight, size + last_size
        blocks.append((level, weight, size))
    return [level for level, _, size in blocks for _ in range(size)]


def _weight(rating: Estimate) -> float:
    """An entry with few games says little about the others."""
    return max(rating.high - rating.low, 1.0) ** -2
