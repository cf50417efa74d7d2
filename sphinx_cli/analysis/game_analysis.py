"""Analyses one game: each decision by what its seat knew, and each chance event."""

from collections.abc import Iterator, Sequence

from sphinx_cli.analysis.evaluation import judge
from sphinx_cli.analysis.luck import course_of_game
from sphinx_cli.analysis.model import Decision, DecisionKind, GameAnalysis
from sphinx_cli.game.actions import Action, parse_action
from sphinx_cli.game.events import Event
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.view import View, view_of
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.replay import Step, replay
from sphinx_cli.records.run import Run

_KIND_OF_PHASE: dict[Phase, DecisionKind] = {
    Phase.STEAL: "steal",
    Phase.TAKE: "card",
    Phase.PEEK: "look",
    Phase.GUESS: "guess",
}


def analyse_game(run: Run, record: GameRecord) -> GameAnalysis:
    """Return the analysis of a logged game. Raises Damaged if its turns break the rules."""
    steps = list(replay(run, record))
    chance_events, graph = course_of_game(steps)
    return GameAnalysis(
        game=record["game"],
        seats=tuple(record["seats"]),
        points=tuple(record["result"]["points"]),
        decisions=tuple(_decisions(steps)),
        chance_events=chance_events,
        graph=graph,
    )


def question_steps(steps: Sequence[Step]) -> list[int]:
    """Return the steps that answer the questions 1, 2, and so on. A forfeit may be such an answer."""
    return [index for index, step in enumerate(steps) if step.think_us is not None]


def events_before(steps: Sequence[Step], index: int) -> list[Event]:
    """Return all that happened before the step `index`, secrets included."""
    return [event for step in steps[:index] for event in step.events]


def _decisions(steps: Sequence[Step]) -> Iterator[Decision]:
    for question, index in enumerate(question_steps(steps), 1):
        step = steps[index]
        if step.kind == "play":
            view = view_of(steps[index - 1].state, step.seat, events_before(steps, index))
            verdict = judge(view, step.action)
            yield Decision(
                step=index,
                seat=step.seat,
                round=step.round,
                question=question,
                kind=_kind(view, step.action, verdict.best.actions[0]),
                action=step.action,
                chance=verdict.chance,
                best=verdict.best,
                agrees=verdict.agrees,
            )


def _kind(view: View, played: Action, best: Action) -> DecisionKind:
    """Failing to enter is as much a decision about entering as entering too early is."""
    if view.phase in _KIND_OF_PHASE:
        return _KIND_OF_PHASE[view.phase]
    if "enter" in (parse_action(played).kind, parse_action(best).kind):
        return "enter"
    return "swap" if parse_action(played).kind == "swap" else "walk"
