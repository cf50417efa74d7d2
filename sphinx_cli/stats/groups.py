"""Finds which bots can be compared, given who has played whom and who has taken points from whom."""

from collections.abc import Sequence

import numpy as np

from sphinx_cli.stats.tally import Flags
from sphinx_cli.stats.totals import Totals


class Groups:
    """Splits the bots that have played in two ways.

    A *group* is linked by games: no chain of games leads from one group to another. A *tier* is a part of a
    group in which points were taken in both directions, directly or through other bots. The games bound the
    distance between two tiers on one side only. A bot that scored 0 % or 100 % is a tier by itself.
    """

    def __init__(self, totals: Totals) -> None:
        met = totals.games_with > 0
        played = np.asarray(met.any(axis=1))
        self.groups = _components(met, among=played)
        self._tiers = _components(totals.points_with > 0, among=played)
        self._group_of = {bot: index for index, group in enumerate(self.groups) for bot in group}
        self._tier_of = {bot: index for index, tier in enumerate(self._tiers) for bot in tier}

    def firmly_rated(self) -> list[int]:
        """Return the bots in the largest tier of each group, or in all of them if several are as large."""
        largest = [0] * len(self.groups)
        for tier in self._tiers:
            group = self._group_of[tier[0]]
            largest[group] = max(largest[group], len(tier))
        return sorted(
            bot for tier in self._tiers if len(tier) == largest[self._group_of[tier[0]]] for bot in tier
        )

    def is_one_sided(self, bot: int, others: Sequence[int]) -> bool:
        """Return whether `others` are all in one tier, and `bot` is in another tier of the same group."""
        tiers = {self._tier_of[other] for other in others}
        same_group = self._group_of[bot] == self._group_of[others[0]]
        return same_group and len(tiers) == 1 and self._tier_of[bot] not in tiers


def _components(edges: Flags, among: Flags) -> list[list[int]]:
    """Return the strongly connected components of the bots in `among`.

    `edges` has the shape (bots, bots), and `among` the shape (bots,).
    """
    components, left = [], among.copy()
    while left.any():
        start = int(left.argmax())
        component = _reachable(edges, start, left) & _reachable(edges.T, start, left)
        components.append(list(map(int, np.flatnonzero(component))))
        left &= ~component
    return components


def _reachable(edges: Flags, start: int, among: Flags) -> Flags:
    """Return which bots can be reached from `start`: shape (bots,)."""
    reached = np.zeros(len(edges), bool)
    frontier = np.arange(len(edges)) == start
    while frontier.any():
        reached |= frontier
        frontier = edges[frontier].any(axis=0) & among & ~reached
    return reached
