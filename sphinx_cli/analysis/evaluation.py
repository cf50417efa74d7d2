"""The chance to win after each action, as `master` sees it from one seat.

Each function reads only the view, so it cannot use a colour that the seat has not seen or a roll to come.
It raises ValueError if the seat has no action to choose, and InputError if the board is too large to solve.
"""

from sphinx_cli.analysis.model import Line
from sphinx_cli.game.actions import Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.view import View
from sphinx_cli.opponents.master import advice
from sphinx_cli.opponents.master.model import model_of
from sphinx_cli.opponents.master.player import Player
from sphinx_cli.opponents.master.settings import settings_of

_DECIMALS = 6


def evaluate(view: View) -> dict[Action, float]:
    """Return the chance to win after each legal action, with the best way to go on.

    The keys are `view.legal`, in that order, and the chances are from 0 to 1. They suppose opponents about as
    strong as `master`. The view's `events` help it to infer what the opponents have seen.
    """
    return {action: line.chance for action, line in action_lines(view).items()}


def action_lines(view: View) -> dict[Action, Line]:
    """Return, for each legal action, the best way to finish the turn that starts with it."""
    return {action: _line(line) for action, line in advice.action_lines(view).items()}


def best_line(view: View, action: Action) -> Line:
    """Return the best way to finish the turn that starts with a legal action."""
    return action_lines(view)[action]


def best_lines(view: View, count: int = 3) -> list[Line]:
    """Return up to `count` different ways to finish the turn, the best first."""
    return [_line(line) for line in advice.best_lines(view, count)]


def belief(view: View) -> list[float]:
    """Return the chance of each of `ARRANGEMENTS`, from the seat's looks and the opponents' play."""
    return Player(model_of(view.board), settings_of()).belief(view)


def judge_version(board: Board) -> str:
    """Return a text that changes whenever the judge's networks for this board do."""
    return advice.network_version(board)


def _line(line: advice.Line) -> Line:
    return Line(line.actions, round(line.chance, _DECIMALS))
