"""Master's levels of strength. c/levels.c holds the mistakes that each one makes."""

from typing import Final

LEVELS: Final = range(1, 9)

DESCRIPTIONS: Final = {
    1: "plays one die at a time, and often forgets a colour",
    2: "seldom plans a whole turn, and forgets colours",
    3: "plans half of its turns, and sometimes forgets a colour",
    4: "plans most turns, but misjudges the way",
    5: "races well, but ignores you",
    6: "steals and blocks, with some slips",
    7: "makes few slips, but does not read your moves",
    8: "infers colours from your moves, and makes no slips",
}
