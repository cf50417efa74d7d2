"""Board files, and why a layout may be impossible."""

import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from os import PathLike
from pathlib import Path

from attrs import Factory, frozen

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.files.toml import converter, quoted, read_toml, whole_number
from sphinx_cli.game.board import INNER_SQUARES, Board, spiral
from sphinx_cli.game.pieces import COLOURS, SNAKES, Face
from sphinx_cli.text import printable, suggestion


@frozen(kw_only=True)
class Layout:
    """A board as its file has it, which is also how a run folder stores it."""

    name: str = ""
    size: int  # squares along one side
    special_die: list[Face]
    mummies: list[int] = Factory(list)
    doors: list[list[int]] = Factory(list)  # pairs of squares
    cards: dict[str, list[int]]  # squares by colour


def read_board(path: str | PathLike[str]) -> Board:
    """Return the board of a board file. An InputError names the file, the key and the reason."""
    layout = read_toml(path, Layout)
    try:
        return board_of(layout, default_name=Path(path).stem)
    except ValueError as error:
        raise InputError(f"{printable(str(path))}: {error}") from None


@cache
def classic_board() -> Board:
    """Return the board that is used unless another is chosen."""
    # Not through `read_board`: a bot's process should not pay for importing the decoder of users' files.
    table = tomllib.loads(Path(__file__).with_name("classic.toml").read_text(encoding="utf-8"))
    return board_of(Layout(**table))


_shared_board = lru_cache(Board)  # its tables are slow to make, and every run of a league has the same


def board_of(layout: Layout, default_name: str = "") -> Board:
    """Return the board of a layout. The ValueError for an impossible one names the key and the reason."""
    if not limits.BOARD_SIZE_MIN <= layout.size <= limits.BOARD_SIZE_MAX:
        raise ValueError(
            f"size: {layout.size} is outside the limits. "
            f"Use {limits.BOARD_SIZE_MIN} to {limits.BOARD_SIZE_MAX}."
        )
    gate = layout.size**2 - INNER_SQUARES
    cards = _cards(layout)
    for problem in chain(
        _die_problems(layout), _square_problems(layout, cards, gate), _door_problems(layout)
    ):
        raise ValueError(problem)
    return _shared_board(
        gate=gate,
        special_die=tuple(layout.special_die),
        cards=tuple(sorted(cards)),
        mummies=tuple(sorted(layout.mummies)),
        doors=tuple(sorted((min(door), max(door)) for door in layout.doors)),
        name=layout.name or default_name,
    )


def layout_of(board: Board) -> Layout:
    """Return the layout from which `board_of` makes this board again."""
    return Layout(
        name=board.name,
        size=board.size,
        special_die=list(board.special_die),
        mummies=list(board.mummies),
        doors=[list(door) for door in board.doors],
        cards={colour: [square for square, card in board.cards if card == colour] for colour in COLOURS},
    )


def _cards(layout: Layout) -> list[tuple[int, str]]:
    squares_of: dict[str, list[int]] = {}
    for key, squares in layout.cards.items():
        colour = key.strip().lower()
        if colour not in COLOURS:
            raise ValueError(f"cards: unknown colour {quoted(key)}. {suggestion(colour, COLOURS)}")
        if colour in squares_of:
            raise ValueError(f"cards: {colour} is given twice. List its squares once.")
        squares_of[colour] = squares
    for colour in COLOURS:
        if not squares_of.get(colour):
            raise ValueError(
                f"cards: {colour} has no card, so some deals could not be won. Give it a square."
            )
    return [(square, colour) for colour, squares in squares_of.items() for square in squares]


def _die_problems(layout: Layout) -> Iterator[str]:
    if not layout.special_die:
        yield 'special_die: the die has no faces. List them, such as [1, 2, 3, 4, "snakes", "snakes"].'
    if len(layout.special_die) > limits.DIE_FACES:
        yield f"special_die: the die has more than the limit of {limits.DIE_FACES} faces."
    for face in layout.special_die:
        if face != SNAKES and not 1 <= face <= limits.DIE_NUMBER:
            yield f'special_die: a face shows {face}. Use 1 to {limits.DIE_NUMBER}, or "snakes".'


def _square_problems(layout: Layout, cards: list[tuple[int, str]], gate: int) -> Iterator[str]:
    things = [
        *((square, f"cards.{colour}", f"a card ({colour})") for square, colour in cards),
        *((square, "mummies", "a mummy hand") for square in layout.mummies),
        *((square, "doors", "a door") for door in layout.doors for square in door),
    ]
    holds: dict[int, str] = {}
    for square, key, thing in things:
        if not 0 < square < gate:
            yield f"{key}: square {square} is not between the start and the gate. Use 1 to {gate - 1}."
        elif holds.get(square) == thing:
            yield f"{key}: square {square} is given twice. List it once."
        elif square in holds:
            yield f"{key}: square {square} holds both {holds[square]} and {thing}. Move one of them."
        holds[square] = thing


def _door_problems(layout: Layout) -> Iterator[str]:
    cells = spiral(layout.size)

    def face_each_other(one: int, other: int) -> bool:
        apart = sum(abs(a - b) for a, b in zip(cells[one], cells[other], strict=True))
        return apart == 1 and abs(one - other) > 1

    for door in layout.doors:
        if len(door) != 2:
            yield f"doors: {quoted(door)} is not a door. Give two squares, such as [5, 36]."
        elif not face_each_other(*door):
            facing = [str(square) for square in range(len(cells)) if face_each_other(door[0], square)]
            yield (
                f"doors: squares {door[0]} and {door[1]} do not face each other across a wall. "
                f"Square {door[0]} faces {' and '.join(facing) or 'no other square'}."
            )


def _face(value: object, _type: object) -> Face:
    if isinstance(value, str) and value.strip().lower() == SNAKES:
        return SNAKES
    try:
        return whole_number(value)
    except ValueError:
        raise ValueError(f'{quoted(value)} is not a face. Use a number or "snakes".') from None


converter.register_structure_hook_func(lambda shape: shape == Face, _face)
