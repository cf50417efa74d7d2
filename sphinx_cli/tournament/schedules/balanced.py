"""Pairings for `--games-per-bot`: equal games, with seats, opponents and followers as even as we can find.

Most games come from whole sets of shifts, which give every bot every seat once. Two bots then meet as often
as the distance between them occurs in the chosen tables, so only the counts of distances must be evened out.
The last games are then improved by a local search.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from heapq import heapify, heappop, heappush
from itertools import chain, permutations
from math import perm
from random import Random
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.tournament.schedules.shifts import Table, evenly_ordered, shifts_of

_MOST_CANDIDATES = 30_000
_REVISED_TABLES = 64  # the last chosen tables, which are chosen again in the light of all the others
_REVISIONS = 3
_SEARCHED_SEATS = 120  # the last sets of shifts join the local search if they have no more seats than this
_PATIENCE = 40  # the search ends after this many swaps per seat that gain nothing
_MOST_SWAPS = 25_000

# Something that should happen equally often: a kind, a bot, and another bot or a seat.
_Feature: TypeAlias = tuple[int, int, int]
_Counts: TypeAlias = defaultdict[_Feature, int]
# Each kind's number is also its weight in the cost, which is the weighted sum of the counts' squares.
_FOLLOWS, _MEETS, _SITS = 2, 3, 64


def balanced_pairings(
    bots: int, players: int, games_per_bot: int, earlier: Iterable[Table] = ()
) -> Iterator[Table]:
    """Yield tables of bot indexes that bring each bot to `games_per_bot` games, counting those in `earlier`.

    Fewer than `players` bots get one game more, to fill the last table. The tables come in a fair order of
    play, and depend only on the arguments.
    """
    counts: _Counts = defaultdict(int)
    _count(counts, earlier)
    played = [sum(counts[_SITS, bot, seat] for seat in range(players)) for bot in range(bots)]
    whole_sets = max(0, games_per_bot - max(played)) // players
    ordered_shifts = lru_cache(maxsize=256)(lambda table: list(evenly_ordered(shifts_of(table, bots))))
    sets = [ordered_shifts(table) for table in _tables_to_shift(bots, players, whole_sets, counts)]
    settled = max(0, whole_sets - _SEARCHED_SEATS // (bots * players))
    yield from chain.from_iterable(sets[:settled])
    needed = [games_per_bot - whole_sets * players - games for games in played]
    if last := [*chain.from_iterable(sets[settled:]), *_any_tables(needed, players)]:
        _count(counts, chain(*sets[:settled], last))
        yield from evenly_ordered(_improved(last, counts))


@cache
def _seat_pairs(players: int) -> list[_Feature]:
    """Return the pairs of seats whose bots meet, and those in which the second follows the first."""
    # With two seats each bot follows the other, so only the order of the first round can differ.
    followers = [(0, 1)] if players == 2 else [(seat, (seat + 1) % players) for seat in range(players)]
    meetings = permutations(range(players), 2)
    return [(_MEETS, *pair) for pair in meetings] + [(_FOLLOWS, *pair) for pair in followers]


def _features(table: Sequence[int]) -> list[_Feature]:
    """Return who meets whom, who follows whom, and who sits where at a table."""
    pairs = [(kind, table[one], table[other]) for kind, one, other in _seat_pairs(len(table))]
    return pairs + [(_SITS, bot, seat) for seat, bot in enumerate(table)]


def _count(counts: _Counts, tables: Iterable[Table]) -> None:
    for table, times in Counter(tables).items():
        for feature in _features(table):
            counts[feature] += times


def _tables_to_shift(bots: int, players: int, count: int, earlier: _Counts) -> list[Table]:
    """Return `count` tables whose distances, added to those of `earlier`, occur about equally often."""
    if not count:
        return []
    candidates = _candidates(bots, players)
    distances = _distances(candidates, bots)
    # shape (2 * bots,): how often each bot meets the one at each distance, then how often that one follows it
    totals = np.zeros(2 * bots)
    for (kind, one, other), times in earlier.items():
        if kind != _SITS:
            totals[(other - one) % bots + bots * (kind == _FOLLOWS)] += times / bots
    # To a sum of squares, a table adds twice the present totals of its distances, and its own squares.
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
    columns = [
        (tables[:, other] - tables[:, one]) % bots + bots * (kind == _FOLLOWS)
        for kind, one, other in _seat_pairs(tables.shape[1])
    ]
    return np.stack(columns, axis=1)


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


def _improved(tables: list[Table], counts: _Counts) -> list[Table]:
    """Return the tables after random swaps of two bots, each kept unless it makes `counts` less even."""
    rng, players = Random(0), len(tables[0])
    seats, last_gain = len(tables) * players, 0
    for attempt in range(_MOST_SWAPS):
        if attempt - last_gain > _PATIENCE * seats:
            break
        (one, seat), (other, other_seat) = (divmod(rng.randrange(seats), players) for _ in range(2))
        swapped = {index: list(tables[index]) for index in (one, other)}
        swapped[one][seat], swapped[other][other_seat] = tables[other][other_seat], tables[one][seat]
        if any(len(set(table)) < players for table in swapped.values()):
            continue
        before = [feature for index in swapped for feature in _features(tables[index])]
        after = [feature for table in swapped.values() for feature in _features(table)]
        growth = _recount(counts, before, after)
        if growth > 0:
            _recount(counts, after, before)
            continue
        tables[one], tables[other] = tuple(swapped[one]), tuple(swapped[other])
        if growth < 0:
            last_gain = attempt
    return tables


def _recount(counts: _Counts, removed: list[_Feature], added: list[_Feature]) -> int:
    """Update `counts`, and return how much the cost has grown."""
    growth = 0
    for step, features in ((-1, removed), (1, added)):
        for feature in features:
            count = counts[feature]
            counts[feature] = count + step
            growth += feature[0] * (2 * step * count + 1)
    return growth
