"""A view as one word, to be pasted and shared. Codes are stored in suites, so a change needs a new VERSION.

A code is `VERSION-BOARD-BODY`. The body is a string of bits in base 32, followed by a checksum.

Nearly every view is of a game that began at the first roll. Its code holds only the rolls and the choices,
each in as few bits as the rules allow, and is read by playing them again. The rules need colours for that, so
the code has the first arrangement that fits the view, which tells no more than the seat knew. Any other view,
such as that of a typed position, is written out field by field.
"""

import re
from base64 import b32decode, b32encode
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import sha256
from itertools import permutations
from typing import Any, Final, TypeVar

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.game.actions import GUESSES, MOVES, PASS, PEEKS, SWAPS, parse_action
from sphinx_cli.game.board import Board
from sphinx_cli.game.events import FORFEIT_REASONS, Event
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import (
    ARRANGEMENTS,
    COLOURS,
    GUARDS,
    HAND_COLOURS,
    PLAYER_COUNTS,
    SLOTS,
    SNAKES,
    Arrangement,
)
from sphinx_cli.game.state import State, WrongGuess
from sphinx_cli.game.view import View, fitting_arrangements, state_of, view_of

Option = TypeVar("Option")

VERSION: Final = 1
_CODE: Final = re.compile(r"sx([0-9]{1,4})-(.*)", re.DOTALL)
_PARTS: Final = re.compile(r"([a-z2-7]{5})-([a-z2-7]+)([a-z2-7]{5})")
_DIGEST_CHARS: Final = 5
_FLAG: Final = (False, True)
_PIPS: Final = range(1, 7)
_NUMBERS: Final = range(1, limits.DIE_NUMBER + 1)
_FACES: Final = (SNAKES, *_NUMBERS)
_ACTIONS: Final = (
    PASS, *PEEKS, *SWAPS, *GUESSES[len(HAND_COLOURS) - 1],
    *(f"{kind}:{colour}" for kind in ("take", "steal") for colour in COLOURS),
    *(action for die in _NUMBERS for action in (MOVES[die], MOVES[-die], f"enter:{die}")),
)  # fmt: skip
_GUESSED_SLOTS: Final = tuple(permutations(range(len(SLOTS)), len(GUARDS)))
_GUESSED_COLOURS: Final = tuple(permutations(COLOURS, len(GUARDS)))


def code_of(view: View) -> str:
    """Return the code of a view."""
    view = _without_settings(view)
    if history := history_of(view, _first_arrangement(view)):
        return history.code(view.seat)
    bits = _head(view, from_first_roll=False)
    _write_position(bits, view)
    return _sealed(view.board, bits.text)


def view_from_code(text: str, board: Board) -> View:
    """Return the view that a code holds. Raises ValueError, with the cause, if it cannot be read."""
    bits = _Reader(_opened(text, board))
    try:
        players = bits.choice(PLAYER_COUNTS)
        seat, rounds = bits.choice(range(1, players + 1)), bits.number()
        if not bits.choice(_FLAG):
            return _read_position(bits, board, players, seat, rounds)
        state = _read_history(bits, State(board, players, bits.choice(ARRANGEMENTS), rounds))
        return view_of(state, seat, state.events)
    except (ValueError, LookupError):
        raise ValueError("the code is damaged: what it holds does not follow the rules.") from None


def looks_like_code(text: str) -> bool:
    """Return whether a text is meant as a code, though it may be damaged."""
    return bool(_CODE.fullmatch(_tidied(text)))


# ---- A game from its first roll ----


class History:
    """Plays a game from its start, and gives the code of any seat's view on the way."""

    def __init__(self, start: State) -> None:
        self.start = start
        self.state = start.copy()
        self._moves = _Writer()
        self._forfeits: list[tuple[int, int, str]] = []  # the number of moves before it, the seat, the reason
        self._count = 0

    def follow(self, events: Iterable[Event]) -> None:
        """Play the rolls, actions and forfeits among `events`. Raises ValueError if one is not allowed."""
        state = self.state
        for event in events:
            if event[0] == "roll":
                self._moves.choice(event[2:], state.board.rolls)
            elif event[0] == "play":
                self._moves.choice(event[2], state.legal)
            elif event[0] == "out":
                self._forfeits.append((self._count, event[1], event[2]))
            else:
                continue
            self._count += 1
            play_event(state, event)

    def code(self, seat: int) -> str:
        """Return the code of what a seat knows now."""
        view = view_of(self.state, seat)
        supposed = dict(zip(self.state.sphinxes, _first_arrangement(view), strict=True))
        bits = _head(view, from_first_roll=True)
        bits.choice(tuple(supposed[colour] for colour in self.start.sphinxes), ARRANGEMENTS)
        bits.number(len(self._forfeits))
        for place, gone, reason in self._forfeits:
            bits.number(place)
            bits.choice(gone, range(1, view.players + 1))
            bits.choice(reason, FORFEIT_REASONS)
        bits.number(self._count)
        return _sealed(view.board, bits.text + self._moves.text)


