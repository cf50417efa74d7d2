"""Master as an adviser: the expected points after each action, from what one seat knows."""

from ctypes import POINTER, c_float, c_int, c_int16, c_void_p
from functools import lru_cache
from itertools import takewhile
from threading import get_ident
from typing import Final, NamedTuple

from sphinx_cli.engine.structs import MAX_PATH, NONE, CState, StatePointer, action_number, action_word
from sphinx_cli.errors import InputError
from sphinx_cli.game.actions import Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.view import View
from sphinx_cli.opponents.library import opponents_function
from sphinx_cli.opponents.master.model import Model, model_of
from sphinx_cli.opponents.master.player import Player, require_question
from sphinx_cli.opponents.master.settings import settings_of

# Raise it when the C gives other values, as stored analyses are then out of date.
_JUDGE_VERSION: Final = 6
_MOST_LINES: Final = 64

_line_after = opponents_function(
    "master_line_after", c_int, c_void_p, StatePointer, c_int16, c_void_p, POINTER(c_float)
)
_best_lines = opponents_function(
    "master_best_lines", c_int, c_void_p, StatePointer, c_int, c_void_p, c_void_p
)


class Line(NamedTuple):
    """A way to go on. It ends with the turn, a guess, or a look that shows something new."""

    actions: tuple[Action, ...]
    chance: float  # the seat's expected points: its chance to win, plus its share of a draw


class TurnTooLarge(InputError):
    """A turn has more ways to play it than master can search."""


def action_lines(view: View) -> dict[Action, Line]:
    """Return, for every legal action in order, the best line that starts with it."""
    require_question(view)
    player = _adviser(model_of(view.board), view.seat, get_ident())
    state = player.consider(view)
    return {action: _line_of(player, state, action) for action in view.legal}


def best_lines(view: View, count: int) -> list[Line]:
    """Return up to `count` of the best ways to finish the turn that differ in their moves, best first.

    When only a swap, a look or a guess is left to choose, the lines differ in that.
    """
    require_question(view)
    if count < 1:
        return []
    if view.phase in (Phase.PEEK, Phase.GUESS) or all(action.startswith("swap") for action in view.legal):
        return sorted(action_lines(view).values(), key=lambda line: -line.chance)[:count]
    count = min(count, _MOST_LINES)
    paths, chances = (c_int16 * MAX_PATH * count)(), (c_float * count)()
    player = _adviser(model_of(view.board), view.seat, get_ident())
    found = _checked(_best_lines(player, player.consider(view), count, paths, chances))
    return [
        Line(tuple(map(action_word, takewhile(lambda action: action != NONE, path))), chance)
        for path, chance in zip(paths[:found], chances, strict=False)
    ]


def network_version(board: Board) -> str:
    """Return a text that changes whenever the advice does."""
    return f"{_JUDGE_VERSION}-{model_of(board).version}"


@lru_cache(maxsize=64)
def _adviser(model: Model, seat: int, thread: int) -> Player:
    """One for each thread and seat, so that stepping through a game reads each event only once per seat."""
    return Player(model, settings_of())


def _line_of(player: Player, state: CState, action: Action) -> Line:
    path, chance = (c_int16 * MAX_PATH)(), c_float()
    length = _checked(_line_after(player, state, action_number(action), path, chance))
    return Line(tuple(map(action_word, path[:length])), chance.value)


def _checked(result: int) -> int:
    if result == NONE:
        raise TurnTooLarge("master cannot judge this turn: it is too large, or its position cannot occur.")
    return result
