"""A seat's legal actions as numbered choices in plain words."""

from collections.abc import Callable, Sequence
from typing import Final, Literal, TypeAlias

from attrs import field, frozen

from sphinx_cli.game.actions import PASS, SKIP, SWAPS, Action
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import EDGES, GUARDS, SLOTS, SNAKES
from sphinx_cli.narration.events import listed, offered_colours
from sphinx_cli.narration.route_words import (
    effects_in_words,
    forced_moves_in_words,
    guess_outlook,
    leg_in_words,
    with_details,
)
from sphinx_cli.narration.routes import Route, victim_of
from sphinx_cli.narration.scene import Scene

QuestionKind: TypeAlias = Literal[
    "dice",  # how to use the dice
    "swap",  # which sphinxes to swap, beginning with the guard
    "choice",  # any other question of the rules
    "confirmation",  # whether the person means it: a warning, or a resignation
    "consent",  # whether another person may take a turn back
    "pause",  # only something to read
    "verdict",  # how an attempt at a puzzle went
]
PLAYING_KINDS: Final = ("dice", "swap", "choice")


@frozen
class Choice:
    """One line of a menu. It leads to an action or a further menu, or has an effect, or else goes back."""

    label: str
    leads_to: "Action | Menu | None" = None
    words: tuple[str, ...] = ()  # what may be typed instead of its number
    effect: Callable[[], object] | None = field(default=None, eq=False, repr=False)


@frozen
class Menu:
    """A question in a game."""

    question: str
    choices: Sequence[Choice] = ()
    note: str = ""
    kind: QuestionKind = "choice"

    def path_to(self, action: Action) -> list[int]:
        """Return the numbers to type, one after another, for `action`; none if it is not on offer."""
        for number, choice in enumerate(self.choices, 1):
            if choice.leads_to == action:
                return [number]
            if isinstance(choice.leads_to, Menu) and (rest := choice.leads_to.path_to(action)):
                return [number, *rest]
        return []


BACK: Final = Choice("go back", None, ("back", "b"))
YES: Final = ("yes", "y")
NO: Final = ("no", "n")
_DECLINE: Final = (*NO, "none", "leave", "decline")


def menu_for(scene: Scene) -> Menu:
    """Return the menu of the question that the scene's view asks."""
    match scene.view.phase:
        case Phase.TAKE:
            return _take_menu(scene)
        case Phase.STEAL:
            return _steal_menu(scene)
        case Phase.PEEK:
            return _look_menu(scene)
        case Phase.GUESS:
            return _guess_menu(scene, ())
    return _swap_menu(scene, can_go_back=False) if scene.view.legal == SWAPS else _dice_menu(scene)


def why_gate_is_shut(scene: Scene) -> str:
    """Return why the seat may not walk to the gate with a die that reaches it."""
    view = scene.view
    doomed = [card for square, card in view.board.cards if square > view.square and card in view.hand]
    if doomed and len(view.hand) >= len(GUARDS):
        return f"The gate needs three cards, and you would lose {listed(dict.fromkeys(doomed))} on the way."
    return "The gate opens only if you set out with three cards."


def _dice_menu(scene: Scene) -> Menu:
    view = scene.view
    start = Route.at_start(view, scene.known)
    choices: list[Choice] = []
    for action in start.moves:
        route = start.then(action).walked_out()
        leg = leg_in_words(route.legs[0], scene.names)
        if route.enters:
            details = [*effects_in_words(route.effects, scene.names), guess_outlook(route)]
            choices.append(
                Choice(with_details("walk to the gate", details), action, ("enter", "gate", "guess"))
            )
        else:
            choices.append(Choice("; ".join([leg, *forced_moves_in_words(route, scene.names)]), action))
    reaches_gate = any(die != SNAKES and view.square + die >= view.board.gate for die in view.dice)
    is_shut = reaches_gate and not any(action.startswith("enter") for action in view.legal)
    if SNAKES in view.dice:
        swap = _swap_menu(scene, can_go_back=True)
        choices.append(Choice("snakes: swap two sphinxes", swap, ("swap", "snakes", "s")))
    if PASS in view.legal:
        choices.append(Choice("pass: stay here and end your turn", PASS))
    note = why_gate_is_shut(scene) if is_shut else ""
    return Menu(f"Dice to use: {listed(view.dice)}.", choices, note, "dice")


