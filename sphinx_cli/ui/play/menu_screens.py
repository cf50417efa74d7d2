"""The two full screens between games: the list of games, and the review of one."""

from collections.abc import Sequence
from typing import Final

from attrs import evolve
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical

from sphinx_cli.records.saved_game import SavedGame
from sphinx_cli.ui.play.entries import Entry, entry_for
from sphinx_cli.ui.play.help_pages import RULES
from sphinx_cli.ui.play.lobby import lobby_entries, record_lines
from sphinx_cli.ui.play.outlook import title_of
from sphinx_cli.ui.play.review import Review
from sphinx_cli.ui.play.typed import Mistake
from sphinx_cli.ui.replay.screen import ReplayScreen, graph_text
from sphinx_cli.ui.replay.steps import LoggedGame
from sphinx_cli.ui.widgets import panels, theme
from sphinx_cli.ui.widgets.board_screen import Lines
from sphinx_cli.ui.widgets.menu_screen import ChoiceList, Item, MenuScreen, Selection
from sphinx_cli.ui.widgets.scene import Overlay, Scene

_COMMANDS: Final = {"? rules": "?", "q quit": "q"}
_GRAPH_ROWS: Final = (3, 10)  # the fewest that are worth drawing, and the most
_LAST_TURN_ROWS: Final = 4
_ABOUT: Final = (
    "A race to the treasure. Find out which colours its three guards hide, and bring those cards to the gate."
)


class _EntryScreen(MenuScreen[Entry]):
    """A summary, a part that takes what room is left, and a menu. It ends with the chosen request."""

    advice = ""  # shown while nothing is selected

    def __init__(self, rows: Sequence[Sequence[Entry]], row: int | None) -> None:
        super().__init__()
        self._entries = [entry for entries in rows for entry in entries]
        self.selection = Selection(
            [
                [Item(Text(entry.label), entry, entry.details, entry.overlay) for entry in entries]
                for entries in rows
            ],
            row=row,
        )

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

    def go_to(self, entry: Entry) -> None:
        if isinstance(entry.leads_to, LoggedGame):
            self.app.push_screen(ReplayScreen(entry.leads_to, None, 0, can_go_back=True))
        else:
            self.app.exit(entry.leads_to)

    def show_entries(self, title: str, summary_rows: int, middle_rows: int) -> None:
        """Show the menu in the room that the two parts above it leave."""
        item, width = self.selection.item, self.text_width
        rows = max(len(panels.paragraph_lines(items[0].details, width)) for items in self.selection.rows)
        if self.message:
            details = panels.paragraph_lines([self.message], width, theme.MESSAGE)
        else:
            details = panels.paragraph_lines(item.details if item else [self.advice], width)
        details += [Text()] * (rows - len(details))
        self.title_box("menu-box", Text(title))
        self.show_menu([Text("╌" * width, theme.FAINT), *details], summary_rows, middle_rows)
        self.show_prompt("↑↓ or a digit, then Enter")


class LobbyScreen(_EntryScreen):
    """The list of games, beside the board of the selected one."""

    def __init__(self, settings: SavedGame) -> None:
        super().__init__(lobby_entries(settings), row=0)
        self._record = record_lines()
        self._scenes: dict[int, Scene] = {}  # by the id of an entry

    def redraw(self) -> None:
        """Show the selected game, the record and the list."""
        item = self.selection.item
        entry = item.target if item and item.target.scene else self._entries[0]
        if entry.scene and id(entry) not in self._scenes:
            self._scenes[id(entry)] = entry.scene()
        self.show_board(self._scenes[id(entry)], Overlay(), _COMMANDS)
        about = panels.paragraph_lines([_ABOUT], self.text_width)
        record = panels.paragraph_lines(self._record, self.text_width)
        self.title_box("summary-box", Text("Sphinx", theme.GOLD))
        self.lines("summary").show(about)
        self.title_box("middle", Text("Your record"))
        self.lines("middle").show(lambda _width, height: record[-height:])
        self.show_entries("Games", len(about), len(record))


class ReviewScreen(_EntryScreen):
    """The end of a game. A selected decision is shown on the board, with the better move."""

    def __init__(self, review: Review) -> None:
        # Nothing is selected, so that an Enter that was meant for the game starts nothing.
        super().__init__([[entry] for entry in review.entries()], row=None)
        self._review = review
        self._final = review.final_scene()
        if any(entry.scene for entry in self._entries):
            self.advice = "Select a decision to see the better move."

    def redraw(self) -> None:
        """Show the result, the graph and the menu."""
        review, item = self._review, self.selection.item
        earlier = item.target.scene() if item and item.target.scene else None
        scene = earlier or self._final
        self.show_board(scene, item.overlay if item and earlier else panels.trail_of(scene), _COMMANDS)
        width = self.text_width
        if earlier:
            dice = Text(" ").join(map(theme.die, scene.view.dice))
            title = Text.assemble(f"Better, in round {scene.view.round} ", dice)
            summary = panels.player_lines(scene, width)
        else:
            title = Text(title_of(scene))
            summary = panels.paragraph_lines([review.verdict()], width, theme.STRONG)
            summary += panels.news_lines(
                evolve(scene, news=scene.news[-1:], unread=1), width, _LAST_TURN_ROWS, False
            )
            summary += panels.paragraph_lines(review.standing(), width)
        luck = panels.paragraph_lines(review.luck_and_skill(), width)

        def graph(width: int, height: int) -> list[Text]:
            rows = min(height - len(luck) - 1, _GRAPH_ROWS[1])
            return [*(graph_text(review.graph(width, rows)) if rows > 1 else []), *luck]

        self.title_box("summary-box", title)
        self.lines("summary").show(summary)
        self.title_box("middle", Text(review.graph_title()))
        self.lines("middle").show(graph)
        self.show_entries("What next?", len(summary), _GRAPH_ROWS[0] + 1 + len(luck))
