"""An analysis in words. Chances are shown in percent, and so are losses and the luck of single events."""

from collections.abc import Sequence
from typing import Final

from sphinx_cli.analysis.model import MARK_SYMBOLS, Decision, GameAnalysis, GraphPoint, Line
from sphinx_cli.game.pieces import SLOTS
from sphinx_cli.game.view import View
from sphinx_cli.narration.events import YOU, listed, possessive, subject

JUDGE_CAUTION: Final = "The judge is master. It makes mistakes too, and it flatters bots that play like it."
# The two scales of a chance. A screen that shows both names each.
TABLE_SCALE: Final = "by all that any seat has seen"  # the graph, luck and the account
SEAT_SCALE: Final = "by what that seat knew"  # decisions, hints and rollouts
_BLOCKS: Final = " ▁▂▃▄▅▆▇█"
_ASCII_BLOCKS: Final = " .:#"
_AXIS_WIDTH: Final = len("100% |")
_WIDEST_COLUMN: Final = 4


def percent(chance: float) -> str:
    """Return a chance as text, such as `61.3%`."""
    return f"{chance:.1%}"


def change(points: float) -> str:
    """Return a gain or a loss of chance as text, such as `-7.2%`."""
    return f"{points:+z.1%}"


def line_text(line: Line) -> str:
    """Return a line's actions and its chance, such as `move:-3 take:red (61.3%)`."""
    return f"{' '.join(line.actions)} ({percent(line.chance)})"


def decision_text(decision: Decision) -> str:
    """Return one line with a decision's mark, its loss and the better way to play."""
    if decision.agrees:
        return f"best: {decision.action} ({percent(decision.chance)})"
    verdict = f"{decision.mark or 'close'}, {change(-decision.loss)}"
    return f"{verdict}: {decision.action}; better: {line_text(decision.best)}"


def account_lines(
    analysis: GameAnalysis, seat: int, names: Sequence[str], you: bool = False, detail: bool = False
) -> list[str]:
    """Return sentences that lead from a seat's first chance to its result, in percents that add up.

    With `you`, the seat is addressed as "you". With `detail`, its luck is told in its two parts.
    """
    account, name = analysis.account(seat), YOU if you else names[seat - 1]
    others = possessive(names[2 - seat]) if len(names) == 2 else "the others'"
    others = "yours" if others == possessive(YOU) else others
    start, luck, own, other, end = (
        round(100 * term)
        for term in (
            account.start,
            account.luck,
            account.own_choices,
            account.other_choices,
            analysis.points[seat - 1],
        )
    )
    terms = [
        f"Luck {_worth(luck)}",
        f"{possessive(name)} choices {_worth(own)}",
        f"{others} {_worth(other, 'gave')}",
    ]
    lines = [f"{subject(name)} went from {start}% to {end}%.", f"{listed(terms)}."]
    if remainder := end - start - luck - own - other:
        lines.append(f"The remaining {remainder:+}% is error in these estimates.")
    if detail and (gambles := luck - (dice := round(100 * analysis.luck(seat)))):
        lines.append(
            f"Of the luck, dice and looks {_worth(dice)}, and gambles on hidden colours {_worth(gambles)}."
        )
    return lines


def _worth(percents: int, verb_for_nothing: str = "cost") -> str:
    verb = verb_for_nothing if percents == 0 else "gave" if percents > 0 else "cost"
    return f"{verb} {abs(percents)}%"


def seat_names(view: View) -> list[str]:
    """Return names for the seats of a view whose players are not known."""
    return [f"seat {seat}" for seat in range(1, view.players + 1)]


def position_lines(view: View, names: Sequence[str]) -> list[str]:
    """Return what a seat knows of the position in which it is asked."""
    lines = []
    for seat, name in enumerate(names, 1):
        square, hand = view.at[seat - 1], " ".join(view.hands[seat - 1]) or "no cards"
        looks = " ".join(slot for slot, seen in zip(SLOTS, view.looked[seat - 1], strict=True) if seen)
        place = "out" if square is None else f"square {square}, holds {hand}, has seen {looks or 'no sphinx'}"
        lines.append(f"Seat {seat}{'' if name == f'seat {seat}' else f', {name}'}: {place}")
    known = ", ".join(f"{slot} is {colour}" for slot, colour in zip(SLOTS, view.known, strict=True) if colour)
    walk = "" if view.to is None else f" It is walking to square {view.to}."
    dice = " ".join(map(str, view.dice)) or "none"
    return [*lines, f"Seat {view.seat} knows: {known or 'no colour'}. Dice left: {dice}.{walk}"]


def graph_lines(
    analysis: GameAnalysis,
    seat: int,
    width: int,
    height: int,
    ascii: bool = False,
    marked: Sequence[Decision] = (),
) -> list[str]:
    """Return a bar chart of one seat's chance before each roll: `height` rows, then one of round numbers.

    No line is longer than `width`. If the game is too long for that, some of its turns are left out.
    If decisions are `marked`, a row under the bars has their symbols.
    """
    blocks = _ASCII_BLOCKS if ascii else _BLOCKS
    points = _graph_columns(analysis.graph, max(2, width - _AXIS_WIDTH))
    labels = {(height - 1) // 2: "50%", 0: "0%", height - 1: "100%"}
    lines = []
    for row in reversed(range(height)):
        fills = (min(max(point.chances[seat - 1] * height - row, 0), 1) for point in points)
        bars = "".join(blocks[round(fill * (len(blocks) - 1))] for fill in fills)
        lines.append(f"{labels.get(row, ''):>4} |{bars}".rstrip())
    if marked:
        lines.append(" " * _AXIS_WIDTH + _symbols(marked, points))
    return [*lines, "Round " + _round_numbers(points)]


def _symbols(marked: Sequence[Decision], points: Sequence[GraphPoint]) -> str:
    """Each stands where the bar of its turn begins. Where two overlap, that of the larger loss is on top."""
    row = [" "] * len(points)
    worst = {
        next((point for point in reversed(points) if point.step < decision.step), points[0]): decision
        for decision in sorted(marked, key=lambda decision: decision.loss)
    }
    for turn, decision in sorted(worst.items(), key=lambda item: item[1].loss):
        symbol = MARK_SYMBOLS[decision.mark or "doubtful"]
        column = min(points.index(turn), len(points) - len(symbol))
        row[column : column + len(symbol)] = symbol
    return "".join(row).rstrip()


def _graph_columns(graph: Sequence[GraphPoint], room: int) -> list[GraphPoint]:
    if len(graph) > room:
        return [graph[column * (len(graph) - 1) // (room - 1)] for column in range(room)]
    columns = min(room, len(graph) * _WIDEST_COLUMN)
    return [graph[column * len(graph) // columns] for column in range(columns)]


def _round_numbers(points: Sequence[GraphPoint]) -> str:
    text = ""
    for column, point in enumerate(points):
        starts_round = column == 0 or point.round != points[column - 1].round
        if starts_round and len(text) <= column <= len(points) - len(str(point.round)):
            text = f"{text:<{column}}{point.round} "
    return text.rstrip()
