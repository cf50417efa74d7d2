"""The game on the full screen."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Thread
from typing import ClassVar, Final, TypeVar

from attrs import evolve
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from sphinx_cli.errors import SphinxError
from sphinx_cli.game.phase import Phase
from sphinx_cli.narration.routes import Route
from sphinx_cli.narration.scene import Scene
from sphinx_cli.play.coach import BLIND_HINT
from sphinx_cli.play.commands import command_of
from sphinx_cli.play.dialogue import Dialogue, PendingQuestion, Quit, Reply
from sphinx_cli.play.menus import PLAYING_KINDS, Menu
from sphinx_cli.play.new_games import ReviewGame
from sphinx_cli.play.outlook import gate_warning, is_urgent, to_do
from sphinx_cli.ui.screens import base, panels, picker, theme
from sphinx_cli.ui.screens.base import ENTER, Keys, key, keys_in_words
from sphinx_cli.ui.screens.board_screen import Lines
from sphinx_cli.ui.screens.menu_screen import NOTHING_SELECTED, ChoiceList, MenuScreen, Selection

Result = TypeVar("Result")

_FIRST_LESSON: Final = "Enter plays the route that the board shows. ↑ and ↓ show the others."
_PAUSE_SECONDS: Final = 0.45  # after each of a bot's walks
_DETAIL_ROWS: Final = 5
_ROWS_FOR_A_RULE: Final = 15  # besides three per player
_LOG_ROWS: Final = (2, 8)  # the fewest to keep for the log, on a small screen and on a roomy one


class GameScreen(MenuScreen[picker.Pick]):
    """It shows the question of a dialogue that has started, and plays the bots' turns between questions."""

    BINDINGS: ClassVar[Keys] = [
        key("right", "turn(1)", "route", "←→", "another route to that square, or leave a card lying"),
        key(ENTER, "confirm", "play", "Enter", "play what the board shows"),
        key(ENTER, "go_on", "go on", "Enter"),
        key("escape", "leave_hint", "back", "Esc", "clear the typed line, or leave a hint or a menu"),
        key("escape", "cancel"),
        key("tab", "command('hint')", "hint", "Tab", "a hint: the best turns, each with your chance to win"),
        key("backspace", "command('undo')", "undo", "⌫", "Backspace: undo"),
        key("question_mark", "command('help')", "help", "?"),
        key(
            "ctrl+t",
            "command('tutor')",
            "tutor",
            "^T",
            "the tutor, on or off: it warns before a large mistake",
        ),
    ]

    def __init__(self, dialogue: Dialogue) -> None:
        super().__init__()
        self._game = dialogue.game
        self._dialogue = dialogue
        self._question: PendingQuestion | None = None  # None while bots play
        self._choices: Selection[picker.Pick] = Selection()  # all of the question's
        self._hint: Selection[picker.Pick] | None = None
        self._left: tuple[Menu, Selection[picker.Pick]] | None = None  # the last menu that was left
        self._pause = _PAUSE_SECONDS
        self._turn_began = 0.0
        self._is_hurried = False

    def compose_panel(self) -> ComposeResult:
        """Yield the players, the log and the question."""
        with Vertical(id="players-box", classes="box"):
            yield Lines("players")
        yield Lines("news", "box fill")
        with Vertical(id="question-box", classes="box"):
            yield Lines("heading")
            yield ChoiceList()
            yield Lines("details")
        yield from self.compose_prompt()

    def on_mount(self) -> None:
        """Take up the first question, or let the bots begin."""
        page = self._dialogue.help_page
        keys = keys_in_words(MenuScreen.BINDINGS, self.BINDINGS, self.app.BINDINGS)
        self._dialogue.help_page = evolve(page, paragraphs=[*keys, *page.paragraphs])
        self._take_up(Reply())

    def hears(self, when: float) -> bool:
        """A key during a bot's turn plays nothing. It hurries the bots, and can spell `quit`."""
        self._is_hurried |= not self._question
        return super().hears(when)

    def takes_enter(self, when: float, last_enter: float, is_bare: bool) -> bool:
        """A pause guards a secret, so it wants a longer gap, and no key in between makes up for that."""
        if self._kind in ("pause", "consent"):
            return when >= max(last_enter + 2 * base.SLIP_SECONDS, self.changed_at)
        return super().takes_enter(when, last_enter, is_bare)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Say which keys apply now."""
        is_playing = self._kind in PLAYING_KINDS
        match action, parameters:
            case "confirm", _:
                return is_playing
            case "go_on", _:
                return not is_playing
            case "turn", _ if self._kind != "dice" or self._shows_hint:
                return False
            case "leave_hint", _:
                return self._shows_hint and not self.typed
            case "command", (name,) if name in self._dialogue.refused_commands:
                return False
            case "command", ("undo",):
                return is_playing and not self.prompt.value
            case "command", (name,):
                return is_playing or (
                    self._question is not None and (name == "help" or self._kind == "confirmation")
                )
        return super().check_action(action, parameters)

    def action_go_on(self) -> None:
        """Confirm something that is no move."""
        self.action_confirm()

    def action_command(self, name: str) -> None:
        """Obey a command, as if it had been typed."""
        self._submit(name)

    def action_leave_hint(self) -> None:
        """Return from a hint to all the choices."""
        self._hint, self.selection, self.message = None, self._choices, ""
        self.redraw()

    def action_cancel(self) -> None:
        """Clear the typed line, or else return to the menu before."""
        if self.prompt.value:
            self.prompt.clear()
        elif self._question:
            self._dialogue.go_back()
            self._take_up(Reply())

    def typed_changed(self) -> None:
        """Narrow the routes down to those that begin with the typed line. A command leaves the selection."""
        if not (question := self._question):
            return
        # `1` is an answer at every prompt: where it is no move, it selects the first route.
        if self.typed == "1" and question.kind == "dice" and "move:+1" not in question.scene.view.legal:
            self.prompt.clear()
            self.selection.select(0)
            self.message = "You cannot go forward 1. The first line is selected."
        else:
            self.selection = picker.narrowed_by(self.typed, question) or self._hint or self._choices

    def confirm(self) -> None:
        """Play the selected item, or submit the typed line."""
        question, item, dialogue = self._question, self.selection.item, self._dialogue
        if not question:
            if command_of(self.typed) == ("quit", ""):
                self.leave(None)
            self.prompt.clear()
        elif self.typed and not self.selection.is_narrowed:
            self._submit(
                picker.with_signs(self.typed, question.scene) if question.kind == "dice" else self.typed
            )
        elif not item:
            self.message = NOTHING_SELECTED
        elif isinstance(target := item.target, str):
            self._submit(target)
        elif isinstance(target, Route):
            self._act(lambda: dialogue.follow(target, is_hinted=self._shows_hint))
        else:
            self._act(lambda: dialogue.choose(target))

    def click_square(self, square: int) -> None:
        """Select the routes that end on a square, or play the selected one if it does."""
        if self._kind == "dice" and (row := picker.row_ending_on(square, self.selection)) is not None:
            self.click_row(row)

    @property
    def _kind(self) -> str | None:
        return self._question.kind if self._question else None

    @property
    def _shows_hint(self) -> bool:
        return self.selection is self._hint

    def draw(self) -> None:
        """Show the question and its selected item, or else the bot that is playing."""
        question, item = self._question, self.selection.item
        scene = question.scene if question else self._dialogue.scenes.for_everybody()
        self.show_board(scene, item.overlay if item else panels.trail_of(scene))
        width = self.text_width
        players = panels.player_lines(scene, width)
        if warning := gate_warning(scene) if question else "":
            players += panels.wrapped(
                Text(f"! {warning}", theme.WARNING if is_urgent(scene) else ""), width, indent=2
            )
        self.title_box(
            "players-box", Text(self._dialogue.title(scene) + " · tutor" * self._game.settings.tutor)
        )
        self.lines("players").show(players)
        self.title_box("news", theme.prose(to_do(scene) or "Log"))
        self.lines("news").show(lambda width, height: panels.news_lines(scene, width, height, self.is_roomy))
        self.title_box("question-box", self._dice(scene))
        self.lines("heading").show(heading := self._heading(scene))
        log_rows = max(_LOG_ROWS[self.is_roomy], panels.rows_of_unread(scene, width))
        self.show_menu(self._details(), len(players) + len(heading), log_rows)
        self.prompt.placeholder = self._dialogue.suggestions() if question else "any key hurries the bots"

    def _dice(self, scene: Scene) -> Text:
        view = scene.view
        dice = theme.dice(view.dice)
        if self._kind in ("pause", "consent"):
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
        return self.is_roomy and self._kind in (None, "dice") and bool(scene.view.dice)

    def _heading(self, scene: Scene) -> list[Text]:
        question, width = self._question, self.text_width
        lines = [*panels.large_dice(scene.view.dice), Text()] if self._shows_large_dice(scene) else []
        if not question:
            is_over = scene.view.phase is Phase.OVER
            doing = "The game is over." if is_over else f"{scene.names[scene.view.turn - 1]} is playing…"
            if len(self._game.people) == 1:
                lines += panels.paragraph_lines([self._dialogue.scenes.latest_look()], width, theme.MESSAGE)
            return lines + panels.paragraph_lines([doing], width, theme.FAINT)
        lines += panels.paragraph_lines([question.seen], width, theme.MESSAGE)
        lines += panels.paragraph_lines([question.task], width, theme.GUIDE)
        if question.lesson and question.kind in PLAYING_KINDS:
            keys = _FIRST_LESSON if scene.view.round == 1 and question.kind == "dice" else ""
            lines += panels.paragraph_lines([question.lesson.text, keys], width, theme.GUIDE)
        style = {"confirmation": theme.WARNING, "verdict": ""}.get(question.kind, theme.STRONG)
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

    def _submit(self, line: str) -> None:
        item = self.selection.item
        selected = item.target if item and not isinstance(item.target, str) else None
        self._act(lambda: self._dialogue.submit(line, selected))

    def _act(self, action: Callable[[], Reply]) -> None:
        try:
            self._take_up(action())
        except Quit as leaving:
            self.leave(leaving.request)
        except SphinxError as error:  # such as a full disk
            self.app.exit(error)

    def _take_up(self, reply: Reply) -> None:
        """Show the dialogue's reply and its next question, or let the bots play."""
        question = self._dialogue.question
        if self._kind == "dice" and not question:
            # Bots move no more slowly than the person does, so that the hasty are never kept waiting.
            self._pause = min(_PAUSE_SECONDS, (time.monotonic() - self._turn_began) / 2)
        advice = reply.advice
        if question is not self._question:
            self._choices, self._hint = self._choices_of(question), None
            self._question, self.changed_at = question, time.monotonic()
            advice = advice or (question.advice if question else ())
        if question and advice:
            self._hint = picker.selection_of_advice(advice, question)
        self.selection = self._hint or self._choices
        self.prompt.clear()
        self.message = BLIND_HINT if question and advice and not question.scene.reminders else reply.message
        self.redraw()
        if reply.page:
            self.open_page(reply.page)
        if not question:
            self._is_hurried = False
            self.run_worker(self._play_bots())

    def _choices_of(self, question: PendingQuestion | None) -> Selection[picker.Pick]:
        """List a question's choices. One that is returned to keeps its line, unless that was warned of."""
        before = self._question
        if before and before.kind in PLAYING_KINDS:
            self._left = (before.menu, self._choices)
        if not question:
            return Selection()
        if question.lesson or not self._left or self._left[0] is not question.menu:
            return picker.selection_for(question)
        was_warned = before and before.kind == "confirmation" and before.route
        return evolve(self._left[1], row=None, variant=0) if was_warned else self._left[1]

    async def _play_bots(self) -> None:
        game, dialogue = self._game, self._dialogue
        try:
            shown = None
            while game.waits_for_bot and not dialogue.question:
                is_watched = any(seat in game.people for seat in game.state.playing)
                if is_watched and game.state.to is None and shown != game.state.at:
                    shown = list(game.state.at)
                    self.redraw()
                    await asyncio.sleep(0 if self._is_hurried else self._pause)
                dialogue.bot_answered(await in_background(game.ask_bot))
        except SphinxError as error:
            self.app.exit(error)
            return
        if not dialogue.question:
            self.redraw()
            self.leave(ReviewGame(game.folder))
            return
        self._take_up(Reply())
        self._turn_began = time.monotonic()
        self.listens_from = max(self.listens_from, self._turn_began + base.SLIP_SECONDS * self._is_hurried)


async def in_background(work: Callable[[], Result]) -> Result:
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
