"""A board screen with a list to choose from and a line to type in."""

from collections.abc import Sequence
from typing import Final, Generic, TypeVar

from attrs import Factory, define, frozen
from rich.text import Text
from textual import events
from textual.widgets import OptionList

from sphinx_cli.narration.scene import Overlay
from sphinx_cli.ui.screens import theme
from sphinx_cli.ui.screens.board_screen import ENTER_KEYS, BoardScreen
from sphinx_cli.ui.screens.panels import wrapped

Target = TypeVar("Target")
_LINE_CHARS: Final = 200
_NUMBERED_ROWS: Final = 9
_PAGE_ROWS: Final = 5
_LIST_ROWS: Final = (3, 12)  # the fewest to keep for the list, and the most
_BOXES: Final = 3
MENU_KEYS: Final = ("↑↓ or a digit", "Enter choose")


@frozen
class Selectable(Generic[Target]):
    """Something to choose, with what the screen shows while it is selected."""

    label: Text
    target: Target
    details: Sequence[str] = ()
    overlay: Overlay = Factory(Overlay)


@define
class Selection(Generic[Target]):
    """Rows to choose from with ↑ and ↓. A row may have several items, to choose from with ← and →."""

    rows: Sequence[Sequence[Selectable[Target]]] = ()
    numbered: bool = True  # whether digits choose rows
    row: int | None = 0
    variant: int = 0
    is_narrowed: bool = False  # the rows follow from the typed line, so Enter takes a row and not the line

    @property
    def item(self) -> Selectable[Target] | None:
        """The selected item, if there is one."""
        return self.rows[self.row][self.variant] if self.rows and self.row is not None else None

    def select(self, row: int) -> None:
        """Select the first item of a row. The rows form a ring."""
        self.row, self.variant = row % max(1, len(self.rows)), 0

    def turn(self, steps: int) -> None:
        """Select a later or an earlier item of the selected row."""
        if self.rows and self.row is not None:
            self.variant = (self.variant + steps) % len(self.rows[self.row])

    def labels(self, width: int) -> list[Text]:
        """Return each row as it is listed. The selected one counts its items, if `width` leaves room."""
        labels = []
        for index, items in enumerate(self.rows):
            is_selected = index == self.row
            label = Text.assemble((f"{theme.CURSOR} " if is_selected else "  ", theme.MOVE))
            if self.numbered:
                label.append(f"{index + 1}) " if index < _NUMBERED_ROWS else "   ", theme.FAINT)
            label.append(items[self.variant if is_selected else 0].label)
            count = f" ‹{self.variant + 1}/{len(items)}›"
            if is_selected and len(items) > 1 and label.cell_len + len(count) <= width:
                label.append(count, theme.FAINT)
            labels.append(label)
        return labels


class ChoiceList(OptionList, can_focus=False):
    """Shows a selection, and takes the mouse. The keys go to the screen."""


class MenuScreen(BoardScreen, Generic[Target]):
    """Its panel has three boxes, the last with a `ChoiceList` and the `details`, and then the `prompt`."""

    def __init__(self) -> None:
        super().__init__()
        self.selection: Selection[Target] = Selection()
        self.typed = ""
        self.message = ""  # the reply to the last key or line

    def confirm(self) -> None:
        """Act on the typed line, or else on the selected item."""
        raise NotImplementedError

    def set_typed(self, text: str) -> None:
        """Replace the typed line."""
        self.typed = text[:_LINE_CHARS]

    def press(self, event: events.Key) -> None:
        """Move the selection, edit the line or confirm, and redraw."""
        selection, char = self.selection, event.character if event.is_printable else None
        self.message = ""
        # No word begins with j or k, so they are free for those who know them from vi.
        key = event.key if self.typed else {"j": "down", "k": "up"}.get(event.key, event.key)
        match key:
            case _ if key in ENTER_KEYS:
                self.confirm()
            case "down" | "up":
                step = 1 if key == "down" else -1
                selection.select(min(step, 0) if selection.row is None else selection.row + step)
            case "pagedown" | "pageup" | "end" | "home":
                step = {"pagedown": _PAGE_ROWS, "pageup": -_PAGE_ROWS}.get(event.key, 0)
                last = len(selection.rows) - 1
                selection.select(
                    max(0, min(last, (selection.row or 0) + step)) if step else last * (event.key == "end")
                )
            case "right" | "left":
                selection.turn(1 if event.key == "right" else -1)
            case "backspace":
                self.set_typed(self.typed[:-1])
            case "escape" | "ctrl+u":
                self.set_typed("")
            case _ if char and selection.numbered and not self.typed and char in self._row_numbers():
                selection.select(int(char) - 1)
            case _ if char:
                self.set_typed((self.typed + char).lstrip())
        self.redraw()

    def click_row(self, row: int) -> None:
        """Select a row, or confirm it if it was selected already."""
        self.message = ""
        if row == self.selection.row:
            self.confirm()
        else:
            self.selection.select(row)
        self.redraw()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        """Pass on a click on the list."""
        self.click_row(event.option_index)

    def on_paste(self, event: events.Paste) -> None:
        """Add the first line of what was pasted to the typed line."""
        line = event.text.strip().partition("\n")[0]
        self.set_typed(self.typed + "".join(char for char in line if char.isprintable()))
        self.redraw()

    def show_menu(self, details: Sequence[Text], rows_used: int, rows_wanted: int) -> None:
        """Show the list and its details, in the room that the rest of the panel leaves.

        That has `rows_used` rows of text, and would like `rows_wanted` more for its flexible part.
        """
        frames = _BOXES * (2 if self.is_roomy else 1)
        room = self.panel_height - frames - rows_used - 1  # the prompt takes a row
        fewest = min(_LIST_ROWS[0], len(self.selection.rows))
        details = details[: max(1, room - fewest)]
        room -= len(details)
        self.lines("details").show(details)
        self._show_choices(min(room, max(fewest, min(_LIST_ROWS[1], room - rows_wanted))))

    def _show_choices(self, room: int) -> None:
        indent = 5 if self.selection.numbered else 4
        width = self.text_width - 1  # one column is kept for the scroll bar
        rows = [wrapped(label, width, indent) for label in self.selection.labels(width)]
        choices = self.query_one(ChoiceList)
        scrolled = choices.scroll_y
        choices.set_options(Text("\n").join(lines) for lines in rows)
        choices.styles.height = min(sum(map(len, rows)), max(1, room))
        choices.scroll_y = scrolled
        choices.highlighted = self.selection.row if rows else None
        choices.call_after_refresh(choices.scroll_to_highlight)

    def show_prompt(self, *keys: str) -> None:
        """Show the typed line, or while it is empty which keys to use."""
        shown = self.typed[-max(1, self.text_width - 3) :]
        line = Text.assemble(("> ", theme.STRONG), shown, (" ", "reverse"))
        hints = Text.assemble(("> ", theme.STRONG), theme.key_hints(keys))
        self.lines("prompt").show([line if shown else hints])

    def _row_numbers(self) -> list[str]:
        return [str(number) for number in range(1, min(_NUMBERED_ROWS, len(self.selection.rows)) + 1)]
