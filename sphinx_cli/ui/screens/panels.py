"""The texts beside and under the board: the sphinxes, the players, the dice, the log and graphs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Final

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from sphinx_cli.analysis.model import Decision, GameAnalysis, GraphPoint
from sphinx_cli.game.events import Event
from sphinx_cli.game.pieces import EDGES, GUARDS, SLOTS, Dice
from sphinx_cli.narration.analysis import graph_lines
from sphinx_cli.narration.events import Passage
from sphinx_cli.narration.scene import Overlay, Scene, path_between
from sphinx_cli.ui.screens import theme

_NAME_CELLS: Final = 12
_SPHINX_CELLS: Final = 32
_WIDE: Final = 60  # from this width on, there is room for more words
_ROWS_PER_FULL_TURN: Final = 6  # a log with fewer per player tells each turn in brief
_MORE_NEWS: Final = Text("… type log for all that happened", theme.FAINT)
_DEEDS: Final = {"peek": "saw {}", "swap": "swapped {}↔{}", "guess": "laid {} {} {}", "pass": "passed"}
# `Text.wrap` wants a console, but only to measure with.
_MEASURER: Final = Console(color_system=None)


def sphinx_lines(scene: Scene, overlay: Overlay, width: int) -> list[Text]:
    """Return the six sphinxes in three rows, each with its colour if known and the opponents who saw it."""
    is_wide = width >= _WIDE

    def cell(slot: str) -> Text:
        colour, seats = scene.known[SLOTS.index(slot)], scene.seen_by(slot)
        seen = "".join(theme.PAWNS[seat - 1] for seat in seats)
        text = Text.assemble((slot, theme.SELECTED if slot in overlay.slots else theme.GOLD), " ")
        text.append(theme.prose(f"{colour or '?':<7}"))
        if is_wide:
            text = Text.assemble(("guard " if slot in GUARDS else "edge ", theme.FAINT), text)
        if seats:
            text.append("seen by " if is_wide else "seen " * (len(seats) < 4), theme.FAINT).append(seen)
        text.truncate(min(width // 2, _SPHINX_CELLS), pad=True)
        return text

    return [Text.assemble(cell(guard), " ", cell(edge)) for guard, edge in zip(GUARDS, EDGES, strict=True)]


def legend(overlay: Overlay, is_whole: bool) -> Text:
    """Return what the board's signs mean, or that only a part of it is drawn."""
    if not is_whole:
        return Text("Only a part of the board fits.", theme.FAINT)
    doors = (theme.DOOR_UP_DOWN + theme.DOOR_SIDEWAYS, theme.DOOR)
    parts: list[Text | str | tuple[str, str]] = [
        Text.assemble("[", ("R", theme.CARD["red"]), "]"),
        " card ",
        (theme.MUMMY, theme.GOLD),
        " look ",
        doors,
        " door ",
    ]
    if overlay.reachable:
        parts += [(theme.REACHABLE_SIGN, theme.REACHABLE), " in reach"]
    else:
        parts += [(theme.TREASURE, theme.GOLD), " treasure"]
    return Text.assemble(*((part, theme.FAINT) if isinstance(part, str) else part for part in parts))


def player_lines(scene: Scene, width: int, chances: Sequence[float] = ()) -> list[Text]:
    """Return a line for each player, with their pawn, square and cards, and any given chance to win."""
    width -= len(" 100%") * bool(chances)
    in_words = width >= _WIDE
    name_cells = min(max(map(cell_len, scene.names)), max(_NAME_CELLS, width - (48 if in_words else 29)))
    lines = []
    for seat, (square, hand) in enumerate(zip(scene.view.at, scene.view.hands, strict=True), 1):
        name = Text(scene.names[seat - 1], theme.STRONG if seat == scene.view.turn else "")
        name.truncate(name_cells, overflow="ellipsis", pad=True)
        if not hand:
            cards = Text("out" if square is None else "no cards", theme.FAINT)
        else:
            cards = theme.prose(" ".join(hand)) if in_words else Text().join(map(theme.card, hand))
        pawn = (f" {theme.PAWNS[seat - 1]} ", theme.pawn_style(seat, scene.viewer))
        line = Text.assemble(pawn, " ", name, " " if square is None else f" on {square:<3}", cards)
        line.truncate(width, overflow="ellipsis", pad=True)
        lines.append(line.append(f"{chances[seat - 1]:>5.0%}", theme.STRONG) if chances else line)
    return lines


def large_dice(dice: Dice) -> list[Text]:
    """Return the dice side by side, in three rows."""
    return [Text("  ").join(row) for row in zip(*map(theme.large_die, dice), strict=True)]


def news_lines(scene: Scene, width: int, height: int, may_be_long: bool) -> list[Text]:
    """Return the last turns, as many as fit. Those that the viewer has read are faint."""
    in_full = may_be_long and height >= _ROWS_PER_FULL_TURN * (len(scene.names) - 1)
    first_unread = len(scene.news) - scene.unread
    lines: list[Text] = []
    for index in reversed(range(len(scene.news))):
        passage = scene.news[index]
        told = _in_full(passage, width) if in_full else _in_brief(scene, passage, width)
        if index < first_unread:
            told = [Text(line.plain, theme.FAINT) for line in told]
        if len(told) + len(lines) > height:
            if index < first_unread or (passage.seat == scene.viewer and lines):
                return lines
            # The latest turn is cut at its end, so that its player's name stays.
            return [_MORE_NEWS, *lines][-height:] if lines else told[:height]
        lines[:0] = told
    return lines