def history_of(view: View, sphinxes: Arrangement) -> History | None:
    """Return the game behind a view if the colours now lie as in `sphinxes`, with every seat's looks.

    Return None if the view's events do not lead to it from the start of a game.
    """
    dealt = list(sphinxes)
    for event in reversed(view.events):
        if event[0] == "play" and event[2] in SWAPS:
            guard, edge = parse_action(event[2]).slots
            dealt[guard], dealt[edge] = dealt[edge], dealt[guard]
    history = History(State(view.board, view.players, tuple(dealt), view.rounds))
    try:
        history.follow(view.events)
    except ValueError:
        return None
    reached = view_of(history.state, view.seat, history.state.events)
    return history if reached == _without_settings(view) else None


def play_event(state: State, event: Event) -> None:
    """Play a roll, an action or a forfeit. The other events follow from those."""
    if event[0] == "roll":
        state.roll(event[2:])
    elif event[0] == "play":
        state.apply(event[2])
    elif event[0] == "out" and state.legal:
        state.forfeit(event[2])
    elif event[0] == "out":
        state.forfeit_before_first_roll({event[1]: event[2]})


def _read_history(bits: "_Reader", state: State) -> State:
    seats = range(1, len(state.at) + 1)
    forfeits: dict[int, Event] = {}
    for _ in range(bits.number()):
        place = bits.number()
        forfeits[place] = ("out", bits.choice(seats), bits.choice(FORFEIT_REASONS))
    for place in range(bits.number()):
        if place in forfeits:
            play_event(state, forfeits[place])
        elif state.legal:
            state.apply(bits.choice(state.legal))
        else:
            state.roll(bits.choice(state.board.rolls))
    return state


# ---- Any other view ----


def _field_options(board: Board, players: int) -> dict[str, Sequence[Any]]:
    """Return, for each field that is one value, what that value can be."""
    return {
        "turn": range(1, players + 1),
        "phase": tuple(Phase),
        "to": (None, *range(board.gate + 1)),
        "peeked": _FLAG,
    }


def _list_options(board: Board, players: int) -> dict[str, Sequence[Any]]:
    """Return, for each field that is a list of values, what one of them can be."""
    return {
        "at": (None, *range(board.gate + 1)),
        "hands": HAND_COLOURS,
        "looked": [tuple(colour in hand for colour in COLOURS) for hand in HAND_COLOURS],
        "known": (None, *COLOURS),
        "dice": _FACES,
        "robbed": range(1, players + 1),
    }


def _event_options(board: Board, players: int) -> dict[str, tuple[Sequence[Any], ...]]:
    """Return, for each kind of event, what each of its words can be."""
    seats, squares = range(1, players + 1), range(board.gate + 1)
    return {
        "roll": (seats, _PIPS, _PIPS, _FACES),
        "play": (seats, _ACTIONS),
        "stole": (seats, seats, COLOURS),
        "return": (seats, COLOURS),
        "stop": (seats, squares),
        "door": (seats, squares, squares),
        "seen": (seats, SLOTS, COLOURS),
        "wrong": (seats,),
        "out": (seats, FORFEIT_REASONS),
        "gameover": ((None, *seats),),
    }


def _write_position(bits: "_Writer", view: View) -> None:
    bits.number(view.round)
    for name, options in _field_options(view.board, view.players).items():
        bits.choice(getattr(view, name), options)
    for name, options in _list_options(view.board, view.players).items():
        bits.number(len(getattr(view, name)))
        for item in getattr(view, name):
            bits.choice(item, options)
    bits.number(len(view.wrong_guesses))
    for guess in view.wrong_guesses:
        bits.choice(guess.slots, _GUESSED_SLOTS)
        bits.choice(guess.colours, _GUESSED_COLOURS)
    kinds = _event_options(view.board, view.players)
    bits.number(len(view.events))
    for kind, *words in view.events:
        bits.choice(kind, list(kinds))
        for word, options in zip(words, kinds[str(kind)], strict=True):
            bits.choice(word, options)


