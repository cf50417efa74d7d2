"""Steps through a logged game on the full screen, a key at a time."""

from typing import ClassVar, Final

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from sphinx_cli.analysis.model import GameAnalysis
from sphinx_cli.game.pieces import PLAYER_COUNTS
from sphinx_cli.narration.analysis import JUDGE_CAUTION
from sphinx_cli.play.pages import Page, board_page, code_page
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.ui.screens import panels, theme
from sphinx_cli.ui.screens.base import ENTER, Keys, key, keys_in_words
from sphinx_cli.ui.screens.board_screen import BoardScreen, Lines

_SCALES: Final = (
    "The graph, and the chance beside each player, use what all seats have seen. A mistake is judged by what "
    "its own seat knew, so only its loss is given."
)
_DETAIL_ROWS: Final = 4
_GRAPH_FROM_ROWS: Final = 23  # a lower screen has no room for the graph


class ReplayScreen(BoardScreen):
    """A logged game, with its analysis. With `can_go_back`, q returns to the screen before."""

    BINDINGS: ClassVar[Keys] = [
        key(f"right,space,{ENTER},l,n", "step(1)", "step", "←→", "one step back or forward; so do p and n"),
        key("left,backspace,h,p,b", "step(-1)"),
        key("down,pagedown,j", "turn(1)", "", "↑↓", "the turn before, or the next; so do k and j"),
        key("up,pageup,k", "turn(-1)"),
        key("home,g", "step(-999999)", shown_as="Home, g", help="the start"),
        key("end,G", "step(999999)", shown_as="End, G", help="the end"),
        key("m", "mistake(1)", "mistake", help="the next mistake"),
        key("M", "mistake(-1)", help="the mistake before"),
        key("tab", "show_better(True)", "better", "Tab", "at a mistake: the better move, or the one played"),
        key("tab", "show_better(False)", "played", "Tab"),
        key("1", "view_as(1)", "seat", "1-4", "as that seat saw it"),
        *(key(str(seat), f"view_as({seat})") for seat in range(2, PLAYER_COUNTS[-1] + 1)),
        key("a,0", "view_as(None)", "all", "a", "with everything shown"),
        key("c", "code", "code", help="this question's code"),
        key("i", "info", help="this step's info or forfeit, in full"),
        key("question_mark", "help", "help", "?"),
        key("q,Q,escape", "leave", "leave", "q", "leave the replay"),
    ]

    def __init__(self, game: LoggedGame, viewer: int | None, step: int, can_go_back: bool = False) -> None:
        super().__init__()
        self._game = game
        self._viewer = viewer
        self._index = step
        self._can_go_back = can_go_back
        self._shows_better = step in game.marked(viewer)
        self._graph_seat = min(game.people, default=1)
        self._message = ""

    def compose_panel(self) -> ComposeResult:
        """Yield the players, the graph, the log and the step."""
        for part in ("players", "graph"):
            with Vertical(id=f"{part}-box", classes="box"):
                yield Lines(part)
        yield Lines("news", "box fill")
        with Vertical(id="step-box", classes="box"):
            yield Lines("step")

    def takes_enter(self, when: float, last_enter: float, is_bare: bool) -> bool:
        """Enter only steps on, so it may be held down."""
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Say which keys apply now."""
        match action, parameters:
            case "show_better", (is_shown,):
                return self._index in self._game.marked(self._viewer) and is_shown != self._shows_better
            case "view_as", (seat,):
                return seat != self._viewer and seat in (None, *range(1, len(self._game.names) + 1))
            case "code", _:
                return bool(self._game.code_at(self._index, self._viewer))
        return True

    def action_step(self, steps: int) -> None:
        """Go forward or back, as far as the game goes."""
        self._show(max(0, min(len(self._game.steps) - 1, self._index + steps)))

    def action_turn(self, direction: int) -> None:
        """Go to the start of the next turn, or of the one before."""
        stops = [0, *self._game.turn_starts, len(self._game.steps) - 1][::direction]
        self._show(next((stop for stop in stops if (stop - self._index) * direction > 0), self._index))

    def action_mistake(self, direction: int) -> None:
        """Go to the next mistake or the one before, and show the better move."""
        steps = list(self._game.marked(self._viewer))[::direction]
        if step := next((step for step in steps if (step - self._index) * direction > 0), None):
            self._show(step, shows_better=True)
        else:
            none = f"No {'later' if direction > 0 else 'earlier'} mistake."
            self._show(self._index, message=none if self._game.analysis else "This game has no analysis.")

    def action_show_better(self, is_shown: bool) -> None:
        """Show the better move, or the one that was played."""
        self._show(self._index, is_shown)

    def action_view_as(self, seat: int | None) -> None:
        """Show only what a seat saw, or with None everything."""
        self._viewer = seat
        self._show(self._index)

    def action_code(self) -> None:
        """Show the question's code."""
        self.open_page(code_page(self._game.code_at(self._index, self._viewer), self._game.run))

    def action_info(self) -> None:
        """Show all of the step's details."""
        details = self._game.details(self._game.steps[self._index], self._viewer)
        self.open_page(Page("Info", details or ["No info here."]))

    def action_help(self) -> None:
        """Show the keys."""
        board = board_page(self._game.run.board).paragraphs
        self.open_page(Page("Help", [*keys_in_words(self.BINDINGS), "", _SCALES, JUDGE_CAUTION, "", *board]))

    def action_leave(self) -> None:
        """Return to the screen before, or end."""
        if self._can_go_back:
            self.app.pop_screen()
        else:
            self.leave(None)

    def _show(self, index: int, shows_better: bool = False, message: str = "") -> None:
        self._index, self._shows_better, self._message = index, shows_better, message
        self.redraw()

    def draw(self) -> None:
        """Show the step, or at a mistake the position before it with the better move."""
        game, viewer, index = self._game, self._viewer, self._index
        decision = game.marked(viewer).get(index)
        better = game.comparison(decision).better if decision and self._shows_better else None
        shown = index - 1 if better else index
        scene = game.scene(shown, viewer)
        self.show_board(scene, better.overlay() if better else panels.trail_of(scene))
        seen_by = f"as seat {viewer} saw it" if viewer else "all shown"
        self.title_box(
            "players-box",
            Text(f"Game {game.record['game']}, round {max(1, game.steps[index].round)}, {seen_by}"),
        )
        # The chances rest on what all seats have seen, so a seat's own view has none.
        analysis = None if viewer else game.analysis
        chances = panels.point_at(analysis, shown).chances if analysis else ()
        self.lines("players").show(panels.player_lines(scene, self.text_width, chances))
        self._show_graph(analysis)
        self.title_box("news", Text("Log"))
        self.lines("news").show(lambda width, height: panels.news_lines(scene, width, height, self.is_roomy))
        dice = theme.dice(scene.view.dice)
        self.title_box("step-box", Text.assemble(self._place(), " " if dice else "", dice))
        self.lines("step").show(self._step_lines())

    def _place(self) -> str:
        """Return where the game stands, by the numbers that `analyse` and `ask` give its questions."""
        numbers, index = self._game.question_numbers, self._index
        if index in numbers:
            return f"Question {numbers[index]} of {len(numbers)}"
        following = next((number for step, number in numbers.items() if step > index), None)
        return f"Before question {following}" if following else "After the last question"

    def _show_graph(self, analysis: GameAnalysis | None) -> None:
        self.query_one("#graph-box").display = bool(analysis) and self.panel_height >= _GRAPH_FROM_ROWS
        if analysis:
            seat, rows = self._graph_seat, 7 if self.is_roomy else 5
            marked = list(self._game.marked(seat).values())
            self.title_box("graph-box", Text(self._game.graph_title(seat)))
            self.lines("graph").show(
                panels.graph_text(analysis, seat, self.text_width, rows, self._index, marked)
            )

    def _step_lines(self) -> list[Text]:
        game, viewer, index, width = self._game, self._viewer, self._index, self.text_width
        step = game.steps[index]
        lines = panels.paragraph_lines(
            [game.sentence(index, viewer) or "The game begins."], width, theme.STRONG
        )
        lines += panels.paragraph_lines([game.thinking(step, viewer), game.luck_at(index, viewer)], width)
        if decision := game.marked(viewer).get(index):
            lines += panels.paragraph_lines([game.verdict_on(decision)], width, theme.WARNING)
            comparison = game.comparison(decision)
            lines += panels.paragraph_lines([comparison.better_in_words, comparison.reason], width)
        if index == 0:
            lines += panels.paragraph_lines([*game.notes, *game.help_in_words()], width)
        if index in (0, len(game.steps) - 1):
            lines += panels.paragraph_lines(game.accounts(viewer or self._graph_seat), width)
        details = [
            line
            for detail in game.details(step, viewer)[: _DETAIL_ROWS + 1]
            for line in panels.wrapped(Text(detail[: width * (_DETAIL_ROWS + 1)]), width, indent=2)
        ]
        if len(details) > _DETAIL_ROWS:
            details[_DETAIL_ROWS - 1 :] = [Text("… i shows it all", theme.FAINT)]
        return lines + details + panels.paragraph_lines([self._message], width, theme.MESSAGE)
