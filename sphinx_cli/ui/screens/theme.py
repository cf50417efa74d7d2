"""Signs and colours. Every colour comes with a letter or a word, and every pawn has its own shape."""

import os
import re
from typing import Final

from rich.text import Text

from sphinx_cli.game.pieces import COLOURS, SNAKES, Dice, Face

PAWNS: Final = "●▲■◆"
GHOSTS: Final = "○△□◇"  # where a pawn would stand
MUMMY: Final = "Ψ"
TREASURE: Final = "★"
DOOR_UP_DOWN: Final = "↕"
DOOR_SIDEWAYS: Final = "↔"
REACHABLE_SIGN: Final = "•"
CURSOR: Final = "▶"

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
# Grey is the same on every terminal, which dim is not; but dim is what is left without colour.
FAINT: Final = "dim" if os.environ.get("NO_COLOR") else "color(244)"
STRONG: Final = "bold"
GOLD: Final = "bold color(172)"
PATH: Final = "bold color(195) on color(24)"
OPPONENT_PATH: Final = "bold color(231) on color(240)"
REACHABLE: Final = "bold color(38)"
SELECTED: Final = "bold reverse color(38)"  # a door that turns, or a sphinx that is chosen; no card's hue
# These are reversed, so that they are still solid shapes without colour.
OWN_PAWN: Final = "bold reverse color(51) on color(16)"
OPPONENT_PAWN: Final = "bold reverse default on default"  # the most contrast, on any terminal
DIE: Final = "bold reverse color(230) on color(16)"
MOVE: Final = "bold color(38)"
MESSAGE: Final = "bold color(38)"
WARNING: Final = "bold color(203)"
GUIDE: Final = "color(172)"
GRAPH: Final = "color(38)"

_COLOUR_WORD: Final = re.compile(rf"\b({'|'.join(COLOURS)})\b")
_MOVE_WORD: Final = re.compile(r"(?<!\S)[+-][0-9]+(?![0-9%])")
_PIPS: Final = {
    1: ("     ", "  ●  ", "     "),
    2: ("●    ", "     ", "    ●"),
    3: ("●    ", "  ●  ", "    ●"),
    4: ("●   ●", "     ", "●   ●"),
    5: ("●   ●", "  ●  ", "●   ●"),
    6: ("●   ●", "●   ●", "●   ●"),
}


def letter(colour: str) -> str:
    """Return the letter that stands for a colour."""
    return colour[0].upper()


def card(colour: str, sign: str = "") -> Text:
    """Return a card, such as `[R]`, after a sign that says whether it is won or lost."""
    return Text.assemble((sign, STRONG), (f"[{letter(colour)}]", CARD[colour]))


def dice(faces: Dice) -> Text:
    """Return dice in one row, such as `[4] [2] [snakes]`."""
    return Text(" ").join(Text.assemble((f"[{face}]", DIE)) for face in faces)


def large_die(face: Face) -> list[Text]:
    """Return a die in three rows, with pips if it has from one to six."""
    other = ("~ ~ ~", "snake", "~ ~ ~") if face == SNAKES else ("", str(face), "")
    rows = _PIPS.get(face, other) if isinstance(face, int) else other
    return [Text.assemble((row.center(7), DIE)) for row in rows]


def pawn_style(seat: int, viewer: int | None) -> str:
    """Return the style of a seat's pawn: the viewer's own stands out."""
    return OWN_PAWN if seat == viewer else OPPONENT_PAWN


def prose(words: str, style: str = "") -> Text:
    """Return words that are never read as markup, with each colour's name in that colour."""
    text = Text.assemble((words, style))
    for found in _MOVE_WORD.finditer(words):
        text.stylize(MOVE, *found.span())
    for found in _COLOUR_WORD.finditer(words):
        text.stylize(CARD[found[0]], *found.span())
    return text
