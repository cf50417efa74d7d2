"""A position as one line of text, with all its secrets. protocol/positions.md defines the line."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Any, Final, TypeVar

from sphinx_cli.game.board import Board
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import COLOURS, GUARDS, HAND_COLOURS, PLAYER_COUNTS, SLOTS, SNAKES, Dice, Face
from sphinx_cli.game.state import OUT, State, WrongGuess
from sphinx_cli.text import printable, shorten, suggestion
from sphinx_cli.wire.from_referee import split_list
from sphinx_cli.wire.to_bot import join_list

Item = TypeVar("Item")


def position_line(state: State) -> str:
    """Return the line that `parse_position` reads. Keys that have their default are left out."""
    always = {
        "rounds": state.rounds,
        "round": state.round,
        "turn": state.seat,
        "at": join_list("-" if square == OUT else square for square in state.at),
        "hands": join_list(join_list(HAND_COLOURS[hand], "+") for hand in state.hands),
        "sphinxes": join_list(state.sphinxes),
    }
    looked = [join_list(compress(SLOTS, known), "+") for known in state.known]
    wrong = [
        "+".join(f"{SLOTS[s]}:{c}" for s, c in zip(*guess, strict=True)) for guess in state.wrong_guesses
    ]
    unless_default = {
        "looked": any(map(any, state.known)) and join_list(looked),
        "wrong": wrong and join_list(wrong),
        "phase": state.phase not in (Phase.ROLL, Phase.MOVE) and state.phase,
        "dice": state.dice and join_list(state.dice),
        "to": state.to is not None and str(state.to),
        "peeked": state.peeked and "yes",
        "robbed": state.robbed and join_list(state.robbed),
        "winner": state.winner,
    }
    pairs = always | {key: value for key, value in unless_default.items() if value}
    return " ".join(["position", *(f"{key} {value}" for key, value in pairs.items())])


def parse_position(line: str, board: Board) -> State:
    """Return the state that a line describes. Raises ValueError, with the cause, if it describes none."""
    words = line.lower().split()
    if words[:1] == ["position"]:
        del words[0]
    fields: dict[str, Any] = {}
    for key, value in zip(words[::2], [*words[1::2], ""], strict=False):
        name, read = _KEYS[_one_of(_KEYS, "key")(key)]
        if name in fields or not value:
            raise ValueError(f"`{key}` needs exactly one value, with no spaces in it.")
        try:
            fields[name] = read(value)
        except ValueError as error:
            raise ValueError(f"`{key}`: {error}") from None
    _check_seats_and_squares(fields, board)
    state = State.position(board, **fields)
    _check_turn(state, fields.get("phase", state.phase))
    return state


def _one_of(choices: Iterable[str], what: str) -> Callable[[str], str]:
    def read(word: str) -> str:
        if word not in choices:
            raise ValueError(f"unknown {what} '{printable(shorten(word, 40))}'. {suggestion(word, choices)}")
        return word

    return read


_colour, _slot = _one_of(COLOURS, "colour"), _one_of(SLOTS, "slot")


def _number(word: str) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 10):
        raise ValueError(f"'{printable(shorten(word, 40))}' is not a whole number of at most 9 digits.")
    return int(word)


def _number_or_none(word: str) -> int | None:
    return None if word == "-" else _number(word)


def _distinct(items: Sequence[Item], count: int, what: str) -> tuple[Item, ...]:
    if not len(items) == len(set(items)) == count:
        raise ValueError(f"give {count} different {what}.")
    return tuple(items)


def _by_seat(read: Callable[[str], str]) -> Callable[[str], list[list[str]]]:
    return lambda text: [[read(word) for word in split_list(item, "+")] for item in text.split(",")]


def _dice(text: str) -> Dice:
    faces: list[Face] = [SNAKES if word == SNAKES else _number(word) for word in split_list(text)]
    return tuple(sorted(faces, key=lambda face: face == SNAKES))  # the rules expect the snakes last


def _wrong_guess(text: str) -> WrongGuess:
    pairs = [item.partition(":") for item in text.split("+")]
    return WrongGuess(
        _distinct([SLOTS.index(_slot(slot)) for slot, _, _ in pairs], len(GUARDS), "slots"),
        _distinct([_colour(colour) for _, _, colour in pairs], len(GUARDS), "colours"),
    )


# By key: the argument of `State.position`, and how its value is read.
_KEYS: Final[dict[str, tuple[str, Callable[[str], object]]]] = {
    "rounds": ("rounds", _number),
    "round": ("round", _number),
    "turn": ("seat", _number),
    "at": ("at", lambda text: [_number_or_none(word) for word in text.split(",")]),
    "hands": ("hands", _by_seat(_colour)),
    "sphinxes": ("sphinxes", lambda text: _distinct([*map(_colour, text.split(","))], len(SLOTS), "colours")),
    "looked": ("looked", _by_seat(_slot)),
    "wrong": ("wrong_guesses", lambda text: [*map(_wrong_guess, split_list(text))]),
    "phase": ("phase", lambda word: Phase(_one_of(tuple(Phase), "phase")(word))),
    "dice": ("dice", _dice),
    "to": ("to", _number_or_none),
    "peeked": ("peeked", lambda word: _one_of(("yes", "no"), "value")(word) == "yes"),
    "robbed": ("robbed", lambda text: {*map(_number, split_list(text))}),
    "winner": ("winner", _number_or_none),
}


def _check_seats_and_squares(fields: dict[str, Any], board: Board) -> None:
    at = fields.get("at", (0, 0))
    if len(at) not in PLAYER_COUNTS:
        raise ValueError("`at` needs a square for each of 2 to 4 seats, such as `at 12,0`.")
    for key in ("hands", "looked"):
        if len(fields.get(key, at)) != len(at):
            raise ValueError(f"`{key}` needs an entry for each of the {len(at)} seats; `-` is an empty one.")
    for seat in (fields.get("seat"), fields.get("winner"), *fields.get("robbed", ())):
        if seat is not None and not 1 <= seat <= len(at):
            raise ValueError(f"there is no seat {seat}. Use 1 to {len(at)}.")
    for square in (*at, fields.get("to")):
        if square is not None and square > board.gate:
            raise ValueError(f"square {square} is past the gate, which is {board.gate}.")
    if not _could_remain(fields.get("dice", ()), board):
        raise ValueError("`dice`: no roll on this board has these dice.")
    if fields.get("phase") is not Phase.OVER:
        if at[fields.get("seat", 1) - 1] is None or len(at) - at.count(None) < 2:
            raise ValueError("the seat whose turn it is, and at least one other, must still be playing.")
        if any(square is None and hand for square, hand in zip(at, fields.get("hands", ()), strict=False)):
            raise ValueError("`hands`: a seat that is out has no cards.")


def _could_remain(dice: Dice, board: Board) -> bool:
    return any(all(dice.count(face) <= roll.count(face) for face in dice) for roll in board.rolls)


def _check_turn(state: State, phase: Phase) -> None:
    if not 1 <= state.round <= state.rounds:
        raise ValueError(f"`round` must be from 1 to `rounds`, which is {state.rounds}.")
    for slots, colours in state.wrong_guesses:
        if tuple(state.sphinxes[slot] for slot in slots) == colours:
            raise ValueError("`wrong`: by `sphinxes`, one of these guesses is right.")
    is_question = phase not in (Phase.ROLL, Phase.OVER)
    if state.phase is not phase or is_question != bool(state.legal):
        raise ValueError(f"`phase`: the seat to act has no {phase} to decide in this position.")
