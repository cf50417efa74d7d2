"""A mistake beside the better turn, as the replay and the review show it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, groupby

from attrs import evolve, frozen

from sphinx_cli.analysis.model import Decision
from sphinx_cli.game.view import View, view_of
from sphinx_cli.narration.route_words import gains_in_words, route_as_typed
from sphinx_cli.narration.routes import Route, route_of
from sphinx_cli.narration.scene import Scene
from sphinx_cli.records.replay import Step


@frozen
class Comparison:
    """What was played from a decision on and what was better, each up to the turn's end or its next look."""

    played: Route
    better: Route
    played_in_words: str
    better_in_words: str
    view: View  # what the seat knew
    names: Sequence[str]

    @cached_property
    def reason(self) -> str:
        """Why the better turn is better. It takes a moment to work out."""
        from sphinx_cli.narration.reasons import why

        return why(self.view, self.better.actions, self.played.actions, self.names)


def compare(decision: Decision, steps: Sequence[Step], names: Sequence[str]) -> Comparison:
    """Return the comparison for a decision of the game that has these steps.

    It names no chance to win. The seat's own would not match a graph, which uses what all seats have seen.
    """
    events = (event for step in steps[: decision.step] for event in step.events)
    view = view_of(steps[decision.step - 1].state, decision.seat, events)
    scene = Scene(view=view, names=names, viewer=decision.seat)
    stretch = steps[decision.step : _end_of_stretch(steps, decision.step)]
    played = route_of(view, (step.action for step in stretch))
    better = route_of(view, decision.best.actions)

    def in_words(title: str, route: Route) -> str:
        gains = gains_in_words(route, scene)
        return f"{title}: {route_as_typed(route)}{gains and f' ({gains})'}."

    return Comparison(played, better, in_words("Played", played), in_words("Better", better), view, names)


def joined_mistakes(decisions: Sequence[Decision], steps: Sequence[Step]) -> Iterator[Decision]:
    """Yield the marked decisions, after joining those between which their seat learnt nothing.

    A person chooses a whole route at once, so its dice are one decision, which has the loss of all of them.
    """
    for _, stretch in groupby(decisions, key=lambda decision: _end_of_stretch(steps, decision.step)):
        if wrong := list(dropwhile(lambda decision: decision.agrees, stretch)):
            loss = sum(decision.loss for decision in wrong)
            joined = evolve(wrong[0], chance=max(0.0, wrong[0].best.chance - loss))
            if joined.mark:
                yield joined


def _end_of_stretch(steps: Sequence[Step], index: int) -> int:
    """Return the index after the turn's last play, or after its first look or guess from `index` on."""
    while index < len(steps) and steps[index].kind == "play":
        index += 1
        if steps[index - 1].action.startswith(("peek", "guess")):
            break
    return index
