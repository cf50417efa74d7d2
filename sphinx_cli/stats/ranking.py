"""The order of the table: ranks, ties, and the places that a final decides."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import TypeAlias

import numpy as np

from sphinx_cli.stats.ratings import Ratings
from sphinx_cli.stats.table import Standing
from sphinx_cli.stats.totals import Totals

Ties: TypeAlias = list[list[int]]  # bots by their numbers, best first, in sets that share a rank

_SAME_ELO = 1e-3


def rank_by_rating(
    rows: Sequence[Standing], candidates: Sequence[int], totals: Totals, games: int = 1
) -> Ties:
    """Return the candidates that have played at least `games`, in the order of their ratings."""
    played = [bot for bot in candidates if rows[bot].results.games >= games]
    ties: Ties = []
    for bot in sorted(played, key=lambda bot: (-round(rows[bot].rating.elo, 3), bot)):
        if ties and _are_level(ties[-1][0], bot, rows, totals):
            ties[-1].append(bot)
        else:
            ties.append([bot])
    return ties


def finalists_first(ties: Ties, finalists: Sequence[Standing], rows: Sequence[Standing]) -> Ties:
    """Return the order of the final, then everybody else in the order of `ties`.

    A place belongs to the entrant, so it passes to a version that was submitted after the final.
    """
    current = {row.name: row.number for row in rows if not row.replaced}
    listed = (bot for bot in finalists if bot.name in current)
    top = [[current[bot.name] for bot in tie] for _, tie in groupby(listed, lambda bot: bot.rank)]
    placed = {bot for tie in top for bot in tie}
    others = ([bot for bot in tie if bot not in placed] for tie in ties)
    return top + [tie for tie in others if tie]


def assign_ranks(ties: Ties, rows: Sequence[Standing], ratings: Ratings) -> list[int]:
    """Give each row its rank and its lead over the next, and return the bots in that order."""
    order: list[int] = []
    for tie in ties:
        for bot in tie:
            rows[bot].rank = len(order) + 1
        order += tie
    for bot, following in pairwise(filter(ratings.totals.has_played, order)):
        rows[bot].lead = ratings.lead(bot, [following])
    return order


def _are_level(one: int, other: int, rows: Sequence[Standing], totals: Totals) -> bool:
    """Return whether two bots have the same rating, or the same score against the same opponents.

    In the second case their ratings can still differ a little, if they did not sit in the same seats.
    """
    if abs(rows[one].rating.elo - rows[other].rating.elo) < _SAME_ELO:
        return True
    first, second = rows[one].results, rows[other].results
    opponents = np.delete(totals.games_with[[one, other]], [one, other], axis=1)
    return (
        first.games == second.games
        and abs((first.points - first.luck) - (second.points - second.luck)) < 1e-6
        and np.array_equal(*opponents)
    )
