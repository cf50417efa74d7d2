"""What the environments share: the opponents by name, a game's rewards, and its pictures."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import c_float, c_int, c_void_p
from functools import partial
from typing import Any, Final

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from sphinx_cli.engine.structs import StatePointer, c_state
from sphinx_cli.game.board import spiral
from sphinx_cli.game.pieces import COLOURS, GUARDS, SLOTS
from sphinx_cli.kit import Game, View
from sphinx_cli.kit.encoding import seat_index
from sphinx_cli.opponents.builtin import BUILTIN_NAMES, builtin_choose
from sphinx_cli.opponents.heuristics import routes_of
from sphinx_cli.opponents.library import opponents_function
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.text import suggestion

RENDER_MODES: Final = ["ansi", "human", "rgb_array"]
MASTER_LEVELS: Final = {f"level{level}": level for level in LEVELS}
_OPPONENT_NAMES: Final = (*BUILTIN_NAMES, *MASTER_LEVELS)

_CELL: Final = 16  # the side of a square in the picture, in pixels
_CARD_RGB: Final = dict(
    zip(
        COLOURS,
        [(220, 50, 47), (240, 140, 30), (240, 220, 50), (60, 170, 70), (50, 110, 220), (150, 70, 190)],
        strict=True,
    )
)
_FLOOR_RGB, _DOOR_RGB, _MUMMY_RGB, _UNKNOWN_RGB = (
    (225, 210, 170),
    (140, 100, 60),
    (160, 160, 160),
    (70, 70, 70),
)
_OWN_PAWN_RGB, _OTHER_PAWN_RGB = (255, 255, 255), (0, 0, 0)

_progress = opponents_function("sphinx_progress", c_float, c_void_p, StatePointer, c_int)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Add how to install an adapter's library to an ImportError."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f'{error}. In a clone of Sphinx, run: pip install ".[{extra}]"', name=error.name
        ) from None


def check_opponent(name: str) -> str:
    """Return `name`, or raise ValueError if it names no opponent."""
    if name not in _OPPONENT_NAMES:
        raise ValueError(f"there is no opponent {name!r}. {suggestion(str(name), _OPPONENT_NAMES)}")
    return name


def opponent_choose(name: str) -> Callable[[View], str]:
    """Return the function that gives an opponent's answer to a view. It can be pickled."""
    if check_opponent(name) in BUILTIN_NAMES:
        return builtin_choose(name)
    return partial(_master_at, MASTER_LEVELS[name])


def _master_at(level: int, view: View) -> str:
    return builtin_choose("master")(evolve(view, options={"level": level}))


def progress(view: View) -> float:
    """Return how much of the way to a win the seat has covered: 0 at the start, and about 1 at the end."""
    return float(_progress(routes_of(view.board), c_state(view), seat_index(view)))


def loss(players: int) -> float:
    """Return the reward for losing. The losers share the winner's 1, so that the rewards add up to 0."""
    return -1 / (players - 1)


def result(winner: int | None, seat: int, players: int) -> float:
    """Return a seat's reward for the game so far. Seats count from 1, as in the kit."""
    return 0.0 if winner is None else 1.0 if winner == seat else loss(players)


def total_reward(game: Game, view: View, shaping: float) -> float:
    """Return the sum of all rewards so far for the seat of `view`. A step's reward is the change in it."""
    return result(game.winner, view.seat, view.players) + (shaping and shaping * progress(view))


def check_render_mode(mode: str | None) -> str | None:
    """Return `mode`, or raise ValueError if there is no such mode."""
    if mode not in (None, *RENDER_MODES):
        raise ValueError(f"render_mode must be None or one of {RENDER_MODES}, not {mode!r}")
    return mode


def render(view: View, mode: str | None) -> Any:
    """Print the view in the mode "human". Return it as text for "ansi", and as a picture for "rgb_array"."""
    if mode == "rgb_array":
        return view_picture(view)
    if mode == "human":
        print(view_text(view), end="\n\n")
    return view_text(view) if mode == "ansi" else None


def view_picture(view: View) -> NDArray[np.uint8]:
    """Return the board from above, with the guards as the seat knows them: shape (side, side, 3)."""
    board = view.board
    picture = np.zeros((board.size * _CELL, board.size * _CELL, 3), np.uint8)
    cells = spiral(board.size)

    def paint(square: int, rgb: tuple[int, int, int], margin: int = 1) -> None:
        top, left = (_CELL * index + margin for index in cells[square])
        picture[top : top + _CELL - 2 * margin, left : left + _CELL - 2 * margin] = rgb

    for square, card in enumerate(board.card_at):
        plain = _FLOOR_RGB if board.door_to[square] is None else _DOOR_RGB
        paint(square, _CARD_RGB[card] if card else _MUMMY_RGB if board.mummy_at[square] else plain)
    for square, colour in enumerate(view.known[: len(GUARDS)], board.gate):
        paint(square, _CARD_RGB[colour] if colour else _UNKNOWN_RGB)
    for seat, at in enumerate(view.at, 1):
        if at is not None:
            paint(at, _OWN_PAWN_RGB if seat == view.seat else _OTHER_PAWN_RGB, _CELL // 4)
    return picture


def view_text(view: View) -> str:
    """Return all that a view says of the present position, in a few lines. Seats count from 0 in them."""
    dice = " ".join(map(str, view.dice)) or "none"
    walk = "" if view.to is None else f", walking to {view.to}"
    used = ", has looked" * view.peeked + "".join(f", has robbed player {seat - 1}" for seat in view.robbed)
    lines = [
        f"round {view.round} of {view.rounds}, player {view.turn - 1}: {view.phase}, dice {dice}{walk}{used}"
    ]
    for player, (square, hand, looked) in enumerate(zip(view.at, view.hands, view.looked, strict=True)):
        seen = " ".join(slot for slot, has_seen in zip(SLOTS, looked, strict=True) if has_seen)
        lines.append(
            f"player {player}: square {square} of {view.board.gate}, "
            f"holds {' '.join(hand) or 'nothing'}, has seen {seen or 'nothing'}"
        )
    known = " ".join(f"{slot}={colour or '?'}" for slot, colour in zip(SLOTS, view.known, strict=True))
    lines.append(f"player {view.seat - 1} knows {known}")
    for slots, colours in view.wrong_guesses:
        lines.append(f"wrong: {' '.join(f'{SLOTS[s]}={c}' for s, c in zip(slots, colours, strict=True))}")
    return "\n".join(lines)
