"""What a choice would lead to, found by trying it on the rules with made-up sphinxes."""

from collections.abc import Iterator, Sequence

from attrs import Factory, define, evolve

from sphinx_cli.game.actions import PEEKS, SKIP, Action, parse_action
from sphinx_cli.game.pieces import COLOURS, GUARDS, HAND_COLOURS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, state_of
from sphinx_cli.narration.events import listed


@define
class Walk:
    landing: int = 0
    on_the_way: list[str] = Factory(list)
    hand: tuple[str, ...] = ()  # at its end
    loot: tuple[str, ...] = ()  # what it may also hold, where there are several cards to steal


def foresee_walk(view: View, action: Action, names: Sequence[str]) -> Walk:
    """It supposes that every card on the way is taken."""
    state, walk = state_of(view, COLOURS), Walk()
    while True:
        state.events.clear()
        state.apply(action)
        for event in state.events:
            match event:
                case ("return", _, colour):
                    walk.on_the_way.append(f"lose {colour}")
                case ("stop", _, square):
                    walk.landing = square
                case ("door", seat, _, to):
                    mine = seat == view.seat
                    walk.on_the_way.append(f"door to {to}" if mine else f"sending {names[seat - 1]} to {to}")
        if state.to is None:
            walk.hand = HAND_COLOURS[state.hands[view.seat - 1]]
            walk.on_the_way += _forced_losses(state)
            return walk
        action = _answer_on_the_way(state, walk, names)


def _answer_on_the_way(state: State, walk: Walk, names: Sequence[str]) -> Action:
    offer = parse_action(state.legal[0])
    if offer.kind != "steal":
        walk.on_the_way.append(f"take {offer.colours[0]}" if offer.kind == "take" else "look at a sphinx")
        return state.legal[0]
    victim = names[victim_of(state.at, state.seat) - 1]
    lying_here = state.board.card_at[state.at[state.seat - 1]]
    # A card stolen on a square of its colour would go straight back.
    loot = [colour for steal in state.legal[:-1] if (colour := parse_action(steal).colours[0]) != lying_here]
    if len(loot) == 1:
        walk.on_the_way.append(f"steal {loot[0]} from {victim}")
        return f"steal:{loot[0]}"
    walk.on_the_way.append(f"steal from {victim}" if loot else f"pass {victim}")
    walk.loot += tuple(loot)
    return SKIP


def _forced_losses(state: State) -> list[str]:
    """The referee makes a move unasked if it is the only one, so what that costs is told beforehand."""
    if len(state.legal) != 1 or not state.legal[0].startswith("move"):
        return []
    steps = parse_action(state.legal[0]).steps
    state.events.clear()
    state.apply(state.legal[0])
    while state.to is not None:
        state.apply(SKIP)
    lost = [event[2] for event in state.events if event[0] == "return"]
    return [f"then the {abs(steps)} must lose {listed(lost)}"] if lost else []


def victim_of(at: Sequence[int | None], thief: int) -> int:
    return next(seat for seat, square in enumerate(at, 1) if square == at[thief - 1] and seat != thief)


def obvious_action(view: View) -> Action | None:
    """The answer to a question that is not worth asking."""
    first = view.legal[0]
    if first.startswith(("take", "steal")) and len(view.legal) == 2:
        return None if _may_regret(view, first) else first
    if view.legal == PEEKS and None not in view.known:
        return SKIP
    sure_guess = ":".join(["guess", *map(str, view.known[: len(GUARDS)])])
    return sure_guess if sure_guess in view.legal else None


def _may_regret(view: View, gain: Action) -> bool:
    """Whether leaving a card could pay in this very turn, since a colour is lost where it is met again.

    Turning round to pass the same square once more counts only if the dice leave no other way.
    """
    colour = parse_action(gain).colours[0]
    cards_elsewhere = tuple(card for card in view.board.cards if card[0] != view.square)
    elsewhere = evolve(view, board=evolve(view.board, cards=cards_elsewhere))
    must_lose = all(_losses(state_of(view, COLOURS), gain, colour))
    return must_lose or any(_losses(state_of(elsewhere, COLOURS), gain, colour))


def _losses(before: State, action: Action, colour: str) -> Iterator[bool]:
    """For each way to finish the turn after `action`: is `colour` lost?"""
    state = before.copy()
    state.apply(action)
    lost = ("return", before.seat, colour) in state.events
    walks = [legal for legal in state.legal if legal.startswith(("move", "enter", SKIP))]
    if lost or not walks:
        yield lost
    else:
        for walk in walks:
            yield from _losses(state, walk, colour)
