"""Pairings for `--games-per-bot`: equal games, with seats, opponents and followers as even as we can find.

Most games come from whole sets of shifts, which give every bot every seat once. Two bots then meet as often
as the distance between them occurs in the chosen tables, so only the counts of distances must be evened out.
The few games that remain are arranged by a local search.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from heapq import heapify, heappop, heappush
from itertools import chain, combinations, permutations
from math import perm
from random import Random
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.tournament.schedules.shifts import Table, evenly_ordered, shifts_of

_MOST_CANDIDATES = 30_000
_REVISED_TABLES = 64  # the last chosen tables, which are chosen again in the light of all the others
_REVISIONS = 3
_SWAPS_PER_SEAT = 150
_MOST_SWAPS = 100_000

# Something that should happen equally often: a kind, which is also its weight in the cost, and two numbers.
_Feature: TypeAlias = tuple[int, int, int]
_FOLLOWS, _MEETS, _SITS = 1, 2, 16


def balanced_pairings(
    bots: int, players: int, games_per_bot: int, earlier: Iterable[Table] = ()
) -> Iterator[Table]:
    """Yield tables of bot indexes that bring each bot to `games_per_bot` games, counting those in `earlier`.

    Fewer than `players` bots get one game more, to fill the last table. The tables come in a fair order of
    play, and depend only on the arguments.
    """
    counts: Counter[_Feature] = Counter()
    for table, times in Counter(earlier).items():
        counts.update(dict.fromkeys(_features(table), times))
    played = [sum(counts[_SITS, bot, seat] for seat in range(players)) for bot in range(bots)]
    whole_sets = max(0, games_per_bot - max(played)) // players
    chosen = _tables_to_shift(bots, players, whole_sets, counts)

    @lru_cache(maxsize=256)
    def ordered_shifts(table: Table) -> list[Table]:
        return list(evenly_ordered(shifts_of(table, bots)))

    yield from chain.from_iterable(map(ordered_shifts, chosen))
    needed = [games_per_bot - whole_sets * players - games for games in played]
    if max(needed) > 0:
        for table, times in Counter(chosen).items():
            for kind, one, other in _features(table):
                for shift in range(bots):
                    second = other if kind == _SITS else (other + shift) % bots
                    counts[_feature(kind, (one + shift) % bots, second)] += times
        yield from evenly_ordered(_improved(_any_tables(needed, players), counts))


def _feature(kind: int, one: int, other: int) -> _Feature:
    return (kind, other, one) if kind == _MEETS and other < one else (kind, one, other)


def _features(table: Table) -> list[_Feature]:
    """Return who sits where, who meets whom, and who follows whom at a table."""
    # With two seats each bot follows the other, so only the order of the first round can differ.
    followers = zip(table, table[1:] if len(table) == 2 else (*table[1:], table[0]), strict=False)
    return [
        *((_SITS, bot, seat) for seat, bot in enumerate(table)),
        *((_MEETS, *pair) for pair in combinations(sorted(table), 2)),
        *((_FOLLOWS, *pair) for pair in followers),
    ]


def _tables_to_shift(bots: int, players: int, count: int, earlier: Counter[_Feature]) -> list[Table]:
    """Return `count` tables whose distances, added to those of `earlier`, occur about equally often."""
    if not count:
        return []
    candidates = _candidates(bots, players)
    distances = _distances(candidates, bots)
    # shape (2 * bots,): how often each bot meets the one at each distance, then how often that one follows it
    totals = np.zeros(2 * bots)
    for (kind, one, other), times in earlier.items():
        if kind == _MEETS:
            np.add.at(totals, [(other - one) % bots, (one - other) % bots], times / bots)
        elif kind == _FOLLOWS:
            totals[bots + (other - one) % bots] += times / bots
    # The cost is the totals' sum of squares. A table adds twice their present values, and its own squares.
    weights = np.where(distances[0] < bots, _MEETS, _FOLLOWS).astype(float)
    own_cost = (distances[:, :, None] == distances[:, None, :]).sum(axis=2) @ weights
    # A table whose distances have a common factor with `bots` splits the field into groups that do not meet.
    own_cost += 0.5 * (np.gcd(np.gcd.reduce(candidates, axis=1), bots) > 1)

    def add_best() -> int:
        best = int((2 * totals[distances] @ weights + own_cost).argmin())
        np.add.at(totals, distances[best], 1)
        return best

    chosen = [add_best() for _ in range(count)]
    for index in [*range(count)[-_REVISED_TABLES:]] * _REVISIONS:
        np.add.at(totals, distances[chosen[index]], -1)
        chosen[index] = add_best()
    return [tuple(candidates[index].tolist()) for index in chosen]


def _candidates(bots: int, players: int) -> NDArray[np.int64]:
    """Return tables with bot 0 in the first seat, in a fixed random order: shape (tables, players)."""
    rng = Random(0)
    if perm(bots - 1, players - 1) <= _MOST_CANDIDATES:
        others = list(permutations(range(1, bots), players - 1))
        rng.shuffle(others)
    else:
        others = [tuple(rng.sample(range(1, bots), players - 1)) for _ in range(_MOST_CANDIDATES)]
    return np.array([(0, *rest) for rest in others], dtype=np.int64)


def _distances(tables: NDArray[np.int64], bots: int) -> NDArray[np.int64]:
    """Return each table's indexes into the totals of distances: shape (tables, meetings + followers)."""
    seats = tuple(range(tables.shape[1]))
    meetings = [(tables[:, other] - tables[:, one]) % bots for one, other in permutations(seats, 2)]
    followers = [
        bots + (tables[:, other] - tables[:, one]) % bots
        for kind, one, other in _features(seats)
        if kind == _FOLLOWS
    ]
    return np.stack([*meetings, *followers], axis=1)


def _any_tables(needed: list[int], players: int) -> list[Table]:
    """Return the fewest tables that give each bot the games that it needs."""
    waiting = [(-games, bot) for bot, games in enumerate(needed)]
    heapify(waiting)
    tables = []
    while waiting[0][0] < 0:
        seated = [heappop(waiting) for _ in range(players)]
        tables.append(tuple(bot for _, bot in seated))
        for surplus, bot in seated:
            heappush(waiting, (surplus + 1, bot))
    return tables


def _improved(tables: list[Table], counts: Counter[_Feature]) -> list[Table]:
    """Return the tables after random swaps of two bots, each kept unless it makes `counts` less even."""
    rng, players = Random(0), len(tables[0])
    seats = len(tables) * players
    _recount(counts, [], tables)
    for _ in range(min(_SWAPS_PER_SEAT * seats, _MOST_SWAPS)):
        (one, seat), (other, other_seat) = (divmod(rng.randrange(seats), players) for _ in range(2))
        swapped = {index: list(tables[index]) for index in (one, other)}
        swapped[one][seat], swapped[other][other_seat] = tables[other][other_seat], tables[one][seat]
        if any(len(set(table)) < players for table in swapped.values()):
            continue
        before, after = [tables[index] for index in swapped], [tuple(table) for table in swapped.values()]
        if _recount(counts, before, after) > 0:
            _recount(counts, after, before)
        else:
            tables[one], tables[other] = after[0], after[-1]
    return tables


def _recount(counts: Counter[_Feature], removed: list[Table], added: list[Table]) -> int:
    """Update `counts`, and return how much the weighted sum of their squares has grown."""
    growth = 0
    for step, tables in ((-1, removed), (1, added)):
        for feature in chain.from_iterable(map(_features, tables)):
            growth += feature[0] * (2 * step * counts[feature] + 1)
            counts[feature] += step
    return growth
