"""What a seat may come to believe by its turn's end: a *column* for each look, colour seen and swap."""

from functools import cached_property
from itertools import product
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.opponents.master.belief import Weights
from sphinx_cli.opponents.master.knowledge import (
    COLOUR_AT,
    EDGE_ORDERS,
    EVERY,
    GUARD_SET_OF_ORDER,
    GUARD_SLOTS,
    KNOWLEDGE_OF,
    KNOWLEDGES,
    Floats,
    Indexes,
    swapped_arrangements,
    swapped_looks,
)
from sphinx_cli.opponents.routes import GUARD_SETS

NO_SWAP: Final = (0, 0)
_ORDERS_BY_SET: Final = np.argsort(GUARD_SET_OF_ORDER, kind="stable").reshape(len(GUARD_SETS), -1).T


class Branch(NamedTuple):
    """A choice of look. Its columns lie together, by swap and then by the colour seen."""

    slot: int | None
    swaps: list[tuple[int, int]]
    start: int
    chances: Floats  # of each colour

    @property
    def columns(self) -> slice:
        return slice(self.start, self.start + len(self.swaps) * len(self.chances))


class Outcomes:
    """The first branch is that of no look. The last column is what a wrong guess would teach."""

    def __init__(
        self, weights: Weights, looks: list[int], *, may_look: bool, must_swap: bool, may_guess: bool
    ) -> None:
        """`looks` are masks of slots: the seat's own, then each rival's."""
        looks = [_with_deduction(mask) for mask in looks]
        possible = np.flatnonzero(weights)
        weights = weights[possible] / weights.sum()
        self.branches: list[Branch] = []
        # A variant is a look and a swap. It sorts the possible arrangements into its columns.
        variant_looks, arrangements, columns, sizes = [], [], [], []
        count = 0
        for slot in [None, *(_distinct_slots(looks, ~looks[0]) if may_look else ())]:
            after = looks if slot is None else [_with_deduction(looks[0] | 1 << slot), *looks[1:]]
            seen, chances = _colours_seen(possible, weights, slot)
            swaps = _distinct_swaps(after) if must_swap else []
            if may_guess or not must_swap:
                swaps = [NO_SWAP, *swaps]
            self.branches.append(Branch(slot, swaps, count, chances))
            for swap in swaps:
                variant_looks.append([swapped_looks(mask, *swap) for mask in after])
                arrangements.append(swapped_arrangements(*swap)[possible])
                columns.append(seen + count)
                sizes.append(len(chances))
                count += len(chances)
        self._variant_looks = np.array(variant_looks)
        self._arrangements = np.array(arrangements)
        self._columns = np.array(columns)
        totals = np.concatenate([branch.chances for branch in self.branches for _ in branch.swaps])
        self._weights = weights / totals[self._columns]

        self.count = count + 1
        self.looks: Indexes = np.repeat(self._variant_looks, sizes, axis=0)[[*range(count), 0]]
        self.looks[-1, 0] = _with_deduction(int(self.looks[0, 0]) | GUARD_SLOTS)
        example = np.empty(self.count, np.intp)
        example[self._columns] = self._arrangements
        example[-1] = self._arrangements[0, weights.argmax()]
        self.knowledges: Indexes = KNOWLEDGE_OF[self.looks[:, 0], example]
        self._order_shown = example[-1] // EDGE_ORDERS

    @cached_property
    def guard_orders(self) -> Floats:
        """By column, order and guard set: the chance that the guards are just so."""
        chances = self._spread(self._arrangements // EDGE_ORDERS, len(GUARD_SET_OF_ORDER))
        chances[-1, self._order_shown] = 1
        return chances[:, _ORDERS_BY_SET]

    @cached_property
    def best_guesses(self) -> Floats:
        """By column and guard set: the chance of its likeliest order."""
        best: Floats = self.guard_orders.max(axis=1)
        return best

    def rival_knowledges(self, rival: int) -> tuple[Indexes, Floats]:
        """What a rival may know, and by column the chance of each."""
        knowledges = KNOWLEDGE_OF[self._variant_looks[:, rival + 1, None], self._arrangements]
        occurs = np.zeros(len(KNOWLEDGES), bool)
        occurs[knowledges] = True
        distinct = np.flatnonzero(occurs)
        chances = self._spread(occurs.cumsum()[knowledges] - 1, len(distinct))
        chances[-1] = chances[0]
        return distinct, chances

    def _spread(self, kinds: Indexes, size: int) -> Floats:
        cells = (self._columns * size + kinds).ravel()
        return (
            np.bincount(cells, self._weights.ravel(), self.count * size).astype(np.float32).reshape(-1, size)
        )


def _with_deduction(looks: int) -> int:
    return EVERY if looks.bit_count() == 5 else looks


def _colours_seen(possible: Indexes, weights: Weights, slot: int | None) -> tuple[Indexes, Floats]:
    """Which of the colours that may be seen each arrangement shows, and the chances of those colours."""
    if slot is None:
        return np.zeros_like(possible), np.ones(1, np.float32)
    colours = COLOUR_AT[possible, slot]
    chances = np.bincount(colours, weights)
    occurs: NDArray[np.bool_] = chances > 0
    return occurs.cumsum()[colours] - 1, chances[occurs].astype(np.float32)


def _distinct_slots(looks: list[int], among: int) -> list[int]:
    """Of the guards that nobody has looked under, one stands for all; and likewise of the edges."""
    unseen = EVERY
    for mask in looks:
        unseen &= ~mask
    guards, edges = unseen & GUARD_SLOTS, unseen & ~GUARD_SLOTS
    distinct = among & (~unseen | guards & -guards | edges & -edges)
    return [slot for slot in range(6) if distinct >> slot & 1]


def _distinct_swaps(looks: list[int]) -> list[tuple[int, int]]:
    return list(product(_distinct_slots(looks, GUARD_SLOTS), _distinct_slots(looks, ~GUARD_SLOTS)))
