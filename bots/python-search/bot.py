"""A Sphinx bot that searches its whole turn. To make it stronger, improve `score`.

The kit's engine lists every way in which the turn can end, and the bot heads for the best one.
"""

from sphinx_cli.kit import SLOTS, Option, TurnEnd, View, parse_action, run, turn_ends

# What things are worth, in steps along the corridor. `sphinx tune` can find better values.
OPTIONS = [
    Option("Guard", 30.0, min=0, max=80),  # having seen a guard
    Option("Card", 4.0, min=0, max=20),  # a card in hand, while it may still be needed
    Option("Mummy", 1.0, min=0, max=4),  # a step nearer to a mummy hand, while a guard is unseen
]
WIN = 1000


def score(end: TurnEnd, view: View) -> float:
    """Return how good it is to end the turn like this. Higher is better."""
    board = view.board
    guards = [colour for colour in end.known[:3] if colour]
    unseen = end.looked[:3].count(False)
    if end.square == board.gate:
        # On a board without mummy hands, only a guess can show the guards.
        is_ready = not unseen or not board.mummies
        return WIN if is_ready and set(guards) <= set(end.hand) else -WIN

    # A card is lost at the next square of its colour, so it is safe only behind the last one.
    last_card = {colour: square for square, colour in board.cards}
    safe = [colour for colour in end.hand if last_card[colour] <= end.square]
    first_stop = min((last_card[colour] for colour in guards if colour not in safe), default=end.square)
    value: float = -abs(first_stop - end.square) - (board.gate - first_stop)

    if len(guards) < 3:
        value += float(view.options["Card"]) * len(safe)
    if unseen and board.mummies:
        to_mummy = min(abs(square - end.square) for square in board.mummies)
        value -= float(view.options["Guard"]) * unseen + float(view.options["Mummy"]) * to_mummy
    return value


def choose(view: View) -> str:
    """Return the first action on the way to the best end of the turn."""
    if view.phase == "guess":
        return max(view.legal, key=lambda guess: matches(guess, view))
    # Trying one look in place of six keeps the search quick.
    peeks = [f"peek:{slot}" for slot, colour in zip(SLOTS, view.known, strict=True) if not colour][:1]
    return max(turn_ends(view, peeks=peeks), key=lambda end: score(end, view)).actions[0]


def matches(guess: str, view: View) -> int:
    """Return how many colours of a guess are known to be right."""
    return sum(laid == seen for laid, seen in zip(parse_action(guess).colours, view.known, strict=False))


if __name__ == "__main__":
    run(choose, options=OPTIONS)
