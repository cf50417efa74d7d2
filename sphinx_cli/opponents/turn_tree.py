"""Every way to play out the rest of a turn's moves.

What a player knows never changes where the pawn can go, so the moves are worked out once, with no sphinxes.
A *goal* is where the choices lead before chance has its say: an `End` of the turn, or a `Look` on the way.
Sets of goals are bit masks. The swap is left to the caller.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from sphinx_cli.game.actions import PASS, SKIP, Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import COLOUR_BIT, HAND_COLOURS, SNAKES, hand_of
from sphinx_cli.game.view import View

# The square and hand of each rival who is still playing, in the order of their seats.
Rivals: TypeAlias = tuple[tuple[int, int], ...]

# What the present square has yet to ask.
NOTHING, OWN_EFFECT, STEAL = range(3)
NO_WALK = -1


class Node(NamedTuple):
    square: int
    hand: int
    rivals: Rivals
    dice: tuple[int, ...]  # the numbers left, ascending
    may_look: bool
    robbed: int = 0  # a mask over `rivals`
    to: int = NO_WALK
    asks: int = NOTHING


class End(NamedTuple):
    """On the gate, a guess follows."""

    square: int
    hand: int
    rivals: Rivals


class Look(NamedTuple):
    ends: int  # those that can be reached after it


class TooManyWays(Exception):
    """The turn has more positions than there is time to search."""


# A Node as a plain tuple, which is several times quicker to make.
_Node: TypeAlias = tuple[int, int, Rivals, tuple[int, ...], bool, int, int, int]


def node_of(view: View) -> Node:
    seats = rival_seats(view)
    kind = view.legal[0].partition(":")[0]
    return Node(
        view.square,
        hand_of(view.hand),
        tuple((view.at[seat - 1] or 0, hand_of(view.hands[seat - 1])) for seat in seats),
        tuple(sorted(die for die in view.dice if die != SNAKES)),
        not view.peeked,
        sum(1 << index for index, seat in enumerate(seats) if seat in view.robbed),
        NO_WALK if view.to is None else view.to,
        {"steal": STEAL, "take": OWN_EFFECT, "peek": OWN_EFFECT}.get(kind, NOTHING),
    )


def rival_seats(view: View) -> list[int]:
    return [seat for seat, square in enumerate(view.at, 1) if square is not None and seat != view.seat]


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class TurnTree:
    """A `curious` player looks at the first mummy hand, as waiting gains nothing; any other never looks."""

    def __init__(self, board: Board, root: Node, curious: bool, limit: int) -> None:
        self.root = root
        self.goals: list[End | Look] = []
        self._board = board
        self._curious = curious
        self._limit = limit
        self._goal_bits: dict[tuple[object, ...], int] = {}
        self._reached: dict[_Node, int] = {}
        self.first_goals = self._reach(root)  # a Look stands here for all the ends behind it

    def path_to(self, goal: int) -> list[Action]:
        """The actions that lead to a goal, short of the look or guess itself."""
        path: list[Action] = []
        node: _Node = self.root
        while choices := self._choices(self._advance(node)):
            action, node = next(choice for choice in choices if self._reach(choice[1]) >> goal & 1)
            path.append(f"move:{action:+}" if isinstance(action, int) else action)
        return path

    def _reach(self, node: _Node) -> int:
        if goals := self._reached.get(node):
            return goals
        if len(self._reached) > self._limit:
            raise TooManyWays
        asked = self._advance(node)
        goals = 0
        for _, child in self._choices(asked):
            goals |= self._reach(child)
        if not goals:
            square, hand, rivals, dice, _, robbed, to, asks = asked
            if asks == NOTHING:
                goals = self._goal_bit(End(square, hand, rivals))
            else:
                after = self._reach((square, hand, rivals, dice, False, robbed, to, NOTHING))
                goals = self._goal_bit(Look(after))
        self._reached[node] = goals
        return goals

    def _goal_bit(self, goal: End | Look) -> int:
        bit = self._goal_bits.get(goal)
        if bit is None:
            bit = self._goal_bits[goal] = 1 << len(self.goals)
            self.goals.append(goal)
        return bit

    def _advance(self, node: _Node) -> _Node:
        """Walk on until a square asks something, or the walk ends."""
        square, hand, rivals, dice, may_look, robbed, to, asks = node
        if to == NO_WALK or asks == STEAL:
            return node
        board = self._board
        card_at, mummy_at = board.card_at, board.mummy_at
        step = 1 if to > square else -1
        while True:
            if asks:
                if colour := card_at[square]:
                    if not hand & COLOUR_BIT[colour]:
                        return square, hand, rivals, dice, may_look, robbed, to, OWN_EFFECT
                    hand ^= COLOUR_BIT[colour]
                elif may_look and mummy_at[square]:
                    return square, hand, rivals, dice, may_look, robbed, to, OWN_EFFECT
            if square == to:
                break
            square += step
            asks = OWN_EFFECT
            for rival in rivals:
                if rival[0] == square:
                    if rival[1] & ~hand and not robbed >> rivals.index(rival) & 1:
                        return square, hand, rivals, dice, may_look, robbed, to, STEAL
                    break
        if other_side := board.door_to[to]:
            rivals = tuple((to, cards) if place == other_side else (place, cards) for place, cards in rivals)
            square = other_side
        return square, hand, rivals, dice, may_look, robbed, NO_WALK, NOTHING

    def _choices(self, node: _Node) -> list[tuple[Action | int, _Node]]:
        """None at a goal. A move is given as its steps, as most are never put into words."""
        square, hand, rivals, dice, may_look, robbed, to, asks = node
        if asks == STEAL:
            return self._steals(node)
        if asks == OWN_EFFECT:
            if (colour := self._board.card_at[square]) is None:
                return [] if self._curious else [(SKIP, (*node[:7], NOTHING))]
            return [
                (
                    f"take:{colour}",
                    (square, hand | COLOUR_BIT[colour], rivals, dice, may_look, robbed, to, 0),
                ),
                (SKIP, (square, hand, rivals, dice, may_look, robbed, to, NOTHING)),
            ]
        gate = self._board.gate
        if not dice or square == gate:
            return []
        choices: list[tuple[Action | int, _Node]] = []
        taken = [place for place, _ in rivals]
        for index, die in enumerate(dice):
            if index and die == dice[index - 1]:
                continue
            left = dice[:index] + dice[index + 1 :]
            for steps in (die, -die):
                if 0 <= square + steps < gate and square + steps not in taken:
                    choices.append((steps, (square, hand, rivals, left, may_look, robbed, square + steps, 0)))
        if not choices:
            choices.append((PASS, (square, hand, rivals, (), False, 0, NO_WALK, NOTHING)))
        if square + dice[-1] >= gate and (hand & ~self._board.cards_ahead[square]).bit_count() >= 3:
            choices.insert(0, (f"enter:{dice[-1]}", (square, hand, rivals, (), may_look, robbed, gate, 0)))
        return choices

    def _steals(self, node: _Node) -> list[tuple[Action | int, _Node]]:
        square, hand, rivals, dice, may_look, robbed, to, _ = node
        victim = [place for place, _ in rivals].index(square)
        cards, marked = rivals[victim][1], robbed | 1 << victim
        choices: list[tuple[Action | int, _Node]] = []
        for colour in HAND_COLOURS[cards & ~hand]:
            bit = COLOUR_BIT[colour]
            poorer = (*rivals[:victim], (square, cards ^ bit), *rivals[victim + 1 :])
            choices.append(
                (f"steal:{colour}", (square, hand | bit, poorer, dice, may_look, marked, to, OWN_EFFECT))
            )
        choices.append((SKIP, (square, hand, rivals, dice, may_look, robbed, to, OWN_EFFECT)))
        return choices
