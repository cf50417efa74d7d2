"""The graph of a player's chance to win, in colour."""

from rich.text import Text

from sphinx_cli.analysis.model import GameAnalysis, GraphPoint
from sphinx_cli.narration.analysis import graph_lines
from sphinx_cli.narration.events import YOU
from sphinx_cli.ui.screens import theme


def graph_title(name: str) -> str:
    """Return the title for the graph of this player."""
    return "Your chance to win" if name == YOU else f"{name}'s chance to win"


def point_at(analysis: GameAnalysis, step: int) -> GraphPoint:
    """Return the graph's last point up to this step."""
    return next((point for point in reversed(analysis.graph) if point.step <= step), analysis.graph[0])


def graph_text(analysis: GameAnalysis, seat: int, width: int, rows: int, step: int) -> list[Text]:
    """Return `rows` rows of bars and one of round numbers. The bars after `step` are faint."""
    *bars, rounds = graph_lines(analysis, seat, width, rows)
    start = bars[0].index("|") + 1
    share = (analysis.graph.index(point_at(analysis, step)) + 1) / len(analysis.graph)
    end = start + round((max(map(len, bars)) - start) * share)
    bars = [row.replace("|", "│") for row in bars]
    return [
        *(
            Text.assemble((row[:start], theme.FAINT), (row[start:end], theme.GRAPH), (row[end:], theme.FAINT))
            for row in bars
        ),
        Text(rounds, theme.FAINT),
    ]
