"""Lays out one screenful: the board and the sphinxes on the left, and a panel of text on the right."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import Final

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from sphinx_cli.game.pieces import EDGES, GUARDS, SLOTS
from sphinx_cli.narration.events import Passage
from sphinx_cli.ui.widgets import theme
from sphinx_cli.ui.widgets.board_art import SCALES, draw_board
from sphinx_cli.ui.widgets.scene import Menu, Scene

# Below this a terminal gets linear text.
MIN_COLUMNS: Final = 72
MIN_ROWS: Final = 18

_GAP: Final = 2
_LEFT_MIN: Final = 37
_PANEL_MIN: Final = 41
_PANEL_MAX: Final = 72
_PANEL_ROWS: Final = 32  # more only if the board is taller
_ROWS_UNDER_BOARD: Final = 4
_NAME_CELLS: Final = 12


class Frame:
    """The layout of a scene in `columns` by `rows` characters."""

    def __init__(self, scene: Scene, columns: int, rows: int, legend: bool = True) -> None:
        self._scene = scene
        self._legend = legend
        size = scene.view.board.size
        room_across = max(_LEFT_MIN, columns - _GAP - _PANEL_MIN)
        room_down = rows - (_ROWS_UNDER_BOARD if legend else _ROWS_UNDER_BOARD - 2)
        for self._scale in SCALES:
            across, down = self._scale.extent(size)
            if across <= room_across and down <= room_down:
                break
        self._window = (
            max(1, min(size, (room_down - 1) // (self._scale.height + 1))),
            min(size, (room_across - 1) // (self._scale.width + 1)),
        )
        self.left = max(_LEFT_MIN, self._scale.extent(self._window[1])[0]) + _GAP
        self._width = max(10, min(_PANEL_MAX, columns - self.left))
        board_rows = self._scale.extent(self._window[0])[1] + rows - room_down
        self._rows = min(rows, max(board_rows, _PANEL_ROWS))

    def lines(self, title: str, foot: Sequence[Text], menu: Menu | None = None) -> list[Text]:
        """`foot` ends the panel; the news gets what room is left."""
        choices = menu.choices if menu else ()
        landings = {choice.landing: n for n, choice in enumerate(choices, 1) if choice.landing is not None}
        left = [
            *draw_board(self._scene, landings, self._scale, self._window),
            *self._under_board(bool(landings)),
        ]
        head = [self.rule(title), *self._players()]
        room = self._rows - len(head) - len(foot)
        if room > 1:
            news = self._news(room - 1)
            head += [self.rule(self._scene.to_do), *news]
        panel = [*head, *[Text()] * (self._rows - len(head) - len(foot))][: max(0, self._rows - len(foot))]
        lines = []
        for beside, line in zip_longest(left, [*panel, *foot][-self._rows :], fillvalue=Text()):
            lines.append(Text.assemble(beside, " " * (self.left - beside.cell_len), line))
        return lines

    def has_room_for_news(self, foot: Sequence[Text]) -> bool:
        """Whether all that the viewer has not read can be shown above `foot`."""
        scene = self._scene
        unread = scene.news[len(scene.news) - scene.unread :]
        needed = [len(self._passage(passage, compact=True)) for passage in unread]
        if unread and unread[0].seat == scene.viewer:
            needed[0] = 0  # they played that turn themselves
        return not any(needed) or sum(needed) <= self._rows - len(foot) - len(scene.names) - 2

    def menu_lines(self, menu: Menu, message: str = "") -> list[Text]:
        lines = [self.rule(self.dice())]
        lines += self.wrap(theme.prose(menu.question, theme.STRONG)) if menu.question else []
        closing = self.wrap(
            theme.prose(message, theme.MESSAGE) if message else theme.prose(menu.note, theme.FAINT)
        )
        choices = [
            self.wrap(Text.assemble((f"{number})", theme.LANDING), " ", theme.prose(choice.label)), indent=3)
            for number, choice in enumerate(menu.choices, 1)
        ]
        # In a crowded panel the longest choices give up their ends, so that every number stays in sight.
        while sum(map(len, choices)) > max(len(choices), self._rows - len(lines) - len(closing)):
            longest = max(choices, key=len)
            longest.pop()
            longest[-1].truncate(self._width - 1)
            longest[-1].append("…")
        return [*lines, *(line for choice in choices for line in choice), *closing]

    def dice(self) -> str:
        view = self._scene.view
        dice = " ".join(f"[{die}]" for die in view.dice)
        if view.to is None:
            return f"Dice: {dice}" if dice else ""
        return f"Walking to {'the gate' if view.to == view.board.gate else view.to}" + (
            dice and f", then {dice}"
        )

    def rule(self, title: str) -> Text:
        line = Text.assemble(("─", theme.WALL), theme.prose(f" {title} " if title else "", theme.STRONG))
        line.truncate(self._width, overflow="ellipsis")
        return line.append("─" * (self._width - line.cell_len), theme.WALL)

    def wrap(self, text: Text, indent: int = 0) -> list[Text]:
        return wrapped(text, self._width, indent)

    def _players(self) -> list[Text]:
        scene = self._scene
        in_words = self._width >= 64
        spare = self._width - (48 if in_words else 29)
        name_cells = min(max(map(cell_len, scene.names)), max(_NAME_CELLS, spare))
        lines = []
        for seat, (square, hand) in enumerate(zip(scene.view.at, scene.view.hands, strict=True), 1):
            name = Text(scene.names[seat - 1], theme.STRONG if seat == scene.view.turn else "")
            name.truncate(name_cells, overflow="ellipsis", pad=True)
            if square is None:
                cards = Text("out", theme.FAINT)
            elif not hand:
                cards = Text("no cards", theme.FAINT)
            else:
                cards = theme.prose(" ".join(hand)) if in_words else Text().join(map(theme.card, hand))
            pawn = (f" {theme.PAWNS[seat - 1]} ", theme.pawn_style(seat, scene.viewer))
            line = Text.assemble(
                pawn, " ", name, "" if square is None else f" on {square:<3}", " " * (square is None), cards
            )
            line.truncate(self._width, overflow="ellipsis")
            lines.append(line)
        return lines

    def _news(self, room: int) -> list[Text]:
        scene = self._scene
        first_unread = len(scene.news) - scene.unread
        unread = scene.news[first_unread:]
        compact = sum(len(self._passage(passage, compact=False)) for passage in unread) > room
        lines = [line for passage in unread for line in self._passage(passage, compact)]
        if len(lines) > room:
            return [Text.assemble(("…", theme.FAINT), lines[-room][1:]), *lines[len(lines) - room + 1 :]]
        for passage in reversed(scene.news[:first_unread]):
            older = self._passage(passage, compact, faint=True)
            if len(older) + len(lines) > room:
                return lines
            lines[:0] = older
        welcome = self.wrap(Text(scene.welcome))
        return [*welcome, Text(), *lines] if welcome and len(welcome) + len(lines) < room else lines

    def _passage(self, passage: Passage, compact: bool, faint: bool = False) -> list[Text]:
        pawn = f"{theme.PAWNS[passage.seat - 1]} " if passage.seat else ""
        heading = Text.assemble((pawn + passage.heading, theme.FAINT if faint else theme.STRONG))
        styled: Callable[[str], Text] = partial(Text, style=theme.FAINT) if faint else theme.prose
        if compact and not passage.lines and passage is self._scene.news[-1] and self._scene.view.legal:
            return []  # the dice are shown with the choices
        if compact and passage.lines:
            return self.wrap(heading + styled("; " + "; ".join(passage.lines)), indent=2)
        lines = self.wrap(heading, indent=2)
        for line in passage.lines:
            lines += self.wrap(styled("  " + line), indent=4)
        return lines

    def _under_board(self, landings: bool) -> list[Text]:
        known = dict(zip(SLOTS, self._scene.view.known, strict=True))
        lines = []
        for title, slots in (("guards", GUARDS), ("edge", EDGES)):
            line = Text.assemble((f"{title:<7}", theme.STRONG))
            for slot in slots:
                line.append(f"{slot} ", theme.GOLD).append(theme.prose(f"{known[slot] or '?':<7}"))
            lines.append(line)
        if not self._legend:
            return lines
        size = self._scene.view.board.size
        mummy, treasure = (theme.MUMMY, theme.GOLD), (theme.TREASURE, theme.GOLD)
        things = Text.assemble(theme.card("red"), " card  ", mummy, " mummy hand  ", treasure, " treasure")
        ways = Text.assemble((theme.DOOR_UP_DOWN + theme.DOOR_SIDEWAYS, theme.DOOR), "  door  ")
        if self._window != (size, size):
            ways.append("(the board does not all fit)")
        elif landings:
            ways.append("(1)", theme.LANDING).append(" where choice 1 lands")
        return [*lines, *(Text.assemble(line, style=theme.FAINT) for line in (things, ways))]


def wrapped(text: Text, width: int, indent: int = 0) -> list[Text]:
    """Lines of at most `width` cells, all but the first indented."""
    if not text:
        return []
    if text.cell_len <= width:
        return [text]
    first = len(text.wrap(_MEASURER, width)[0].plain.rstrip()) or 1
    rest = text.plain[first:]
    head, tail = text.divide([first])
    tail = tail.divide([len(rest) - len(rest.lstrip())])[-1]
    lines = [
        head,
        *(Text.assemble(" " * indent, line) for line in tail.wrap(_MEASURER, width - indent) if line),
    ]
    for line in lines:
        line.rstrip()
    return lines


# `Text.wrap` wants a console, but only to measure with.
_MEASURER: Final = Console(color_system=None)
