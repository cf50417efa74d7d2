"""The texts behind `help`, `rules`, `board` and `log`. A page is a list of paragraphs, in ASCII."""

from collections.abc import Sequence
from typing import Final

from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import COLOURS, GUARDS
from sphinx_cli.game.view import View
from sphinx_cli.narration.events import Passage, listed

WELCOME: Final = (
    "Six sphinxes each hide a colour. Three of them guard the treasure: g1, g2, g3. "
    "To win, learn their colours (pass a mummy hand to look), collect those three cards, "
    "and walk to the gate at g1. Use each die, in any order, forward or back."
)

HELP: Final = (
    "Type the number of a choice, then Enter. A mistake costs nothing.",
    "",
    "These work too:",
    "  +4, -4          move forward or back with the 4",
    "  gate            walk to the gate",
    "  g2, red, no     pick a sphinx or a card, or decline",
    "  swap g1 e3      a whole swap",
    "  guess r b g     a whole guess, for g1, g2 and g3",
    "  move:+4         any action of the bot protocol",
    "",
    "At any prompt:",
    "  rules           the rules, on one page",
    "  hint            what the strongest bot would do, knowing what you know",
    "  log             all that has happened so far",
    "  board           the cards, mummy hands and doors, in words",
    "  ask             ask me even the obvious, such as to take a card (on or off)",
    "  save            say where the game is kept; it is saved after every choice",
    "  quit            leave; `sphinx play --continue` takes the game up again",
    "  resign          give the game up",
)

RULES: Final = (
    "Six sphinxes each hide one of six colours. Three guard the treasure (g1, g2, g3) and three stand at "
    "the edge (e1, e2, e3). To win, walk to the gate, which is g1's square, and lay out the guards' three "
    "colours in order.",
    "",
    "Roll three dice and use each, in any order. A number moves you exactly that far, forward or back; you "
    "may pass a pawn but not stop on one. Snakes make you swap a guard with an edge sphinx, unseen.",
    "",
    "On every square that you pass or land on:",
    "  a card          take it; but if you hold that colour, you lose it",
    "  a mummy hand    look under one sphinx, once a turn",
    "  a rival         steal a colour that you lack, once a turn from each rival",
    "",
    "If a move ends beside a door, the door turns: you go through the wall, and a pawn on the other side "
    "comes out where you were. Doors work both ways.",
    "",
    "Any die that is large enough reaches the gate, if you set out with three cards that you will not lose "
    "on the way. If your guess is wrong, you lose all cards and go back to the start, but you have seen "
    "the three guards. All is public except the colours that a player sees under a sphinx.",
)


def to_do(view: View) -> str:
    """What still stands between a seat and the treasure, going by what it has seen."""
    guards = dict(zip(GUARDS, view.known, strict=False))
    unseen = [guard for guard, colour in guards.items() if colour is None]
    lacking = [colour for colour in guards.values() if colour and colour not in view.hand]
    tasks = [f"{verb} {listed(things)}" for verb, things in (("see", unseen), ("get", lacking)) if things]
    return f"To do: {', '.join(tasks) or 'walk to the gate'}"


def board_page(board: Board) -> list[str]:
    cards = (
        f"{colour} on {listed(square for square, card in board.cards if card == colour)}"
        for colour in COLOURS
    )
    return [
        f"The corridor runs from the start, square 0, to the gate, square {board.gate}.",
        f"Cards: {'; '.join(cards)}.",
        f"Mummy hands: {', '.join(map(str, board.mummies)) or 'none'}.",
        f"Doors, both ways: {', '.join(f'{outer} to {inner}' for outer, inner in board.doors) or 'none'}.",
    ]


def log_page(news: Sequence[Passage]) -> list[str]:
    return [line for passage in news for line in (passage.heading, *(f"  {line}" for line in passage.lines))]
