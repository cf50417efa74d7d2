"""Analyses one game: each decision by what its seat knew, and each chance event."""

from sphinx_cli.analysis.evaluation import action_lines
from sphinx_cli.analysis.luck.events import course_of_game
from sphinx_cli.analysis.model import SAME_CHANCE, Decision, DecisionKind, GameAnalysis
from sphinx_cli.analysis.questions import Question, questions
from sphinx_cli.game.actions import Action, parse_action
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.view import View
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.replay import replay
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
        decisions=tuple(_decision(asked) for asked in questions(steps) if asked.answer.kind == "play"),
        chance_events=chance_events,
        graph=graph,
    )


def _decision(question: Question) -> Decision:
    view, answer = question.view, question.answer
    lines = action_lines(view)
    chance, best = lines[answer.action].chance, max(lines.values(), key=lambda line: line.chance)
    return Decision(
        step=question.step,
        seat=answer.seat,
        round=answer.round,
        question=question.number,
        kind=_kind(view, answer.action, best.actions[0]),
        action=answer.action,
        chance=chance,
        best=best,
        agrees=best.chance - chance < SAME_CHANCE,
    )


def _kind(view: View, played: Action, best: Action) -> DecisionKind:
    """Failing to enter is as much a decision about entering as entering too early is."""
    if view.phase in _KIND_OF_PHASE:
        return _KIND_OF_PHASE[view.phase]
    if "enter" in (parse_action(played).kind, parse_action(best).kind):
        return "enter"
    return "swap" if parse_action(played).kind == "swap" else "walk"
