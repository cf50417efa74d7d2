"""What a game needs from whatever shows it: the drawn screen, or linear text."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from sphinx_cli.narration.events import YOU
from sphinx_cli.ui.widgets.scene import Menu, Scene


class Display(Protocol):
    def opened(self) -> AbstractContextManager[None]: ...

    def ask(self, scene: Scene, menu: Menu, message: str) -> str:
        """Show a menu, with the reply to what was last typed, and read a line. Raises EOFError."""

    def has_room_for_news(self, scene: Scene, menu: Menu) -> bool: ...

    def page(self, paragraphs: Sequence[str], from_the_end: bool = False) -> str:
        """Show a text. Returns what was typed meanwhile, if that was meant for the game."""

    def watch(self, scene: Scene, pause: float) -> None:
        """Show the game while a bot plays, for `pause` seconds if there is something to see."""

    def conceal(self) -> None:
        """Take what the last player saw out of sight."""

    def finish(self, scene: Scene, verdict: str) -> None:
        """Leave the end of the game in the terminal, once the display is closed."""


def prompt_for(menu: Menu) -> str:
    count = len(menu.choices)
    return f"Your choice (1-{count})> " if count > 1 else "Press Enter> "


def title_of(scene: Scene) -> str:
    view = scene.view
    # The limit is worth a mention only when it is near.
    limit = f" of {view.rounds}" if view.rounds - view.round < 10 else ""
    name = scene.names[view.turn - 1]
    turn = "your turn" if name == YOU else f"{name}'s turn"
    return f"Round {view.round}{limit}, {turn}"
