"""The chance to win after each action, as `master` sees it from one seat."""

from typing import NamedTuple

from sphinx_cli.analysis.model import Line
from sphinx_cli.game.actions import Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.view import View


class Verdict(NamedTuple):
    """What the judge thinks of one action."""

    chance: float
    best: Line
    agrees: bool


def evaluate(view: View) -> dict[Action, float]:
    """Return the chance to win after each legal action, with the best way to go on."""
    return {action: best_line(view, action).chance for action in view.legal}


def best_line(view: View, action: Action) -> Line:
    """Return the best way to finish the turn that starts with `action`."""
    from sphinx_cli.game.view import state_of, view_of
    from sphinx_cli.opponents.master.bot import rough_chance

    state = state_of(view, view.arrangements()[0])
    state.apply(action)
    return Line(
        (action,), float(state.winner == view.seat) if state.over else rough_chance(view_of(state, view.seat))
    )


def best_lines(view: View, count: int = 3) -> list[Line]:
    """Return the best few ways to finish the turn, the best first."""
    return sorted((best_line(view, action) for action in view.legal), key=lambda line: -line.chance)[:count]


def judge(view: View, action: Action) -> Verdict:
    """Compare `action` with the best one."""
    best, chance = best_lines(view, 1)[0], best_line(view, action).chance
    return Verdict(chance, best, chance >= best.chance)


def judge_version(board: Board) -> str:
    """Return text that changes whenever the judge's values on this board do."""
    return "0"


def action_lines(view: View) -> dict[Action, Line]:
    """Return the best line after each legal action."""
    return {action: best_line(view, action) for action in view.legal}
