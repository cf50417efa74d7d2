"""The two full screens between games: the list of games, and the review of one."""

from collections.abc import Sequence
from typing import ClassVar, Final

from attrs import evolve
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from sphinx_cli.analysis.model import Decision
from sphinx_cli.narration.scene import Overlay, Scene
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.play.commands import RULES
from sphinx_cli.play.lobby import QUIT, MenuEntry, entry_for, help_mark, lobby_entries
from sphinx_cli.play.outlook import title_of
from sphinx_cli.play.pages import Page, code_page
from sphinx_cli.play.progress import Progress
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.play.review import Review
from sphinx_cli.play.typed import Mistake
from sphinx_cli.records.saved_game import SavedGame
from sphinx_cli.ui.screens import panels, theme
from sphinx_cli.ui.screens.base import Keys, key
from sphinx_cli.ui.screens.board_screen import Lines
from sphinx_cli.ui.screens.menu_screen import NOTHING_SELECTED, ChoiceList, MenuScreen, Selectable, Selection
from sphinx_cli.ui.screens.replay_screen import ReplayScreen

_GRAPH_ROWS: Final = (4, 16)  # the fewest that are worth drawing, and the most
_LAST_TURN_ROWS: Final = 3
_PROGRESS_ROWS: Final = 3
_ABOUT: Final = (
    "A race to the treasure. Find out which colours its three guards hide, and bring those cards to the gate."
)


class _EntryScreen(MenuScreen[MenuEntry]):
    """A summary, a part that takes what room is left, and a menu. It ends with the chosen request."""

    BINDINGS: ClassVar[Keys] = [key("question_mark", "rules", "rules", "?"), key("q", "leave")]

    def __init__(self, rows: Sequence[Sequence[Selectable[MenuEntry]]], row: int | None) -> None:
        super().__init__()
        self._entries = [item.target for items in rows for item in items]
        self.selection = Selection(rows, row=row)

    def compose_panel(self) -> ComposeResult:
        with Vertical(id="summary-box", classes="box"):
            yield Lines("summary")
        yield Lines("middle", "box fill")
        with Vertical(id="menu-box", classes="box"):
            yield ChoiceList()
            yield Lines("details")
        yield from self.compose_prompt()

    def action_rules(self) -> None:
        self.open_page(RULES)

    def action_leave(self) -> None:
        self.leave(None)

    def confirm(self) -> None:
        typed, item = self.typed.lower(), self.selection.item
        self.prompt.clear()
        try:
            if typed:
                self.obey(typed)
            elif item:
                self.go_to(item.target)
            else:
                self.message = NOTHING_SELECTED
        except Mistake as mistake:
            self.message = str(mistake)

    def obey(self, typed: str) -> None:
        """Act on a typed line. Raises Mistake."""
        if typed in ("rules", "help"):
            self.action_rules()
        else:
            self.go_to(entry_for(typed, self._entries, numbered=False))

    def go_to(self, entry: MenuEntry) -> None:
        if isinstance(entry.leads_to, LoggedGame):
            self.app.push_screen(ReplayScreen(entry.leads_to, None, 0, can_go_back=True))
        elif isinstance(entry.leads_to, Page):
            self.open_page(entry.leads_to)
        else:
            self.leave(entry.leads_to)


class LobbyScreen(_EntryScreen):
    """The list of games, beside the board of the selected one."""

    def __init__(self, settings: SavedGame, message: str = "") -> None:
        rows = [
            [Selectable(Text(entry.label), entry, entry.details) for entry in row]
            for row in lobby_entries(settings)
        ]
        super().__init__(rows, row=0)
        self.message = message
        self._progress = Progress()
        self._scenes: dict[int, Scene] = {}  # by the id of an entry

    def draw(self) -> None:
        """Show the selected game, the record and the list."""
        item = self.selection.item
        entry = item.target if item and item.target.scene else self._entries[0]
        if entry.scene and id(entry) not in self._scenes:
            self._scenes[id(entry)] = entry.scene()
        self.show_board(self._scenes[id(entry)], Overlay())
        width = self.text_width
        progress = self._progress
        top = _record_table(progress) if progress.history else panels.paragraph_lines([_ABOUT], width)
        self.title_box("summary-box", Text("Your record") if progress.history else Text("Sphinx", theme.GOLD))
        self.lines("summary").show(top)
        summary = panels.paragraph_lines([progress.summary()], width) if progress.games else []

        def graph(width: int, height: int) -> list[Text]:
            if not progress.games:
                return panels.paragraph_lines(
                    ["It shows here once you have played a game."], width, theme.FAINT
                )
            rows = min(height - len(summary), _GRAPH_ROWS[1])
            return (panels.bars_text(progress.graph(width, rows)) if rows > 1 else []) + summary

        self.title_box("middle", Text("Your loss per game"))
        self.lines("middle").show(graph)
        rows = max(
            len(panels.paragraph_lines(item.details, width)) for row in self.selection.rows for item in row
        )
        details = panels.paragraph_lines([self.message], width, theme.MESSAGE)
        details = details or panels.paragraph_lines(item.details if item else (), width)
        details += [Text()] * (rows - len(details))
        self.title_box("menu-box", Text("Games"))
        self.show_menu([Text("╌" * width, theme.FAINT), *details], len(top), len(summary) + _PROGRESS_ROWS)


