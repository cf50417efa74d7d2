"""A mistake beside the better turn, as the replay and the review show it."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby

from attrs import evolve, frozen

from sphinx_cli.analysis.model import Decision
from sphinx_cli.game.view import view_of
from sphinx_cli.narration.route_words import gains_in_words, route_as_typed, with_details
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


def compare(decision: Decision, steps: Sequence[Step], names: Sequence[str]) -> Comparison:
    """Return the comparison for a decision of the game that has these steps."""
    view = view_of(steps[decision.step - 1].state, decision.seat)
    scene = Scene(view=view, names=names, viewer=decision.seat)
    stretch = steps[decision.step : _end_of_stretch(steps, decision.step)]
    played = route_of(view, (step.action for step in stretch))
    better = route_of(view, decision.best.actions)

    def in_words(title: str, route: Route, chance: float) -> str:
        gains = list(filter(None, [gains_in_words(route, scene)]))
        return with_details(f"{title}: {route_as_typed(route)} ({chance:.0%} to win)", gains) + "."

    return Comparison(
        played,
        better,
        in_words("Played", played, decision.chance),
        in_words("Better", better, decision.best.chance),
    )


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
