"""A seat's legal actions as numbered choices in plain words."""

from collections.abc import Sequence
from itertools import groupby

from sphinx_cli.game.actions import PASS, SKIP, SWAPS, Action, parse_action
from sphinx_cli.game.pieces import EDGES, GUARDS, SLOTS, SNAKES
from sphinx_cli.narration.events import listed
from sphinx_cli.ui.play.preview import foresee_walk, victim_of
from sphinx_cli.ui.widgets.scene import Choice, Menu, Scene

BACK = Choice("go back", words=("back", "b"))
_YES = ("yes", "y")
_NO = ("no", "n", "none", "leave")


def menu_for(scene: Scene) -> Menu:
    view = scene.view
    match parse_action(view.legal[0]).kind:
        case "take":
            return _take_menu(scene)
        case "steal":
            return _steal_menu(scene)
        case "peek":
            return _look_menu(scene)
        case "guess":
            return _guess_menu(scene, ())
    return _swap_menu(scene, can_go_back=False) if view.legal == SWAPS else _dice_menu(scene)


def action_in_words(action: Action) -> str:
    kind, *words = action.split(":")
    match kind:
        case "move":
            steps = int(words[0])
            return f"{'forward' if steps > 0 else 'back'} {abs(steps)}"
        case "enter":
            return "walk to the gate"
        case "swap":
            return f"swap {words[0]} with {words[1]}"
        case "peek":
            return f"look under {words[0]}"
        case "guess":
            return f"lay out {listed(words)}"
        case "skip":
            return "decline"
    return " ".join([kind, *words])


def why_gate_is_shut(scene: Scene) -> str:
    view = scene.view
    doomed = [card for square, card in view.board.cards if square > view.square and card in view.hand]
    if doomed and len(view.hand) >= len(GUARDS):
        return f"The gate needs three cards, and you would lose {listed(dict.fromkeys(doomed))} on the way."
    return "The gate opens only if you set out with three cards."


def _dice_menu(scene: Scene) -> Menu:
    view = scene.view
    choices = [_move(scene, action) for action in view.legal if action.startswith("move")]
    note = ""
    # Whichever die walks to the gate, the turn's moves end there.
    if enters := [action for action in view.legal if action.startswith("enter")]:
        choices.append(_enter(scene, enters[0]))
    elif any(die != SNAKES and view.square + die >= view.board.gate for die in view.dice):
        note = why_gate_is_shut(scene)
    if SNAKES in view.dice:
        swap = _swap_menu(scene, can_go_back=True)
        choices.append(Choice("snakes: swap two sphinxes", swap, ("swap", "snakes", "s")))
    if PASS in view.legal:
        choices.append(Choice("pass: stay here and end your turn", PASS))
    return Menu("", choices, note)


def _move(scene: Scene, action: Action) -> Choice:
    walk = foresee_walk(scene.view, action, scene.names)
    label = f"{action_in_words(action)} to {walk.landing}"
    return Choice(_with_details(label, walk.on_the_way), action, landing=walk.landing)


def _enter(scene: Scene, action: Action) -> Choice:
    walk = foresee_walk(scene.view, action, scene.names)
    guards = scene.view.known[: len(GUARDS)]
    lacking = [colour for colour in guards if colour and colour not in walk.hand + walk.loot]
    if lacking:
        outlook = f"guess, though you lack {listed(lacking)}"
    elif None in guards:
        outlook = "guess the guards (if wrong, you start again with no cards)"
    else:
        outlook = "lay out the guards' colours and win"
    label = _with_details("walk to the gate", [*walk.on_the_way, outlook])
    return Choice(label, action, ("enter", "gate", "guess"), walk.landing)


def _with_details(label: str, details: Sequence[str]) -> str:
    """`take red` and `take blue` in a row become `take red and blue`."""
    phrases: list[str] = []
    for verb, alike in groupby(details, key=lambda detail: detail.partition(" ")[0]):
        if verb in ("take", "lose"):
            phrases.append(f"{verb} {listed(detail.partition(' ')[2] for detail in alike)}")
        else:
            phrases += alike
    return f"{label}: {', '.join(phrases)}" if phrases else label


