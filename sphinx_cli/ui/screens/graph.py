"""Graphs in colour."""

from collections.abc import Sequence

from rich.text import Text

from sphinx_cli.analysis.model import Decision, GameAnalysis, GraphPoint
from sphinx_cli.narration.analysis import graph_lines
from sphinx_cli.ui.screens import theme


def point_at(analysis: GameAnalysis, step: int) -> GraphPoint:
    """Return the graph's last point up to this step."""
    return next((point for point in reversed(analysis.graph) if point.step <= step), analysis.graph[0])


def graph_text(
    analysis: GameAnalysis, seat: int, width: int, rows: int, step: int, marked: Sequence[Decision]
) -> list[Text]:
    """Return `rows` rows: bars, which are faint after `step`, any marks, and the round numbers."""
    height = rows - 1 - bool(marked)
    lines = graph_lines(analysis, seat, width, height, marked=marked)
    share = (analysis.graph.index(point_at(analysis, step)) + 1) / len(analysis.graph)
    marks = (Text(row, theme.WARNING) for row in lines[height:-1])
    return [*bars_text(lines[:height], share), *marks, Text(lines[-1], theme.FAINT)]


def bars_text(bars: Sequence[str], share: float = 1) -> list[Text]:
    """Return the rows of a bar chart, of which the axis and all after the first `share` are faint."""
    start = bars[0].index("|") + 1
    end = start + round((max(map(len, bars)) - start) * share)
    return [
        Text.assemble(
            (row[:start].replace("|", "│"), theme.FAINT),
            (row[start:end], theme.GRAPH),
            (row[end:], theme.FAINT),
        )
        for row in bars
    ]
