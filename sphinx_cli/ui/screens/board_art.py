"""The board, drawn as the spiral that it is."""

from typing import Final, NamedTuple, TypeAlias

from attrs import frozen
from rich.text import Text

from sphinx_cli.game.board import spiral
from sphinx_cli.game.pieces import GUARDS
from sphinx_cli.narration.scene import Overlay, Scene
from sphinx_cli.ui.screens import theme

# The inside of one square in characters, across and down. Largest first.
_SCALES: Final = ((8, 3), (6, 2), (5, 1), (3, 1))
# By the walls that meet there: up 1, right 2, down 4, left 8.
_CORNERS: Final = " ╵╶╰╷│╭├╴╯─┴╮┤┬┼"
_ARROWS: Final = {(0, 1): "→", (0, -1): "←", (1, 0): "↓", (-1, 0): "↑"}

_Cell: TypeAlias = tuple[int, int]  # a row and a column of squares


@frozen
class BoardLayout:
    """How large the squares are drawn, and how many rows and columns of them there is room for."""

    square_width: int
    square_height: int
    rows: int
    columns: int

    @classmethod
    def to_fit(cls, size: int, width: int, height: int) -> "BoardLayout":
        """Return the largest layout of a board with `size` squares per side, in so many characters."""
        for across, down in _SCALES:
            rows, columns = (height - 1) // (down + 1), (width - 1) // (across + 1)
            if min(rows, columns) >= size:
                break
        return cls(across, down, max(1, min(size, rows)), max(1, min(size, columns)))

    @property
    def width(self) -> int:
        """The width of the drawing, in characters."""
        return self.columns * (self.square_width + 1) + 1

    @property
    def height(self) -> int:
        """The height of the drawing, in characters."""
        return self.rows * (self.square_height + 1) + 1


