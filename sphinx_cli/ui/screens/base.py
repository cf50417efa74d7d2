"""The base of every screen, how its keys are declared, and the two modal screens.

A key is declared once, as a Textual binding. The footer and the help page are made from the bindings.

No key that was meant for one screen may act on the next. `SphinxApp` therefore asks the screen whether it
`hears` each key and click, which it does not if that came before the screen could be seen. An Enter that
closely follows another is a slip or a held key, and is dropped too.
"""

import time
from collections.abc import Iterable
from math import inf
from typing import ClassVar, Final, TypeAlias

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.message import Message
from textual.screen import ModalScreen, Screen
from textual.widgets import Label, Static

from sphinx_cli.play.new_games import Request
from sphinx_cli.play.pages import Page
from sphinx_cli.ui.screens import theme
from sphinx_cli.ui.screens.panels import wrapped

Keys: TypeAlias = list[BindingType]

ENTER: Final = "enter,ctrl+j"  # a script's line feed arrives as the second
SLIP_SECONDS = 0.3  # two presses this close together are one
_PAGE_COLUMNS: Final = 100


def key(keys: str, action: str, footer: str = "", shown_as: str = "", help: str = "") -> Binding:
    """Return a binding. It is in the footer if it has a word for that, and on the help page if it has `help`.

    All have priority, so that Textual obeys them in the order of the keys, before any widget sees them.
    """
    return Binding(keys, action, footer, key_display=shown_as or None, tooltip=help, priority=True)


def keys_in_words(*bindings: Iterable[BindingType]) -> list[str]:
    """Return the lines of a help page for these bindings."""
    told = {
        binding.key_display or binding.key: binding.tooltip
        for group in bindings
        for binding in group
        if isinstance(binding, Binding) and binding.tooltip
    }
    return [f"  {keys:<16}{words}" for keys, words in told.items()]


class Leave(Message):
    """The person is done with a screen, and asks for something else; or with None for nothing more."""

    def __init__(self, request: Request | None) -> None:
        super().__init__()
        self.request = request


class SphinxScreen(Screen[None], inherit_bindings=False):
    """A screen that takes no key which came before it could be seen."""

    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self.listens_from = inf  # times are those of `time.monotonic`, as in Textual's events
        self.changed_at = 0.0  # when it last put another question

    def on_mount(self) -> None:
        """Begin to listen."""
        self.listens_from = time.monotonic()

    def hears(self, when: float) -> bool:
        """Return whether a key or a click of this time counts. Keys in a burst are dropped to the last."""
        if when >= self.listens_from:
            return True
        self.listens_from = max(self.listens_from, when + SLIP_SECONDS)
        return False

    def takes_enter(self, when: float, last_enter: float, is_bare: bool) -> bool:
        """Return whether an Enter is meant. It `is_bare` if no other key has come since the last one."""
        return not is_bare or when >= max(last_enter + SLIP_SECONDS, self.changed_at)

    def type_text(self, text: str) -> None:
        """Take text that was typed or pasted, and that is no key of the screen's."""

    def ignore_further_clicks(self) -> None:
        """Keep the rest of a double click from acting on what its first half has brought up."""
        self.listens_from = max(self.listens_from, time.monotonic() + SLIP_SECONDS)

    def open_page(self, page: Page) -> None:
        """Cover the screen with a page of text."""
        self.app.push_screen(PageScreen(page, self))

    def leave(self, request: Request | None) -> None:
        """Take no more keys, and ask for what comes next."""
        self.listens_from = inf
        self.app.post_message(Leave(request))


class PageScreen(SphinxScreen, ModalScreen[None]):
    """A page of text. A letter closes it too, and begins a line on the screen beneath."""

    BINDINGS: ClassVar[Keys] = [
        key("down", "scroll(1, 0)"),
        key("up", "scroll(-1, 0)"),
        key("pagedown,space", "scroll(0, 1)"),
        key("pageup", "scroll(0, -1)"),
        key("end", "scroll(0, 9999)"),
        key("home", "scroll(0, -9999)"),
        key(f"{ENTER},escape,question_mark", "close"),
    ]

    def __init__(self, page: Page, beneath: SphinxScreen) -> None:
        super().__init__()
        self.page = page
        self._beneath = beneath

    def compose(self) -> ComposeResult:
        """Yield the text in its frame."""
        with VerticalScroll(id="page", can_focus=False) as frame:
            frame.border_title = self.page.title
            yield Static()

    def on_mount(self) -> None:
        """Fill the frame before it first shows, as its height follows the text."""
        self.on_resize()

    def on_resize(self) -> None:
        """Wrap the text for the terminal's width."""
        width = min(self.app.size.width, _PAGE_COLUMNS) - 4  # the frame, its padding and the scroll bar
        copied = ["", "It is on the clipboard if your terminal allows that, and is printed when you leave."]
        lines = [
            line
            for paragraph in (*self.page.paragraphs, *copied * bool(self.page.code))
            for line in wrapped(theme.prose(paragraph), width, 4 * paragraph.startswith(" ")) or [Text()]
        ]
        self.query_one(Static).update(Text("\n").join(lines))
        frame = self.query_one(VerticalScroll)
        frame.border_subtitle = "↑ ↓ scroll, " * (len(lines) > self.app.size.height - 2) + "Enter closes"
        if self.page.from_the_end:
            frame.scroll_end(animate=False)

    def action_scroll(self, rows: int, pages: int) -> None:
        """Scroll by rows and by pages."""
        frame = self.query_one(VerticalScroll)
        frame.scroll_relative(y=rows + pages * (frame.size.height - 1), animate=False)

    def action_close(self) -> None:
        """Return to the screen beneath."""
        if self.is_active:
            self.app.pop_screen()

    def type_text(self, text: str) -> None:
        """Close, and pass the text on."""
        self.action_close()
        self._beneath.type_text(text)

    def on_click(self) -> None:
        """Close."""
        self.action_close()
        self._beneath.ignore_further_clicks()


class WaitScreen(SphinxScreen, ModalScreen[None]):
    """Says what is being worked on between two screens."""

    def compose(self) -> ComposeResult:
        """Yield its one line."""
        yield Label("One moment…", markup=False)

    def tell(self, words: str) -> None:
        """Show how far the work is."""
        self.query_one(Label).update(words)
