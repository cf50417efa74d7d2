"""Tables that treat all bots alike.

Put the bots in a circle, and move every bot of one table on by 0, 1, 2, ... places. The tables that this
gives, its shifts, hold each bot once in each seat. Both kinds of schedule are built from such sets.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from typing import TypeAlias

Table: TypeAlias = tuple[int, ...]  # bot indexes, in seat order


def shifts_of(table: Table, bots: int) -> list[Table]:
    """Return the `bots` shifts of a table, starting with the table itself."""
    return [tuple((bot + shift) % bots for bot in table) for shift in range(bots)]


def evenly_ordered(tables: Sequence[Table]) -> Iterator[Table]:
    """Yield the tables so that the next is always one whose bots have played least."""
    tables_of = defaultdict(list)
    for index, table in enumerate(tables):
        for bot in table:
            tables_of[bot].append(index)
    load = [0.0] * len(tables)  # by table: the tables that its bots have had so far
    for _ in tables:
        chosen = load.index(min(load))
        load[chosen] = inf
        for bot in tables[chosen]:
            for index in tables_of[bot]:
                load[index] += 1
        yield tables[chosen]