class BoardDrawing:
    """A scene's board. If it does not all fit, the part where the pawn in play is, or would end, is drawn."""

    def __init__(self, scene: Scene, overlay: Overlay, layout: BoardLayout) -> None:
        view = scene.view
        self._scene = scene
        self._board = view.board
        self._overlay = overlay
        self._layout = layout
        self._cells = spiral(view.board.size)
        self._square_at = {cell: square for square, cell in enumerate(self._cells)}
        self._path_style = theme.PATH if scene.viewer in (None, overlay.seat) else theme.OPPONENT_PATH
        self._trodden = overlay.doors.union(overlay.path)
        ends = (square for square, seat in overlay.ends.items() if seat == overlay.seat)
        row, column = self._cells[next(ends, view.at[view.turn - 1] or 0)]
        self._rows = _around(row, layout.rows, view.board.size)
        self._columns = _around(column, layout.columns, view.board.size)

    def lines(self) -> list[Text]:
        """Return the drawing, row by row."""
        lines = []
        for row in self._rows:
            lines += [self._wall_above(row), *self._squares(row)]
        return [*lines, self._wall_above(self._rows.stop)]

    def square_at(self, x: int, y: int) -> int | None:
        """Return the square that is drawn at this character, or to the right of or below this wall."""
        row = self._rows.start + y // (self._layout.square_height + 1)
        column = self._columns.start + x // (self._layout.square_width + 1)
        return self._square_at.get((row, column)) if row in self._rows and column in self._columns else None

    def _wall_above(self, row: int) -> Text:
        line, width = Text(), self._layout.square_width
        for column in self._columns:
            line.append(self._corner(row, column), theme.WALL)
            sides = (row - 1, column), (row, column)
            if self._is_door(*sides):
                left = (width - 3) // 2
                line.append("─" * left, theme.WALL)
                line.append(f" {theme.DOOR_UP_DOWN} ", self._door_style(*sides))
                line.append("─" * (width - 3 - left), theme.WALL)
            elif self._is_wall(*sides):
                line.append("─" * width, theme.WALL)
            else:
                line.append(" " * width, self._floor_style(*sides))
        return line.append(self._corner(row, self._columns.stop), theme.WALL)

    def _squares(self, row: int) -> list[Text]:
        width = self._layout.square_width
        lines = [Text() for _ in range(self._layout.square_height)]
        for column in (*self._columns, self._columns.stop):
            sides = (row, column - 1), (row, column)
            for index, line in enumerate(lines):
                if self._is_door(*sides) and index == (len(lines) - 1) // 2:
                    line.append(theme.DOOR_SIDEWAYS, self._door_style(*sides))
                elif self._is_wall(*sides):
                    line.append("│", theme.WALL)
                else:
                    line.append(" ", self._floor_style(*sides))
            if column < self._columns.stop:
                square = self._square_at[row, column]
                floor = self._path_style if square in self._trodden else ""
                for line, part in zip(lines, self._inside(square), strict=True):
                    if len(part) > width:
                        line.right_crop(1)  # four pawns on the start spill over the wall
                    spare = max(0, width - len(part))
                    left = (spare + (width == 3)) // 2
                    line.append(Text.assemble(" " * left, part, " " * (spare - left), style=floor))
        return lines

    def _is_wall(self, one: _Cell, other: _Cell) -> bool:
        first, second = self._square_at.get(one), self._square_at.get(other)
        if first is None or second is None:
            return first != second
        return abs(first - second) > 1

    def _is_door(self, one: _Cell, other: _Cell) -> bool:
        first, second = self._square_at.get(one), self._square_at.get(other)
        if first is None or second is None:
            return False
        return (min(first, second), max(first, second)) in self._board.doors

    def _door_style(self, *sides: _Cell) -> str:
        turns = all(self._square_at[side] in self._overlay.doors for side in sides)
        return theme.SELECTED if turns else theme.DOOR

    def _floor_style(self, one: _Cell, other: _Cell) -> str:
        """Return the style of the gap between two squares, which joins the path into a ribbon."""
        first, second, path = self._square_at.get(one, -1), self._square_at.get(other, -1), self._overlay.path
        is_joined = second == path.get(first) or first == path.get(second)
        return self._path_style if is_joined else ""

    def _corner(self, row: int, column: int) -> str:
        around = [(row - 1, column - 1), (row - 1, column), (row, column), (row, column - 1)]
        return _CORNERS[sum(self._is_wall(around[side], around[(side + 1) % 4]) << side for side in range(4))]

    def _inside(self, square: int) -> list[Text]:
        width, height = self._layout.square_width, self._layout.square_height
        thing, label = self._thing(square), self._label(square)
        if height == 1:
            pawns = self._pawns(square, width if thing is None else width - 1 - 2 * (width > 3))
            if thing is None:
                return [pawns or self._step_sign(square) or label]
            is_marked = square in self._overlay.reachable and square not in self._trodden
            sign = pawns or Text.assemble((theme.REACHABLE_SIGN * is_marked, theme.REACHABLE))
            if is_marked and not pawns and square == self._board.gate:
                return [label]  # a colour's letter alone would pass for a card
            return [sign + (thing.medium if len(sign + thing.medium) <= width else thing.short)]
        pawns = self._pawns(square, width)
        start = Text.assemble(("start", theme.FAINT)) if square == 0 else Text()
        word = thing.long if thing else self._step_sign(square) or start
        if height > 2:
            stop = self._step_sign(square) if square in self._overlay.stops else Text()
            below = word if pawns and (thing or start) else stop if pawns or thing else Text()
            return [label, pawns or word, below]
        return [label, word] if not pawns else [pawns, word] if thing else [label, pawns]

    def _label(self, square: int) -> Text:
        """Return a square's number, or the name of its guard."""
        guard, is_reachable = square - self._board.gate, square in self._overlay.reachable
        if guard >= len(GUARDS):
            return Text()
        name = (
            str(square)
            if guard < 0
            else GUARDS[guard] + " gate" * (guard == 0 and self._layout.square_width > 6)
        )
        if square in self._trodden:
            return Text(name)
        if is_reachable:
            sign = theme.REACHABLE_SIGN * (len(name) < self._layout.square_width)
            return Text.assemble((sign + name, theme.REACHABLE))
        return Text.assemble((name, theme.FAINT if guard < 0 else theme.STRONG))

    def _step_sign(self, square: int) -> Text:
        """Return the move that stops on a square, such as `+4`, or else the direction of the path."""
        if square in self._overlay.stops:
            return Text(f"{self._overlay.stops[square]:+}")
        if square not in self._overlay.path:
            return Text()
        (row, column), (from_row, from_column) = self._cells[square], self._cells[self._overlay.path[square]]
        return Text(_ARROWS[row - from_row, column - from_column])

    def _pawns(self, square: int, room: int) -> Text:
        """Return the pawn that would end on a square, or else those that stand there."""
        scene = self._scene
        shapes, seats = theme.PAWNS, [seat for seat, place in enumerate(scene.view.at, 1) if place == square]
        if (arriving := self._overlay.ends.get(square)) and arriving not in seats:
            shapes, seats = theme.GHOSTS, [arriving]
        text = Text()
        for seat in seats:
            text.append(
                f"{shapes[seat - 1]:^{max(1, room // len(seats))}}", theme.pawn_style(seat, scene.viewer)
            )
        return text

    def _thing(self, square: int) -> "_Thing | None":
        board, overlay = self._board, self._overlay
        if square >= board.gate + len(GUARDS):
            return _Thing.of(theme.GOLD, theme.TREASURE, f" {theme.TREASURE} ", theme.TREASURE * 3)
        if square >= board.gate:
            guard, colour = GUARDS[square - board.gate], self._scene.known[square - board.gate]
            sign = theme.letter(colour) if colour else "?"
            style = theme.SELECTED if guard in overlay.slots else theme.CARD[colour] if colour else theme.GOLD
            return _Thing.of(style, sign, guard + sign, (colour or "?").center(6))
        if colour := board.card_at[square]:
            sign = theme.letter(colour)
            if change := "+" if square in overlay.gained else "-" if square in overlay.lost else "":
                fits = len(colour) < self._layout.square_width
                word = change + (colour if fits else f"[{sign}]")
                return _Thing.of(theme.CARD[colour], sign, f"{change}{sign} ", word.center(6))
            # A card that only lies there is a small chip, so that the pawns and the route stand out.
            chip = Text.assemble((sign, theme.CARD[colour]))
            return _Thing(chip, Text.assemble("[", chip, "]"), Text.assemble(chip, colour[1:]))
        if board.mummy_at[square]:
            return _Thing.of(theme.GOLD, theme.MUMMY, f" {theme.MUMMY} ", f"{theme.MUMMY} look")
        return None


class _Thing(NamedTuple):
    """What lies on a square, in one character, in three, and in a word."""

    short: Text
    medium: Text
    long: Text

    @classmethod
    def of(cls, style: str, *forms: str) -> "_Thing":
        return cls(*(Text.assemble((form, style)) for form in forms))


def _around(centre: int, room: int, size: int) -> range:
    first = max(0, min(centre - room // 2, size - room))
    return range(first, min(size, first + room))
