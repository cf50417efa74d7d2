"""Hints, reasons, odds and the tutor's warnings. All come from the analysis, which is given only a view.

Without reminders a scene holds no colour, so nothing that is worked out from it can give one away.
Every function raises InputError on a board that is too large for the judge.
"""

from collections.abc import Sequence
from typing import Final, NamedTuple

from sphinx_cli.analysis.model import MARK_THRESHOLDS, SAME_CHANCE, mark_of
from sphinx_cli.game.actions import Action
from sphinx_cli.game.pieces import COLOURS, SNAKES
from sphinx_cli.game.view import View, state_of, view_of
from sphinx_cli.narration.route_words import action_in_words, line_with_gains, route_as_typed
from sphinx_cli.narration.routes import Route, route_of
from sphinx_cli.narration.scene import Scene
from sphinx_cli.play.menus import Menu
from sphinx_cli.play.pages import Page

HINTED_TURNS: Final = 3
_CANDIDATES: Final = 48
_SAME_WORTH: Final = 0.005  # hints that are closer than this may be shown as one
BLIND_HINT: Final = "Reminders are off, so this knows none of the colours that you saw."


class Advice(NamedTuple):
    """A good way to finish the turn, and the chance to win with it."""

    route: Route
    chance: float


def best_turns(scene: Scene) -> list[Advice]:
    """Return the best few ways to finish the turn that really differ, the best first."""
    from sphinx_cli.analysis.evaluation import best_lines
    from sphinx_cli.analysis.reasons import differ_trivially

    # Most of the next best turns only leave a card lying on the same way, which teaches nothing.
    walks = bool(Route.at_start(scene.view).moves)
    by_end: dict[object, Advice] = {}
    for line in best_lines(scene.view, _CANDIDATES):
        route = route_of(scene.view, line.actions)
        end = route.walked_out()
        numbers = sorted(die for die in end.state.dice if die != SNAKES)
        by_end.setdefault((end.square, *numbers) if walks else line.actions[0], Advice(route, line.chance))
    advice: list[Advice] = []
    for turn in by_end.values():
        alike = (better.route for better in advice if better.chance - turn.chance < _SAME_WORTH)
        if not any(differ_trivially(scene.view, better.actions, turn.route.actions) for better in alike):
            advice.append(turn)
        if len(advice) == HINTED_TURNS:
            break
    return advice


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


def tutor_warning(view: View, actions: Sequence[Action], names: Sequence[str], reminders: bool) -> str:
    """Return a warning if playing `actions` is a mistake or worse. Only the last may be a look."""
    best, chosen = _best_and_chosen(view, actions)
    if (mark := mark_of(best.chance - chosen)) in (None, "doubtful"):
        return ""
    warning = (
        f"Tutor: that is a {mark}. It gives you {chosen:.0%} to win, and the best turn {best.chance:.0%}."
    )
    # A reason may name a colour that the person is meant to remember.
    return f"{warning} {_reason(view, best.route.actions, actions, names)}" if reminders else warning


def why(scene: Scene, actions: Sequence[Action] = ()) -> str:
    """Return why the best turn beats the one that begins with `actions`, or else the next best."""
    view = scene.view
    best, chosen = _best_and_chosen(view, actions)
    verdict = f"Best is {route_as_typed(best.route)}, with {best.chance:.1%} to win."
    if actions and best.chance - chosen >= SAME_CHANCE:
        reason = _reason(view, best.route.actions, actions, scene.names)
        return f"{verdict} It beats your choice ({chosen:.1%}). {reason}"
    if actions:
        is_best = tuple(actions) == best.route.actions[: len(actions)]
        verdict = f"Yes. {verdict}" if is_best else f"Your choice is as good as any. {verdict}"
    rival = next((turn for turn in best_turns(scene) if best.chance - turn.chance >= SAME_CHANCE), None)
    if not rival:
        return verdict
    reason = _reason(view, best.route.actions, rival.route.actions, scene.names)
    return f"{verdict} It beats {route_as_typed(rival.route)} ({rival.chance:.1%}). {reason}"


