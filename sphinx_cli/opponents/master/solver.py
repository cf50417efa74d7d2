"""The exact solution of the game for one player, by value iteration.

Costs are arrays by square, knowledge and hand. A win costs nothing.
"""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Final, TypeAlias

import numpy as np

from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import COLOUR_BIT, SNAKES
from sphinx_cli.opponents.master.knowledge import (
    HOLDS,
    KNOWLEDGES,
    Floats,
    after_looks,
    after_swaps,
    guesses,
)

# Told what is being worked out, and how far it has come.
Progress: TypeAlias = Callable[[str], object]

TOLERANCE: Final = 0.01  # in turns
HORIZONS: Final = 3
_HANDS: Final = np.arange(64)
_HAND_SIZES: Final = np.array([hand.bit_count() for hand in range(64)])
# Arrays of one square each, 116 KB. These bound the memory that a large board takes.
_KEPT_CHOICES: Final = 3000
_KEPT_WALKS: Final = 4000


def solve(board: Board, progress: Progress) -> list[Floats]:
    """The tables of a `Solution`, in the order of its channels."""
    nothing = np.zeros((board.gate, len(KNOWLEDGES), 64), np.float32)
    alone, passes = nothing, 0
    change = 1.0
    while change > TOLERANCE:
        before, alone = alone, 1 + play_one_turn(board, alone)
        change = float(np.abs(alone - before).max())
        passes += 1
        progress(f"turns alone, pass {passes}: {alone[0, 0, 0]:.3f} from the start")
    # With a rival who swaps every turn there may be no end, so these passes are counted out.
    hindered = _hindered(board, alone)
    for number in range(1, passes // 2 + 1):
        hindered = _hindered(board, 1 + play_one_turn(board, hindered))
        progress(f"turns against swaps, pass {number} of {passes // 2}")
    tables, failure = [alone, hindered], nothing + 1
    for turns in range(1, HORIZONS + 1):
        failure = play_one_turn(board, failure)
        tables.append(1 - failure)
        progress(f"chances to finish, pass {turns} of {HORIZONS}")
    return tables


def play_one_turn(board: Board, afterwards: Floats) -> Floats:
    """The mean cost before the roll, given the costs after the turn."""
    rolls = Counter(
        (tuple(sorted(die for die in roll if die != SNAKES)), SNAKES in roll) for roll in board.rolls
    )
    before = np.zeros_like(afterwards)
    for snakes in {snakes for _, snakes in rolls}:
        turn = _Turn(board, afterwards, snakes)
        for square in range(board.gate):
            for (dice, with_snakes), count in rolls.items():
                if with_snakes == snakes:
                    before[square] += turn.best_use(dice, square, True) * np.float32(count / len(board.rolls))
        turn.forget()
    return before


def _hindered(board: Board, costs: Floats) -> Floats:
    """The costs ahead of a rival's turn, whose swap is halfway between the worst and any at all."""
    chance = board.special_die.count(SNAKES) / len(board.special_die)
    hindered = costs * np.float32(1 - chance)
    for square, cost in enumerate(costs):
        swapped = cost[after_swaps()]
        hindered[square] += (swapped.max(axis=0) + swapped.mean(axis=0)) * np.float32(chance / 2)
    return hindered


def _best_swap(cost: Floats) -> Floats:
    best: Floats = cost[after_swaps()].min(axis=0)
    return best


def _best_look(cost: Floats) -> Floats:
    return np.concatenate(
        [cost.take(run, axis=0).sum(axis=0).min(axis=0) / np.float32(len(run)) for run in after_looks()]
    )


def _best_guess(restart: Floats) -> Floats:
    """`restart` is the cost on the start with no cards, by knowledge."""
    chance, in_order, seen = guesses()
    saved = in_order * restart[seen]
    cost: Floats = (chance * restart[seen]).sum(axis=1)[:, None] - (saved[:, :, None] * HOLDS.T).max(axis=1)
    return cost


class _Turn:
    """The costs within a turn. A swap loses nothing by coming last, or just before the walk to the gate."""

    def __init__(self, board: Board, afterwards: Floats, snakes: bool) -> None:
        self._board = board
        self._snakes = snakes
        self._afterwards = np.array([_best_swap(cost) for cost in afterwards]) if snakes else afterwards
        # By whether a swap is still owed.
        self._guess = _best_guess(afterwards[0, :, 0]), _best_guess(self._afterwards[0, :, 0])
        self._choice = lru_cache(_KEPT_CHOICES)(self.best_use)
        self._walk = lru_cache(_KEPT_WALKS)(self._walk_on)
        self._enter = lru_cache(None)(self._best_entry)

    def forget(self) -> None:
        """The caches refer to this object, so they would otherwise wait for the garbage collector."""
        for kept in (self._choice, self._walk, self._enter):
            kept.cache_clear()
        del self._afterwards

    def best_use(self, dice: tuple[int, ...], square: int, may_look: bool) -> Floats:
        gate = self._board.gate
        options = [
            self._walk(dice[:index] + dice[index + 1 :], square, to, may_look)
            for index, die in enumerate(dice)
            if die not in dice[:index]
            for to in (square + die, square - die)
            if 0 <= to < gate
        ] or [self._afterwards[square]]
        if dice and square + dice[-1] >= gate:
            options.append(self._enter(square, may_look))
        if len(options) == 1:
            return options[0]
        best = np.minimum(options[0], options[1])
        for option in options[2:]:
            np.minimum(best, option, out=best)
        return best

    def _walk_on(self, dice: tuple[int, ...], square: int, to: int, may_look: bool) -> Floats:
        if square == to:
            return self._choice(dice, self._board.door_to[to] or to, may_look and bool(dice))
        square += 1 if to > square else -1
        if may_look and self._board.mummy_at[square]:
            return _best_look(self._walk(dice, square, to, False))
        return self._at_card(square, self._walk(dice, square, to, may_look))

    def _best_entry(self, square: int, may_look: bool) -> Floats:
        cost = self._walk_to_gate(square, may_look, self._guess[self._snakes])
        if self._snakes:
            cost = np.minimum(cost, _best_swap(self._walk_to_gate(square, may_look, self._guess[False])))
        allowed = _HAND_SIZES[_HANDS & ~self._board.cards_ahead[square]] >= 3
        return np.where(allowed, cost, np.float32("inf"))

    def _walk_to_gate(self, square: int, may_look: bool, cost: Floats) -> Floats:
        way = range(square + 1, self._board.gate)
        look_at = next((step for step in way if may_look and self._board.mummy_at[step]), None)
        for step in reversed(way):
            cost = _best_look(cost) if step == look_at else self._at_card(step, cost)
        return cost

    def _at_card(self, square: int, cost: Floats) -> Floats:
        if (colour := self._board.card_at[square]) is None:
            return cost
        bit = COLOUR_BIT[colour]
        changed = cost.take(_HANDS ^ bit, axis=1)
        return np.minimum(changed, cost.take(_HANDS & ~bit, axis=1), out=changed)
