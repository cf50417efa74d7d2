"""Signs and colours. Every colour comes with a letter or a word, and every pawn has its own shape."""

import re
from typing import Final

from rich.text import Text

from sphinx_cli.game.pieces import COLOURS

PAWNS: Final = "●▲■◆"
MUMMY: Final = "Ψ"
TREASURE: Final = "★"
DOOR_UP_DOWN: Final = "↕"
DOOR_SIDEWAYS: Final = "↔"

# Whatever has a hue has its own background too, so that it reads on a dark terminal and on a light one.
CARD: Final = {
    "red": "bold color(231) on color(160)",
    "orange": "color(16) on color(208)",
    "yellow": "color(16) on color(226)",
    "green": "color(16) on color(40)",
    "blue": "bold color(231) on color(27)",
    "purple": "bold color(231) on color(93)",
}
WALL: Final = "color(137)"
DOOR: Final = "bold"
FAINT: Final = "color(244)"
STRONG: Final = "bold"
GOLD: Final = "bold color(172)"
LANDING: Final = "bold color(123) on color(23)"
OPEN_DOOR: Final = "bold cyan"
OWN_PAWN: Final = "color(16) on color(51)"
RIVAL_PAWN: Final = "color(16) on color(252)"
MESSAGE: Final = "bold cyan"

_COLOUR_WORD: Final = re.compile(rf"\b({'|'.join(COLOURS)})\b")


def letter(colour: str) -> str:
    return colour[0].upper()


def card(colour: str) -> Text:
    return Text.assemble((f"[{letter(colour)}]", CARD[colour]))


def pawn_style(seat: int, viewer: int | None) -> str:
    return OWN_PAWN if seat == viewer else RIVAL_PAWN


def prose(words: str, style: str = "") -> Text:
    """Words, never read as markup, with each colour's name in that colour."""
    text = Text(words, style)
    for found in _COLOUR_WORD.finditer(words):
        text.stylize(CARD[found[0]], *found.span())
    return text
