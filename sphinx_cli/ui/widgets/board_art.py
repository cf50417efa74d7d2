"""The board, drawn as the spiral that it is."""

from collections.abc import Mapping
from typing import Final, NamedTuple

from rich.text import Text

from sphinx_cli.game.board import spiral
from sphinx_cli.game.pieces import GUARDS
from sphinx_cli.ui.widgets import theme
from sphinx_cli.ui.widgets.scene import Scene


class Scale(NamedTuple):
    """The inside of one square, in characters."""

    width: int
    height: int

    def extent(self, squares: int) -> tuple[int, int]:
        return squares * (self.width + 1) + 1, squares * (self.height + 1) + 1


# Largest first.
SCALES: Final = (Scale(8, 3), Scale(6, 2), Scale(5, 1), Scale(3, 1))

# By the walls that meet there: up 1, right 2, down 4, left 8.
_CORNERS: Final = " ╵╶╰╷│╭├╴╯─┴╮┤┬┼"

_Cell = tuple[int, int]


def draw_board(
    scene: Scene, landings: Mapping[int, int], scale: Scale, window: tuple[int, int]
) -> list[Text]:
    """`landings` gives the number of the choice that ends on a square.

    `window` is how many rows and columns of squares there is room for. If that is not the whole board,
    the part around the pawn in play is drawn.
    """
    drawing = _Drawing(scene, landings, scale)
    view = scene.view
    centre = spiral(view.board.size)[view.at[view.turn - 1] or 0]
    rows, columns = (_around(*axis, view.board.size) for axis in zip(centre, window, strict=True))
    lines = []
    for row in rows:
        lines.append(drawing.wall_above(row, columns))
        lines += drawing.squares(row, columns)
    return [*lines, drawing.wall_above(rows.stop, columns)]


def _around(centre: int, room: int, size: int) -> range:
    first = max(0, min(centre - room // 2, size - room))
    return range(first, min(size, first + room))


class _Drawing:
    def __init__(self, scene: Scene, landings: Mapping[int, int], scale: Scale) -> None:
        self._scene = scene
        self._board = scene.view.board
        self._landings = landings
        self._scale = scale
        self._square_at = {cell: square for square, cell in enumerate(spiral(self._board.size))}

    def wall_above(self, row: int, columns: range) -> Text:
        line, width = Text(), self._scale.width
        for column in columns:
            line.append(self._corner(row, column), theme.WALL)
            sides = (row - 1, column), (row, column)
            if self._is_door(*sides):
                left = (width - 3) // 2
                line.append("─" * left, theme.WALL)
                line.append(f" {theme.DOOR_UP_DOWN} ", self._door_style(*sides))
                line.append("─" * (width - 3 - left), theme.WALL)
            else:
                line.append(("─" if self._is_wall(*sides) else " ") * width, theme.WALL)
        return line.append(self._corner(row, columns.stop), theme.WALL)

    def squares(self, row: int, columns: range) -> list[Text]:
        lines = [Text() for _ in range(self._scale.height)]
        for column in (*columns, columns.stop):
            sides = (row, column - 1), (row, column)
            for index, line in enumerate(lines):
                if self._is_door(*sides) and index == (len(lines) - 1) // 2:
                    line.append(theme.DOOR_SIDEWAYS, self._door_style(*sides))
                else:
                    line.append("│" if self._is_wall(*sides) else " ", theme.WALL)
            if column < columns.stop:
                for line, part in zip(lines, self._inside(self._square_at[row, column]), strict=True):
                    if len(part) > self._scale.width:
                        line.right_crop(1)  # four pawns on the start spill over the wall
                    spare = max(0, self._scale.width - len(part))
                    left = (spare + (self._scale.width == 3)) // 2
                    line.append(" " * left).append(part).append(" " * (spare - left))
        return lines

    def _is_wall(self, one: _Cell, other: _Cell) -> bool:
        first, second = self._square_at.get(one), self._square_at.get(other)
        if first is None or second is None:
            return first != second
        return abs(first - second) > 1

    def _is_door(self, one: _Cell, other: _Cell) -> bool:
        first, second = self._square_at.get(one), self._square_at.get(other)
        return (
            first is not None
            and second is not None
            and (min(first, second), max(first, second)) in self._board.doors
        )

    def _door_style(self, *sides: _Cell) -> str:
        return (
            theme.OPEN_DOOR if any(self._square_at[side] in self._landings for side in sides) else theme.DOOR
        )

    def _corner(self, row: int, column: int) -> str:
        around = [(row - 1, column - 1), (row - 1, column), (row, column), (row, column - 1)]
        return _CORNERS[sum(self._is_wall(around[side], around[(side + 1) % 4]) << side for side in range(4))]

    def _inside(self, square: int) -> list[Text]:
        width, height = self._scale
        thing = self._thing(square)
        number = Text.assemble((str(square), theme.FAINT)) if square < self._board.gate else Text()
        if height == 1:
            if not (
                visitor := self._visitor(square, width if thing is None else width - 1 - 2 * (width > 3))
            ):
                if thing is None:
                    return [number]
                return [thing.medium]
            if thing is None:
                return [visitor]
            return [visitor + (thing.medium if len(visitor + thing.medium) <= width else thing.short)]
        visitor = self._visitor(square, 3)
        if self._board.gate <= square < self._board.gate + len(GUARDS):
            label = GUARDS[square - self._board.gate] + (" gate" * (square == self._board.gate and width > 6))
            number = Text.assemble((label, theme.STRONG))
        word = thing.long if thing else Text.assemble(("start", theme.FAINT)) if square == 0 else Text()
        if height > 2:
            return [number, visitor or word, word if visitor else Text()]
        return [visitor or number, word]

    def _visitor(self, square: int, room: int) -> Text:
        """The pawns on a square, or else the number of the choice that would land there."""
        scene = self._scene
        seats = [seat for seat, place in enumerate(scene.view.at, 1) if place == square]
        roomy = room >= 3 * len(seats)
        text = Text()
        for seat in seats:
            pawn = theme.PAWNS[seat - 1]
            shape = f" {pawn} " if roomy else f"{pawn} " if room >= 2 * len(seats) else pawn
            text.append(shape, theme.pawn_style(seat, scene.viewer))
        if not seats and (number := self._landings.get(square)):
            text.append(f"({number})" if room >= 3 else f"{number})", theme.LANDING)
        return text

    def _thing(self, square: int) -> "_Thing | None":
        board = self._board
        if square >= board.gate + len(GUARDS):
            return _Thing.of(theme.GOLD, theme.TREASURE, f" {theme.TREASURE} ", theme.TREASURE * 3)
        if square >= board.gate:
            guard, colour = GUARDS[square - board.gate], self._scene.view.known[square - board.gate]
            sign = theme.letter(colour) if colour else "?"
            return _Thing.of(theme.CARD[colour] if colour else theme.GOLD, sign, guard + sign, colour or "?")
        if colour := board.card_at[square]:
            sign = theme.letter(colour)
            return _Thing.of(theme.CARD[colour], sign, f"[{sign}]", colour.center(6))
        if board.mummy_at[square]:
            return _Thing.of(theme.GOLD, theme.MUMMY, f" {theme.MUMMY} ", f"{theme.MUMMY} look")
        return None


class _Thing(NamedTuple):
    """What lies on a square, in one character, in three, and in up to six."""

    short: Text
    medium: Text
    long: Text

    @classmethod
    def of(cls, style: str, *forms: str) -> "_Thing":
        return cls(*(Text.assemble((form, style)) for form in forms))
