"""How likely each arrangement is, from a seat's own looks and from how its rivals have played.

A rival who has seen a colour under a guard goes for that card. So each of a rival's turns is searched again
under everything it might know, and the knowledge that makes its choice a good one gains weight.
"""

from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.game.actions import parse_action
from sphinx_cli.game.events import Event
from sphinx_cli.game.pieces import COLOUR_BIT, COLOURS
from sphinx_cli.game.view import View
from sphinx_cli.opponents.master.knowledge import (
    COLOUR_AT,
    GUARD_SLOTS,
    swapped_arrangements,
    swapped_looks,
)
from sphinx_cli.opponents.master.rival_model import MODEL_ODDS, SeenTurn, turn_likelihood
from sphinx_cli.opponents.master.solution import Solution
from sphinx_cli.opponents.plans import position_limit
from sphinx_cli.opponents.turn_tree import End, Node

Weights: TypeAlias = NDArray[np.float64]

# The odds that a rival lays out another colour than the one it saw under that guard.
_MISREMEMBERS: Final = 0.05
# No real rival is quite any of the models, so the evidence counts for less than in full.
_TRUST: Final = 0.8
# What each turn of a rival may take, of the time that the seat's own search has.
_SHARE_OF_SEARCH: Final = 0.375


def possible_arrangements(view: View) -> Weights:
    """1 for each arrangement that fits the seat's looks and every wrong guess, and 0 for the rest."""
    fits = np.ones(len(COLOUR_AT), bool)
    for slot, colour in enumerate(view.known):
        if colour:
            fits &= COLOUR_AT[:, slot] == COLOURS.index(colour)
    for slots, colours in view.wrong_guesses:
        fits &= (COLOUR_AT[:, slots] != [COLOURS.index(colour) for colour in colours]).any(axis=1)
    return fits.astype(np.float64)


class Observer:
    """Follows one game for one seat. It reads each event once, and starts afresh on any other game."""

    def __init__(self, solution: Solution) -> None:
        self._solution = solution
        self._limit = 0
        self._events: tuple[Event, ...] = ()
        self._start(0, 0)

    def weights(self, view: View) -> Weights:
        read = len(self._events)
        if (self._seat, len(self._at)) != (view.seat - 1, view.players) or view.events[:read] != self._events:
            self._start(view.seat - 1, view.players)
        self._limit = int(position_limit(view) * _SHARE_OF_SEARCH)
        for event in view.events[len(self._events) :]:
            self._read(event)
        self._events = view.events
        weights = possible_arrangements(view)
        for odds in self._odds.values():
            weights *= odds.sum(axis=0) ** _TRUST
        return weights

    def _start(self, seat: int, players: int) -> None:
        """Seats count from 0 here."""
        self._seat = seat
        self._events = ()
        self._at: list[int | None] = [0] * players
        self._hands = [0] * players
        self._looks = [0] * players
        # By rival, then by the model of its play and by arrangement.
        self._odds: dict[int, Weights] = {}
        # The rival's turn that is being read.
        self._mover = seat
        self._root: Node | None = None
        self._looks_before = 0
        self._swap: tuple[int, int] | None = None

    def _read(self, event: Event) -> None:
        match event:
            case ("roll", seat, *dice):
                self._weigh_turn()
                self._mover, self._swap = seat - 1, None
                self._looks_before = self._looks[seat - 1]
                numbers = tuple(sorted(die for die in dice if isinstance(die, int)))
                self._root = Node(*self._place(seat - 1), numbers, may_look=True)
            case ("play", seat, action) if not action.startswith(("move", "skip")):
                self._read_action(seat - 1, action)
            case ("stole", seat, victim, colour):
                self._hands[seat - 1] |= COLOUR_BIT[colour]
                self._hands[victim - 1] &= ~COLOUR_BIT[colour]
            case ("return", seat, colour):
                self._hands[seat - 1] &= ~COLOUR_BIT[colour]
            case ("stop", seat, square) | ("door", seat, _, square):
                self._at[seat - 1] = square
            case ("wrong", seat):
                self._at[seat - 1] = self._hands[seat - 1] = 0
            case ("out", seat, _):
                self._at[seat - 1] = self._root = None

    def _read_action(self, seat: int, action: str) -> None:
        parts = parse_action(action)
        if parts.kind == "take":
            self._hands[seat] |= COLOUR_BIT[parts.colours[0]]
        elif parts.kind == "peek":
            self._looks[seat] |= 1 << parts.slots[0]
        elif parts.kind == "swap":
            self._swap = guard, edge = parts.slots[0], parts.slots[1]
            self._looks = [swapped_looks(looks, guard, edge) for looks in self._looks]
            self._looks_before = swapped_looks(self._looks_before, guard, edge)
            for rival, odds in self._odds.items():
                self._odds[rival] = odds[:, swapped_arrangements(guard, edge)]
        elif parts.kind == "guess":
            for slot, colour in enumerate(parts.colours):
                if seat != self._seat and self._looks[seat] >> slot & 1:
                    self._weigh(seat, np.where(COLOUR_AT[:, slot] == COLOURS.index(colour), 1, _MISREMEMBERS))
            self._looks[seat] |= GUARD_SLOTS
            self._root = None

    def _place(self, seat: int) -> End:
        rivals = tuple(
            (square, self._hands[other])
            for other, square in enumerate(self._at)
            if other != seat and square is not None
        )
        return End(self._at[seat] or 0, self._hands[seat], rivals)

    def _weigh_turn(self) -> None:
        looks, own_looks = self._looks[self._mover], self._looks[self._seat]
        if self._root and looks & ~own_looks and own_looks.bit_count() < 5:
            turn = SeenTurn(self._root, self._place(self._mover), self._looks_before, looks, self._swap)
            if (likelihood := turn_likelihood(self._solution, turn, self._limit)) is not None:
                self._weigh(self._mover, likelihood)

    def _weigh(self, rival: int, likelihood: Weights) -> None:
        odds = self._odds.get(rival, MODEL_ODDS) * likelihood
        # The floor keeps every arrangement possible, however long a rival has played as if it were not.
        self._odds[rival] = np.maximum(odds / odds.max(), 1e-9)
