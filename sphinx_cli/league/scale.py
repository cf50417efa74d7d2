"""Turns the standings into grades, so that entries that the games cannot tell apart get like grades.

A grade by rank would turn luck into points. So the entries are first put into bands, as in the Newman-Keuls
method: a stretch of the table whose ends the games cannot tell apart is one band, and any other is cut at its
widest gap and looked at again. The bands are then laid on the scale by their mean ratings. docs/grades.md
gives the rule for teachers.
"""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Final, NamedTuple

from sphinx_cli.errors import InputError
from sphinx_cli.stats.ratings import Estimate
from sphinx_cli.stats.standings import Standings
from sphinx_cli.text import printable

# The lead in Elo at which a bot wins ten games of eleven. No gap between two bands counts for more, so that
# one hopeless entry does not squeeze the others together. A class that spans less does not fill the scale.
CLEAR_LEAD: Final = 400
# The spread that luck gives k equal entries, over that of two, is about 1 + this times log2(k - 1). That is
# within 2 % of the studentized range at 95 %, for up to 100 entries.
_RANGE_GROWTH: Final = 0.19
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


def can_tell_apart(one: Estimate, other: Estimate, field: int, entries: int = 2) -> bool:
    """Return whether two ratings in a table of `field` differ by more than luck would give, at 95 %.

    They may be the two ends of a stretch of `entries`.
    """
    lower, upper = sorted((one, other))
    # Each rating is a lead over the field's mean, so the errors of two are somewhat opposed.
    margin = math.hypot(upper.elo - upper.low, lower.high - lower.elo) * math.sqrt(field / max(field - 1, 1))
    return upper.elo - lower.elo > margin * (1 + _RANGE_GROWTH * math.log2(entries - 1))


def grades_on(scale: Scale, standings: Standings, graded: Collection[str]) -> dict[str, str]:
    """Return the grade of each of the `graded` entrants that has a place, by name."""
    ratings = [(name, rating) for name, rating in _ratings(standings) if name in graded]
    bands = list(_bands(ratings, len(standings.ranked)))
    means = [fmean(rating.elo for _, rating in band) for band in bands]
    behind = list(
        accumulate((min(upper - lower, CLEAR_LEAD) for upper, lower in pairwise(means)), initial=0.0)
    )
    span = max(behind[-1], CLEAR_LEAD)
    return {
        name: scale.grade(1 - gap / span)
        for band, gap in zip(bands, behind, strict=False)
        for name, _ in band
    }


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


def _bands(ratings: Sequence[tuple[str, Estimate]], field: int) -> Iterator[Sequence[tuple[str, Estimate]]]:
    waiting = [ratings] if ratings else []
    while waiting:
        stretch = waiting.pop()
        # An entry with few games may lie at either end by luck, and says nothing about the others.
        best = max((rating for _, rating in stretch), key=lambda rating: rating.low)
        worst = min((rating for _, rating in stretch), key=lambda rating: rating.high)
        if len(stretch) == 1 or not can_tell_apart(best, worst, field, len(stretch)):
            yield stretch
        else:
            cut = max(range(1, len(stretch)), key=lambda at: stretch[at - 1][1].elo - stretch[at][1].elo)
            waiting += [stretch[cut:], stretch[:cut]]
