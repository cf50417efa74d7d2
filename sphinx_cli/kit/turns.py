"""The ends of a turn, and what they are worth to a lone player, for a bot that searches."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import compress
from typing import TYPE_CHECKING

from attrs import frozen

from sphinx_cli.engine import search
from sphinx_cli.engine.structs import NONE, UNKNOWN, CState, c_board, c_state
from sphinx_cli.errors import SphinxError
from sphinx_cli.game.actions import PEEKS, SWAPS, Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import COLOURS, HAND_COLOURS, SLOTS, Known, hand_of
from sphinx_cli.game.view import View

if TYPE_CHECKING:
    from sphinx_cli.opponents.master.solution import Solution

_SLOT_FLAGS = [
    tuple(bool(slots >> slot & 1) for slot in range(len(SLOTS))) for slots in range(2 ** len(SLOTS))
]


@frozen
class TurnEnd:
    """Where one way to play the rest of a turn leads. The seat is the one whose turn it is."""

    actions: tuple[Action, ...]  # one sequence that leads here, forced actions included
    square: int  # the seat's own; on the gate, a guess comes next
    hand: tuple[str, ...]
    at: tuple[int | None, ...]  # by seat - 1
    hands: tuple[tuple[str, ...], ...]  # by seat - 1
    known: Known  # the view's `known`, followed through this turn's swap
    looked: tuple[bool, ...]  # by slot: whether the seat will have seen it, with this turn's look


def turn_ends(
    view: View, *, peeks: Collection[Action] | None = None, swaps: Collection[Action] | None = None
) -> list[TurnEnd]:
    """Return every distinct end of the present turn, up to any guess.

    `peeks` and `swaps` name the only such actions to try, which makes the list up to 60 times shorter.
    There are no ends when a roll or a guess is due, or the game is over.
    """
    # Made-up colours under the unseen sphinxes keep the swaps apart, and are hidden again below.
    unseen = iter([colour for colour in COLOURS if colour not in view.known])
    state = c_state(view, tuple(colour or next(unseen) for colour in view.known))
    known_colours = [colour if colour in view.known else None for colour in COLOURS]
    known = cache(lambda colours: tuple(known_colours[colour] for colour in colours))
    found = search.list_ends(c_board(view.board), state, _as_set(peeks, PEEKS[:-1]), _as_set(swaps, SWAPS))
    ends, mover, players = [], view.turn - 1, view.players
    for end, actions in found:
        if actions:
            at = tuple([None if square == NONE else square for square in end.at[:players]])
            hands = tuple([HAND_COLOURS[hand] for hand in end.hands[:players]])
            seen = known(bytes(end.sphinxes)), _SLOT_FLAGS[end.looked[mover]]
            ends.append(TurnEnd(actions, end.at[mover], hands[mover], at, hands, *seen))
    return ends


def turns_alone(view: View, end: TurnEnd | None = None) -> float:
    """Return the mean turns that a seat would still need with perfect play and no opponents.

    They count from before its next roll: for the view's seat where it stands, or for the seat to act at one
    of the view's `turn_ends`. Raises SphinxError in a contest with fair play.
    """
    square, hand, known = (end.square, end.hand, end.known) if end else (view.square, view.hand, view.known)
    looked = end.looked if end else view.looked[view.seat - 1]
    seen = [colour for colour in known if colour]
    if square is None or not 0 <= square <= view.board.gate:
        raise ValueError("the seat is out, or its square is not on the board")
    if len(set(seen)) < len(seen) or not len(known) == len(looked) == len(SLOTS):
        raise ValueError("`known` and `looked` must have six slots, with no colour twice")
    state = CState()
    state.at[0], state.hands[0] = square, hand_of(hand)
    state.looked[0] = sum(1 << slot for slot, is_seen in enumerate(looked) if is_seen)
    state.sphinxes[:] = [COLOURS.index(colour) if colour else UNKNOWN for colour in known]
    return _solution_of(view.board).turns_alone(state, 0)


def _solution_of(board: Board) -> "Solution":
    try:
        # The solution is master's, which fair play hides.
        from sphinx_cli.opponents.master.model import solution_of
    except ModuleNotFoundError as error:
        raise SphinxError("turns_alone cannot be used in a contest with fair play.") from error
    return solution_of(board)


def _as_set(chosen: Collection[Action] | None, every: Sequence[Action]) -> int:
    """Return the chosen actions as a bit mask over `every`; None chooses them all."""
    if isinstance(chosen, str) or not set(chosen or ()) <= set(every):
        raise ValueError(f"expected a list of some of {', '.join(every)}; got {chosen!r}")
    flags = [chosen is None or action in chosen for action in every]
    return sum(1 << index for index in compress(range(len(every)), flags))
