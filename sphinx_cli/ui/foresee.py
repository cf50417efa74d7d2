"""What a choice would lead to, found by trying it on the rules with made-up sphinxes."""

from collections.abc import Iterator, Sequence

from attrs import Factory, define

from sphinx_cli.game.actions import PEEKS, SKIP, Action, parse_action
from sphinx_cli.game.pieces import COLOURS, GUARDS, HAND_COLOURS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, state_of


@define
class Walk:
    landing: int
    on_the_way: list[str] = Factory(list)
    hand: tuple[str, ...] = ()  # at its end, if every card is taken and none is stolen


def foresee_walk(view: View, action: Action, names: Sequence[str]) -> Walk:
    state = state_of(view, COLOURS)
    state.apply(action)
    walk = Walk(landing=0)
    while True:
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
            break
        state.events.clear()
        offer = parse_action(state.legal[0])
        if offer.kind == "steal":
            loot = offer.colours[0] if len(state.legal) == 2 else "a card"
            victim = victim_of(state.at, view.seat)
            walk.on_the_way.append(f"steal {loot} from {names[victim - 1]}")
        else:
            walk.on_the_way.append(
                f"take {offer.colours[0]}" if offer.kind == "take" else "look under a sphinx"
            )
        # Which of several cards will be stolen is not known yet.
        state.apply(SKIP if offer.kind == "steal" and len(state.legal) > 2 else state.legal[0])
    walk.hand = HAND_COLOURS[state.hands[view.seat - 1]]
    return walk


def victim_of(at: Sequence[int | None], thief: int) -> int:
    return next(seat for seat, square in enumerate(at, 1) if square == at[thief - 1] and seat != thief)


def obvious_action(view: View) -> Action | None:
    """The answer to a question that is not worth asking."""
    first = view.legal[0]
    parts = parse_action(first)
    if parts.kind in ("take", "steal") and len(view.legal) == 2:
        return None if may_be_lost_again(view, first) else first
    if view.legal == PEEKS and None not in view.known:
        return SKIP
    sure_guess = ":".join(["guess", *map(str, view.known[: len(GUARDS)])])
    return sure_guess if sure_guess in view.legal else None


def may_be_lost_again(view: View, gain: Action) -> bool:
    """Whether leaving a card could pay in this very turn, since a colour is lost where it is met again.

    Turning round to pass the same square once more does not count, unless the dice leave no other way.
    """
    colour = parse_action(gain).colours[0]
    state = state_of(view, COLOURS)
    state.apply(gain)
    own_square = view.board.card_at[view.square] == colour
    endings = set(_endings(state, view, colour, None))
    return None not in endings or bool(endings - {None, view.square if own_square else None})


def _endings(state: State, view: View, colour: str, came_from: int | None) -> Iterator[int | None]:
    """For each way to finish the turn: the square where `colour` is lost, or None if it is kept."""
    if ("return", view.seat, colour) in state.events:
        start = view.square if came_from is None else came_from
        stops = [event[2] for event in state.events if event[0] == "stop"]
        end = stops[0] if stops else state.at[view.seat - 1]
        met = [square for square, card in view.board.cards if card == colour and square != came_from]
        yield min(
            met, key=lambda square: (not min(start, end) <= square <= max(start, end), abs(square - start))
        )
        return
    if state.to is not None:
        actions: Sequence[Action] = (SKIP,)
    else:
        actions = [action for action in state.legal if action.startswith(("move", "enter"))]
    if not actions:
        yield None
    for action in actions:
        after = state.copy()
        after.apply(action)
        yield from _endings(after, view, colour, state.at[view.seat - 1])
