"""What every full screen shares: the board on the left, a panel on the right, and pages of text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Final

from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Static

from sphinx_cli.narration.scene import Overlay, Scene
from sphinx_cli.play.pages import Page
from sphinx_cli.ui.screens import theme
from sphinx_cli.ui.screens.board_art import BoardDrawing, BoardLayout
from sphinx_cli.ui.screens.panels import legend, sphinx_lines, wrapped

ENTER_KEYS: Final = ("enter", "ctrl+j")  # a script's line feed arrives as the second
_GAP: Final = 2
_LEFT_MIN: Final = 37
_PANEL_MIN: Final = 41
_PANEL_MAX: Final = 72
_ROWS_UNDER_BOARD: Final = 5
_ROWS_MAX: Final = 36  # more only if the board is taller
_ROOMY: Final = (48, 32)  # from this width and height on, the panel's parts get whole frames
_FRAME_COLUMNS: Final = 4
_PAGE_COLUMNS: Final = 100


class Lines(Widget):
    """Lines of text: given ones, or those that a function makes for the widget's width and height."""

    def __init__(self, id: str, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._source: Sequence[Text] | Callable[[int, int], Sequence[Text]] = ()
        self._strips: list[Strip] | None = None

    def show(self, source: Sequence[Text] | Callable[[int, int], Sequence[Text]]) -> None:
        """Replace the text. Given lines also set the widget's height."""
        self._source, self._strips = source, None
        if not callable(source):
            self.styles.height = len(source)
        self.refresh()

    def on_resize(self) -> None:
        """Make the lines again, for the new size."""
        self._strips = None
        self.refresh()

    def render_line(self, y: int) -> Strip:
        """Return one row, cut or padded to the widget's width."""
        if self._strips is None:
            (width, height), console, style = self.size, self.app.console, self.rich_style
            lines = self._source(width, height) if callable(self._source) else self._source
            self._strips = [
                Strip(Text.assemble(line).render(console)).adjust_cell_length(width).apply_style(style)
                for line in (*lines, Text())
            ]
        return self._strips[min(y, len(self._strips) - 1)]


class BoardScreen(Screen[None]):
    """A subclass composes the panel, fills it in `redraw`, and acts on keys in `press`."""

    AUTO_FOCUS = ""
    types_through_pages = False  # whether a letter that closes a page is also passed to `press`

    def __init__(self) -> None:
        super().__init__()
        self.is_roomy = False
        self.text_width = _PANEL_MIN  # of the lines in the panel
        self.panel_height = 0
        self._drawing: BoardDrawing | None = None

    def compose(self) -> ComposeResult:
        """Yield the table, and the page that can cover it."""
        with Horizontal(id="table"):
            with Vertical(id="left"):
                yield Lines("board")
                yield Lines("sphinxes")
                yield Lines("commands")
            with Vertical(id="panel"):
                yield from self.compose_panel()
        with VerticalScroll(id="page", can_focus=False):
            yield Static(id="text")

    def compose_panel(self) -> ComposeResult:
        """Yield the widgets to the right of the board."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Bring all widgets up to date, beginning with `show_board`."""
        raise NotImplementedError

    def press(self, event: events.Key) -> None:
        """Act on a key that no open page has used."""
        raise NotImplementedError

    def click_square(self, square: int) -> None:
        """Act on a click on the board."""

    def lines(self, id: str) -> Lines:
        """Return the widget with this id."""
        return self.query_one(f"#{id}", Lines)

    def title_box(self, id: str, title: Text) -> None:
        """Set the title in the frame of a part of the panel."""
        padded = Text.assemble(" ", title, " ") if title and not self.is_roomy else title
        self.query_one(f"#{id}").border_title = padded

    def show_board(self, scene: Scene, overlay: Overlay, commands: Mapping[str, str]) -> None:
        """Lay the screen out, and draw its left side.

        `commands` has the key for each label to click on. The last ones are left out if there is no room.
        """
        columns, rows = self.app.size
        size = scene.view.board.size
        layout = BoardLayout.to_fit(
            size, max(_LEFT_MIN, columns - _GAP - _PANEL_MIN), rows - _ROWS_UNDER_BOARD
        )
        left = max(_LEFT_MIN, layout.width)
        panel = max(_FRAME_COLUMNS, min(_PANEL_MAX, columns - left - _GAP))
        self.panel_height = min(rows, max(layout.height + _ROWS_UNDER_BOARD, _ROWS_MAX))
        self.is_roomy = panel >= _ROOMY[0] and self.panel_height >= _ROOMY[1]
        self.text_width = panel - _FRAME_COLUMNS * self.is_roomy
        self.set_class(self.is_roomy, "-roomy")
        self.query_one("#table").styles.height = self.panel_height
        self.query_one("#left").styles.width = left
        self.query_one("#panel").styles.width = panel
        self._drawing = BoardDrawing(scene, overlay, layout)
        self.lines("board").show(self._drawing.lines())
        under = [*sphinx_lines(scene, overlay, left), legend(overlay, layout.rows == layout.columns == size)]
        self.lines("sphinxes").show(
            lambda _width, height: [*under[:-1], *[Text()] * (height > len(under)), under[-1]]
        )
        buttons = [_button(label, key) for label, key in commands.items()]
        while len(buttons) > 1 and Text("  ").join(buttons).cell_len > left:
            buttons.pop()
        self.lines("commands").show([Text("  ").join(buttons)])

    def open_page(self, page: Page) -> None:
        """Cover the table with a page of text."""
        width = min(self.app.size.width, _PAGE_COLUMNS) - 3  # the frame and the scroll bar
        lines = [
            line
            for paragraph in page.paragraphs
            for line in wrapped(theme.prose(paragraph), width, 4 * paragraph.startswith(" ")) or [Text()]
        ]
        frame = self.query_one("#page", VerticalScroll)
        frame.border_title, frame.border_subtitle = page.title, "↑ ↓ scroll, Enter closes"
        self.query_one("#text", Static).update(Text("\n").join(lines))
        self.add_class("-reading")
        (frame.scroll_end if page.from_the_end else frame.scroll_home)(animate=False)

    def on_resize(self) -> None:
        """Lay the screen out for the terminal's size. This also draws it for the first time."""
        self.redraw()

    def on_key(self, event: events.Key) -> None:
        """Scroll or close the open page, or else pass the key on."""
        event.stop()
        event.prevent_default()
        if self.has_class("-reading"):
            page = self.query_one("#page", VerticalScroll)
            screenful = page.size.height - 1
            moves = {"down": 1, "up": -1, "pagedown": screenful, "space": screenful, "pageup": -screenful}
            moves |= {"end": page.virtual_size.height, "home": -page.virtual_size.height}
            if event.key in moves:
                page.scroll_relative(y=moves[event.key], animate=False)
                return
            self.remove_class("-reading")
            if not self.types_through_pages or not event.is_printable or event.character == "?":
                return
        self.press(event)

    def on_click(self, event: events.Click) -> None:
        """Pass on a click on a square or a command. A click closes the open page."""
        if self.has_class("-reading"):
            self.remove_class("-reading")
        elif key := event.style.meta.get("key"):
            self.press(events.Key(key, key if len(key) == 1 else None))
        elif event.widget is self.lines("board") and self._drawing:
            corner = self.lines("board").region.offset
            square = self._drawing.square_at(*(event.screen_offset - corner))
            if square is not None:
                self.click_square(square)


def _button(label: str, key: str) -> Text:
    text = theme.key_hint(label)
    text.stylize(Style(meta={"key": key}))
    return text
