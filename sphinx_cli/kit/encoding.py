"""Numbers the actions of a board, and turns a `View` into an observation."""

from ctypes import POINTER, Structure, c_char_p, c_int, c_int32, c_uint8, c_void_p
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, TypeAlias

from sphinx_cli import limits
from sphinx_cli.engine.library import rules_function
from sphinx_cli.engine.structs import StatePointer, c_arrangements, c_board, c_state
from sphinx_cli.game.actions import GUESSES, PASS, PEEKS, SWAPS, Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import COLOUR_BIT, COLOURS, SLOTS, SNAKES, hand_of
from sphinx_cli.game.view import View
from sphinx_cli.kit.game import BoardChoice, board_of_choice

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float32]"
Flags: TypeAlias = "NDArray[np.bool_]"


class CEncoding(Structure):
    """`sphinx_encoding`."""

    _fields_ = (
        ("gate", c_int32),
        ("die_count", c_int32),
        ("largest_die", c_int32),
        ("die_index", c_uint8 * (limits.DIE_NUMBER + 1)),
    )


_observe = rules_function("sphinx_observe", None, POINTER(CEncoding), StatePointer, c_int, c_char_p, c_void_p)


def action_words(board: BoardChoice = None) -> tuple[Action, ...]:
    """Return every action that can occur on a board, by index. By default it is the classic board."""
    return tuple(action_indexes(board_of_choice(board)))


def observation_fields(board: BoardChoice = None, players: int = 2) -> dict[str, slice]:
    """Return where each field lies in an observation, in the order that c/observation.c writes them."""
    board = board_of_choice(board)
    by_slot_and_colour = len(SLOTS) * len(COLOURS)
    sizes = {"phase": 5, "square": board.gate + 1, "dice": len(die_numbers(board))}
    sizes |= {"snakes": 1, "peeked": 1, "walk": 2, "round": 1}
    sizes |= {"known": by_slot_and_colour, "guessed": by_slot_and_colour}
    for_each_seat = {
        "playing": 1,
        "turn": 1,
        "robbed": 1,
        "at": 1,
        "hand": len(COLOURS),
        "looked": len(SLOTS),
    }
    sizes |= {f"{name}{seat}": size for seat in range(players) for name, size in for_each_seat.items()}
    stops = accumulate(sizes.values())
    return {name: slice(stop - size, stop) for (name, size), stop in zip(sizes.items(), stops, strict=True)}


def encode(view: View) -> tuple[Floats, Flags]:
    """Return a view's observation, shape (features,), and its mask of legal actions, shape (actions,).

    The mask is all False unless it is this seat's turn.
    """
    import numpy as np  # it would double the start-up time of every other bot

    board, state = view.board, c_state(view)
    c_arrangements(view.wrong_guesses)  # checks them
    guessed = bytearray(len(SLOTS))
    for slots, colours in view.wrong_guesses:
        for slot, colour in zip(slots, colours, strict=True):
            guessed[slot] |= COLOUR_BIT[colour]
    observation = np.empty(feature_count(board, view.players), np.float32)
    _observe(c_encoding(board), state, seat_index(view), bytes(guessed), observation.ctypes.data)
    indexes = action_indexes(board)
    mask = np.zeros(len(indexes), np.bool_)
    if view.turn == view.seat:
        mask[[indexes[action] for action in view.legal]] = True
    return observation, mask


@lru_cache(maxsize=8)
def action_indexes(board: Board) -> dict[Action, int]:
    """Return the index of each action. The result is shared, and must not be changed."""
    numbers = die_numbers(board)
    words = [
        *(f"move:{sign}{die}" for die in numbers for sign in "+-"),
        *(f"enter:{die}" for die in numbers),
        *SWAPS,
        PASS,
        *(f"{kind}:{colour}" for kind in ("steal", "take") for colour in COLOURS),
        *PEEKS,
        *GUESSES[hand_of(COLOURS)],
    ]
    return {word: index for index, word in enumerate(words)}


@lru_cache(maxsize=8)
def feature_count(board: Board, players: int) -> int:
    """Return the length of an observation."""
    return max(int(field.stop) for field in observation_fields(board, players).values())


@lru_cache(maxsize=8)
def c_encoding(board: Board) -> CEncoding:
    """Return what the encoder must know of a board. The result is shared, and must not be changed."""
    numbers = die_numbers(board)
    encoding = CEncoding(c_board(board).gate, len(numbers), numbers[-1])
    for index, die in enumerate(numbers):
        encoding.die_index[die] = index
    return encoding


def die_numbers(board: Board) -> list[int]:
    """Return every number that a die can show, ascending."""
    return sorted({*range(1, 7), *(face for face in board.special_die if face != SNAKES)})


def seat_index(view: View) -> int:
    """Return the view's seat as C counts it. Raises ValueError if there is no such seat."""
    if not 1 <= view.seat <= view.players:
        raise ValueError(f"the view's seat must be from 1 to {view.players}, not {view.seat!r}")
    return view.seat - 1
