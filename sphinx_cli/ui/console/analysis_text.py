"""What `sphinx analyse` and `sphinx ask` print. All of it is plain text that suits 80 columns."""

from collections.abc import Iterator, Mapping, Sequence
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
from sphinx_cli.analysis.rollouts import RolledOut, runner_up
from sphinx_cli.analysis.summary import BotSummary
from sphinx_cli.analysis.worst import Check, ListedDecision
from sphinx_cli.game.actions import Action
from sphinx_cli.game.view import View
from sphinx_cli.narration.analysis import (
    JUDGE_CAUTION,
    SEAT_SCALE,
    TABLE_SCALE,
    account_lines,
    change,
    decision_text,
    graph_lines,
    line_text,
    percent,
    position_lines,
)
from sphinx_cli.narration.events import does, possessive, subject
from sphinx_cli.narration.reasons import why
from sphinx_cli.records.replay import Step
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console.output import table_lines

_WIDTH = 80
_LEAST_GAMBLE_SHOWN = 0.02
_GRAPH_ROWS = 7
_GRAPH_ROWS_OF_MANY_SEATS = 3


def game_lines(analysis: GameAnalysis, steps: Sequence[Step], ascii: bool) -> Iterator[str]:
    """Yield the graph of a game, then each turn with its luck and its decisions."""
    names = [printable(name) for name in analysis.seats]
    two_seats = len(names) == 2
    for seat, name in enumerate(names[:1] if two_seats else names, 1):
        yield f"{subject(possessive(name))} chance (seat {seat}), {TABLE_SCALE}:"
        rows = _GRAPH_ROWS if two_seats else _GRAPH_ROWS_OF_MANY_SEATS
        yield from graph_lines(analysis, seat, _WIDTH, rows, ascii)
        yield ""
    yield from _wrapped(
        f"Each question has its number, the answer, its chance {SEAT_SCALE}, and its loss against the "
        "best answer. Luck is that of the seat to act, on the graph's scale."
    )
    yield ""
    decisions = {decision.step: decision for decision in analysis.decisions}
    chance_events = {event.step: event for event in analysis.chance_events}
    gambles = {gamble.step: gamble.luck[gamble.seat - 1] for gamble in analysis.gambles}
    for index, step in enumerate(steps):
        if index in decisions:
            yield _decision_row(decisions[index])
        if index in chance_events:
            yield _chance_row(chance_events[index], step, names)
        if abs(gambles.get(index, 0)) >= _LEAST_GAMBLE_SHOWN:
            yield f"      gamble on hidden colours: luck {change(gambles[index])}"
        for event in step.events:
            if event[0] == "out":
                yield f"      {does(names[event[1] - 1], 'forfeits')}: {event[2]}"
            elif event[0] == "gameover" and event[1] is None:
                yield "The game is a draw."
            elif event[0] == "gameover" and event[1]:
                yield f"{subject(does(names[event[1] - 1], 'wins'))}."
    for seat in range(1, len(names) + 1):
        yield ""
        yield from _wrapped(" ".join(account_lines(analysis, seat, names, detail=True)))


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
        return f"Round {event.round}, {does(names[event.seat - 1], 'rolls')} {dice}: {luck}"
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
        "Score, luck and loss are in points per game, where a win is 1. Luck is that of dice and looks. "
        f"Agrees: how often it chooses as master does. Marks start at these losses: {marks}.",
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


def worst_lines(bot: BotSummary, worst: Sequence[ListedDecision]) -> Iterator[str]:
    """Yield a bot's worst decisions, each with its reason, its code and the commands that go further."""
    if worst:
        yield ""
        yield f"The worst of {possessive(printable(bot.name))} {plural(bot.decisions, 'decision')}:"
    for listed in worst:
        decision, names = listed.decision, [printable(name) for name in listed.names]
        yield (
            f"  Game {listed.game}, question {decision.question}, round {decision.round}, {decision.kind}: "
            f"{decision_text(decision)}"
        )
        yield from _wrapped(why(listed.view, decision.best.actions, [decision.action], names), "    ")
        if listed.check:
            yield from _wrapped(_check_text(listed.check), "    ")
        yield f"    Code: {listed.view.code()}"
        yield f"    {printable(listed.show)}"
        yield f"    {printable(listed.ask)}"