class Verdict(NamedTuple):
    """How an attempt at a position went."""

    is_right: bool
    text: str
    best: Route


def judge_attempt(scene: Scene, plays: Sequence[tuple[Action, bool]]) -> Verdict:
    """Judge actions, each with whether the person chose it. No actions means that they gave up."""
    view, actions = scene.view, [action for action, _ in plays]
    best, _ = _best_and_chosen(view, ())
    if not actions:
        return Verdict(False, _answer(scene, best), best.route)
    loss = 0.0
    for index, (action, was_chosen) in enumerate(plays):
        if was_chosen:
            better, chosen = _best_and_chosen(_view_after(view, actions[:index]), [action])
            loss += max(0.0, better.chance - chosen)
    tried, answer = route_as_typed(route_of(view, actions)), line_with_gains(best.route, scene)
    if loss < MARK_THRESHOLDS["doubtful"]:
        rest = (
            f"{tried} is the best turn."
            if loss < SAME_CHANCE
            else f"{tried} is within {loss:.1%} of {answer}."
        )
        return Verdict(True, f"Right! {rest}", best.route)
    reason = _reason(view, best.route.actions, actions, scene.names)
    return Verdict(False, f"Not quite: {tried} loses {loss:.0%}. Best is {answer}. {reason}", best.route)


def _answer(scene: Scene, best: Advice) -> str:
    """Return the best turn, and why it beats the most tempting wrong one."""
    from sphinx_cli.analysis.evaluation import action_lines

    answer = f"Best is {line_with_gains(best.route, scene)}."
    wrong = [line for line in action_lines(scene.view).values() if mark_of(best.chance - line.chance)]
    if not (rival := max(wrong, key=lambda line: line.chance, default=None)):
        return answer
    name = route_as_typed(route_of(scene.view, rival.actions))
    reason = _reason(scene.view, best.route.actions, rival.actions, scene.names)
    return f"{answer} It beats {name} by {best.chance - rival.chance:.0%}. {reason}"


def odds_page(scene: Scene) -> Page:
    """Return the chance of each colour under each sphinx, and the evidence."""
    from sphinx_cli.narration.reasons import odds_evidence, odds_rows

    table = [
        f"  {slot}" + "".join(f"{_share(chances.get(colour, 0)):>8}" for colour in COLOURS)
        for slot, chances in odds_rows(scene.view)
    ]
    heading = "    " + "".join(f"{colour:>8}" for colour in COLOURS)
    evidence = odds_evidence(scene.view, scene.names)
    return Page("The odds", [heading, *table, "", *evidence, *([] if scene.reminders else [BLIND_HINT])])


def _share(chance: float) -> str:
    """Only what is certain shows as none or all."""
    if chance <= 0 or chance > 1 - 1e-9:
        return "100%" if chance > 0 else "-"
    return "<1%" if chance < 0.005 else ">99%" if chance >= 0.995 else f"{chance:.0%}"


def _best_and_chosen(view: View, actions: Sequence[Action]) -> tuple[Advice, float]:
    """Return the best turn, and the chance to win with the best one that begins with `actions`."""
    from sphinx_cli.analysis.evaluation import best_line, best_lines

    (line,) = best_lines(view, 1)
    best = Advice(route_of(view, line.actions), line.chance)
    if line.actions[: len(actions)] == tuple(actions):
        return best, line.chance
    return best, best_line(_view_after(view, actions[:-1]), actions[-1]).chance


def _view_after(view: View, actions: Sequence[Action]) -> View:
    """None of the actions may be a look or a guess, as the colours are made up."""
    state = state_of(view, view.arrangements()[0])
    for action in actions:
        state.apply(action)
    return view_of(state, view.seat, [*view.events, *state.events])


def _reason(view: View, better: Sequence[Action], worse: Sequence[Action], names: Sequence[str]) -> str:
    from sphinx_cli.narration import reasons

    return reasons.why(view, better, worse, names, you=True)