def _read_position(bits: "_Reader", board: Board, players: int, seat: int, rounds: int) -> View:
    fields: dict[str, Any] = {"round": bits.number()}
    for name, options in _field_options(board, players).items():
        fields[name] = bits.choice(options)
    for name, options in _list_options(board, players).items():
        fields[name] = tuple(bits.choice(options) for _ in range(bits.number()))
    fields["wrong_guesses"] = tuple(
        WrongGuess(bits.choice(_GUESSED_SLOTS), bits.choice(_GUESSED_COLOURS)) for _ in range(bits.number())
    )
    kinds = _event_options(board, players)
    read_kinds = (bits.choice(list(kinds)) for _ in range(bits.number()))
    fields["events"] = tuple((kind, *map(bits.choice, kinds[kind])) for kind in read_kinds)
    if {len(fields[name]) for name in ("at", "hands", "looked")} != {players}:
        raise ValueError
    view = View(board=board, rounds=rounds, seat=seat, legal=(), **fields)
    return evolve(view, legal=state_of(view, _first_arrangement(view)).legal)


# ---- The parts of every code ----


def _without_settings(view: View) -> View:
    return evolve(view, seed=0, time_ms=None, inc_ms=None, movetime_ms=None, options={})


def _first_arrangement(view: View) -> Arrangement:
    if first := next(fitting_arrangements(view), None):
        return first
    raise ValueError("no arrangement of the sphinxes fits the view's looks and wrong guesses")


def _head(view: View, from_first_roll: bool) -> "_Writer":
    bits = _Writer()
    bits.choice(view.players, PLAYER_COUNTS)
    bits.choice(view.seat, range(1, view.players + 1))
    bits.number(view.rounds)
    bits.choice(from_first_roll, _FLAG)
    return bits


def _sealed(board: Board, bits: str) -> str:
    data = int(bits + "0" * (-len(bits) % 8), 2).to_bytes(-(-len(bits) // 8))
    text = f"sx{VERSION}-{_board_digest(board)}-{_base32(data)}"
    return text + _digest(text)


def _opened(text: str, board: Board) -> str:
    """Return the bits of a code, after checking its version, its checksum and its board."""
    text = _tidied(text)
    if not (code := _CODE.fullmatch(text)):
        raise ValueError(f"this is not a code, or its start is damaged. A code begins with sx{VERSION}-.")
    if int(code[1]) != VERSION:
        raise ValueError(
            f"the code has version {int(code[1])}, and this Sphinx reads version {VERSION}. "
            "Upgrade Sphinx, or check that the code is not damaged."
        )
    parts = _PARTS.fullmatch(code[2])
    if not parts or parts[3] != _digest(text[:-_DIGEST_CHARS]):
        raise ValueError("the code is damaged: a character is missing or wrong. Copy all of it again.")
    if parts[1] != _board_digest(board):
        raise ValueError(
            f"the code is for another board ({parts[1]}) than {board.name or 'this one'} "
            f"({_board_digest(board)})."
        )
    data = b32decode(parts[2] + "=" * (-len(parts[2]) % 8), casefold=True)
    return f"{int.from_bytes(data):0{8 * len(data)}b}"


def _tidied(text: str) -> str:
    """Undo what pasting does to a code: broken lines, quotes, a full stop and another letter case."""
    return "".join(text.split()).strip("\"'`.").lower()


@lru_cache(maxsize=8)
def _board_digest(board: Board) -> str:
    places = (*board.cards, *board.doors)
    words = [board.gate, *board.special_die, "/", *board.mummies, "/", *(f"{a}:{b}" for a, b in places)]
    return _digest(" ".join(map(str, words)))


def _digest(text: str) -> str:
    return _base32(sha256(text.encode()).digest())[:_DIGEST_CHARS]


def _base32(data: bytes) -> str:
    return b32encode(data).decode().rstrip("=").lower()


def _width(options: Sequence[object]) -> int:
    return (len(options) - 1).bit_length()


class _Writer:
    """Makes a string of zeros and ones."""

    def __init__(self) -> None:
        self._parts: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def choice(self, chosen: object, options: Sequence[Any]) -> None:
        """Write which of `options` is chosen. A lone option takes no room."""
        index = options.index(chosen)
        if width := _width(options):
            self._parts.append(f"{index:0{width}b}")

    def number(self, number: int) -> None:
        """Write a number from 0 up, in the exponential Golomb code."""
        digits = f"{number + 1:b}"
        self._parts.append("0" * (len(digits) - 1) + digits)


class _Reader:
    """Reads what `_Writer` wrote. Raises ValueError or IndexError for anything else."""

    def __init__(self, text: str) -> None:
        self._text, self._place = text, 0

    def choice(self, options: Sequence[Option]) -> Option:
        return options[self._take(_width(options))]

    def number(self) -> int:
        zeros = self._text.index("1", self._place) - self._place
        return self._take(2 * zeros + 1) - 1

    def _take(self, count: int) -> int:
        self._place += count
        if self._place > len(self._text):
            raise ValueError
        return int("0" + self._text[self._place - count : self._place], 2)
