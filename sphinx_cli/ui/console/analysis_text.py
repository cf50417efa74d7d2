"""What `sphinx analyse` and `sphinx ask` print. All of it is plain text that suits 80 columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from textwrap import wrap

from sphinx_cli.analysis.model import (
    DECISION_KINDS,
    MARK_SYMBOLS,
    MARK_THRESHOLDS,
    SAME_CHANCE,
    ChanceEvent,
    Decision,
    GameAnalysis,
    Line,
    mark_of,
)
from sphinx_cli.analysis.questions import Question
from sphinx_cli.analysis.summary import BotSummary, LocatedDecision
from sphinx_cli.game.actions import Action
from sphinx_cli.narration.analysis import (
    JUDGE_CAUTION,
    change,
    decision_text,
    graph_lines,
    line_text,
    percent,
    position_lines,
)
from sphinx_cli.records.replay import Step
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console.output import table_lines

_WIDTH = 80
_GRAPH_ROWS = 7
_GRAPH_ROWS_OF_MANY_SEATS = 3


def game_lines(analysis: GameAnalysis, steps: Sequence[Step], ascii: bool) -> Iterator[str]:
    """Yield the graph of a game, then each turn with its luck and its decisions."""
    names = [printable(name) for name in analysis.seats]
    two_seats = len(names) == 2
    for seat, name in enumerate(names[:1] if two_seats else names, 1):
        yield f"Chance to win of {name} (seat {seat}), from all that any seat has seen:"
        rows = _GRAPH_ROWS if two_seats else _GRAPH_ROWS_OF_MANY_SEATS
        yield from graph_lines(analysis, seat, _WIDTH, rows, ascii)
        yield ""
    yield "Each question has its number, the answer, and the chance to win as that seat"
    yield "could know it; then the loss against the best answer. Luck is that seat's too."
    yield ""
    decisions = {decision.step: decision for decision in analysis.decisions}
    chance_events = {event.step: event for event in analysis.chance_events}
    for index, step in enumerate(steps):
        if index in decisions:
            yield _decision_row(decisions[index])
        if index in chance_events:
            yield _chance_row(chance_events[index], step, names)
        for event in step.events:
            if event[0] == "out":
                yield f"      {names[event[1] - 1]} forfeits: {event[2]}"
            elif event[0] == "gameover":
                yield "The game is a draw." if event[1] is None else f"{names[event[1] - 1]} wins."


def _decision_row(decision: Decision) -> str:
    row = f"{decision.question:>4}  {decision.action:<14} {percent(decision.chance):>6}"
    if decision.agrees:
        return row
    symbol = MARK_SYMBOLS[decision.mark] if decision.mark else ""
    better = f"  {decision.mark}; better: {line_text(decision.best)}" if decision.mark else ""
    return f"{row} {change(-decision.loss):>6} {symbol:<2}{better}".rstrip()


def _chance_row(event: ChanceEvent, step: Step, names: Sequence[str]) -> str:
    luck = f"luck {change(event.luck[event.seat - 1])}"
    if event.kind == "roll":
        dice = " ".join(map(str, step.state.dice))
        return f"Round {event.round}, {names[event.seat - 1]} rolls {dice}: {luck}"
    colours = " ".join(seen[3] for seen in step.events if seen[0] == "seen")
    return f"      sees {colours}: {luck}"


def summary_lines(bots: Sequence[BotSummary]) -> Iterator[str]:
    """Yield the tables of loss and luck by bot, and of loss by kind of decision."""
    yield from table_lines(
        ["Bot", "Games", "Score", "Luck", "Loss", "Agrees", *MARK_SYMBOLS.values()],
        [
            [
                printable(bot.name),
                f"{bot.games:,}",
                f"{bot.points / bot.games:.3f}",
                f"{bot.luck_per_game:+z.3f}",
                f"{bot.loss_per_game:.3f}"
                + ("" if bot.loss_margin is None else f" +/-{bot.loss_margin:.3f}"),
                "-" if bot.agreement is None else percent(bot.agreement),
                *(f"{bot.marks[mark]:,}" for mark in MARK_SYMBOLS),
            ]
            for bot in bots
        ],
    )
    marks = ", ".join(f"{MARK_SYMBOLS[mark]} {mark} {least:.0%}" for mark, least in MARK_THRESHOLDS.items())
    yield from wrap(
        "Score, luck and loss are in points per game, where a win is 1. Agrees: how often it chooses as "
        f"master does. Marks start at these losses: {marks}.",
        _WIDTH,
    )
    yield ""
    yield from table_lines(
        ["Loss by kind", *DECISION_KINDS],
        [
            [printable(bot.name), *(f"{kind.loss_per_game:.3f}" for kind in bot.by_kind.values())]
            for bot in bots
        ],
    )
    yield JUDGE_CAUTION


def copy_lines(names: Sequence[str]) -> Iterator[str]:
    """Yield a note about the bots that nearly always choose as `master` does, if there are any."""
    if names:
        yield ""
        yield from wrap(f"These nearly always choose as master does: {printable(', '.join(names))}.", _WIDTH)


def worst_lines(bot: BotSummary, locate: Callable[[LocatedDecision], Mapping[str, object]]) -> Iterator[str]:
    """Yield a bot's worst decisions. `locate` gives the `game`, and the commands `show` and `ask`."""
    if bot.worst:
        yield ""
        yield f"The worst of {printable(bot.name)}'s {plural(bot.decisions, 'decision')}:"
    for found in bot.worst:
        place, decision = locate(found), found.decision
        yield f"  Game {place['game']}, round {decision.round}, {decision.kind}: {decision_text(decision)}"
        yield f"    {printable(str(place['show']))}"
        yield f"    {printable(str(place['ask']))}"


def question_lines(
    question: Question, names: Sequence[str], lines: Mapping[Action, Line], notes: Mapping[Action, str]
) -> Iterator[str]:
    """Yield a position and the value of each answer, the best first. `notes` stand beside their actions."""
    answer = question.answer
    yield f"Question {question.number}, to {printable(names[answer.seat - 1])} in round {answer.round}:"
    yield from (f"  {printable(line)}" for line in position_lines(question.view, names))
    yield ""
    best = max(line.chance for line in lines.values())
    rows = []
    for action, line in sorted(lines.items(), key=lambda item: -item[1].chance):
        mark = mark_of(best - line.chance)
        then = " ".join(line.actions[1:]) + (f"  <- {notes[action]}" if action in notes else "")
        loss = change(line.chance - best) if best - line.chance >= SAME_CHANCE else ""
        rows.append([action, percent(line.chance), loss, MARK_SYMBOLS[mark] if mark else "", then.strip()])
    yield from table_lines(["Answer", "Chance", "Loss", "", "Then"], rows, left=(0, 3, 4))
