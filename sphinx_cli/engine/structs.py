"""The structures and actions of `sphinx.h`, and how they are made from the objects of the reference rules.

Every structure that these functions return has been checked, so it is safe to pass to C.
"""

from collections.abc import Iterable, Sequence
from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_int,
    c_int16,
    c_int32,
    c_uint8,
    c_uint64,
    create_string_buffer,
)
from functools import cache, lru_cache
from operator import index
from struct import Struct
from struct import error as PackingError

from sphinx_cli.engine.library import rules_function
from sphinx_cli.game.actions import Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.events import Event
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import COLOURS, GUARDS, PLAYER_COUNTS, SLOTS, SNAKES, Known, hand_of
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, view_of, winner_of

NONE = -1  # in place of a seat, a square or an action
UNKNOWN = len(COLOURS)  # in place of a colour
PHASES = tuple(Phase)
MAX_SEATS = max(PLAYER_COUNTS)
MAX_ROUNDS = 2**31 - 1
MAX_LEGAL = 120
MAX_PATH = 1024
_ACTION_TEXT = 32
_SQUARES = 958
_MAX_FACES = 100

_COLOUR_NUMBERS = {colour: number for number, colour in enumerate((*COLOURS, None))}


class CBoard(Structure):
    """`sphinx_board`."""

    _fields_ = (
        ("gate", c_int32),
        ("face_count", c_int32),
        ("door", c_int16 * _SQUARES),
        ("card", c_uint8 * _SQUARES),
        ("mummy", c_bool * _SQUARES),
        ("cards_ahead", c_uint8 * _SQUARES),
        ("faces", c_uint8 * _MAX_FACES),
    )


class CState(Structure):
    """`sphinx_state`. Seats count from 0."""

    _fields_ = (
        ("at", c_int16 * MAX_SEATS),
        ("hands", c_uint8 * MAX_SEATS),
        ("looked", c_uint8 * MAX_SEATS),
        ("dice", c_uint8 * 3),
        ("must_swap", c_bool),
        ("to", c_int16),
        ("sphinxes", c_uint8 * len(SLOTS)),
        ("phase", c_uint8),
        ("seat", c_uint8),
        ("peeked", c_bool),
        ("robbed", c_uint8),
        ("players", c_int16),
        ("winner", c_int16),
        ("round", c_int32),
        ("rounds", c_int32),
    )


class CArrangements(Structure):
    """`sphinx_arrangements`."""

    _fields_ = (("bits", c_uint64 * 12),)


# The same layout as CState. Unlike ctypes, it refuses a number that does not fit its field.
_STATE_LAYOUT = Struct("=4h4B4B3B?h6BBB?Bhhii")

BoardPointer, StatePointer, ArrangementsPointer = POINTER(CBoard), POINTER(CState), POINTER(CArrangements)
_board_init = rules_function("sphinx_board_init", c_bool, BoardPointer, c_int, c_char_p, c_int)
_add_card = rules_function("sphinx_board_add_card", c_bool, BoardPointer, c_int, c_int)
_add_mummy = rules_function("sphinx_board_add_mummy", c_bool, BoardPointer, c_int)
_add_door = rules_function("sphinx_board_add_door", c_bool, BoardPointer, c_int, c_int)
_is_valid = rules_function("sphinx_state_is_valid", c_bool, BoardPointer, StatePointer)
_all_arrangements = rules_function("sphinx_arrangements_init", None, ArrangementsPointer)
_exclude = rules_function("sphinx_arrangements_exclude", None, ArrangementsPointer, c_char_p, c_char_p)
_action_text = rules_function("sphinx_action_text", c_char_p, c_int16, c_char_p)
_action_parse = rules_function("sphinx_action_parse", c_int16, c_char_p)


@cache
def action_word(number: int) -> Action:
    """Return the word of an action's number. Raises ValueError if the number is no action."""
    text = create_string_buffer(_ACTION_TEXT)
    if c_int16(number).value != number or not _action_text(number, text):
        raise ValueError(f"{number} is not the number of an action")
    return text.value.decode()


