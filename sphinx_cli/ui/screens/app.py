"""The Textual application. One runs for a whole session, so the shell does not show between two games."""

import os
from math import inf
from threading import Event, Thread
from typing import TYPE_CHECKING, Any, ClassVar, Final

from textual import events
from textual.app import App
from textual.screen import Screen

from sphinx_cli.errors import SphinxError
from sphinx_cli.play.dialogue import Dialogue
from sphinx_cli.play.new_games import ListGames, Request
from sphinx_cli.play.pages import Page
from sphinx_cli.play.review import Review
from sphinx_cli.ui.screens.base import ENTER, Keys, Leave, PageScreen, SphinxScreen, WaitScreen, key
from sphinx_cli.ui.screens.game_screen import GameScreen, in_background
from sphinx_cli.ui.screens.menu_screens import LobbyScreen, ReviewScreen

if TYPE_CHECKING:
    from sphinx_cli.ui.session import Session

_EXIT_HUNG_UP: Final = 129  # as after SIGHUP
_HANG_UP_POLL_SECONDS: Final = 0.5


class SphinxApp(App[Any], inherit_bindings=False):
    """It starts on one screen. With no session to carry out a screen's request, it ends with that."""

    CSS_PATH = "sphinx.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    # Textual switches off the terminal's own handling of these keys.
    BINDINGS: ClassVar[Keys] = [
        key("ctrl+c", "interrupt"),
        key("ctrl+d", "quit", "quit", "^D", "leave; a game is saved"),
        key("ctrl+z", "suspend_process"),
    ]

    def __init__(self, first: SphinxScreen, session: "Session | None" = None) -> None:
        super().__init__(ansi_color=True)
        self.codes: list[str] = []  # those that were shown, to be printed where they can be copied
        self._first = first
        self._session = session
        self._last_enter = -inf
        self._last_was_enter = False

    def on_mount(self) -> None:
        """Show the first screen."""
        self.theme = "ansi-dark"
        self.screen_change_signal.subscribe(self, self._offer_code)
        self.push_screen(self._first)

    async def on_event(self, event: events.Event) -> None:
        """Let through only the input that was meant for the screen that shows."""
        is_input = isinstance(event, events.Key | events.Paste | events.MouseDown | events.MouseUp)
        if not is_input or event.is_forwarded or self._is_for_textual(event):
            await super().on_event(event)

    def action_interrupt(self) -> None:
        """End as Ctrl-C ends any other command."""
        self.exit(KeyboardInterrupt())

    def on_leave(self, leave: Leave) -> None:
        """Go on to what a screen asks for."""
        if self._session and leave.request:
            self.run_worker(self._go_to(self._session, leave.request))
        else:
            self.exit(leave.request)

    def _is_for_textual(self, event: events.Event) -> bool:
        """Text goes to the screen from here: by way of a widget's queue, a later key could overtake it."""
        screen, pressed = self.screen, event.key if isinstance(event, events.Key) else ""
        if (active := self.active_bindings.get(pressed)) and active.node is self:
            return True
        if not isinstance(screen, SphinxScreen):
            return False
        is_meant, is_enter = screen.hears(event.time), pressed in ENTER.split(",")
        if is_enter:
            is_meant &= screen.takes_enter(event.time, self._last_enter, is_bare=self._last_was_enter)
            self._last_enter = event.time
        self._last_was_enter = is_enter
        if not is_meant:
            return False
        if isinstance(event, events.Paste):
            screen.type_text(event.text.strip())
        elif isinstance(event, events.Key) and event.is_printable and not active:
            screen.type_text(event.character or "")
        else:
            return True
        return False

    async def _go_to(self, session: "Session", request: Request) -> None:
        await self.push_screen(waiting := WaitScreen())

        def report(label: str, done: int, total: int) -> None:
            self.call_from_thread(waiting.tell, f"{label}: {done / max(total, 1):.0%}")

        try:
            session.close_game()
            prepared = await in_background(lambda: session.prepare(request, report))
            activity = session.open(prepared)
        except (SphinxError, OSError) as error:
            self.exit(error)
            return
        if not isinstance(activity, Page):
            screen = screen_of(activity, session)
        elif isinstance(self._first, LobbyScreen):  # who came from the list goes back to it
            screen = LobbyScreen(session.settings, message=activity.paragraphs[0])
        else:
            self.exit(activity)
            return
        self.pop_screen()
        self.switch_screen(screen)

    def _offer_code(self, screen: Screen[Any]) -> None:
        if isinstance(screen, PageScreen) and (code := screen.page.code):
            self.copy_to_clipboard(code)
            self.codes.append(code)


def screen_of(activity: Dialogue | Review | ListGames, session: "Session") -> SphinxScreen:
    """Return the screen that shows a game, a review, or the lobby."""
    if isinstance(activity, Dialogue):
        return GameScreen(activity)
    return ReviewScreen(activity) if isinstance(activity, Review) else LobbyScreen(session.settings)


def run_screen(first: SphinxScreen, session: "Session | None" = None) -> Page | None:
    """Run the application, and return a page that is left to print. Raises what ended it."""
    # Textual would trust these over the terminal, but they do not follow a resize.
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    app, has_ended = SphinxApp(first, session), Event()
    Thread(target=_end_at_hang_up, args=[has_ended], daemon=True).start()
    try:
        result = app.run()
    finally:
        has_ended.set()
    for code in dict.fromkeys(app.codes):
        print(f"Code: {code}")
    if isinstance(result, BaseException):
        raise result
    if app.return_code:  # Textual has printed the traceback
        raise SystemExit(app.return_code)
    return result if isinstance(result, Page) else None


def _end_at_hang_up(has_ended: Event) -> None:
    """End the process once its terminal is closed, even if no SIGHUP says so.

    Textual would read the closed terminal for ever, and cannot shut down, as that writes to it. Nothing is
    lost: a game is saved before every question, and the bots end when their input does.
    """
    while not has_ended.wait(_HANG_UP_POLL_SECONDS):
        if not os.isatty(0):
            os._exit(_EXIT_HUNG_UP)
