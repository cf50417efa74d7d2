"""The two full screens between games: the list of games, and the review of one."""

from collections.abc import Sequence
from typing import Final

from attrs import evolve
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical

from sphinx_cli.analysis.model import Decision
from sphinx_cli.narration.scene import Overlay, Scene
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.play.entries import QUIT, MenuEntry, entry_for
from sphinx_cli.play.help_pages import RULES
from sphinx_cli.play.history import PastGame, read_history, results_at, suggested_level
from sphinx_cli.play.lobby import lobby_entries
from sphinx_cli.play.outlook import title_of
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.play.review import Review
from sphinx_cli.play.typed import Mistake
from sphinx_cli.records.saved_game import SavedGame
from sphinx_cli.ui.screens import panels, theme
from sphinx_cli.ui.screens.board_screen import Lines
from sphinx_cli.ui.screens.graph import graph_text, graph_title
from sphinx_cli.ui.screens.menu_screen import MENU_KEYS, ChoiceList, MenuScreen, Selectable, Selection
from sphinx_cli.ui.screens.replay_screen import ReplayScreen

_COMMANDS: Final = {"? rules": "?", "q quit": "q"}
_GRAPH_ROWS: Final = (2, 15)  # the fewest that are worth drawing, and the most
_LAST_TURN_ROWS: Final = 3
_ABOUT: Final = (
    "A race to the treasure. Find out which colours its three guards hide, and bring those cards to the gate."
)


class _EntryScreen(MenuScreen[MenuEntry]):
    """A summary, a part that takes what room is left, and a menu. It ends with the chosen request."""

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
        yield Lines("prompt")

    def press(self, event: events.Key) -> None:
        if not self.typed and event.character == "q":
            self.app.exit()
        elif not self.typed and event.character == "?":
            self.open_page(RULES)
        else:
            super().press(event)

    def confirm(self) -> None:
        typed, item = self.typed, self.selection.item
        self.typed = ""
        try:
            if typed.strip().lower() in ("rules", "help"):
                self.open_page(RULES)
            elif typed:
                self.go_to(entry_for(typed, self._entries, numbered=False))
            elif item:
                self.go_to(item.target)
            else:
                self.message = "Choose a line first, with ↑ ↓ or its number."
        except Mistake as mistake:
            self.message = str(mistake)

    def go_to(self, entry: MenuEntry) -> None:
        if isinstance(entry.leads_to, LoggedGame):
            self.app.push_screen(ReplayScreen(entry.leads_to, None, 0, can_go_back=True))
        else:
            self.app.exit(entry.leads_to)


class LobbyScreen(_EntryScreen):
    """The list of games, beside the board of the selected one."""

    def __init__(self, settings: SavedGame) -> None:
        rows = [
            [Selectable(Text(entry.label), entry, entry.details) for entry in row]
            for row in lobby_entries(settings)
        ]
        super().__init__(rows, row=0)
        self._record = _record_table(read_history())
        self._scenes: dict[int, Scene] = {}  # by the id of an entry

    def redraw(self) -> None:
        """Show the selected game, the record and the list."""
        item = self.selection.item
        entry = item.target if item and item.target.scene else self._entries[0]
        if entry.scene and id(entry) not in self._scenes:
            self._scenes[id(entry)] = entry.scene()
        self.show_board(self._scenes[id(entry)], Overlay(), _COMMANDS)
        width = self.text_width
        about = panels.paragraph_lines([_ABOUT], width)
        self.title_box("summary-box", Text("Sphinx", theme.GOLD))
        self.lines("summary").show(about)
        self.title_box("middle", Text("Your record"))
        self.lines("middle").show(lambda _width, _height: self._record)
        rows = max(
            len(panels.paragraph_lines(item.details, width)) for row in self.selection.rows for item in row
        )
        details = panels.paragraph_lines([self.message], width, theme.MESSAGE)
        details = details or panels.paragraph_lines(item.details if item else (), width)
        details += [Text()] * (rows - len(details))
        self.title_box("menu-box", Text("Games"))
        self.show_menu([Text("╌" * width, theme.FAINT), *details], len(about), len(self._record))
        self.show_prompt(*MENU_KEYS)


