"""The game as linear ASCII text, for pipes and screen readers."""

import sys
import unicodedata
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from sphinx_cli.game.pieces import SLOTS
from sphinx_cli.narration.events import listed, subject
from sphinx_cli.text import printable
from sphinx_cli.ui.play.display import prompt_for, title_of
from sphinx_cli.ui.play.help_pages import board_page, log_page
from sphinx_cli.ui.widgets import terminal
from sphinx_cli.ui.widgets.scene import Menu, Scene


class Plain:
    """It says each thing once: the news as it comes, and a line of the position when that has changed."""

    def __init__(self) -> None:
        self._told: dict[int | None, list[str]] = {}  # by viewer
        self._position: list[str] = []
        self._asked: tuple[Scene, Menu] | None = None

    def opened(self) -> AbstractContextManager[None]:
        return nullcontext()

    def ask(self, scene: Scene, menu: Menu, message: str) -> str:
        if scene.viewer is not None:
            self._tell_news(scene)
            position = _position(scene)
            say(*(line for line in position if line not in self._position))
            self._position = position
        if message:
            say(message)
        if not message or self._asked != (scene, menu):
            dice = scene.view.dice
            say(menu.question or f"Dice to use: {listed(dice)}.")
            say(*(f"  {number}) {choice.label}" for number, choice in enumerate(menu.choices, 1)))
            say(*filter(None, [menu.note]))
        self._asked = scene, menu
        say(prompt_for(menu), end="")
        try:
            typed = terminal.read_line()
        except EOFError:
            say("")
            raise
        # A terminal has echoed the line already.
        say("" if sys.stdin.isatty() and sys.stdout.isatty() else printable(typed) + "\n")
        return typed

    def has_room_for_news(self, scene: Scene, menu: Menu) -> bool:
        return True

    def page(self, paragraphs: Sequence[str], from_the_end: bool = False) -> str:
        say(*paragraphs, "")
        return ""

    def watch(self, scene: Scene, pause: float) -> None:
        """The news is told whole, with the next question."""

    def conceal(self) -> None:
        self._position = []
        if sys.stdout.isatty():
            say(*[""] * terminal.size()[1])

    def finish(self, scene: Scene, verdict: str) -> None:
        self._tell_news(scene)
        say("", verdict, f"The sphinxes: {sphinxes_in_words(scene.view.known)}.")

    def _tell_news(self, scene: Scene) -> None:
        if not self._told:
            say(*filter(None, [scene.welcome]), *board_page(scene.view.board))
            say("At any prompt: help, rules, hint, log, board, save, quit.", "")
        lines = log_page(scene.news)
        read = log_page(scene.news[: len(scene.news) - scene.unread])
        told = self._told.get(scene.viewer, read)
        # The last line grows while a walk goes on, and is then told again.
        same = len(told) if lines[: len(told)] == told else max(0, len(told) - 1)
        say(*lines[same:])
        self._told[scene.viewer] = lines


def say(*lines: str, end: str = "\n") -> None:
    letters = unicodedata.normalize("NFKD", "".join(line + end for line in lines))
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    sys.stdout.write(unaccented.encode("ascii", "backslashreplace").decode())
    sys.stdout.flush()


def sphinxes_in_words(known: Sequence[str | None]) -> str:
    return ", ".join(f"{slot} {colour}" for slot, colour in zip(SLOTS, known, strict=True) if colour)


def _position(scene: Scene) -> list[str]:
    view = scene.view
    lines = [f"{title_of(scene)}."]
    for name, square, hand in zip(scene.names, view.at, view.hands, strict=True):
        place = (
            "out" if square is None else f"square {square}, holding {listed(hand) if hand else 'no cards'}"
        )
        lines.append(f"{subject(name)}: {place}.")
    if scene.reminders:
        lines.append(f"You have seen: {sphinxes_in_words(view.known) or 'no sphinx yet'}.")
    return lines