class ReviewScreen(_EntryScreen):
    """The end of a game. A selected decision is shown on the board, with the played or the better turn."""

    BINDINGS: ClassVar[Keys] = [
        key("right", "answer(True)", "show the answer", "→"),
        key("left", "answer(False)", "hide it", "←"),
    ]

    def __init__(self, review: Review) -> None:
        self._review = review
        self._final = review.final_scene()
        # Nothing is selected, so that an Enter that was meant for the game starts nothing.
        super().__init__([self._items(entry) for entry in review.entries() if entry is not QUIT], row=None)

    @property
    def _decision(self) -> Decision | None:
        return item.target.decision if (item := self.selection.item) else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Only a decision has an answer to show or to hide."""
        if action == "answer":
            return bool(self._decision) and not self.typed and parameters != (self.selection.variant == 1,)
        return super().check_action(action, parameters)

    def action_answer(self, is_shown: bool) -> None:
        """Show the better turn and the reason, or the turn that was played."""
        self.selection.variant = int(is_shown)
        self.redraw()

    def obey(self, typed: str) -> None:
        """`why` and `code` are about the selected decision."""
        if typed not in ("why", "code"):
            super().obey(typed)
        elif not (decision := self._decision):
            raise Mistake("Select one of your decisions first.")
        elif typed == "why":
            self.action_answer(True)
        else:
            self.open_page(code_page(self._review.game.codes[decision.step], self._review.game.run))

    def draw(self) -> None:
        """Show the result or the selected decision, the graph and the menu."""
        review, item, decision = self._review, self.selection.item, self._decision
        game, seat = review.game, decision.seat if decision else review.people[0]
        summary = self._show_decision(decision, item) if item and decision else self._show_result()
        self.lines("summary").show(summary)
        account = [] if decision else panels.paragraph_lines(review.accounts(), self.text_width)
        self.title_box("menu-box", Text("What next?"))
        message = panels.paragraph_lines([self.message], self.text_width, theme.MESSAGE)
        room = self.show_menu(message, len(summary), len(account) + _GRAPH_ROWS[0] * (not decision))
        rows, graph = min(room - len(account), _GRAPH_ROWS[1]), []
        if game.analysis and rows >= _GRAPH_ROWS[0]:
            step = decision.step if decision else len(game.steps)
            graph = panels.graph_text(game.analysis, seat, self.text_width, rows, step, review.mistakes(seat))
        self.title_box("middle", Text(game.graph_title(seat) if graph or account else ""))
        self.lines("middle").show(lambda _width, _height: graph + account)
        self.prompt.placeholder = "type why or code" if decision else ""

    def _items(self, entry: MenuEntry) -> list[Selectable[MenuEntry]]:
        if not entry.decision:
            return [Selectable(Text(entry.label), entry)]
        comparison = self._review.game.comparison(entry.decision)
        routes = (comparison.played, comparison.better)
        return [Selectable(Text(entry.label), entry, entry.details, route.overlay()) for route in routes]

    def _show_decision(self, decision: Decision, item: Selectable[MenuEntry]) -> list[Text]:
        """Show a decision's position, and return the lines of the summary."""
        scene = self._review.game.scene(decision.step - 1, decision.seat)
        self.show_board(scene, item.overlay)
        self.title_box(
            "summary-box", Text.assemble(f"Question {decision.question} ", theme.dice(scene.view.dice))
        )
        words = self._review.answer(decision) if self.selection.variant else item.details
        return panels.player_lines(scene, self.text_width) + panels.paragraph_lines(words, self.text_width)

    def _show_result(self) -> list[Text]:
        """Show the final position, and return the lines of the summary."""
        review, scene = self._review, self._final
        self.show_board(scene, panels.trail_of(scene))
        mark = help_mark(review.game.record.get("help", []))
        self.title_box("summary-box", Text(title_of(scene) + mark))
        width, has_won = self.text_width, review.game.record["result"]["winner"] in review.people
        last_turn = evolve(scene, news=scene.news[-1:], unread=1)
        # On a small screen the graph needs the rows, and the guards' colours stand under the board.
        verdict = review.verdict() if self.is_roomy else review.result()
        return [
            *panels.paragraph_lines([verdict], width, theme.GOLD if has_won else theme.STRONG),
            *panels.news_lines(last_turn, width, _LAST_TURN_ROWS, may_be_long=False),
            *panels.paragraph_lines([" ".join(review.standing())] * self.is_roomy, width),
        ]


def _record_table(progress: Progress) -> list[Text]:
    """Return the record with a column for each level, in which the suggested level stands out."""
    alone, helped = (
        [progress.results_at(level, with_help) for level in LEVELS] for with_help in (False, True)
    )
    counts = {
        "Won": [results["won"] for results in alone],
        "Lost": [results["lost"] for results in alone],
        "Drawn": [results["drawn"] for results in alone],
        "With help": [results.total() for results in helped],
    }
    suggested = progress.suggested_level()
    heading = Text.assemble(
        f"{'Level':<10}",
        *((f"{level:^3}", theme.OWN_PAWN if level == suggested else theme.STRONG) for level in LEVELS),
    )
    return [
        heading,
        *(
            Text.assemble(
                f"{title:<10}", *(f"{count:^3}" if count else (" · ", theme.FAINT) for count in row)
            )
            for title, row in counts.items()
            if any(row) or title in ("Won", "Lost")
        ),
    ]
