"""The position after a turn, as numbers for the network: the seat against one rival, who is next to roll.

Nearly all are looked up in the board's solution, so that the same network serves any board.
"""

from functools import cached_property
from typing import Final

import numpy as np

from sphinx_cli.opponents.master.knowledge import (
    BITS,
    EVERY,
    GUARD_SLOTS,
    KNOWS_ALL,
    Floats,
    Indexes,
    after_swaps,
    guesses,
)
from sphinx_cli.opponents.master.outcomes import Outcomes
from sphinx_cli.opponents.master.solution import HINDERED, IN_ONE, IN_TWO, TURNS, UNIT, Solution
from sphinx_cli.opponents.turn_tree import End

_COUNT: Final = np.array([mask.bit_count() for mask in range(64)], np.float32)
_CARDS: Final = np.array(BITS)[:, None]


class Leaves:
    """Every end of a turn (the rows) under every column of `outcomes`. The gate stands for a wrong guess."""

    def __init__(self, solution: Solution, ends: list[End], outcomes: Outcomes) -> None:
        self.solution = solution
        self.outcomes = outcomes
        places = np.array([(end.square, end.hand, *sum(end.rivals, ())) for end in ends]).T
        self.at_gate = places[0] == solution.board.gate
        self.gate_hands = places[1, self.at_gate]
        places[:2, self.at_gate] = 0
        self.rival_count = len(ends[0].rivals)
        self._squares, self._hands = places[0::2], places[1::2]
        self._other_side = np.array([to or square for square, to in enumerate(solution.board.door_to)])

    @cached_property
    def own(self) -> Floats:
        """By channel, end and column."""
        return self._own(self._squares[0], self._hands[0])

    def rival(self, rival: int) -> Floats:
        """By channel, end and column: the mean over what the rival may know."""
        rows = self._squares[rival + 1] * 64 + self._hands[rival + 1]
        return self._expected(rival, rows[None]).squeeze(0)

    def features(self, rival: int) -> Floats:
        """By feature, end and column."""
        square, hand = self._squares[0], self._hands[0]
        its_square, its_hand = self._squares[rival + 1], self._hands[rival + 1]
        own, other_side, reach = self.own, self._other_side, self.solution.reach
        threat, chance = reach[its_square, square].T[..., None], reach[square, its_square].T[..., None]
        carried = reach[its_square, other_side[square], 2][:, None]
        carries = reach[square, other_side[its_square], 2][:, None]

        robbed = self._own(square, hand & ~(_CARDS & ~its_hand))
        losses = robbed[HINDERED] - own[HINDERED]
        worst_loss = losses.max(axis=0)
        robbing = self._own(square, hand | its_hand)
        turned = self._own(other_side[square], hand)

        its_row = its_square * 64
        rows = [its_row + its_hand, its_row + (its_hand | hand), its_row + (its_hand & hand)]
        its, it_robbing, it_robbed, it_turned = self._expected(
            rival, np.array([*rows, other_side[its_square] * 64 + its_hand])
        )
        its_gain = its[HINDERED] - it_robbing[HINDERED]
        its_loss = it_robbed[HINDERED] - its[HINDERED]

        parts = [
            *own,
            *its,
            *self._swap_features,
            *self._belief_features,
            *self._look_features(rival),
            *threat[:2],
            *chance[:2],
            worst_loss,
            worst_loss * threat[1],
            losses.sum(axis=0) * threat[1],
            (own[IN_ONE] - robbed[IN_ONE].min(axis=0)) * threat[1],
            (own[IN_TWO] - robbed[IN_TWO].min(axis=0)) * threat[1],
            (own[HINDERED] - robbing[HINDERED]) * chance[1],
            (robbing[IN_ONE] - own[IN_ONE]) * chance[1],
            (turned[HINDERED] - own[HINDERED]) * carried,
            (turned[IN_ONE] - own[IN_ONE]) * carried,
            its_gain,
            its_gain * threat[1],
            (it_robbing[IN_ONE] - its[IN_ONE]) * threat[1],
            its_loss,
            its_loss * chance[1],
            (it_turned[HINDERED] - its[HINDERED]) * carries,
            np.float32(self.rival_count),
            *_COUNT[[hand, its_hand, hand & its_hand]][..., None],
            *(np.array([square, its_square, abs(square - its_square)]) / len(reach))[..., None],
        ]
        features = np.empty((len(parts), *own.shape[1:]), np.float32)
        for index, part in enumerate(parts):
            features[index] = part
        return features

    @cached_property
    def _swap_features(self) -> list[Floats]:
        """What the rival's next swap may cost."""
        knowledges, of_column = self._distinct
        rows = self._squares[0] * 64 + self._hands[0]
        swapped = self.solution.look_up(rows[:, None], after_swaps()[:, None, knowledges])
        most, least = (found[:, of_column] * UNIT for found in (swapped.max(axis=0), swapped.min(axis=0)))
        own = self.own
        return [
            most[..., HINDERED] - own[HINDERED],
            own[IN_ONE] - least[..., IN_ONE],
            own[IN_TWO] - least[..., IN_TWO],
        ]

    @cached_property
    def _belief_features(self) -> list[Floats]:
        """How the position suits the guards that are likely, and what a gamble on them would bring."""
        outcomes = self.outcomes
        rows = self._squares[0] * 64 + self._hands[0]
        if_known = self.solution.look_up(rows, KNOWS_ALL[:, None]).transpose(2, 0, 1) * UNIT
        orders, best = outcomes.guard_orders, outcomes.best_guesses
        likely = orders.sum(axis=1)
        hunch = likely - guesses()[0][outcomes.knowledges]
        best_by_set = np.ascontiguousarray(best.T)[:, None, :]
        return [
            if_known[TURNS].T @ likely.T,
            if_known[TURNS].T @ hunch.T,
            if_known[IN_ONE].T @ likely.T,
            if_known[IN_TWO].T @ likely.T,
            (if_known[IN_ONE][..., None] * best_by_set).max(axis=0),
            (if_known[IN_TWO][..., None] * best_by_set).max(axis=0),
            best.max(axis=1),
            likely.max(axis=1),
            np.log(np.square(orders).sum(axis=(1, 2))),
            np.abs(hunch).sum(axis=1),
        ]

    def _look_features(self, rival: int) -> Floats:
        own, its = (self.outcomes.looks[:, seat] for seat in (0, rival + 1))
        looks = np.array([own, its, own & its])
        counts: Floats = _COUNT[np.concatenate([looks & GUARD_SLOTS, looks & (EVERY ^ GUARD_SLOTS)])]
        return counts

    @cached_property
    def _distinct(self) -> tuple[Indexes, Indexes]:
        return np.unique(self.outcomes.knowledges, return_inverse=True)

    def _own(self, squares: Indexes, hands: Indexes) -> Floats:
        found = self.solution.look_up((squares * 64 + hands)[..., None], self.outcomes.knowledges)
        channels: Floats = found.transpose(-1, *range(found.ndim - 1)).astype(np.float32, order="C")
        channels *= UNIT
        return channels

    def _expected(self, rival: int, rows: Indexes) -> Floats:
        """By the first axis of `rows`, then by channel, end and column."""
        knowledges, chances = self.outcomes.rival_knowledges(rival)
        distinct, of_row = np.unique(rows.ravel(), return_inverse=True)
        found = self.solution.look_up(distinct[:, None], knowledges).transpose(2, 0, 1) * UNIT
        expected: Floats = (found @ chances.T)[:, of_row.reshape(rows.shape)].swapaxes(0, 1)
        return expected
