"""What a player can know of the sphinxes, numbered so that it can index a table.

The order within the guards or the edges does not change what to do, so a *knowledge* is only two sets:
the colours known under guards, and those known under edges. Five colours give away the sixth.
"""

from functools import cache
from itertools import permutations, product
from math import factorial
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.opponents.routes import GUARD_SETS

Floats: TypeAlias = NDArray[np.float32]
Indexes: TypeAlias = NDArray[np.intp]

EVERY: Final = 0b111111  # all colours as a hand, or all slots as a mask
GUARD_SLOTS: Final = 0b000111
BITS: Final = tuple(1 << index for index in range(6))


def bits_of(mask: int) -> list[int]:
    return [bit for bit in BITS if mask & bit]


def _knowledges() -> list[tuple[int, int]]:
    sets = [mask for mask in range(64) if mask.bit_count() <= 3]
    pairs = [(g, e) for g, e in product(sets, sets) if not g & e and (g | e).bit_count() != 5]
    return sorted(pairs, key=lambda pair: (pair[0] | pair[1]).bit_count())


# (colours known under guards, colours known under edges), from knowing nothing to knowing all.
KNOWLEDGES: Final = _knowledges()


def _numbers() -> Indexes:
    numbers = np.zeros((64, 64), np.intp)
    for number, (guards, edges) in enumerate(KNOWLEDGES):
        numbers[guards, edges] = number
        if guards | edges == EVERY:
            for bit in BITS:
                numbers[guards & ~bit, edges & ~bit] = number
    return numbers


NUMBER: Final = _numbers()  # by the two sets
# By hand and guard set: are those three cards in it?
HOLDS: Final = np.array([[hand & guards == guards for guards in GUARD_SETS] for hand in range(64)])
KNOWS_ALL: Final = np.array([NUMBER[guards, EVERY ^ guards] for guards in GUARD_SETS])

# By arrangement, in the order of `pieces.ARRANGEMENTS`, and by slot: the colour's index.
COLOUR_AT: Final = np.array(list(permutations(range(6))))
# The arrangements that share their guards lie side by side.
EDGE_ORDERS: Final = 6
GUARD_SET_OF_ORDER: Final = np.array(
    [GUARD_SETS.index(int(guards)) for guards in (1 << COLOUR_AT[::EDGE_ORDERS, :3]).sum(axis=1)]
)


def _knowledge_by_looks() -> Indexes:
    looked = (np.arange(64)[:, None] >> np.arange(6)) & 1
    bits = (1 << COLOUR_AT).T
    knowledge: Indexes = NUMBER[looked[:, :3] @ bits[:3], looked[:, 3:] @ bits[3:]]
    return knowledge


# By the mask of slots that were looked under, and by arrangement.
KNOWLEDGE_OF: Final = _knowledge_by_looks()


def swapped_looks(looks: int, guard: int, edge: int) -> int:
    differ = (looks >> guard ^ looks >> edge) & 1
    return looks ^ (differ << guard | differ << edge)


@cache
def swapped_arrangements(guard: int, edge: int) -> Indexes:
    """What each arrangement becomes by this swap; and so also what each one was before it."""
    order = list(range(6))
    order[guard], order[edge] = edge, guard
    digits = 6 ** np.arange(5, -1, -1)
    swapped: Indexes = np.searchsorted(COLOUR_AT @ digits, COLOUR_AT[:, order] @ digits)
    return swapped


@cache
def after_swaps() -> Indexes:
    """By swap and knowledge."""

    def swaps(guards: int, edges: int) -> list[int]:
        leaving, coming = ([*bits_of(known), 0, 0, 0][:3] for known in (guards, edges))
        return [NUMBER[guards ^ out ^ back, edges ^ out ^ back] for out in leaving for back in coming]

    return np.array([swaps(*knowledge) for knowledge in KNOWLEDGES]).T


@cache
def after_looks() -> list[Indexes]:
    """For each run of KNOWLEDGES that know as much: by colour seen, guard or edge, and knowledge."""
    runs: dict[int, list[list[list[int]]]] = {}
    for number, (guards, edges) in enumerate(KNOWLEDGES):
        unseen = bits_of(EVERY ^ guards ^ edges)
        outcomes = [
            [
                NUMBER[guards | bit, edges] if guards.bit_count() < 3 else number,
                NUMBER[guards, edges | bit] if edges.bit_count() < 3 else number,
            ]
            for bit in unseen
        ]
        runs.setdefault(len(unseen), []).append(outcomes or [[number, number]])
    return [np.ascontiguousarray(np.array(run).transpose(1, 2, 0)) for run in runs.values()]


@cache
def guesses() -> tuple[Floats, Floats, Indexes]:
    """By knowledge and guard set: the set's chance, that of one order of it, and the knowledge once seen."""
    shape = len(KNOWLEDGES), len(GUARD_SETS)
    chance, in_order, seen = (
        np.zeros(shape, np.float32),
        np.zeros(shape, np.float32),
        np.zeros(shape, np.intp),
    )
    for number, (guards, edges) in enumerate(KNOWLEDGES):
        fitting = [i for i, full in enumerate(GUARD_SETS) if full & guards == guards and not full & edges]
        chance[number, fitting] = 1 / len(fitting)
        in_order[number, fitting] = 1 / len(fitting) / factorial(3 - guards.bit_count())
        seen[number, fitting] = [NUMBER[GUARD_SETS[index], edges] for index in fitting]
    return chance, in_order, seen


def membership(masks: list[int], size: int) -> NDArray[np.bool_]:
    """Bit masks of any length, as rows of truth values."""
    length = size // 8 + 1
    packed = np.frombuffer(b"".join(mask.to_bytes(length, "little") for mask in masks), np.uint8)
    return np.unpackbits(packed, bitorder="little").reshape(len(masks), -1)[:, :size].view(bool)
