"""A board screen with a list to choose from and a line to type in."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Final, Generic, TypeVar

from attrs import Factory, define, frozen
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Input, Label, OptionList

from sphinx_cli.narration.scene import Overlay
from sphinx_cli.ui.screens import theme
from sphinx_cli.ui.screens.base import ENTER, Keys, key
from sphinx_cli.ui.screens.board_screen import BoardScreen
from sphinx_cli.ui.screens.panels import wrapped

Target = TypeVar("Target")
_LINE_CHARS: Final = 200
_NUMBERED_ROWS: Final = 9
_PAGE_ROWS: Final = 5
_LIST_ROWS: Final = (3, 12)  # the fewest to keep for the list, and the most
_BOXES: Final = 3
NOTHING_SELECTED: Final = "Choose a line first, with ↑ or ↓."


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


class Prompt(Input, inherit_bindings=False):
    """The line to type in. While it is empty, it leaves every key that the screen binds to the screen."""

    # With priority, they are obeyed in the order in which the keys came, as the screen's are.
    BINDINGS: ClassVar[Keys] = [
        replace(binding, priority=True)
        for binding in Binding.make_bindings(Input.BINDINGS)
        if binding.action.startswith(("cursor", "delete", "home", "end")) and binding.key != "ctrl+d"
    ]

    def check_consume_key(self, key: str, character: str | None) -> bool:
        """Take printable keys from the screen only once a line has been begun."""
        return bool(self.value) and super().check_consume_key(key, character)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """There is nothing to edit in an empty line."""
        return bool(self.value)


class MenuScreen(BoardScreen, Generic[Target]):
    """Its panel has three boxes, the last with a `ChoiceList` and the `details`, and then the prompt."""

    AUTO_FOCUS = "Prompt"
    # No word begins with j or k, so they are free for those who know them from vi.
    BINDINGS: ClassVar[Keys] = [
        key("down,j", "step(1)", "select", "↑↓", "select a line; j and k do so too"),
        key("up,k", "step(-1)"),
        key("pagedown", f"jump({_PAGE_ROWS})"),
        key("pageup", f"jump(-{_PAGE_ROWS})"),
        key("end", "jump(999)"),
        key("home", "jump(-999)"),
        key("right", "turn(1)"),
        key("left", "turn(-1)"),
        key(ENTER, "confirm", "choose", "Enter"),
        key("escape", "cancel"),
        *(key(str(row + 1), f"pick({row})") for row in range(_NUMBERED_ROWS)),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.selection: Selection[Target] = Selection()
        self.message = ""  # the reply to the last key or line
        self.prompt = Prompt(max_length=_LINE_CHARS, compact=True, select_on_focus=False)
        self.prompt.cursor_blink = False

    def compose_prompt(self) -> ComposeResult:
        """Yield the line to type in."""
        with Horizontal(id="prompt"):
            yield Label("> ")
            yield self.prompt

    def on_mount(self) -> None:
        """Follow the typed line at once. `Input.Changed` could come after the next key."""
        self.watch(self.prompt, "value", self._edited, init=False)

    @property
    def typed(self) -> str:
        """What has been typed."""
        return self.prompt.value.strip()

    def type_text(self, text: str) -> None:
        """Put text into the prompt."""
        line = "".join(char for char in text.partition("\n")[0] if char.isprintable())
        room = _LINE_CHARS - len(self.prompt.value)
        self.prompt.insert_text_at_cursor((line if self.prompt.value else line.lstrip())[:room])

    def typed_changed(self) -> None:
        """React to a change of the typed line."""

    def confirm(self) -> None:
        """Act on the typed line, or else on the selected item."""
        raise NotImplementedError

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Say which keys apply now. The others go to the prompt."""
        selection = self.selection
        match action, parameters:
            case "pick", (int(row),):
                return selection.numbered and row < len(selection.rows)
            case "turn" | "jump", _:
                return not self.typed or selection.is_narrowed
            case "step", _:
                return len(selection.rows) > 1 or selection.row is None
        return True

    def action_step(self, step: int) -> None:
        """Select the next row or the one before."""
        row = self.selection.row
        self.action_pick(min(step, 0) if row is None else row + step)

    def action_jump(self, rows: int) -> None:
        """Move the selection by some rows, as far as the list goes."""
        self.action_pick(max(0, min(len(self.selection.rows) - 1, (self.selection.row or 0) + rows)))

    def action_pick(self, row: int) -> None:
        """Select a row."""
        self.message = ""
        self.selection.select(row)
        self.redraw()

    def action_turn(self, steps: int) -> None:
        """Select another item of the row."""
        self.message = ""
        self.selection.turn(steps)
        self.redraw()

    def action_confirm(self) -> None:
        """Confirm, and redraw."""
        self.message = ""
        self.confirm()
        self.redraw()

    def action_cancel(self) -> None:
        """Clear the typed line."""
        self.prompt.clear()

    def click_row(self, row: int) -> None:
        """Select a row, or confirm it if it was selected already."""
        if row == self.selection.row:
            self.action_confirm()
            self.ignore_further_clicks()
        else:
            self.action_pick(row)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        """Pass on a click on the list."""
        self.click_row(event.option_index)

    def _edited(self) -> None:
        self.message = ""
        self.typed_changed()
        self.redraw()

    def show_menu(self, details: Sequence[Text], rows_used: int, rows_wanted: int) -> int:
        """Show the list and its details, in the room that the rest of the panel leaves.

        That has `rows_used` rows of text, and would like `rows_wanted` more for its flexible part. Return how
        many rows that part gets.
        """
        frames = _BOXES * (2 if self.is_roomy else 1)
        room = self.panel_height - frames - rows_used - 1  # the prompt takes a row
        fewest = min(_LIST_ROWS[0], len(self.selection.rows))
        details = details[: max(1, room - fewest)]
        room -= len(details)
        self.lines("details").show(details)
        return room - self._show_choices(min(room, max(fewest, min(_LIST_ROWS[1], room - rows_wanted))))

    def _show_choices(self, room: int) -> int:
        """Return the list's height."""
        indent = 5 if self.selection.numbered else 4
        width = self.text_width - 1  # one column is kept for the scroll bar
        rows = [wrapped(label, width, indent) for label in self.selection.labels(width)]
        choices = self.query_one(ChoiceList)
        scrolled = choices.scroll_y
        choices.set_options(Text("\n").join(lines) for lines in rows)
        choices.styles.height = height = min(sum(map(len, rows)), max(1, room))
        choices.scroll_y = scrolled
        choices.highlighted = self.selection.row if rows else None
        choices.call_after_refresh(choices.scroll_to_highlight)
        return height
