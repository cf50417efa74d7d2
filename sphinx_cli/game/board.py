"""A board: its layout, and the tables that the rules look things up in."""

from functools import cached_property
from math import isqrt
from typing import NamedTuple

from attrs import field, frozen

from sphinx_cli.game.actions import PASS, SWAPS, Legal
from sphinx_cli.game.pieces import SNAKES, Dice, Face, Roll, hand_of
from sphinx_cli.memo import Memo

# The three guards and the treasure.
INNER_SQUARES = 4


class FreeMoves(NamedTuple):
    """What some dice allow from a square when no pawn is in the way and the gate is shut."""

    legal: Legal
    landings: frozenset[int]
    reaches_gate: bool


@frozen(slots=False, cache_hash=True)
class Board:
    gate: int
    special_die: tuple[Face, ...]
    cards: tuple[tuple[int, str], ...]  # (square, colour), ascending
    mummies: tuple[int, ...]
    doors: tuple[tuple[int, int], ...]  # (outer square, inner square), ascending
    name: str = field(default="", eq=False)

    @property
    def size(self) -> int:
        return isqrt(self.gate + INNER_SQUARES)

    @cached_property
    def card_at(self) -> tuple[str | None, ...]:
        return tuple(map(dict(self.cards).get, range(self.gate + 1)))

    @cached_property
    def mummy_at(self) -> tuple[bool, ...]:
        return tuple(square in self.mummies for square in range(self.gate + 1))

    @cached_property
    def door_to(self) -> tuple[int | None, ...]:
        both_ways = dict(self.doors) | {inner: outer for outer, inner in self.doors}
        return tuple(map(both_ways.get, range(self.gate + 1)))

    @cached_property
    def cards_ahead(self) -> tuple[int, ...]:
        """By square: the colours, as a hand, that have a card between there and the gate."""
        return tuple(
            hand_of(colour for card, colour in self.cards if card > square) for square in range(self.gate + 1)
        )

    @cached_property
    def rolls(self) -> tuple[Roll, ...]:
        """Every roll, each as likely as any other. The order is part of the log format."""
        pips = range(1, 7)
        return tuple((first, second, face) for first in pips for second in pips for face in self.special_die)

    @cached_property
    def free_moves(self) -> Memo[Dice, Memo[int, FreeMoves]]:
        """By dice, then by square. Dice that differ only in their order share a table."""

        def by_square(dice: frozenset[Face]) -> Memo[int, FreeMoves]:
            return Memo(lambda square: self._free_moves(square, tuple(dice)))

        shared = Memo(by_square)
        return Memo(lambda dice: shared[frozenset(dice)])

    def dice_actions(self, square: int, dice: Dice, taken: list[int], may_enter: bool) -> Legal:
        """The uses of `dice` from `square`, with pawns on the squares `taken`."""
        numbers = sorted({die for die in dice if die != SNAKES})
        moves = tuple(
            f"move:{steps:+}"
            for die in numbers
            for steps in (die, -die)
            if 0 <= square + steps < self.gate and square + steps not in taken
        )
        enters = tuple(f"enter:{die}" for die in numbers if may_enter and square + die >= self.gate)
        if SNAKES in dice:
            return moves + enters + SWAPS
        return moves + enters if moves else (*enters, PASS)

    def _free_moves(self, square: int, dice: Dice) -> FreeMoves:
        numbers = [die for die in dice if die != SNAKES]
        landings = (square + steps for die in numbers for steps in (die, -die))
        return FreeMoves(
            self.dice_actions(square, dice, [], may_enter=False),
            frozenset(landing for landing in landings if landing >= 0),
            any(square + die >= self.gate for die in numbers),
        )

    def __reduce__(self) -> tuple[type["Board"], tuple[object, ...]]:
        # The tables hold closures, which cannot be pickled, and are quickly made again.
        return Board, (self.gate, self.special_die, self.cards, self.mummies, self.doors, self.name)


def spiral(size: int) -> list[tuple[int, int]]:
    """The (row, column) of every square: clockwise and inward from the top left corner."""
    cells = [(0, column) for column in range(size)]
    down, right = 1, 0
    for length in range(size - 1, 0, -1):
        for _side in range(2):
            row, column = cells[-1]
            cells += [(row + down * step, column + right * step) for step in range(1, length + 1)]
            down, right = right, -down
    return cells
