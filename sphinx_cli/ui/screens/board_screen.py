"""What every full screen shares: the board on the left, a panel on the right, and a footer of keys."""

from collections.abc import Callable, Sequence
from typing import Final

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Footer

from sphinx_cli.narration.scene import Overlay, Scene
from sphinx_cli.ui.screens.base import SphinxScreen
from sphinx_cli.ui.screens.board_art import BoardDrawing, BoardLayout
from sphinx_cli.ui.screens.panels import legend, sphinx_lines

_GAP: Final = 2
_LEFT_MIN: Final = 37
_PANEL_MIN: Final = 41
_PANEL_MAX: Final = 72
_ROWS_UNDER_BOARD: Final = 4
_ROWS_MAX: Final = 35  # more only if the board is taller
_ROOMY: Final = (48, 31)  # from this width and height on, the panel's parts get whole frames
_FRAME_COLUMNS: Final = 4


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


class BoardScreen(SphinxScreen):
    """A subclass composes the panel, fills it in `draw`, and binds its keys."""

    def __init__(self) -> None:
        super().__init__()
        self.is_roomy = False
        self.text_width = _PANEL_MIN  # of the lines in the panel
        self.panel_height = 0
        self._drawing: BoardDrawing | None = None
        self._footer_actions: list[str] = []

    def compose(self) -> ComposeResult:
        """Yield the table, and the footer."""
        with Horizontal(id="table"):
            with Vertical(id="left"):
                yield Lines("board")
                yield Lines("sphinxes")
            with Vertical(id="panel"):
                yield from self.compose_panel()
        yield Footer(compact=True)

    def compose_panel(self) -> ComposeResult:
        """Yield the widgets to the right of the board."""
        raise NotImplementedError

    def draw(self) -> None:
        """Bring all widgets up to date, beginning with `show_board`."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Draw, and let the footer show the keys that now apply."""
        self.draw()
        shown = [active.binding.action for active in self.active_bindings.values() if active.binding.show]
        if shown != self._footer_actions:  # it flickers when it is made anew
            self._footer_actions = shown
            self.refresh_bindings()

    def click_square(self, square: int) -> None:
        """Act on a click on the board."""

    def lines(self, id: str) -> Lines:
        """Return the widget with this id."""
        return self.query_one(f"#{id}", Lines)

    def title_box(self, id: str, title: Text) -> None:
        """Set the title in the frame of a part of the panel."""
        padded = Text.assemble(" ", title, " ") if title and not self.is_roomy else title
        self.query_one(f"#{id}").border_title = padded

    def show_board(self, scene: Scene, overlay: Overlay) -> None:
        """Lay the screen out, and draw its left side."""
        columns, rows = self.app.size
        rows -= 1  # the footer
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
        self.query_one(Footer).styles.width = left + _GAP + panel

    def on_resize(self) -> None:
        """Lay the screen out for the terminal's size. This also draws it for the first time."""
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        """Pass on a click on a square."""
        if event.widget is self.lines("board") and self._drawing:
            corner = self.lines("board").region.offset
            square = self._drawing.square_at(*(event.screen_offset - corner))
            if square is not None:
                self.click_square(square)
