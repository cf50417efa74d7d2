"""The questions that are not worth asking a person."""

from collections.abc import Iterator

from attrs import evolve

from sphinx_cli.game.actions import SKIP, Action
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import COLOURS, GUARDS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, state_of
from sphinx_cli.narration.events import offered_colours


def obvious_action(view: View) -> Action | None:
    """Return the answer to the view's question if it is obvious, or else None."""
    if view.phase in (Phase.TAKE, Phase.STEAL) and len(colours := offered_colours(view.legal)) == 1:
        return None if _may_regret(view, colours[0]) else f"{view.phase}:{colours[0]}"
    if view.phase is Phase.PEEK and None not in view.known:
        return SKIP
    sure_guess = ":".join(["guess", *map(str, view.known[: len(GUARDS)])])
    return sure_guess if sure_guess in view.legal else None


def _may_regret(view: View, colour: str) -> bool:
    """Whether leaving a card could pay in this very turn, since a colour is lost where it is met again.

    Turning round to pass the same square once more counts only if the dice leave no other way.
    """
    gain = f"{view.phase}:{colour}"
    cards_elsewhere = tuple(card for card in view.board.cards if card[0] != view.square)
    state = state_of(view, COLOURS)
    elsewhere = state.copy()
    elsewhere.board = evolve(view.board, cards=cards_elsewhere)
    return all(_losses(state, gain, colour)) or any(_losses(elsewhere, gain, colour))


def _losses(before: State, action: Action, colour: str) -> Iterator[bool]:
    """For each way to finish the turn after `action`, yield whether `colour` is lost."""
    state = before.copy()
    state.apply(action)
    lost = ("return", before.seat, colour) in state.events
    walks = [legal for legal in state.legal if legal.startswith(("move", "enter", SKIP))]
    if lost or not walks:
        yield lost
    else:
        for walk in walks:
            yield from _losses(state, walk, colour)