def rows_of_unread(scene: Scene, width: int) -> int:
    """Return how many rows the opponents' turns need, in brief, that the viewer has not read."""
    unread = scene.news[len(scene.news) - scene.unread :]
    return sum(len(_in_brief(scene, passage, width)) for passage in unread if passage.seat != scene.viewer)


def trail_of(scene: Scene) -> Overlay:
    """Return the way that the pawn went in the scene's last turn, as far as its walks are finished."""
    if not scene.news:
        return Overlay()
    first, at = scene.news[-1].first_event, defaultdict[int, int](int)
    path: dict[int, int] = {}
    stops: dict[int, int] = {}
    doors: set[int] = set()
    for index, event in enumerate(scene.view.events):
        match event:
            case ("stop", seat, square):
                if index >= first:
                    path |= path_between(at[seat], square)
                    stops[square] = square - at[seat]
                at[seat] = square
            case ("door", seat, origin, to):
                doors |= {origin, to} if index >= first else set()
                at[seat] = to
            case ("wrong", seat):
                at[seat] = 0
    return Overlay(seat=scene.news[-1].seat or 1, path=path, stops=stops, doors=frozenset(doors))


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


def wrapped(text: Text, width: int, indent: int = 0) -> list[Text]:
    """Return lines of at most `width` cells, all but the first indented."""
    if not text or text.cell_len <= width:
        return [text] if text else []
    first = len(text.wrap(_MEASURER, width)[0].plain.rstrip()) or 1
    rest = text.plain[first:]
    head, _, tail = text.divide([first, first + len(rest) - len(rest.lstrip())])
    lines = [
        Text.assemble(" " * indent, line) for line in tail.wrap(_MEASURER, max(1, width - indent)) if line
    ]
    for line in lines:
        line.rstrip()
    return [head, *lines]


def paragraph_lines(paragraphs: Iterable[str], width: int, style: str = "") -> list[Text]:
    """Return paragraphs as wrapped lines, with each colour's name in that colour."""
    return [line for paragraph in paragraphs for line in wrapped(theme.prose(paragraph, style), width)]


def _pawn_of(passage: Passage) -> str:
    return f"{theme.PAWNS[passage.seat - 1]} " if passage.seat else ""


def _in_full(passage: Passage, width: int) -> list[Text]:
    lines = wrapped(Text(_pawn_of(passage) + passage.heading, theme.STRONG), width, indent=2)
    return lines + [
        part for line in passage.lines for part in wrapped(theme.prose(f"  {line}"), width, indent=4)
    ]


def _in_brief(scene: Scene, passage: Passage, width: int) -> list[Text]:
    """Return a turn by what came of it, such as `greedy [6][4][2]: +[R], saw g1, to 10`."""
    events = scene.view.events[passage.first_event : passage.last_event + 1]
    if events[0][0] != "roll" or not passage.seat:
        return _in_full(passage, width)
    if len(events) == 1:
        return [] if scene.view.legal else _in_full(passage, width)  # the dice are shown with the choices
    name = Text(scene.names[passage.seat - 1], theme.STRONG)
    name.truncate(_NAME_CELLS, overflow="ellipsis")
    phrases = Text(", ").join(_outcomes(events, scene))
    dice = "".join(f"[{die}]" for die in events[0][2:])
    return wrapped(Text.assemble(_pawn_of(passage), name, f" {dice}: ", phrases), width, indent=2)


def _outcomes(events: Sequence[Event], scene: Scene) -> list[Text]:
    """Return a turn's effects in the order in which they came. Of the places, only the last is told."""
    mover, names = events[0][1], scene.names
    told: list[tuple[str, Text]] = []  # each with its topic

    def tell(topic: str, words: str) -> None:
        told[:] = [item for item in told if not item[0] == topic == "place"]
        told.append((topic, theme.prose(words)))

    def change(colour: str, sign: str) -> None:
        earlier = [told.pop()[1]] if told and told[-1][0] == "cards" else []
        told.append(("cards", Text(" ").join([*earlier, theme.card(colour, sign)])))

    for event in events:
        match event:
            case ("stop", _, square):
                tell("place", "to the gate" if square == scene.view.board.gate else f"to {square}")
            case ("door", seat, _, to) if seat == mover:
                tell("place", f"door to {to}")
            case ("door", seat, _, to):
                tell("carry", f"sent {names[seat - 1]} to {to}")
            case ("stole", _, victim, colour):
                tell("steal", f"stole {colour} from {names[victim - 1]}")
            case ("return", _, colour):
                change(colour, "-")
            case ("seen", _, _, colour) if told[-1][0] == "peek":
                told[-1][1].append(theme.prose(f" {colour}"))
            case ("wrong", _):
                tell("place", "guessed wrong, back to the start")
            case ("play", _, action):
                kind, *words = action.split(":")
                if kind in ("move", "enter"):
                    told[:] = [item for item in told if item[0] != "place"]
                elif kind == "take":
                    change(words[0], "+")
                elif kind in _DEEDS:
                    tell(kind, _DEEDS[kind].format(*words))
    return [text for _, text in told] or [Text("walking")]
