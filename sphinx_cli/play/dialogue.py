"""The talk between a game and its people: questions, answers, commands, and the changing of the keyboard.

It does no input or output. The line dialogue and the full screen both show its question and pass it answers.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final, TypeVar

from attrs import evolve, frozen

from sphinx_cli.errors import InputError
from sphinx_cli.game.actions import RESIGN, Action
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.view import view_of
from sphinx_cli.narration.events import listed, possessive
from sphinx_cli.narration.route_words import action_in_words
from sphinx_cli.narration.routes import Route, question_key, route_of
from sphinx_cli.narration.scene import Scene
from sphinx_cli.play import coach, guide
from sphinx_cli.play.commands import RULES, command_of, nearest_command
from sphinx_cli.play.live_game import CannotUndo, LiveGame, forfeits_in
from sphinx_cli.play.lobby import games_page
from sphinx_cli.play.menus import NO, PLAYING_KINDS, YES, Choice, Menu, QuestionKind, menu_for
from sphinx_cli.play.new_games import Request
from sphinx_cli.play.outlook import title_of
from sphinx_cli.play.pages import Page, board_page, code_page, log_page, routes_page
from sphinx_cli.play.plans import Plan, obvious_action, plan_of_line, plan_of_route
from sphinx_cli.play.scenes import Scenes
from sphinx_cli.play.typed import Mistake, TypedRoute, understand
from sphinx_cli.records.game import Play, Turn
from sphinx_cli.referee.seat import Fault
from sphinx_cli.text import printable

Help = TypeVar("Help")
_MOST_WARNINGS: Final = 2  # of one answer. Then it is meant, and a script that always types 1 gets on.


class Quit(Exception):
    """The person leaves the game: for another request, or with None to resume it later."""

    def __init__(self, request: Request | None = None) -> None:
        self.request = request


@frozen(kw_only=True)
class PendingQuestion:
    """What a person is asked now."""

    scene: Scene
    menu: Menu
    hides: bool = False  # what was on the screen before must be taken out of sight
    seen: str = ""  # what the person has just seen under a sphinx
    task: str = ""  # what a puzzle asks for
    lesson: guide.Lesson | None = None
    route: Route | None = (
        None  # one that is warned of, that a look or a steal interrupted, or a puzzle's answer
    )
    advice: Sequence[coach.Advice] = ()  # how to go on with a hint that was interrupted

    @property
    def kind(self) -> QuestionKind:
        """What is asked."""
        return self.menu.kind


@frozen(kw_only=True)
class Reply:
    """What to show in reply to an answer, beside the question that follows."""

    message: str = ""
    page: Page | None = None
    advice: Sequence[coach.Advice] = ()


class Dialogue:
    """Call `start`. Then there is a `question` to answer, or a bot to wait for, or the game is over."""

    refused_commands: tuple[str, ...] = ()

    def __init__(self, game: LiveGame, help_page: Page) -> None:
        self.game = game
        self.scenes = Scenes(game)
        self.question: PendingQuestion | None = None
        self.help_page = help_page
        self._earlier: list[PendingQuestion] = []  # what `back` returns to
        self._at_keyboard = game.people[0] if len(game.people) == 1 else None
        self._must_hide = False
        self._plan = Plan()
        self._warned_of: Plan | None = None  # while the warning is the question
        self._warnings: list[object] = []  # the answers that were warned of at this question
        self._asked_at = 0.0

    def start(self) -> None:
        """Start the bots, and play on to the first question."""
        self.game.advance()
        self._go_on()

    def title(self, scene: Scene) -> str:
        """Return the round and whose turn it is, and that this is practice if it is."""
        title = title_of(scene)
        return f"Practice: {title[0].lower()}{title[1:]}" if "practice" in self.game.settings.help else title

    def suggestions(self) -> str:
        """Return the commands that are most worth knowing at this question, in a few words."""
        if self._asked.kind in PLAYING_KINDS:
            return "type why, odds, takeback or a move"
        return "type takeback to redo your turn" if self._at_keyboard and self._asked.kind == "pause" else ""

    def bot_answered(self, answer: Play | Fault | None) -> None:
        """Play what `LiveGame.ask_bot` returned."""
        self.game.answer(answer)
        self._go_on()

    def submit(self, typed: str, selected: Route | Choice | None = None) -> Reply:
        """Act on a typed line: a command, or an answer to the question. `why` is about what is `selected`.

        Raises Quit, and SphinxError if the game cannot go on.
        """
        question = self._asked
        line = " ".join(typed.lower().split())
        command = command_of(line)
        try:
            if command and not any(line in choice.words for choice in question.menu.choices):
                return self._obey(*command, selected)
            meant = understand(typed, question.menu, question.scene)
        except CannotUndo as refusal:
            return Reply(message=str(refusal))
        except Mistake as mistake:
            close = None if command else nearest_command(line)
            return Reply(message=f"Did you mean {close}?" if close else str(mistake))
        return self.choose(meant) if isinstance(meant, Choice) else self._propose(self._plan_of(meant))

    def choose(self, choice: Choice) -> Reply:
        """Act on a choice of the question's menu. Raises what `submit` does."""
        if choice.effect:
            reply = choice.effect()
            return reply if isinstance(reply, Reply) else Reply()
        if choice.leads_to is None:
            self.go_back()
        elif isinstance(choice.leads_to, Menu):
            self._ask_further(evolve(self._asked, menu=choice.leads_to))
        else:
            return self._propose(self._plan_of(choice))
        return Reply()

    def follow(self, route: Route, is_hinted: bool = False) -> Reply:
        """Play a route that starts at the question. If one from a hint stops early, the hint goes on."""
        return self._propose(plan_of_route(route, is_hinted))

    def go_back(self) -> bool:
        """Return to the menu that this one was reached from. False if there is none."""
        if not self._earlier:
            return False
        self.question, self._warned_of = self._earlier.pop(), None
        return True

    # ---- From one question to the next ----

    @property
    def _asked(self) -> PendingQuestion:
        assert self.question, "nobody is being asked"
        return self.question

    def _go_on(self) -> None:
        """Give the answers that need no asking, until there is a question, a bot's turn or the end."""
        game = self.game
        self.question, self._warned_of, self._earlier = None, None, []
        while not self._pauses() and not game.state.over and not game.waits_for_bot:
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

    def _pauses(self) -> bool:
        """Pause at what a person has just seen, if the next screen would not show it."""
        game = self.game
        seat, looks = self.scenes.new_looks()
        reminders = game.settings.reminders
        if game.state.over or not looks or (reminders and (len(game.people) == 1 or game.state.seat == seat)):
            return False

        def hide() -> None:
            self.scenes.mark_looks_shown()
            self._must_hide = not reminders
            self._go_on()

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
                advice=coach.best_turns(scene) if self._plan.is_hinted else (),
            )
        )

    def _hand_over(self, seat: int) -> None:
        def sit_down() -> None:
            self._at_keyboard = seat
            self._go_on()

        name = self.game.names[seat - 1]
        # A resumed game may have been left in this same terminal.
        self._must_hide = self._at_keyboard is not None or any(map(any, self.game.state.known))
        text = f"Pass the keyboard to {name}. Everybody else, look away."
        self._pause(None, text, f"I am {name}", sit_down)

    def _pause(self, viewer: int | None, text: str, label: str, afterwards: Callable[[], None]) -> None:
        self._put_aside(viewer, Menu(text, [Choice(label, None, ("", "ok"), afterwards)], kind="pause"))

    def _put_aside(self, viewer: int | None, menu: Menu) -> None:
        """Put a question that is none of the rules'."""
        scene = self.scenes.for_viewer(viewer)
        self._put(PendingQuestion(scene=evolve(scene, view=evolve(scene.view, legal=())), menu=menu))

    def _put(self, question: PendingQuestion) -> None:
        self.question, self._must_hide = evolve(question, hides=self._must_hide), False
        self._asked_at, self._warnings = time.monotonic(), []

    def _ask_further(self, question: PendingQuestion) -> None:
        self._earlier.append(evolve(self._asked, hides=False, advice=()))
        self.question = evolve(question, hides=False, advice=())

    def _think_us(self) -> int:
        return max(1, round((time.monotonic() - self._asked_at) * 1e6))

    # ---- Answers ----

    def _plan_of(self, meant: Choice | TypedRoute | Route) -> Plan:
        """A choice that is no action has an empty plan."""
        if isinstance(meant, Route):
            return plan_of_route(meant)
        if isinstance(meant, TypedRoute):
            return plan_of_line(meant)
        if not isinstance(meant.leads_to, str):
            return Plan()
        route = route_of(self._asked.scene.view, [meant.leads_to])
        return Plan({route.answers[0].key: meant.leads_to}, route=route)

    def _propose(self, plan: Plan) -> Reply:
        """Carry out a plan, unless the guide or the tutor has a warning."""
        is_repeated_at_once = self._warned_of and self._warned_of.choices == plan.choices
        if is_repeated_at_once or self._warnings.count(plan.choices) == _MOST_WARNINGS:
            return self._carry_out(plan)
        self._leave_confirmation()
        game, lesson = self.game, self._asked.lesson
        insist = "play it, and go on without the guide" if lesson else "play it anyway"
        warning = guide.objection(lesson, self._asked.scene.view, plan) if lesson else ""
        if not lesson and game.settings.tutor:
            # The tutor judges by what the person has seen, even with reminders off.
            view = view_of(game.state, game.state.seat, game.state.events)
            try:
                warning = coach.tutor_warning(
                    view, plan.certain_actions(), game.names, game.settings.reminders
                )
            except InputError as error:
                game.change(tutor=False)
                return Reply(message=f"The tutor is now off: {error}")
            game.note_help("tutor")
        if not warning:
            return self._carry_out(plan)
        choices = [
            Choice("choose again", None, (*NO, "again", "back", "b", "undo", "u")),
            Choice(insist, None, (*YES, "play"), partial(self._carry_out, plan)),
            Choice("show the best turns", effect=partial(self.submit, "hint")),
        ]
        menu = Menu(warning, choices, kind="confirmation")
        self._ask_further(evolve(self._asked, menu=menu, route=plan.route))
        self._warned_of = plan
        self._warnings.append(plan.choices)
        return Reply()

    def _carry_out(self, plan: Plan) -> Reply:
        # An answer on the way leaves the rest of the plan standing.
        self._plan = plan if self.game.state.phase is Phase.MOVE else self._plan.joined_with(plan)
        self._play(plan.choices[question_key(self.game.state)], self._think_us())
        self._go_on()
        return Reply()

    def _leave_confirmation(self) -> None:
        while self._asked.kind == "confirmation":
            self.go_back()

    # ---- Commands ----

    def _obey(self, command: str, rest: str, selected: Route | Choice | None) -> Reply:
        game, question = self.game, self._asked
        match command:
            case "help":
                return Reply(page=self.help_page)
            case "rules":
                return Reply(page=RULES)
            case "board":
                return Reply(page=board_page(question.scene.view.board))
            case "log":
                return Reply(page=log_page(question.scene.news))
            case "games":
                return Reply(page=games_page())
            case "review":
                return Reply(message="Once the game is over, `sphinx play --review` offers that.")
            case "ask":
                game.change(ask_all=not game.settings.ask_all)
                if game.settings.ask_all:
                    return Reply(message="You will be asked everything.")
                return Reply(message="Obvious choices are made for you.")
            case "tutor":
                game.change(tutor=rest == "on" if rest else not game.settings.tutor)
                if game.settings.tutor:
                    return Reply(message="The tutor is on: it warns before a large mistake.")
                return Reply(message="The tutor is off.")
            case "save":
                game.save()
                return Reply(message=f"Saved in {printable(str(game.folder))}, as after every choice.")
            case "quit":
                raise Quit
            case "odds" if question.scene.view.legal:
                return Reply(page=self._help("odds", coach.odds_page))
            case "code" if question.scene.view.legal:
                return Reply(page=code_page(question.scene.view.code(), game.run))
            case "takeback" if question.kind in (*PLAYING_KINDS, "confirmation", "pause"):
                return self._take_back()
            case _ if question.kind not in (*PLAYING_KINDS, "confirmation"):
                advice = "Press Enter." if question.kind == "pause" else "Choose one of the lines."
                return Reply(message=f"There is no move to make just now. {advice}")
            case "hint":
                self._leave_confirmation()
                return Reply(advice=self._help("hint", coach.best_turns))
            case "why":
                return Reply(message=self._why(rest, selected))
            case "routes":
                return Reply(page=routes_page(question.scene))
            case "undo":
                return self._undo()
        return self._confirm_resigning()

    def _help(self, kind: str, advise: Callable[[Scene], Help]) -> Help:
        """Return the coach's help, and mark the game as played with it. Raises Mistake if there is none."""
        try:
            found = advise(self._asked.scene)
        except InputError as error:
            raise Mistake(f"There is no {kind} here: {error}") from None
        self.game.note_help(kind)
        return found

    def _why(self, typed: str, selected: Route | Choice | None) -> str:
        question = self._earlier[-1] if self._asked.kind == "confirmation" else self._asked
        if typed:
            plan = self._plan_of(understand(typed.removeprefix("not "), question.menu, question.scene))
        else:
            plan = self._warned_of or (self._plan_of(selected) if selected else Plan())
        reason = self._help("why", lambda scene: coach.why(scene, plan.certain_actions()))
        return reason if question.scene.reminders else f"{reason} {coach.BLIND_HINT}"

    def _undo(self) -> Reply:
        if self.go_back():  # a swap or a guess that is half chosen
            return Reply()
        action = self.game.undo()
        self._plan = Plan()
        self.scenes.mark_looks_shown()
        self._ask()
        return Reply(message=f"Undone: {action_in_words(action)}.")

    def _take_back(self) -> Reply:
        """Take back the last turn of whoever was last at the keyboard."""
        game, seat = self.game, self._at_keyboard
        if seat is None:
            raise CannotUndo("Say who you are first. Then takeback is about your own last turn.")
        turns = game.before_last_turn(seat)
        gone = {forfeit["seat"] for forfeit in forfeits_in(turns, game.forfeits)}
        self._earlier, self._warned_of = [], None
        return self._seek_consent(seat, turns, [other for other in game.people if other not in {seat, *gone}])

    def _seek_consent(self, seat: int, turns: list[Turn], others: Sequence[int]) -> Reply:
        """Ask `others` one after another, on a screen that shows no colour. Then take the turn back."""
        names = self.game.names
        if not others:
            self.game.take_back(turns)
            self.scenes.forget()
            self._plan = Plan()
            self._ask()
            return Reply(message=f"Taken back: round {self.game.state.round} again, with the same dice.")

        def refuse() -> Reply:
            self._go_on()
            return Reply(message=f"{names[others[0] - 1]} has refused, so the game goes on.")

        choices = [
            Choice("no, play on", None, NO, refuse),
            Choice("yes, take it back", None, YES, partial(self._seek_consent, seat, turns, others[1:])),
        ]
        text = f"{names[others[0] - 1]}, do you agree to take back {possessive(names[seat - 1])} last turn?"
        self._at_keyboard, self._must_hide = None, True
        self._put_aside(None, Menu(text, choices, kind="consent"))
        return Reply()

    def _confirm_resigning(self) -> Reply:
        def resign() -> None:
            self.game.play(RESIGN, self._think_us())
            self._go_on()

        self._leave_confirmation()
        choices = [Choice("no, play on", None, NO), Choice("yes, resign", None, (*YES, RESIGN), resign)]
        menu = Menu("Give the game up for good?", choices, kind="confirmation")
        self._ask_further(evolve(self._asked, menu=menu, route=None))
        return Reply()
