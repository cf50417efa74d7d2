"""`greedy`: looks under the guards, fetches their cards and goes to the gate, one die at a time."""

from typing import Final

from sphinx_cli.game.actions import SKIP, Action, parse_action
from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import COLOUR_BIT, COLOURS, GUARDS, Known, hand_of
from sphinx_cli.game.view import View
from sphinx_cli.kit.bot_loop import run
from sphinx_cli.opponents.routes import GUARD_SETS, HANDS, routes_of

_BEST: Final = -(10**6)
_WORST: Final = 10**6
# What a look and a card are worth, in steps, while a guard is unknown.
_LOOK_STEPS: Final = 1000
_CARD_STEPS: Final = 3
# Up to this size of board, a route is worked out too quickly to matter to the clock.
_QUICK_SIZE: Final = 12


def choose(view: View) -> Action:
    known = deduced(view.known)
    kind = view.legal[0].partition(":")[0]
    if kind == "peek":
        unknown = [slot for slot in range(len(GUARDS)) if known[slot] is None]
        return view.legal[unknown[0]] if unknown else SKIP
    if kind in ("take", "steal"):
        return max(view.legal[:-1], key=lambda action: action.partition(":")[2] in known[: len(GUARDS)])
    if kind == "guess":
        return max(view.legal, key=lambda action: _fit(action, known))
    return min(view.legal, key=lambda action: _cost(view, known, action))


def deduced(known: Known) -> Known:
    """Five colours give away the sixth."""
    if known.count(None) != 1:
        return known
    last = next(colour for colour in COLOURS if colour not in known)
    return tuple(colour or last for colour in known)


def _fit(guess: Action, known: Known) -> int:
    """How many of a guess's colours could be right."""
    laid = guess.split(":")[1:]
    return sum(
        colour == seen or (seen is None and colour not in known)
        for colour, seen in zip(laid, known, strict=False)
    )


def _cost(view: View, known: Known, action: Action) -> int:
    parts = parse_action(action)
    if parts.kind == "move":
        return _cost_of_move(view, known, view.square + parts.steps)
    if parts.kind == "enter":
        hand, _ = _walk(view, view.board.gate)
        if None in known[: len(GUARDS)]:
            # Without mummy hands, a wrong guess is the only way to see the guards.
            return _WORST + 1 if view.board.mummies else _BEST
        return _WORST + 1 if _wanted(known) & ~hand else _BEST
    if parts.kind == "swap":
        # Last of the dice, and then for the best sphinx that the edge has to offer.
        leaving, coming = (known[slot] for slot in parts.slots)
        worth = [(colour is not None) + (colour in view.hand) for colour in (leaving, coming)]
        return _WORST - 3 + worth[0] - worth[1]
    return _WORST


def _cost_of_move(view: View, known: Known, to: int) -> int:
    board, routes = view.board, routes_of(view.board)
    hand, may_look = _walk(view, to)
    square = board.door_to[to] or to
    if None not in known[: len(GUARDS)]:
        wanted = _wanted(known)
    elif board.mummies:
        return routes.to_mummy[square] - _LOOK_STEPS * may_look - _CARD_STEPS * hand.bit_count()
    else:
        wanted = hand_of(COLOURS[: len(GUARDS)])
    return routes.to_gate[wanted][square * HANDS + (hand & wanted)]


def _walk(view: View, to: int) -> tuple[int, bool]:
    """The hand after taking every card on the way, and whether the way offers a look."""
    hand, step = hand_of(view.hand), 1 if to > view.square else -1
    squares = range(view.square + step, to + step, step)
    for square in squares:
        if colour := view.board.card_at[square]:
            hand ^= COLOUR_BIT[colour]
    return hand, not view.peeked and any(view.board.mummy_at[square] for square in squares)


def _wanted(known: Known) -> int:
    return hand_of(colour for colour in known[: len(GUARDS)] if colour)


def prepare(board: Board) -> None:
    if board.size > _QUICK_SIZE:
        for wanted in GUARD_SETS:
            routes_of(board).to_gate[wanted]


def main() -> None:
    run(choose, name="greedy", prepare=prepare)
