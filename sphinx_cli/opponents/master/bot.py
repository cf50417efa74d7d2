"""`master`: the strongest built-in bot. docs/opponents.md says how it works."""

import sys
from functools import lru_cache
from itertools import pairwise
from threading import Lock
from typing import Final

from sphinx_cli.game.actions import Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import GUARDS
from sphinx_cli.game.view import View
from sphinx_cli.kit.bot_loop import info, run
from sphinx_cli.opponents import planner
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.opponents.master.model import BoardTooLarge, Model, model_of
from sphinx_cli.opponents.master.player import Player
from sphinx_cli.opponents.master.preparation import TOO_LARGE
from sphinx_cli.opponents.master.settings import EFFORTS, settings_of
from sphinx_cli.wire.options import Option

STYLE: Final = Option("style", "master", choices=("master", "racer"))
LEVEL: Final = Option("level", LEVELS[-1], LEVELS[0], LEVELS[-1])
EFFORT: Final = Option("effort", EFFORTS[0], EFFORTS[0], EFFORTS[-1])

# Master trusts what it infers more than a bluffer deserves, since that pays against everybody else. These are
# its value and the share that it then wins against itself, over 1,300 games.
_AGAINST_BLUFFS: Final = ((0, 0), (0.25, 0.25), (0.63, 0.61), (0.75, 0.65), (0.95, 0.8), (1, 1))

_lock = Lock()


def choose(view: View) -> Action:
    """Return master's action, as the view's options ask, and send its chance to win as `info win`."""
    if not (model := _model(view.board)):
        return planner.choose(view)
    level = int(view.options.get(LEVEL.name, LEVELS[-1]))
    effort = int(view.options.get(EFFORT.name, EFFORTS[0]))
    style = str(view.options.get(STYLE.name, STYLE.default))
    with _lock:
        action, chance = _player(model, view.seat, level, effort, style).choose(view)
    infers = level == LEVELS[-1] and style == "master"
    info(f"win {chance_against_equal(view, chance) if infers else chance:.3f}")
    return action


def chance_against_equal(view: View, value: float) -> float:
    """Return the chance behind a value of the top level, if its opponent hides and bluffs as it does."""
    if view.players > 2 or view.known.count(None) < 2:
        return value
    guards = zip(view.looked[2 - view.seat][: len(GUARDS)], view.known, strict=False)
    if not any(has_seen and colour is None for has_seen, colour in guards):
        return value
    (low, at_low), (high, at_high) = next(pair for pair in pairwise(_AGAINST_BLUFFS) if value <= pair[1][0])
    return at_low + (at_high - at_low) * (value - low) / (high - low)


def prepare(board: Board) -> None:
    """Load what master needs for a board, and solve the board if nobody has yet."""
    if not _model(board):
        planner.prepare(board)


@lru_cache(maxsize=1)
def _model(board: Board) -> Model | None:
    try:
        return model_of(board)
    except BoardTooLarge:
        print(TOO_LARGE, file=sys.stderr)
        return None


@lru_cache(maxsize=4)
def _player(model: Model, seat: int, level: int, effort: int, style: str) -> Player:
    """One for each seat, as a caller in the same process may ask for several seats in turn."""
    return Player(model, settings_of(level, effort, style))


def main() -> None:
    """Play over the protocol."""
    run(choose, name="master", options=[STYLE, LEVEL, EFFORT], prepare=prepare)
