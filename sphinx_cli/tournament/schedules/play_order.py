"""The order in which a run's games are played, so that a run stopped at any point is fair to all bots."""

from collections.abc import Iterator
from heapq import merge
from math import comb, gcd

from sphinx_cli.records.schedule import RoundRobin, Schedule, TableGroup
from sphinx_cli.tournament.schedules.shifts import Table, evenly_ordered, shifts_of

# A worker keeps the processes of this many bots. In a larger field, each change of table may restart bots.
_SMALL_FIELD = 8
# So there a visit to a table grows, up to this share of the games that a bot has already played.
_VISIT_SHARE = 0.05
_TABLES_KEPT = 1000  # the order of more tables than this is worked out anew for each visit
_GOLDEN_SECTION = 0.618034


def play_order(schedule: Schedule) -> Iterator[int]:
    """Yield each game's number once. Memory does not grow with the number of games or tables.

    A round-robin visits every table in turn, for whole rotations of the seats, and then starts again.
    """
    if not isinstance(schedule, RoundRobin) or schedule.tables == 1:
        # Stored pairings are already in a fair order.
        yield from range(1, schedule.games + 1)
        return
    players, first = schedule.players, schedule.groups[0]
    bots = len(first.always) + len(first.others)
    kept = list(_table_order(schedule)) if schedule.tables <= _TABLES_KEPT else None
    start = 0
    while start < schedule.games_per_table:
        games_per_bot = start * schedule.tables * players / bots
        blocks = int(games_per_bot * _VISIT_SHARE / players) if bots > _SMALL_FIELD else 1
        end = min(start + max(1, blocks) * players, schedule.games_per_table)
        for table in kept or _table_order(schedule):
            for place in range(start, end):
                yield schedule.game_at(table, place)
        start = end


def _table_order(schedule: RoundRobin) -> Iterator[int]:
    """Yield each table's number once. The groups of a gauntlet advance together."""
    return (table for _share, table in merge(*map(_tables_by_share, schedule.groups)))


def _tables_by_share(group: TableGroup) -> Iterator[tuple[float, int]]:
    """Yield each table's number with the share of its group that is then done, for merging groups."""
    bots, tables = len(group.others), group.tables
    for done, table in enumerate(_all_sets(bots, group.choose)):
        yield (done + 0.5) / tables, group.first_table + _rank(table, bots)


def _all_sets(bots: int, size: int) -> Iterator[Table]:
    """Yield every set of `size` bots once, sorted. Each is followed by its shifts."""
    if size > bots:
        return
    for code in _scattered(bots ** (size - 1)):
        table = (0, *(code // bots**digit % bots for digit in range(size - 1)))
        gaps = [after - before for before, after in zip(table, (*table[1:], bots), strict=True)]
        # Shifts have the same gaps, rotated. The smallest rotation stands for them all.
        if min(gaps) > 0 and gaps == min(gaps[turn:] + gaps[:turn] for turn in range(size)):
            sets = dict.fromkeys(tuple(sorted(shifted)) for shifted in shifts_of(table, bots))
            yield from evenly_ordered(list(sets))


def _scattered(count: int) -> Iterator[int]:
    """Yield each number below `count` once, in large jumps, so that opponents vary from the start."""
    step = round(count * _GOLDEN_SECTION)
    while gcd(step, count) > 1:
        step += 1
    return (index * step % count for index in range(count))


def _rank(table: Table, bots: int) -> int:
    """Return the position of a sorted table in `itertools.combinations(range(bots), len(table))`."""
    size = len(table)
    later = sum(comb(bots - 1 - bot, size - seat) for seat, bot in enumerate(table))
    return comb(bots, size) - 1 - later