class ReviewScreen(_EntryScreen):
    """The end of a game. A selected decision is shown on the board, with the better or the played turn."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._final = review.final_scene()
        # Nothing is selected, so that an Enter that was meant for the game starts nothing.
        super().__init__([self._items(entry) for entry in review.entries() if entry is not QUIT], row=None)

    def redraw(self) -> None:
        """Show the result or the selected decision, the graph and the menu."""
        review, item = self._review, self.selection.item
        decision = item.target.decision if item else None
        game, seat = review.game, decision.seat if decision else review.people[0]
        summary = self._show_decision(decision, item) if item and decision else self._show_result()
        self.lines("summary").show(summary)
        luck = [] if decision else panels.paragraph_lines(review.luck_and_skill(), self.text_width)

        def graph(width: int, height: int) -> list[Text]:
            rows = min(height - len(luck) - 1, _GRAPH_ROWS[1])
            if not game.analysis or rows < _GRAPH_ROWS[0]:
                return luck
            return (
                graph_text(game.analysis, seat, width, rows, decision.step if decision else len(game.steps))
                + luck
            )

        self.title_box("middle", Text(graph_title(game.names[seat - 1])))
        self.lines("middle").show(graph)
        self.title_box("menu-box", Text("What next?"))
        message = panels.paragraph_lines([self.message], self.text_width, theme.MESSAGE)
        self.show_menu(message, len(summary), len(luck))
        if decision:
            self.show_prompt(
                "Enter try again", f"→ the {'better' if self.selection.variant else 'played'} turn"
            )
        elif item or not self._entries[0].decision:
            self.show_prompt(*MENU_KEYS)
        else:
            self.show_prompt("↓ see a better turn on the board")

    def _items(self, entry: MenuEntry) -> list[Selectable[MenuEntry]]:
        if not entry.decision:
            return [Selectable(Text(entry.label), entry)]
        comparison = self._review.game.comparison(entry.decision)
        routes = (comparison.better, comparison.played)
        return [Selectable(Text(entry.label), entry, entry.details, route.overlay()) for route in routes]

    def _show_decision(self, decision: Decision, item: Selectable[MenuEntry]) -> list[Text]:
        """Show a decision's position, and return the lines of the summary."""
        scene = self._review.game.scene(decision.step - 1, decision.seat)
        self.show_board(scene, item.overlay, _COMMANDS)
        title = f"{'Played' if self.selection.variant else 'Better'}, in round {decision.round} "
        self.title_box("summary-box", Text.assemble(title, theme.dice(scene.view.dice)))
        return panels.player_lines(scene, self.text_width) + panels.paragraph_lines(
            item.details, self.text_width
        )

    def _show_result(self) -> list[Text]:
        """Show the final position, and return the lines of the summary."""
        review, scene = self._review, self._final
        self.show_board(scene, panels.trail_of(scene), _COMMANDS)
        self.title_box("summary-box", Text(title_of(scene)))
        width, has_won = self.text_width, review.game.record["result"]["winner"] in review.people
        last_turn = evolve(scene, news=scene.news[-1:], unread=1)
        return [
            *panels.paragraph_lines([review.verdict()], width, theme.GOLD if has_won else theme.STRONG),
            *panels.news_lines(last_turn, width, _LAST_TURN_ROWS, may_be_long=False),
            *panels.paragraph_lines([" ".join(review.standing())], width),
        ]


def _record_table(history: Sequence[PastGame]) -> list[Text]:
    """Return the record with a column for each level, in which the suggested level stands out."""
    alone, helped = (
        [results_at(history, level, with_help) for level in LEVELS] for with_help in (False, True)
    )
    counts = {
        "Won": [results["won"] for results in alone],
        "Lost": [results["lost"] for results in alone],
        "Drawn": [results["drawn"] for results in alone],
        "With help": [results.total() for results in helped],
    }
    suggested = suggested_level(history)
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