@cache
def action_number(word: Action) -> int:
    """Return the number of an action's word. Raises ValueError if the word is no action."""
    number: int = _action_parse(str.encode(word, errors="replace"))
    if number < 0 or action_word(number) != word:
        raise ValueError(f"{word!r} is not an action")
    return number


@lru_cache(maxsize=8)
def c_board(board: Board) -> CBoard:
    """Return the engine's form of a board, which is shared and must not be changed.

    Raises ValueError for a board that no board file could describe.
    """

    def small(number: int) -> int:
        return number if 0 < index(number) < _SQUARES else NONE  # ctypes would cut off the high bits

    result = CBoard()
    faces = bytes(0 if face == SNAKES else min(small(face) % _SQUARES, 255) for face in board.special_die)
    if not (
        _board_init(result, small(board.gate), faces, len(faces))
        and all(_add_card(result, small(at), _COLOUR_NUMBERS.get(colour, NONE)) for at, colour in board.cards)
        and all(_add_mummy(result, small(square)) for square in board.mummies)
        and all(_add_door(result, small(outer), small(inner)) for outer, inner in board.doors)
    ):
        raise ValueError("the board is not valid: a number is out of range, or a square holds two things")
    return result


def c_state(view: View, sphinxes: Known | None = None) -> CState:
    """Return the position of a view. Colours that its seat has not seen are unknown, unless given.

    Raises ValueError for a position that the rules cannot go on from.
    """
    empty_seats = MAX_SEATS - view.players
    winner = winner_of(view)
    try:
        numbers = sorted(die for die in view.dice if die != SNAKES)
        packed = _STATE_LAYOUT.pack(
            *[NONE if square is None else square for square in view.at], *[NONE] * empty_seats,
            *map(hand_of, view.hands), *[0] * empty_seats,
            *map(_bit_mask, view.looked), *[0] * empty_seats,
            *numbers, *[0] * (3 - len(numbers)), SNAKES in view.dice,
            NONE if view.to is None else view.to,
            *map(_COLOUR_NUMBERS.__getitem__, sphinxes or view.known),
            PHASES.index(view.phase), view.turn - 1, view.peeked,
            _bit_mask(seat in view.robbed for seat in range(1, MAX_SEATS + 1)),
            view.players, NONE if winner is None else winner - 1,
            view.round, min(view.rounds, MAX_ROUNDS),
        )  # fmt: skip
    except (PackingError, KeyError, TypeError) as error:
        raise ValueError(f"the position has a value that is out of range: {error}") from None
    return checked(c_board(view.board), CState.from_buffer_copy(packed))


def c_state_of(state: State) -> CState:
    """Return the whole position of a game, as `c_state` does for a view."""
    ending: list[Event] = [("gameover", state.winner)] if state.over else []
    return c_state(view_of(state, state.seat, ending), state.sphinxes)


def checked(board: CBoard, state: CState) -> CState:
    """Return `state`, or raise ValueError if the rules cannot go on from it."""
    if not _is_valid(board, state):
        raise ValueError(
            "the position cannot occur on this board: check that no two pawns share a square, and that "
            "`phase`, `dice` and `to` fit the square and the cards of the seat to act"
        )
    return state


def c_arrangements(wrong_guesses: Iterable[tuple[Sequence[int], Sequence[str]]]) -> CArrangements:
    """Return the arrangements that a view's `wrong_guesses` leave possible."""
    result = CArrangements()
    _all_arrangements(result)
    for slots, colours in wrong_guesses:
        for items, allowed in ((slots, range(len(SLOTS))), (colours, COLOURS)):
            if not len(items) == len(set(items).intersection(allowed)) == len(GUARDS):
                raise ValueError("a wrong guess must name three different slots and three different colours")
        _exclude(result, bytes(slots), bytes(map(COLOURS.index, colours)))
    return result


def _bit_mask(members: Iterable[bool]) -> int:
    return sum(bool(member) << position for position, member in enumerate(members))
