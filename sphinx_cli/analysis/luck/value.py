"""The value function behind luck: each seat's chance to win, from all that any seat has seen.

This is the binding of c/luck_game.h. tools/luck_training.py makes the network.
"""

import threading
from collections.abc import Sequence
from ctypes import POINTER, Structure, c_bool, c_char_p, c_int, c_int16, c_void_p
from functools import lru_cache
from pathlib import Path
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.engine.structs import MAX_SEATS, StatePointer, action_number, c_state_of
from sphinx_cli.game.actions import Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import COLOURS, SNAKES, Arrangement, Dice
from sphinx_cli.game.state import State
from sphinx_cli.opponents.library import Handle, opponents_function
from sphinx_cli.opponents.master.model import BoardTooLarge, Model, shipped_model, solution_of
from sphinx_cli.opponents.master.network import Network
from sphinx_cli.opponents.master.settings import Settings, settings_of
from sphinx_cli.records.replay import Step

Values: TypeAlias = NDArray[np.float64]

NETWORK: Final = Path(__file__).parent / "data" / "network.npz"
LAYOUT: Final[str] = opponents_function("luck_layout", c_char_p)().decode()


class _CModel(Structure):
    """`luck_model`."""

    _fields_ = (("solution", c_void_p), ("network", c_void_p))


_new = opponents_function("luck_game_new", c_void_p)
_start = opponents_function(
    "luck_game_start", c_bool, c_void_p, POINTER(_CModel), c_void_p, Settings, StatePointer
)
_roll = opponents_function("luck_game_roll", None, c_void_p, c_int, c_int, c_int)
_play = opponents_function("luck_game_play", None, c_void_p, c_int16)
_forfeit = opponents_function("luck_game_forfeit", None, c_void_p)
_after_rolls = opponents_function("luck_game_after_rolls", c_bool, c_void_p, c_char_p, c_int, c_void_p)
_after_action = opponents_function(
    "luck_game_after_action", c_bool, c_void_p, c_int16, c_char_p, c_int, c_void_p
)
_thread = threading.local()


class ValueFunction:
    """Values games on one board. Threads can share it."""

    def __init__(self, inference: Model, network: Path) -> None:
        """`inference` is the master that infers, for each seat, the colours that others have seen."""
        self.inference = inference
        self._network = Network(inference.board, network, layout=LAYOUT)
        self.model = _CModel(inference.solution.pointer, self._network.pointer)
        self.rolls = bytes(die for roll in inference.board.rolls for die in _numbers(roll))


class ValuedGame:
    """Follows one game step by step. A thread can follow only one at a time."""

    def __init__(self, function: ValueFunction, start: State) -> None:
        """`start` is the state before the first roll."""
        if not hasattr(_thread, "memory"):
            _thread.memory = Handle(_new(), "luck_game_free")
        self.memory: Handle = _thread.memory
        self._function, self._seats = function, len(start.at)
        if not _start(self.memory, function.model, function.inference, settings_of(), c_state_of(start)):
            raise MemoryError

    def follow(self, step: Step) -> None:
        """Play the game's next step."""
        if step.kind == "roll":
            _roll(self.memory, *_numbers(step.state.dice))
        elif step.kind == "play":
            _play(self.memory, action_number(step.action))
        else:
            _forfeit(self.memory)

    def after_rolls(self) -> Values:
        """Return the chances after each of `board.rolls`, with shape (rolls, seats). A roll must be due."""
        chances = np.empty((len(self._function.inference.board.rolls), MAX_SEATS), np.float32)
        if not _after_rolls(self.memory, self._function.rolls, len(chances), chances.ctypes):
            raise MemoryError
        return chances[:, : self._seats].astype(np.float64)

    def after_action(self, action: Action, arrangements: Sequence[Arrangement]) -> Values:
        """Return the chances after an action if the colours lie in each way, with shape (ways, seats)."""
        colours = bytes(COLOURS.index(colour) for arrangement in arrangements for colour in arrangement)
        chances = np.empty((len(arrangements), MAX_SEATS), np.float32)
        if not _after_action(self.memory, action_number(action), colours, len(chances), chances.ctypes):
            raise MemoryError
        return chances[:, : self._seats].astype(np.float64)


@lru_cache(maxsize=2)
def value_function(board: Board) -> ValueFunction:
    """Return the shipped value function for a board. Raises InputError if the board is too large."""
    try:
        solution = solution_of(board)
    except BoardTooLarge as problem:
        raise BoardTooLarge(f"Luck and analysis need master's solution, but {problem}") from None
    # Luck must be the same on every machine, whatever networks its user has trained.
    return ValueFunction(shipped_model(solution, portable=True), NETWORK)


def _numbers(roll: Dice) -> list[int]:
    """Return a roll as the engine takes it."""
    return [0 if die == SNAKES else int(die) for die in roll]
