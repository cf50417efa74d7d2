"""The binding of `greedy` and `planner`, which are written in C (see `c/opponents.h`)."""

from ctypes import POINTER, c_int, c_int16, c_void_p
from functools import lru_cache
from weakref import finalize

from sphinx_cli.engine.structs import (
    MAX_PATH,
    BoardPointer,
    CState,
    StatePointer,
    action_word,
    c_board,
    c_state,
)
from sphinx_cli.game.actions import Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.view import View
from sphinx_cli.opponents.library import opponents_function

_routes_new = opponents_function("sphinx_routes_new", c_void_p, BoardPointer)
_routes_free = opponents_function("sphinx_routes_free", None, c_void_p)
_turn_new = opponents_function("sphinx_turn_new", c_void_p)
_turn_free = opponents_function("sphinx_turn_free", None, c_void_p)
_greedy = opponents_function("sphinx_greedy_action", c_int16, c_void_p, StatePointer)
_planner = opponents_function(
    "sphinx_planner_plan", c_int, c_void_p, c_void_p, StatePointer, c_int, POINTER(c_int16)
)


class Routes:
    """Owns a `sphinx_routes`: the rough distances on one board. It is freed with this object."""

    def __init__(self, board: Board) -> None:
        # ctypes passes `_as_parameter_` when it is given this object, which keeps it alive during the call.
        self.pointer = self._as_parameter_ = c_void_p(_routes_new(c_board(board)))
        if not self.pointer:
            raise MemoryError
        finalize(self, _routes_free, self.pointer).atexit = False


@lru_cache(maxsize=2)
def routes_of(board: Board) -> Routes:
    """Return the distances on a board. They take a moment to work out on the largest boards."""
    return Routes(board)


def greedy_action(view: View) -> Action:
    """Return `greedy`'s answer to the view's question."""
    return action_word(_greedy(routes_of(view.board), _question(view)))


def planner_actions(view: View, position_limit: int) -> list[Action]:
    """Return `planner`'s next actions, or `greedy`'s answer if the turn has more positions than the limit."""
    routes, state = routes_of(view.board), _question(view)
    if not (turn := _turn_new()):
        raise MemoryError
    try:
        path = (c_int16 * MAX_PATH)()
        return list(map(action_word, path[: _planner(routes, turn, state, position_limit, path)]))
    finally:
        _turn_free(turn)


def _question(view: View) -> CState:
    if view.phase in (Phase.ROLL, Phase.OVER):
        raise ValueError("the view has no question to answer")
    return c_state(view)
