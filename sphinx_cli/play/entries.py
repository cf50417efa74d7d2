"""The lines of the two menus between games: the list of games, and the review."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import TypeAlias

from attrs import frozen

from sphinx_cli.analysis.model import Decision
from sphinx_cli.narration.scene import Scene
from sphinx_cli.play.new_games import Request
from sphinx_cli.play.pages import Page
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.play.typed import Mistake
from sphinx_cli.text import printable, shorten

# Where an entry leads: to a request, to the replay of a game, to a page, or with None out of the program.
Destination: TypeAlias = Request | LoggedGame | Page | None


@frozen(kw_only=True)
class MenuEntry:
    """One line of a menu, and what the board shows while it is selected."""

    label: str
    leads_to: Destination
    words: tuple[str, ...] = ()  # what may be typed instead of its number
    details: Sequence[str] = ()
    scene: Callable[[], Scene] | None = None  # a function, since it may have to read a game
    decision: Decision | None = None  # the mistake that it offers to try again


QUIT = MenuEntry(label="Quit", leads_to=None, words=("quit", "q", "exit"))


def entry_for(typed: str, entries: Sequence[MenuEntry], numbered: bool = True) -> MenuEntry:
    """Return the entry that a typed word, or with `numbered` its number, names. Raises Mistake."""
    line = " ".join(typed.lower().split())
    for number, entry in enumerate(entries, 1):
        if (numbered and line.rstrip(").") == str(number)) or line in entry.words:
            return entry
    if close := get_close_matches(line, [word for entry in entries for word in entry.words], n=1, cutoff=0.7):
        raise Mistake(f"Did you mean {close[0]}?")
    reason = f"'{shorten(printable(line), 20)}' is not a choice here. " if line else ""
    raise Mistake(f"{reason}Type a number from 1 to {len(entries)}, or quit." if numbered else reason)
