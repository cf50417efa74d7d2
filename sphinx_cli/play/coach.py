"""Hints and the tutor's warnings. Both come from the analysis, which is given a view and nothing more."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from sphinx_cli.game.actions import Action
from sphinx_cli.game.pieces import SNAKES
from sphinx_cli.game.view import View, state_of, view_of
from sphinx_cli.narration.route_words import action_in_words, line_with_gains
from sphinx_cli.narration.routes import Route, route_of
from sphinx_cli.narration.scene import Scene
from sphinx_cli.play.menus import Menu

HINTED_TURNS: Final = 3
_CANDIDATES: Final = 48
BLIND_HINT: Final = "Reminders are off, so the hint knows none of the colours that you saw."


class Advice(NamedTuple):
    """A good way to finish the turn, and the chance to win with it."""

    route: Route
    chance: float


def best_turns(scene: Scene) -> list[Advice]:
    """Return the best few ways to finish the turn, the best first. Raises InputError on too large a board.

    Without reminders the scene holds no colour, so a hint can give none away.
    """
    from sphinx_cli.analysis.evaluation import best_lines

    # Most of the next best turns only leave a card lying on the same way, which teaches nothing.
    walks = bool(Route.at_start(scene.view).moves)
    by_end: dict[object, Advice] = {}
    for line in best_lines(scene.view, _CANDIDATES):
        route = route_of(scene.view, line.actions)
        end = route.walked_out()
        numbers = sorted(die for die in end.state.dice if die != SNAKES)
        by_end.setdefault((end.square, *numbers) if walks else line.actions[0], Advice(route, line.chance))
    return list(by_end.values())[:HINTED_TURNS]


def hint_lines(advice: Sequence[Advice], scene: Scene, menu: Menu) -> list[str]:
    """Return a hint for the line dialogue."""
    first = advice[0].route.actions[0]
    if first.startswith("enter"):  # only the first of these is in the menu
        first = Route.at_start(scene.view).moves[-1]
    path = menu.path_to(first)
    how = f" (type {', then '.join(map(str, path))})" if path else ""
    return [
        f"Hint from master: {action_in_words(first)}{how}. The best turns, as you can type them:",
        *(f"  {turn.chance:.1%} to win with {line_with_gains(turn.route, scene)}" for turn in advice),
        *([] if scene.reminders else [BLIND_HINT]),
    ]


def tutor_warning(view: View, actions: Sequence[Action]) -> str:
    """Return a warning if playing `actions` is a mistake or worse. Only the last may be a look."""
    from sphinx_cli.analysis.evaluation import best_line, best_lines
    from sphinx_cli.analysis.model import mark_of

    state = state_of(view, view.arrangements()[0])
    for action in actions[:-1]:
        state.apply(action)
    last_view = view_of(state, view.seat, [*view.events, *state.events])
    (best,), chosen = best_lines(view, 1), best_line(last_view, actions[-1]).chance
    if (mark := mark_of(best.chance - chosen)) in (None, "doubtful") or best.actions[: len(actions)] == (
        *actions,
    ):
        return ""
    return f"Tutor: that is a {mark}. It gives you {chosen:.0%} to win, and the best turn {best.chance:.0%}."
