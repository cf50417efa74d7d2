"""Rough distances on a board, counted in steps, for the bots that have no exact solution to go by."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from heapq import heapify, heappop, heappush
from itertools import combinations
from typing import Final

from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import COLOUR_BIT, COLOURS, GUARDS, hand_of
from sphinx_cli.memo import Memo

# A door needs a die that lands on it exactly, which is worth about this many steps.
DOOR_STEPS: Final = 7
HANDS: Final = 64
# The colours that the guards may have, as hands.
GUARD_SETS: Final = tuple(map(hand_of, combinations(COLOURS, len(GUARDS))))

# By `square * HANDS + hand`, where the hand holds only the colours that are wanted.
Steps = dict[int, int]


class Routes:
    """Each table is made when it is first asked for."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.card_bits = tuple(COLOUR_BIT[colour] if colour else 0 for colour in board.card_at)
        # By the hand that is wanted at the gate.
        self.to_gate: Memo[int, Steps] = Memo(self._to_gate)
        self.to_gate_by_mummy: Memo[int, Steps] = Memo(self._to_gate_by_mummy)
        steps = _shortest(((0, square * HANDS) for square in board.mummies), self._arrivals(0))
        self.to_mummy = tuple(steps.get(square * HANDS, 0) for square in range(board.gate))

    def _to_gate(self, wanted: int) -> Steps:
        return _shortest([(1, (self.board.gate - 1) * HANDS + wanted)], self._arrivals(wanted))

    def _to_gate_by_mummy(self, wanted: int) -> Steps:
        direct, mummy_at = self.to_gate[wanted], self.board.mummy_at
        looks = [(steps, place) for place, steps in direct.items() if mummy_at[place // HANDS]]
        return _shortest(looks, self._arrivals(wanted)) if looks else direct

    def _arrivals(self, wanted: int) -> Callable[[int], Iterator[tuple[int, int]]]:
        gate, door_to, card_bits = self.board.gate, self.board.door_to, self.card_bits

        def arrivals(place: int) -> Iterator[tuple[int, int]]:
            """The places that lead to this one, each with its cost."""
            square, hand = divmod(place, HANDS)
            before = hand ^ (card_bits[square] & wanted)
            for origin in (square - 1, square + 1):
                if 0 <= origin < gate:
                    yield 1, origin * HANDS + before
                    if before & ~hand:  # not holding the card may also mean having left it
                        yield 1, origin * HANDS + hand
            if (other_side := door_to[square]) is not None:
                yield DOOR_STEPS, other_side * HANDS + hand

        return arrivals


@lru_cache(maxsize=2)
def routes_of(board: Board) -> Routes:
    return Routes(board)


def _shortest(
    goals: Iterable[tuple[int, int]], arrivals: Callable[[int], Iterator[tuple[int, int]]]
) -> Steps:
    """Dijkstra's algorithm, backward from `goals`, which are pairs of a cost and a place."""
    queue = list(goals)
    heapify(queue)
    steps: Steps = {}
    while queue:
        cost, place = heappop(queue)
        if place not in steps:
            steps[place] = cost
            for more, origin in arrivals(place):
                if origin not in steps:
                    heappush(queue, (cost + more, origin))
    return steps
