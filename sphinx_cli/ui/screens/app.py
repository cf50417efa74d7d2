"""The Textual application that every full screen runs in."""

import os
from typing import Any, ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen


class SphinxApp(App[Any]):
    """It starts on one screen, and ends with what that or a later screen passes to `exit`."""

    CSS_PATH = "sphinx.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    # Textual switches off the terminal's own handling of these keys.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "interrupt", priority=True),
        Binding("ctrl+d", "quit", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]

    def __init__(self, first: Screen[None]) -> None:
        super().__init__(ansi_color=True)
        self._first = first

    def on_mount(self) -> None:
        """Show the first screen."""
        self.theme = "ansi-dark"
        self.push_screen(self._first)

    def action_interrupt(self) -> None:
        """End as Ctrl-C ends any other command."""
        self.exit(KeyboardInterrupt())


def run_screen(first: Screen[None]) -> Any:
    """Run the application, and return its result. A result that is an exception is raised instead."""
    # Textual would trust these over the terminal, but they do not follow a resize.
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    app = SphinxApp(first)
    result = app.run()
    if isinstance(result, BaseException):
        raise result
    if app.return_code:  # Textual has printed the traceback
        raise SystemExit(app.return_code)
    return result
