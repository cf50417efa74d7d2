"""The game on the full screen."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Thread
from typing import Final, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical

from sphinx_cli.errors import SphinxError
from sphinx_cli.game.phase import Phase
from sphinx_cli.narration.routes import Route
from sphinx_cli.narration.scene import Scene
from sphinx_cli.play.coach import BLIND_HINT
from sphinx_cli.play.dialogue import Dialogue, PendingQuestion, Quit, Reply, command_of
from sphinx_cli.play.help_pages import SCREEN_HELP, WELCOME
from sphinx_cli.play.live_game import LiveGame
from sphinx_cli.play.menus import Menu
from sphinx_cli.play.outlook import gate_warning, is_urgent, title_of, to_do
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.play.review import Review
from sphinx_cli.ui.screens import panels, picker, theme
from sphinx_cli.ui.screens.board_screen import ENTER_KEYS, Lines
from sphinx_cli.ui.screens.menu_screen import MENU_KEYS, ChoiceList, MenuScreen, Selection
from sphinx_cli.ui.screens.menu_screens import ReviewScreen

Result = TypeVar("Result")

_COMMANDS: Final = {
    "Tab hint": "tab",
    "⌫ undo": "backspace",
    "? help": "?",
    "^D quit": "ctrl+d",
    "^T tutor": "ctrl+t",
}
_FIRST_LESSON: Final = "Enter plays the route that the board shows. ↑ and ↓ show the others."
_PAUSE_SECONDS: Final = 0.45  # after each of a bot's walks
_DEAF_SECONDS: Final = 0.3  # at the start of a turn, if keys were pressed before it
_DETAIL_ROWS: Final = 5
_ROWS_FOR_A_RULE: Final = 15  # besides three per player
_LOG_ROWS: Final = (2, 8)  # the fewest to keep for the log, on a small screen and on a roomy one


class GameScreen(MenuScreen[picker.Pick]):
    """It shows the dialogue's question, and plays the bots' turns between questions."""

    types_through_pages = True

    def __init__(self, game: LiveGame) -> None:
        """Start the bots. Raises Fault if one of a resumed game no longer starts."""
        super().__init__()
        self._game = game
        self._dialogue = Dialogue(game, SCREEN_HELP)
        self._dialogue.start()
        self._question: PendingQuestion | None = None  # None while bots play
        self._left: tuple[Menu, Selection[picker.Pick]] | None = None  # the last menu that was left
        self._shows_hint = False
        self._pause = _PAUSE_SECONDS
        self._listens_from = 0.0
        self._was_pressed_early = False
        self._typed_early = ""

    def compose_panel(self) -> ComposeResult:
        """Yield the players, the log and the question."""
        with Vertical(id="players-box", classes="box"):
            yield Lines("players")
        yield Lines("news", "box fill")
        with Vertical(id="question-box", classes="box"):
            yield Lines("heading")
            yield ChoiceList()
            yield Lines("details")
        yield Lines("prompt")

    def on_mount(self) -> None:
        """Take up the first question, or let the bots begin."""
        self._take_up(Reply())

    def press(self, event: events.Key) -> None:
        """Act on a key, unless it was pressed before the question could be seen."""
        if event.key == "ctrl+d":
            self.app.exit()
        elif not self._question or event.time < self._listens_from:
            self._press_early(event)
        elif event.key == "tab":
            self._submit("hint")
        elif event.key == "ctrl+t":
            self._submit("tutor")
        elif not self.typed and event.key == "backspace":
            self._submit("undo")
        elif not self.typed and event.character == "?":
            self._submit("help")
        elif not self.typed and event.key == "escape" and not self._shows_hint:
            self._dialogue.go_back()
            self._take_up(Reply())
        else:
            super().press(event)

    def _press_early(self, event: events.Key) -> None:
        """A key during a bot's turn plays nothing. It hurries the bots, and can spell `quit`."""
        self._was_pressed_early = True
        if event.key in ENTER_KEYS:
            if command_of(self._typed_early) == "quit":
                self.app.exit()
            self._typed_early = ""
        elif event.is_printable:
            self._typed_early += event.character or ""

    def set_typed(self, text: str) -> None:
        """Replace the typed line, and narrow the routes down to those that begin with it."""
        super().set_typed(text)
        if question := self._question:
            # `1` is an answer at every prompt: where it is no move, it selects the first route.
            if text == "1" and picker.asks_for_dice(question) and "move:+1" not in question.scene.view.legal:
                self.typed = ""
                self.selection.select(0)
                self.message = "You cannot go forward 1. The first line is selected."
            elif picker.asks_for_dice(question) or self._shows_hint:
                self.selection, self._shows_hint = picker.selection_for(question, self.typed), False

    def confirm(self) -> None:
        """Play the selected item, or submit the typed line."""
        question, item, dialogue = self._question, self.selection.item, self._dialogue
        if not question:
            return
        if (self.typed and not self.selection.is_narrowed) or not item:
            is_dice = picker.asks_for_dice(question)
            self._submit(picker.with_signs(self.typed, question.scene) if is_dice else self.typed)
        elif isinstance(target := item.target, str):
            self._submit(target)
        elif isinstance(target, Route):
            self._act(lambda: dialogue.follow(target))
        else:
            self._act(lambda: dialogue.choose(target))

    def click_square(self, square: int) -> None:
        """Select the routes that end on a square, or play the selected one if it does."""
        is_for_dice = self._question and picker.asks_for_dice(self._question)
        if is_for_dice and (row := picker.row_ending_on(square, self.selection)) is not None:
            self.click_row(row)

    def redraw(self) -> None:
        """Show the question and its selected item, or else the bot that is playing."""
        question, item = self._question, self.selection.item
        scene = question.scene if question else self._dialogue.scenes.for_everybody()
        self.show_board(scene, item.overlay if item else panels.trail_of(scene), _COMMANDS)
        width = self.text_width
        players = panels.player_lines(scene, width)
        if warning := gate_warning(scene) if question else "":
            players += panels.wrapped(
                Text(f"! {warning}", theme.WARNING if is_urgent(scene) else ""), width, indent=2
            )
        self.title_box("players-box", Text(title_of(scene) + " · tutor on" * self._game.settings.tutor))
        self.lines("players").show(players)
        welcome = WELCOME if scene.view.round == 1 and not (question and question.lesson) else ""
        self.title_box("news", theme.prose(to_do(scene) or "Log"))
        self.lines("news").show(
            lambda width, height: panels.news_lines(scene, width, height, self.is_roomy, welcome)
        )
        self.title_box("question-box", self._dice(scene))
        self.lines("heading").show(heading := self._heading(scene))
        self.show_menu(self._details(), len(players) + len(heading), self._rows_for_log(scene, welcome))
        self.show_prompt(*self._keys())

    def _rows_for_log(self, scene: Scene, welcome: str) -> int:
        """Return the rows that the log needs for what is new to the viewer."""
        is_first_question = self._question and picker.asks_for_dice(self._question)
        greeting = panels.wrapped(Text(welcome if is_first_question else ""), self.text_width)
        return max(_LOG_ROWS[self.is_roomy], panels.rows_of_unread(scene, self.text_width) + len(greeting))

    def _dice(self, scene: Scene) -> Text:
        view = scene.view
        dice = theme.dice(view.dice)
        if self._question and self._question.kind == "pause":
            return Text()  # the dice are already those of the next player
        if self._shows_hint:
            return Text("Hint: the best turns, and your chance")
        if view.to is None:
            return (
                Text("Dice")
                if self._shows_large_dice(scene)
                else Text.assemble("Dice " if dice else "", dice)
            )
        goal = "the gate" if view.to == view.board.gate else view.to
        return Text.assemble(f"Walking to {goal}", ", then " if dice else "", dice)

    def _shows_large_dice(self, scene: Scene) -> bool:
        is_for_dice = not self._question or picker.asks_for_dice(self._question)
        return self.is_roomy and is_for_dice and bool(scene.view.dice)

    def _heading(self, scene: Scene) -> list[Text]:
        question, width = self._question, self.text_width
        lines = [*panels.large_dice(scene.view.dice), Text()] if self._shows_large_dice(scene) else []
        if not question:
            is_over = scene.view.phase is Phase.OVER
            doing = "Reviewing the game…" if is_over else f"{scene.names[scene.view.turn - 1]} is playing…"
            if len(self._game.people) == 1:
                lines += panels.paragraph_lines([self._dialogue.scenes.latest_look()], width, theme.MESSAGE)
            return lines + panels.paragraph_lines([doing], width, theme.FAINT)
        lines += panels.paragraph_lines([question.seen], width, theme.MESSAGE)
        if question.lesson and question.kind == "choice":
            keys = _FIRST_LESSON if scene.view.round == 1 and picker.asks_for_dice(question) else ""
            lines += panels.paragraph_lines([question.lesson.text, keys], width, theme.GUIDE)
        style = theme.WARNING if question.kind == "confirmation" else theme.STRONG
        return lines + panels.paragraph_lines([picker.heading_of(question)], width, style)

    def _details(self) -> list[Text]:
        """Return the reply, or what the selected item does, in as many rows as any item needs."""
        if not self._question:
            return []

        has_room = self.panel_height - 3 * len(self._game.names) >= _ROWS_FOR_A_RULE
        # Where no row can be spared for a rule, a bar at the side sets the details off from the list.
        bar = Text() if has_room else Text("╎ ", theme.FAINT)
        width = self.text_width - len(bar)

        def lines_of(details: Sequence[str]) -> list[Text]:
            return [line for text in details for line in panels.wrapped(theme.prose(text), width, 3)]

        item = self.selection.item
        lines = lines_of(item.details if item else ())
        rows = max((len(lines_of(items[0].details)) for items in self.selection.rows), default=0)
        notes = panels.paragraph_lines([self._question.menu.note], width, theme.FAINT)
        if self.message:
            lines = panels.paragraph_lines([self.message], width, theme.MESSAGE)
        elif not lines or len(lines + notes) <= rows:
            lines += notes
        lines += [Text()] * (min(rows, _DETAIL_ROWS) - len(lines))
        rule = [Text("╌" * width, theme.FAINT)] if lines and has_room else []
        return [*rule, *(line and Text.assemble(bar, line) for line in lines)]

    def _keys(self) -> Sequence[str]:
        if not self._question:
            return () if self._game.record else ("Space hurry",)
        if self._question.kind == "pause":
            return ("Enter go on",)
        if self._shows_hint:
            return ("↑↓ preview", "Enter play", "Esc back")
        if picker.asks_for_dice(self._question):
            return ("↑↓ square", "←→ route", "Enter play")
        return MENU_KEYS

    def _submit(self, line: str) -> None:
        self._act(lambda: self._dialogue.submit(line))

    def _act(self, action: Callable[[], Reply]) -> None:
        try:
            self._take_up(action())
        except Quit:
            self.app.exit()
        except SphinxError as error:  # such as a full disk
            self.app.exit(error)

    def _take_up(self, reply: Reply) -> None:
        """Show the dialogue's reply and its next question, or let the bots play."""
        question = self._dialogue.question
        if question is not self._question or self.typed or self._shows_hint:
            self._reselect(question)
        if self._question and not question and picker.asks_for_dice(self._question):
            # Bots move no more slowly than the person does, so that the hasty are never kept waiting.
            self._pause = min(_PAUSE_SECONDS, (time.monotonic() - self._listens_from) / 2)
        self._question, self.typed, self.message = question, "", reply.message
        self._shows_hint = bool(reply.advice)
        if question and reply.advice:
            self.selection = picker.selection_of_advice(reply.advice, question)
            self.message = "" if question.scene.reminders else BLIND_HINT
        if reply.page:
            self.open_page(reply.page)
        if not question:
            self.run_worker(self._play_bots())
        self.redraw()

    def _reselect(self, question: PendingQuestion | None) -> None:
        """List a question's choices. One that is returned to keeps its line, unless the guide has one."""
        if self._question and self._question.kind == "choice" and not (self.typed or self._shows_hint):
            self._left = (self._question.menu, self.selection)
        if question and not question.lesson and self._left and self._left[0] is question.menu:
            self.selection = self._left[1]
        else:
            self.selection = picker.selection_for(question) if question else Selection()

    async def _play_bots(self) -> None:
        game, dialogue = self._game, self._dialogue
        self._was_pressed_early, self._typed_early = False, ""
        try:
            shown = None
            while game.waits_for_bot and not dialogue.question:
                is_watched = any(seat in game.people for seat in game.state.playing)
                if is_watched and game.state.to is None and shown != game.state.at:
                    shown = list(game.state.at)
                    self.redraw()
                    await asyncio.sleep(0 if self._was_pressed_early else self._pause)
                dialogue.bot_answered(await _in_background(game.ask_bot))
        except SphinxError as error:
            self.app.exit(error)
            return
        if game.record:
            self.redraw()
            logged = LoggedGame(game.run, game.record)
            await _in_background(lambda: logged.analysis)
            self.app.switch_screen(ReviewScreen(Review(logged, game.settings)))
            return
        self._listens_from = time.monotonic() + _DEAF_SECONDS * self._was_pressed_early
        self._take_up(Reply())


async def _in_background(work: Callable[[], Result]) -> Result:
    """Do work in a daemon thread: the threads of a pool would keep Ctrl-C waiting for a slow bot."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)
