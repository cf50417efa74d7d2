"""Analyses one game: each decision by what its seat knew, and each chance event."""

from collections.abc import Sequence

from sphinx_cli.analysis.account import Course
from sphinx_cli.analysis.evaluation import action_lines
from sphinx_cli.analysis.model import SAME_CHANCE, Decision, DecisionKind, GameAnalysis
from sphinx_cli.analysis.questions import Question, questions
from sphinx_cli.game.actions import Action, parse_action
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.view import View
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
    people = [seat for seat, name in enumerate(record["seats"], 1) if run.entrant(name).kind == "person"]
    given = _last_given_step(steps, run.opening.turns) if run.opening else 0
    decisions = tuple(
        judge_decision(question)
        for question in questions(steps)
        if question.step > given and question.answer.kind == "play"
        # A thinking time of 0 marks a choice that the program made for a person.
        if question.answer.think_us or question.answer.seat not in people
    )
    course = Course(steps, decisions, given)
    return GameAnalysis(
        game=record["game"],
        seats=tuple(record["seats"]),
        points=tuple(record["result"]["points"]),
        decisions=decisions,
        chance_events=course.chance_events,
        graph=course.graph,
        gambles=tuple(course.gambles),
        accounts=course.accounts(),
    )


def _last_given_step(steps: Sequence[Step], given_turns: int) -> int:
    """Return where the past ends that came with a code. Nobody spent time on its plays."""
    rolls = 1 if steps[0].state.legal else 0  # a typed position may stand after its roll
    for index, step in enumerate(steps[1:]):
        rolls += step.kind == "roll"
        if rolls > given_turns or step.think_us:
            return index
    return len(steps) - 1


def judge_decision(question: Question) -> Decision:
    """Return the judgement of a question that was answered with an action."""
    view, answer = question.view, question.answer
    lines = action_lines(view)
    chance, best = lines[answer.action].chance, max(lines.values(), key=lambda line: line.chance)
    return Decision(
        step=question.step,
        seat=answer.seat,
        round=answer.round,
        question=question.number,
        kind=kind_of(view, answer.action, best.actions[0]),
        action=answer.action,
        chance=chance,
        best=best,
        agrees=best.chance - chance < SAME_CHANCE,
    )


def kind_of(view: View, played: Action, best: Action) -> DecisionKind:
    """Return a decision's kind. Failing to enter is as much about entering as entering too early is."""
    if view.phase in _KIND_OF_PHASE:
        return _KIND_OF_PHASE[view.phase]
    if "enter" in (parse_action(played).kind, parse_action(best).kind):
        return "enter"
    return "swap" if parse_action(played).kind == "swap" else "walk"
