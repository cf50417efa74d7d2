"""Steps through a logged game on the full screen, a key at a time."""

from collections.abc import Iterable
from typing import Final

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical

from sphinx_cli.analysis.model import GameAnalysis
from sphinx_cli.narration.analysis import JUDGE_CAUTION
from sphinx_cli.play.pages import Page, board_page
from sphinx_cli.play.replay import LoggedGame, verdict_on
from sphinx_cli.ui.screens import panels, theme
from sphinx_cli.ui.screens.board_screen import ENTER_KEYS, BoardScreen, Lines
from sphinx_cli.ui.screens.graph import graph_text, graph_title, point_at

_KEYS: Final = {
    key: command
    for command, keys in {
        "next": ("right", "space", *ENTER_KEYS, "l", "n"),
        "previous": ("left", "backspace", "h", "p", "b"),
        "next turn": ("down", "pagedown", "j"),
        "previous turn": ("up", "pageup", "k"),
        "start": ("home", "g"),
        "end": ("end", "G"),
        "next mistake": ("m",),
        "previous mistake": ("M",),
        "better move": ("tab",),
        "everything": ("a", "0"),
        "details": ("i",),
        "help": ("?",),
        "quit": ("q", "Q", "escape"),
    }.items()
    for key in keys
}
_HELP: Final = (
    "  Right, Space, Enter, n   one step forward",
    "  Left, Backspace, p       one step back",
    "  Down, j / Up, k          to the next turn / the turn before",
    "  Home, g / End, G         to the start / the end",
    "  m / M                    to the next mistake / the one before",
    "  Tab                      at a mistake: the better move, or the one played",
    "  1 to 4                   as that seat saw it",
    "  a                        with everything shown",
    "  i                        this step's info or forfeit, in full",
    "  q                        quit",
    "",
    JUDGE_CAUTION,
    "",
)
_DETAIL_ROWS: Final = 4
_GRAPH_FROM_ROWS: Final = 24  # a lower screen has no room for the graph


