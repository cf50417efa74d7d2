"""The talk between a game and its people: questions, answers, commands, and the changing of the keyboard.

It does no input or output. The line dialogue and the full screen both show its question and pass it answers.
"""

import time
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Final, Literal

from attrs import evolve, frozen

from sphinx_cli.errors import InputError
from sphinx_cli.game.actions import RESIGN, Action
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.view import view_of
from sphinx_cli.narration.events import listed
from sphinx_cli.narration.route_words import action_in_words
from sphinx_cli.narration.routes import Route, question_key, route_of
from sphinx_cli.narration.scene import Scene
from sphinx_cli.play import coach, guide, help_pages
from sphinx_cli.play.live_game import CannotUndo, LiveGame
from sphinx_cli.play.lobby import games_page
from sphinx_cli.play.menus import NO, YES, Choice, GameChoice, Menu, menu_for
from sphinx_cli.play.obvious import obvious_action
from sphinx_cli.play.pages import Page, board_page, log_page, routes_page
from sphinx_cli.play.plans import Plan, plan_of_line, plan_of_route
from sphinx_cli.play.scenes import Scenes
from sphinx_cli.play.typed import Mistake, TypedRoute, understand
from sphinx_cli.records.game import Play
from sphinx_cli.referee.seat import Fault
from sphinx_cli.text import printable

_ALIASES: Final = {
    "?": "help",
    "h": "help",
    "q": "quit",
    "exit": "quit",
    "u": "undo",
    "t": "tutor",
    "history": "log",
    "map": "board",
    "record": "games",
    "list": "games",
    "rematch": "review",
}
_COMMANDS: Final = (
    *("help", "rules", "board", "log", "games", "review", "ask", "tutor", "save", "quit"),
    *("hint", "undo", "routes", RESIGN),
)
# Where the choices of a warning lead, in place of actions.
_INSIST: Final = "insist"
_HINT: Final = "hint"
_CHOOSE_AGAIN: Final[GameChoice] = Choice("choose again", None, (*NO, "again", "back", "b", "undo", "u"))
_REALLY_RESIGN: Final = Menu(
    "Give the game up for good?", [Choice("no, play on", None, NO), Choice("yes, resign", RESIGN, YES)]
)


class Quit(Exception):
    """The person leaves the game, to resume it later."""


@frozen(kw_only=True)
class PendingQuestion:
    """What a person is asked now."""

    scene: Scene
    menu: Menu
    kind: Literal["choice", "confirmation", "pause"] = "choice"
    hides: bool = False  # what was on the screen before must be taken out of sight
    seen: str = ""  # what the person has just seen under a sphinx
    lesson: guide.Lesson | None = None
    route: Route | None = None  # the route that is warned of, or that was interrupted by a look or a steal


@frozen(kw_only=True)
class Reply:
    """What to show in reply to an answer, beside the question that follows."""

    message: str = ""
    page: Page | None = None
    advice: Sequence[coach.Advice] = ()


def command_of(typed: str) -> str | None:
    """Return the command that a line names, or None."""
    line = " ".join(typed.lower().split())
    command = _ALIASES.get(line, line)
    return command if command in (*_COMMANDS, "tutor on", "tutor off") else None