def _take_menu(scene: Scene) -> Menu:
    view = scene.view
    (colour,) = offered_colours(view.legal)
    squares = listed((square for square, card in view.board.cards if card == colour), "or")
    return Menu(
        f"Square {view.square} has a card. Take it?",
        [
            Choice(f"take {colour}", f"take:{colour}", ("take", colour, *YES)),
            Choice("leave it", SKIP, (*_DECLINE, "leave it", f"leave {colour}")),
        ],
        f"If you hold {colour} when you next step on {squares}, you lose it.",
    )


def _steal_menu(scene: Scene) -> Menu:
    view = scene.view
    colours = offered_colours(view.legal)
    choices: list[Choice] = []
    for colour in colours:
        label = f"steal {colour}{_where_seen(scene, colour)}"
        if view.board.card_at[view.square] == colour:
            label += ", and lose it on this square"
        only = ("steal", *YES) if len(colours) == 1 else ()
        choices.append(Choice(label, f"steal:{colour}", (colour, colour[0], *only)))
    victim = scene.names[victim_of(view.at, view.seat) - 1]
    choices.append(Choice("steal nothing", SKIP, (*_DECLINE, "steal nothing")))
    # What would be lost at once comes last, so that it is not picked by habit.
    choices.sort(key=lambda choice: choice.leads_to == f"steal:{view.board.card_at[view.square]}")
    return Menu(f"You pass {victim}. Steal a card?", choices)


def _look_menu(scene: Scene) -> Menu:
    choices: list[Choice] = [Choice(_sphinx(scene, slot), f"peek:{slot}", (slot,)) for slot in SLOTS]
    decline = Choice("do not look", SKIP, (*_DECLINE, "no look"))
    return Menu("A mummy hand! Look under which sphinx?", [*choices, decline])


def _swap_menu(scene: Scene, can_go_back: bool) -> Menu:
    def edges(guard: str) -> Menu:
        choices = [Choice(_sphinx(scene, edge), f"swap:{guard}:{edge}", (edge,)) for edge in EDGES]
        return Menu(f"Swap {guard} with which edge sphinx?", [*choices, BACK])

    choices = [Choice(_sphinx(scene, guard), edges(guard), (guard,)) for guard in GUARDS]
    question = "Snakes! Swap a guard with an edge sphinx, unseen. Which guard?"
    return Menu(question, [*choices, BACK] if can_go_back else choices, kind="swap")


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
        # `b` alone means back, whatever the hand holds: a guess cannot be undone.
        return Choice(label, leads_to, (colour,) if colour[0] in BACK.words else (colour, colour[0]))

    # The likeliest first: the colour seen there, then those seen nowhere.
    cards = sorted(
        (colour for colour in view.hand if colour not in laid),
        key=lambda colour: (colour != seen_here, colour in view.known),
    )
    so_far = f"You have laid out {listed(laid)}." if laid else "You are at the gate."
    return Menu(f"{so_far} Which card for {guard}?", [*map(choice, cards), *([BACK] if laid else [])])


def _sphinx(scene: Scene, slot: str) -> str:
    label = f"{'guard' if slot in GUARDS else 'edge'} {slot}"
    if scene.reminders:
        label += f": {scene.known[SLOTS.index(slot)] or 'unknown'}"
    opponents = [scene.names[seat - 1] for seat in scene.seen_by(slot)]
    return f"{label}, seen by {listed(opponents)}" if opponents else label


def _where_seen(scene: Scene, colour: str) -> str:
    known = scene.known
    return f" (under {SLOTS[known.index(colour)]})" if colour in known else ""