class ReplayScreen(BoardScreen):
    """A logged game, with its analysis. With `can_go_back`, q returns to the screen before."""

    def __init__(self, game: LoggedGame, viewer: int | None, step: int, can_go_back: bool = False) -> None:
        super().__init__()
        self._game = game
        self._viewer = viewer
        self._index = step
        self._can_go_back = can_go_back
        self._shows_better = step in game.marked(viewer)
        self._message = ""

    def compose_panel(self) -> ComposeResult:
        """Yield the players, the graph, the log and the step."""
        for part in ("players", "graph"):
            with Vertical(id=f"{part}-box", classes="box"):
                yield Lines(part)
        yield Lines("news", "box fill")
        with Vertical(id="step-box", classes="box"):
            yield Lines("step")
        yield Lines("prompt")

    def press(self, event: events.Key) -> None:
        """Act on a key, and redraw."""
        game, index, last = self._game, self._index, len(self._game.steps) - 1
        key = (event.character or "").strip() if event.is_printable else ""
        key = key or event.key
        showed_better, self._shows_better, self._message = self._shows_better, False, ""
        match _KEYS.get(key):
            case "next":
                self._index = min(last, index + 1)
            case "previous":
                self._index = max(0, index - 1)
            case "next turn":
                self._index = min((start for start in game.turn_starts if start > index), default=last)
            case "previous turn":
                self._index = max((start for start in game.turn_starts if start < index), default=0)
            case "start":
                self._index = 0
            case "end":
                self._index = last
            case "next mistake":
                self._go_to_mistake((step for step in game.marked(self._viewer) if step > index), "later")
            case "previous mistake":
                earlier = (step for step in reversed(game.marked(self._viewer)) if step < index)
                self._go_to_mistake(earlier, "earlier")
            case "better move":
                self._shows_better = not showed_better
            case "everything":
                self._viewer = None
            case "details":
                self.open_page(
                    Page("Info", game.details(game.steps[index], self._viewer) or ["No info here."])
                )
            case "help":
                self.open_page(Page("Help", [*_HELP, *board_page(game.run.board).paragraphs]))
            case "quit" if self._can_go_back:
                self.app.pop_screen()
            case "quit":
                self.app.exit()
            case _ if key in map(str, range(1, len(game.names) + 1)):
                self._viewer = int(key)
        self.redraw()

    def redraw(self) -> None:
        """Show the step, or at a mistake the position before it with the better move."""
        game, viewer, index = self._game, self._viewer, self._index
        decision = game.marked(viewer).get(index)
        better = game.comparison(decision).better if decision and self._shows_better else None
        shown = index - 1 if better else index
        scene = game.scene(shown, viewer)
        leave = "q back" if self._can_go_back else "q quit"
        commands = {"m mistake": "m", "a all": "a", "? help": "?", leave: "q", "i info": "i"}
        self.show_board(scene, better.overlay() if better else panels.trail_of(scene), commands)
        seen_by = f"as seat {viewer} saw it" if viewer else "all shown"
        self.title_box(
            "players-box",
            Text(f"Game {game.record['game']}, round {max(1, game.steps[index].round)}, {seen_by}"),
        )
        # The chances rest on what all seats have seen, so a seat's own view has none.
        analysis = None if viewer else game.analysis
        chances = point_at(analysis, shown).chances if analysis else ()
        self.lines("players").show(panels.player_lines(scene, self.text_width, chances))
        self._show_graph(analysis)
        self.title_box("news", Text("Log"))
        self.lines("news").show(lambda width, height: panels.news_lines(scene, width, height, self.is_roomy))
        dice = theme.dice(scene.view.dice)
        self.title_box(
            "step-box", Text.assemble(f"Step {index} of {len(game.steps) - 1}", " " if dice else "", dice)
        )
        self.lines("step").show(self._step_lines())
        keys = ["←→ step", "↑↓ turn", f"1-{len(game.names)} a seat's view"]
        if decision:
            keys = [f"Tab shows the {'move played' if better else 'better move'}"]
        self.lines("prompt").show([Text(self._message, theme.MESSAGE) or theme.key_hints(keys)])

    def _go_to_mistake(self, steps: Iterable[int], where: str) -> None:
        if (step := next(iter(steps), None)) is None:
            self._message = f"No {where} mistake." if self._game.analysis else "This game has no analysis."
        else:
            self._index, self._shows_better = step, True

    def _show_graph(self, analysis: GameAnalysis | None) -> None:
        """Show the chance of the first person, or in a game between bots of seat 1."""
        self.query_one("#graph-box").display = bool(analysis) and self.panel_height >= _GRAPH_FROM_ROWS
        if analysis:
            seat, rows = min(self._game.people, default=1), 5 if self.is_roomy else 3
            self.title_box("graph-box", Text(graph_title(self._game.names[seat - 1])))
            self.lines("graph").show(graph_text(analysis, seat, self.text_width, rows, self._index))

    def _step_lines(self) -> list[Text]:
        game, viewer, index, width = self._game, self._viewer, self._index, self.text_width
        step = game.steps[index]
        lines = panels.paragraph_lines(
            [game.sentence(index, viewer) or "The game begins."], width, theme.STRONG
        )
        lines += panels.paragraph_lines([game.thinking(step, viewer), game.luck_at(index, viewer)], width)
        if decision := game.marked(viewer).get(index):
            lines += panels.paragraph_lines([verdict_on(decision)], width, theme.WARNING)
            lines += panels.paragraph_lines([game.comparison(decision).better_in_words], width)
        if index in (0, len(game.steps) - 1):
            lines += panels.paragraph_lines(game.totals(viewer), width)
        details = [
            line
            for detail in game.details(step, viewer)[: _DETAIL_ROWS + 1]
            for line in panels.wrapped(Text(detail[: width * (_DETAIL_ROWS + 1)]), width, indent=2)
        ]
        if len(details) > _DETAIL_ROWS:
            details[_DETAIL_ROWS - 1 :] = [Text("… i shows it all", theme.FAINT)]
        return lines + details