def _take_menu(scene: Scene) -> Menu:
    view = scene.view
    colour = parse_action(view.legal[0]).colours[0]
    squares = listed((square for square, card in view.board.cards if card == colour), "or")
    return Menu(
        f"Square {view.square} has a card. Take it?",
        [Choice(f"take {colour}", view.legal[0], ("take", colour, *_YES)), Choice("leave it", SKIP, _NO)],
        f"If you hold {colour} when you next step on {squares}, you lose it.",
    )


def _steal_menu(scene: Scene) -> Menu:
    view = scene.view
    choices = []
    for action in view.legal[:-1]:
        colour = parse_action(action).colours[0]
        label = f"steal {colour}{_where_seen(scene, colour)}"
        if view.board.card_at[view.square] == colour:
            label += ", and lose it on this square"
        only = ("steal", *_YES) if len(view.legal) == 2 else ()
        choices.append(Choice(label, action, (colour, colour[0], *only)))
    victim = scene.names[victim_of(view.at, view.seat) - 1]
    choices.append(Choice("steal nothing", SKIP, _NO))
    # What would be lost at once comes last, so that it is not picked by habit.
    choices.sort(key=lambda choice: choice.leads_to == f"steal:{view.board.card_at[view.square]}")
    return Menu(f"You pass {victim}. Steal a card?", choices)


def _look_menu(scene: Scene) -> Menu:
    known = dict(zip(SLOTS, scene.view.known, strict=True))
    # The most useful look comes first.
    slots = sorted(SLOTS, key=lambda slot: known[slot] is not None)
    choices = [Choice(_sphinx(scene, slot), f"peek:{slot}", (slot,)) for slot in slots]
    return Menu("A mummy hand! Look under which sphinx?", [*choices, Choice("do not look", SKIP, _NO)])


def _swap_menu(scene: Scene, can_go_back: bool) -> Menu:
    def edges(guard: str) -> Menu:
        choices = [Choice(_sphinx(scene, edge), f"swap:{guard}:{edge}", (edge,)) for edge in EDGES]
        return Menu(f"Swap {guard} with which edge sphinx?", [*choices, BACK])

    choices = [Choice(_sphinx(scene, guard), edges(guard), (guard,)) for guard in GUARDS]
    question = "Snakes! Swap a guard with an edge sphinx, unseen. Which guard?"
    return Menu(question, [*choices, BACK] if can_go_back else choices)


def _guess_menu(scene: Scene, laid: tuple[str, ...]) -> Menu:
    view, guard = scene.view, GUARDS[len(laid)]
    seen_here = view.known[len(laid)]

    def choice(colour: str) -> Choice:
        cards = (*laid, colour)
        rest = [card for card in view.hand if card not in cards]
        label = colour + _where_seen(scene, colour)
        if len(cards) == len(GUARDS) - 1 and len(rest) == 1:
            cards, label = (*cards, *rest), f"{label}, which leaves {rest[0]} for {GUARDS[-1]}"
        leads_to = ":".join(["guess", *cards]) if len(cards) == len(GUARDS) else _guess_menu(scene, cards)
        return Choice(label, leads_to, (colour, colour[0]))

    # The likeliest first: the colour seen there, then those seen nowhere.
    cards = sorted(
        (colour for colour in view.hand if colour not in laid),
        key=lambda colour: (colour != seen_here, colour in view.known),
    )
    so_far = f"You have laid out {listed(laid)}." if laid else "You are at the gate."
    return Menu(f"{so_far} Which card for {guard}?", [*map(choice, cards), *([BACK] if laid else [])])


def _sphinx(scene: Scene, slot: str) -> str:
    label = f"{'guard' if slot in GUARDS else 'edge'} {slot}"
    if not scene.reminders:
        return label
    index, view = SLOTS.index(slot), scene.view
    rivals = [
        scene.names[seat - 1]
        for seat, looked in enumerate(view.looked, 1)
        if looked[index] and seat != view.seat and view.at[seat - 1] is not None
    ]
    label += f": {view.known[index] or 'unknown'}"
    return f"{label}, seen by {listed(rivals)}" if rivals else label


def _where_seen(scene: Scene, colour: str) -> str:
    known = scene.view.known
    return f" (under {SLOTS[known.index(colour)]})" if colour in known else ""