class Dialogue:
    """Call `start`. Then there is a `question` to answer, or a bot to wait for, or the game is over."""

    def __init__(self, game: LiveGame, help_page: Page) -> None:
        self.game = game
        self.scenes = Scenes(game)
        self.question: PendingQuestion | None = None
        self._help_page = help_page
        self._earlier: list[PendingQuestion] = []  # what `back` returns to
        self._at_keyboard = game.people[0] if len(game.people) == 1 else None
        self._after_pause: Callable[[], None] = self.scenes.mark_looks_shown
        self._must_hide = False
        self._plan = Plan()
        self._warned_of: Plan | None = None
        self._asked_at = 0.0

    def start(self) -> None:
        """Start the bots, and play on to the first question."""
        self.game.advance()
        self._go_on()

    def bot_answered(self, answer: Play | Fault) -> None:
        """Play what `LiveGame.ask_bot` returned."""
        self.game.answer(answer)
        self._go_on()

    def submit(self, typed: str) -> Reply:
        """Act on a typed line: a command, or an answer to the question. Raises Quit."""
        question = self._asked
        line = " ".join(typed.lower().split())
        command = command_of(line)
        is_choice = any(line in choice.words for choice in question.menu.choices)
        if command and not is_choice:
            return self._obey(command)
        try:
            meant = understand(typed, question.menu, question.scene)
        except Mistake as mistake:
            close = get_close_matches(line, _COMMANDS, n=1, cutoff=0.7)
            return Reply(message=f"Did you mean {close[0]}?" if close else str(mistake))
        if isinstance(meant, Route):
            return self.follow(meant)
        return self._propose(plan_of_line(meant)) if isinstance(meant, TypedRoute) else self.choose(meant)

    def choose(self, choice: GameChoice) -> Reply:
        """Act on a choice of the question's menu."""
        question, leads_to = self._asked, choice.leads_to
        if question.kind == "pause":
            self._after_pause()
            self._go_on()
        elif leads_to is None:
            self.go_back()
        elif isinstance(leads_to, Menu):
            self._ask_further(evolve(question, menu=leads_to))
        elif leads_to == _HINT:
            return self._hint()
        elif leads_to == _INSIST and self._warned_of:
            return self._carry_out(self._warned_of)
        elif leads_to == RESIGN:
            self.game.play(RESIGN, self._think_us())
            self._go_on()
        else:
            route = route_of(question.scene.view, [leads_to])
            return self._propose(Plan({route.answers[0].key: leads_to}, route=route))
        return Reply()

    def follow(self, route: Route) -> Reply:
        """Play a route that starts at the question."""
        return self._propose(plan_of_route(route))

    def go_back(self) -> bool:
        """Return to the menu that this one was reached from. False if there is none."""
        if not self._earlier:
            return False
        self.question = self._earlier.pop()
        return True

    @property
    def _asked(self) -> PendingQuestion:
        assert self.question, "nobody is being asked"
        return self.question

    def _go_on(self) -> None:
        """Give the answers that need no asking, until there is a question, a bot's turn or the end."""
        game = self.game
        self.question, self._warned_of, self._earlier = None, None, []
        while not game.state.over and not self._stop_at_look() and not game.waits_for_bot:
            if not (known := self._known_answer()):
                self._ask()
                return
            self._play(*known)

    def _play(self, action: Action, think_us: int) -> None:
        turns = len(self.game.turns)
        self.game.play(action, think_us)
        if len(self.game.turns) != turns:
            self._plan = Plan()

    def _known_answer(self) -> tuple[Action, int] | None:
        """Return the planned or obvious answer, with the thinking time to log for it."""
        game, state = self.game, self.game.state
        key, lesson = question_key(state), guide.current_lesson(game)
        if lesson and lesson.is_new:
            return None
        if lesson and state.phase is Phase.TAKE:
            return lesson.actions[0], 0
        if (action := self._plan.choices.get(key)) in state.legal:
            return action, 1  # the time went to the plan's first action
        if game.settings.ask_all:
            return None
        if (action := self._plan.gains.get(key)) in state.legal:
            return action, 0
        obvious = obvious_action(self.scenes.for_viewer(state.seat).view)
        return (obvious, 0) if obvious else None

    def _stop_at_look(self) -> bool:
        """Pause at what a person has just seen, if the next screen would not show it."""
        game = self.game
        seat, looks = self.scenes.new_looks()
        reminders = game.settings.reminders
        if not looks or (reminders and (len(game.people) == 1 or game.state.seat == seat)):
            return False

        def hide() -> None:
            self.scenes.mark_looks_shown()
            self._must_hide = not reminders

        if self._at_keyboard == seat:
            label = "hide it" if reminders else "hide it: I will remember"
            self._pause(seat, f"You see {listed(looks)}.", label, hide)
        else:
            self._hand_over(seat)
        return True

    def _ask(self) -> None:
        seat = self.game.state.seat
        if self._at_keyboard != seat:
            self._hand_over(seat)
            return
        scene, seen = self.scenes.for_viewer(seat), self.scenes.latest_look()
        self.scenes.mark_looks_shown()
        self._put(
            PendingQuestion(
                scene=scene,
                menu=menu_for(scene),
                seen=seen,
                lesson=guide.current_lesson(self.game),
                route=self._plan.route,
            )
        )

    def _hand_over(self, seat: int) -> None:
        def sit_down() -> None:
            self._at_keyboard = seat

        name = self.game.names[seat - 1]
        self._must_hide = self._at_keyboard is not None
        self._pause(
            None, f"Pass the keyboard to {name}. Everybody else, look away.", f"I am {name}", sit_down
        )

    def _pause(self, viewer: int | None, text: str, label: str, afterwards: Callable[[], None]) -> None:
        scene = self.scenes.for_viewer(viewer)
        scene = evolve(scene, view=evolve(scene.view, legal=()))
        self._after_pause = afterwards
        self._put(
            PendingQuestion(scene=scene, menu=Menu(text, [Choice(label, None, ("", "ok"))]), kind="pause")
        )

    def _put(self, question: PendingQuestion) -> None:
        self.question, self._must_hide = evolve(question, hides=self._must_hide), False
        self._asked_at = time.monotonic()

    def _ask_further(self, question: PendingQuestion) -> None:
        self._earlier.append(evolve(self._asked, hides=False))
        self.question = evolve(question, hides=False)

    def _think_us(self) -> int:
        return max(1, round((time.monotonic() - self._asked_at) * 1e6))

    def _propose(self, plan: Plan) -> Reply:
        """Carry out a plan, unless the guide or the tutor has a warning."""
        if self._asked.kind == "confirmation":
            self.go_back()
        if self._warned_of and self._warned_of.choices == plan.choices:
            return self._carry_out(plan)
        lesson, insist = self._asked.lesson, "play it, and go on without the guide"
        warning = guide.objection(lesson, self._asked.scene.view, plan) if lesson else ""
        if not lesson and self.game.settings.tutor:
            state, insist = self.game.state, "play it anyway"
            try:
                # The tutor judges by what the person has seen, even with reminders off. It names no colour.
                warning = coach.tutor_warning(
                    view_of(state, state.seat, state.events), plan.certain_actions()
                )
            except InputError as error:
                self.game.change(tutor=False)
                return Reply(message=f"The tutor is now off: {error}")
            self.game.note_help("tutor")
        if not warning:
            return self._carry_out(plan)
        self._warned_of = plan
        choices = [
            _CHOOSE_AGAIN,
            Choice(insist, _INSIST, (*YES, "play")),
            Choice("show the best turns", _HINT),
        ]
        self._ask_further(
            evolve(self._asked, menu=Menu(warning, choices), kind="confirmation", route=plan.route)
        )
        return Reply()

    def _carry_out(self, plan: Plan) -> Reply:
        # An answer on the way leaves the rest of the plan standing.
        self._plan = plan if self.game.state.phase is Phase.MOVE else self._plan.joined_with(plan)
        self._play(plan.choices[question_key(self.game.state)], self._think_us())
        self._go_on()
        return Reply()

    def _obey(self, command: str) -> Reply:
        game, question = self.game, self._asked
        match command:
            case "help":
                return Reply(page=self._help_page)
            case "rules":
                return Reply(page=help_pages.RULES)
            case "board":
                return Reply(page=board_page(question.scene.view.board))
            case "log":
                return Reply(page=log_page(question.scene.news))
            case "games":
                return Reply(page=games_page())
            case "review":
                return Reply(
                    message="Once the game is over, `sphinx play --review` offers a review and a rematch."
                )
            case "ask":
                game.change(ask_all=not game.settings.ask_all)
                asks_all = game.settings.ask_all
                return Reply(
                    message="You will be asked everything."
                    if asks_all
                    else "Obvious choices are made for you."
                )
            case "tutor" | "tutor on" | "tutor off":
                game.change(tutor=not game.settings.tutor if command == "tutor" else command == "tutor on")
                is_on = game.settings.tutor
                return Reply(
                    message="The tutor is on: it warns before a large mistake."
                    if is_on
                    else "The tutor is off."
                )
            case "save":
                game.save()
                return Reply(message=f"Saved in {printable(str(game.folder))}, as after every choice.")
            case "quit":
                raise Quit
            case _ if question.kind == "pause":
                return Reply(message="There is nothing to choose yet. Press Enter.")
            case "hint":
                return self._hint()
            case "routes":
                return Reply(page=routes_page(question.scene))
            case "undo":
                return self._undo()
            case _ if question.menu is _REALLY_RESIGN:
                return self.choose(_REALLY_RESIGN.choices[-1])
        self._ask_further(evolve(question, menu=_REALLY_RESIGN, kind="confirmation", route=None))
        return Reply()

    def _hint(self) -> Reply:
        while self._asked.kind == "confirmation":
            self.go_back()
        try:
            advice = coach.best_turns(self._asked.scene)
        except InputError as error:
            return Reply(message=f"There is no hint: {error}")
        self.game.note_help("hint")
        return Reply(advice=advice)

    def _undo(self) -> Reply:
        if self.go_back():  # a swap or a guess that is half chosen
            return Reply()
        try:
            action = self.game.undo()
        except CannotUndo as refusal:
            return Reply(message=str(refusal))
        self._plan, self._warned_of = Plan(), None
        self.scenes.mark_looks_shown()
        self._ask()
        return Reply(message=f"Undone: {action_in_words(action)}.")
