"""A board: its layout, and the tables that the rules look things up in."""

from collections.abc import Callable
from functools import partial
from math import isqrt
from typing import TypeAlias, TypeVar

from attrs import Factory, field, frozen

from sphinx_cli.game.actions import MOVES, PASS, SWAPS, Legal
from sphinx_cli.game.pieces import SNAKES, Dice, Face, Roll, hand_of
from sphinx_cli.memo import Memo

# The three guards and the treasure.
INNER_SQUARES = 4


# What some dice allow from a square when no pawn is in the way and the mover may not enter the gate:
# the actions, the squares that they land on, and whether a die reaches the gate.
FreeMoves: TypeAlias = tuple[Legal, frozenset[int], bool]
Table = TypeVar("Table")


def _table(build: Callable[["Board"], Table]) -> Table:
    """Declare a field that is computed from the layout. A slot is read faster than a cached property."""
    return field(default=Factory(build, takes_self=True), init=False, eq=False, repr=False)


def _card_at(board: "Board") -> tuple[str | None, ...]:
    return tuple(map(dict(board.cards).get, range(board.gate + 1)))


def _mummy_at(board: "Board") -> tuple[bool, ...]:
    return tuple(square in board.mummies for square in range(board.gate + 1))


def _door_to(board: "Board") -> tuple[int | None, ...]:
    both_ways = dict(board.doors) | {inner: outer for outer, inner in board.doors}
    return tuple(map(both_ways.get, range(board.gate + 1)))


def _cards_ahead(board: "Board") -> tuple[int, ...]:
    last_card = {colour: square for square, colour in board.cards}
    return tuple(
        hand_of(colour for colour, card in last_card.items() if card > square)
        for square in range(board.gate + 1)
    )


def _rolls(board: "Board") -> tuple[Roll, ...]:
    pips = range(1, 7)
    return tuple((first, second, face) for first in pips for second in pips for face in board.special_die)


def _free_moves(board: "Board") -> Memo[Dice, Memo[int, FreeMoves]]:
    # Equal lists are one object, so that the few distinct ones stay in the processor's cache.
    shared = Memo[Legal, Legal](lambda legal: legal)

    def at_square(dice: Dice, square: int) -> FreeMoves:
        numbers = [die for die in dice if die != SNAKES]
        return (
            shared[board.dice_actions(square, dice, [], may_enter=False)],
            frozenset(square + steps for die in numbers for steps in (die, -die) if square + steps >= 0),
            any(square + die >= board.gate for die in numbers),
        )

    by_faces = Memo[frozenset[Face], Memo[int, FreeMoves]](lambda dice: Memo(partial(at_square, tuple(dice))))
    return Memo(lambda dice: by_faces[frozenset(dice)])


@frozen(cache_hash=True)
class Board:
    """The track and what lies on it. Squares count from 0, the start. A board never changes."""

    gate: int  # the last square, where a player guesses
    special_die: tuple[Face, ...]  # the faces of the third die
    cards: tuple[tuple[int, str], ...]  # (square, colour), ascending
    mummies: tuple[int, ...]  # the squares with a mummy hand, where a player may look under a sphinx
    doors: tuple[tuple[int, int], ...]  # (outer square, inner square), ascending
    name: str = field(default="", eq=False)

    # By square: the colour of its card, whether it has a mummy hand, and the other side of its door.
    card_at: tuple[str | None, ...] = _table(_card_at)
    mummy_at: tuple[bool, ...] = _table(_mummy_at)
    door_to: tuple[int | None, ...] = _table(_door_to)
    # By square: the colours, as a hand, that have a card between there and the gate.
    cards_ahead: tuple[int, ...] = _table(_cards_ahead)
    # Every roll, each as likely as any other. The order is part of the log format.
    rolls: tuple[Roll, ...] = _table(_rolls)
    # By dice, then by square. The referee looks its usual case up here.
    free_moves: Memo[Dice, Memo[int, FreeMoves]] = _table(_free_moves)

    @property
    def size(self) -> int:
        """The number of squares along one side of the board."""
        return isqrt(self.gate + INNER_SQUARES)

    def dice_actions(self, square: int, dice: Dice, taken: list[int], may_enter: bool) -> Legal:
        """Return the legal uses of `dice` from `square`, with pawns on the squares `taken`."""
        numbers = sorted({die for die in dice if die != SNAKES})
        moves = tuple(
            [
                MOVES[steps]
                for die in numbers
                for steps in (die, -die)
                if 0 <= square + steps < self.gate and square + steps not in taken
            ]
        )
        enters = tuple(f"enter:{die}" for die in numbers if square + die >= self.gate) if may_enter else ()
        if SNAKES in dice:
            return moves + enters + SWAPS
        return moves + enters if moves else (*enters, PASS)

    def __reduce__(self) -> tuple[type["Board"], tuple[object, ...]]:
        # The tables hold closures, which cannot be pickled, and are quickly made again.
        return Board, (self.gate, self.special_die, self.cards, self.mummies, self.doors, self.name)


def spiral(size: int) -> list[tuple[int, int]]:
    """Return the (row, column) of every square: clockwise and inward from the top left corner."""
    cells = [(0, column) for column in range(size)]
    down, right = 1, 0
    for length in range(size - 1, 0, -1):
        for _side in range(2):
            row, column = cells[-1]
            cells += [(row + down * step, column + right * step) for step in range(1, length + 1)]
            down, right = right, -down
    return cells