def _check_text(check: Check) -> str:
    played, best = check.played, check.best
    if check.is_confirmed:
        verdict = "confirms it"
    else:
        verdict = "contradicts it" if best.is_clearly_behind else "leaves it open"
    gap = _with_margin(change(played.value - best.value), max(played.behind_margin, best.behind_margin))
    return f"The rollout {verdict}: {percent(played.value)} against {percent(best.value)}, so {gap}."


def question_lines(
    heading: str,
    view: View,
    names: Sequence[str],
    lines: Mapping[Action, Line],
    notes: Mapping[Action, str],
    rolled: Mapping[Action, RolledOut] | None = None,
) -> Iterator[str]:
    """Yield a position and the value of each answer, the best first. `notes` stand beside their actions."""
    names, rolled = [printable(name) for name in names], rolled or {}
    last_round = " (the last)" if view.round == view.rounds else ""
    yield f"{heading}, to {names[view.seat - 1]} in round {view.round}{last_round}:"
    yield from (f"  {line}" for line in position_lines(view, names))
    yield f"  Code: {view.code()}"
    yield ""
    ranked = sorted(lines, key=lambda action: -lines[action].chance)
    best = lines[ranked[0]]
    rows = []
    for action in ranked:
        line = lines[action]
        loss, mark = best.chance - line.chance, mark_of(best.chance - line.chance)
        rows.append(
            [
                action,
                percent(line.chance),
                change(-loss) if loss >= SAME_CHANCE else "",
                MARK_SYMBOLS[mark] if mark else "",
                *([_rolled_text(rolled.get(action))] if rolled else []),
                (" ".join(line.actions[1:]) + (f"  <- {notes[action]}" if action in notes else "")).strip(),
            ]
        )
    headings = ["Answer", "Chance", "Loss", "", *(["Rollout"] if rolled else []), "Then"]
    yield from table_lines(headings, rows, left=(0, 3, len(headings) - 1))
    worse = [action for action in ranked if mark_of(best.chance - lines[action].chance)]
    for action in [action for action in worse if action in notes] or ([] if notes else worse[:1]):
        yield ""
        yield from _wrapped(f"Why {ranked[0]} beats {action}: {why(view, best.actions, [action], names)}")


def _rolled_text(rolled: RolledOut | None) -> str:
    return _with_margin(percent(rolled.value), rolled.margin) if rolled else ""


def rollout_lines(
    rolled: Mapping[Action, RolledOut], lines: Mapping[Action, Line], games: int, seed: str
) -> Iterator[str]:
    """Yield whether the lead of the answer that scored best is beyond its margin, and if the judge erred."""
    best, second = next(iter(rolled)), runner_up(rolled)
    if second is None:
        verdict = "These answers come to the same."
    else:
        gap = rolled[second]
        verdict = f"{best} leads {second} by {_with_margin(percent(gap.behind), gap.behind_margin)}: " + (
            "that is beyond the margin."
            if gap.is_clearly_behind
            else "that is within the margin. Four times the games would halve it."
        )
    if rolled[favourite := max(lines, key=lambda action: lines[action].chance)].is_clearly_behind:
        verdict += f" This contradicts the judge, which prefers {favourite}."
    yield ""
    yield from _wrapped(f"{rollout_settings(games, seed)} {verdict}")


def rollout_settings(games: int, seed: str) -> str:
    """Return the sentence that tells how to repeat a rollout."""
    return f"Rollout of {plural(games, 'game')} an answer, with --seed {printable(seed)} and 95% margins."


def _with_margin(figure: str, margin: float) -> str:
    return f"{figure} +/-{100 * margin:.1f}"


def _wrapped(text: str, indent: str = "") -> list[str]:
    return wrap(text, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)
