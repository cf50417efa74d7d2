"""Colours, sphinxes, dice and hands."""

from collections import Counter
from collections.abc import Iterable
from itertools import permutations
from typing import Final, Literal, TypeAlias

COLOURS: Final = ("red", "orange", "yellow", "green", "blue", "purple")
SLOTS: Final = ("g1", "g2", "g3", "e1", "e2", "e3")
GUARDS: Final = SLOTS[:3]
EDGES: Final = SLOTS[3:]
SNAKES: Final = "snakes"
PLAYER_COUNTS: Final = (2, 3, 4)
DEFAULT_ROUNDS: Final = 100

Face: TypeAlias = int | Literal["snakes"]
Dice: TypeAlias = tuple[Face, ...]
Roll: TypeAlias = tuple[int, int, Face]
# The colours under g1, g2, g3, e1, e2, e3; in `Known`, None where a seat has not looked.
Arrangement: TypeAlias = tuple[str, ...]
Known: TypeAlias = tuple[str | None, ...]

ARRANGEMENTS: Final[tuple[Arrangement, ...]] = tuple(permutations(COLOURS))

# Inside the rules a hand is a bit mask, so that copying and comparing cost nothing.
COLOUR_BIT: Final = {colour: 1 << index for index, colour in enumerate(COLOURS)}
HAND_COLOURS: Final = tuple(
    tuple(colour for colour in COLOURS if hand & COLOUR_BIT[colour]) for hand in range(64)
)


def hand_of(colours: Iterable[str]) -> int:
    """Return these colours as a bit mask."""
    return sum(COLOUR_BIT[colour] for colour in set(colours))


def distinct_rolls(rolls: Iterable[Roll]) -> Counter[Roll]:
    """Return how often each roll occurs, taking the two ordinary dice in ascending order."""
    return Counter((min(first, second), max(first, second), face) for first, second, face in rolls)
