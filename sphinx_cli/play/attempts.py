"""Dialogues in which the first decision is a test: a second try after a game, and a drill.

An attempt runs from the question to the end of the turn, or to its first look or guess, after which the
person would know more. The answer stays hidden until then.
"""

from attrs import evolve

from sphinx_cli.game.actions import RESIGN, Action
from sphinx_cli.narration.routes import Route
from sphinx_cli.narration.scene import Scene
from sphinx_cli.play import coach
from sphinx_cli.play.dialogue import Dialogue, PendingQuestion, Quit, Reply
from sphinx_cli.play.live_game import LiveGame, was_chosen
from sphinx_cli.play.menus import Choice, Menu
from sphinx_cli.play.new_games import NewGame, NextDrill, from_view, new_run
from sphinx_cli.play.pages import Page
from sphinx_cli.play.puzzles import Puzzle, note_attempt
from sphinx_cli.records.game import OUT_PREFIX
from sphinx_cli.records.run import Entrant
from sphinx_cli.records.saved_game import SavedGame


class SecondTry(Dialogue):
    """A practice game that begins at a mistake. It tells how the new attempt went, and then goes on."""

    task = "Find a better turn than you played here."

    def __init__(self, game: LiveGame, help_page: Page) -> None:
        super().__init__(game, help_page)
        self._turn, self._plays_before = len(game.turns) - 1, len(game.turns[-1]["plays"])
        self._start: Scene = self.scenes.for_viewer(game.state.seat)
        self._is_judged = False

    def _plays(self) -> list[tuple[Action, bool]]:
        """Return the attempt so far: each action, and whether the person chose it."""
        plays = []
        for play in self.game.turns[self._turn]["plays"][self._plays_before :]:
            plays.append((play[0], was_chosen(play)))
            if play[0].startswith(("peek", "guess")):
                break
        return plays

    def _known_answer(self) -> tuple[Action, int] | None:
        """The first question is asked, however obvious it looks."""
        return super()._known_answer() if self._is_judged or self._plays() else None

    def _put(self, question: PendingQuestion) -> None:
        is_open = not self._is_judged and question.scene.view.legal
        super()._put(evolve(question, task=self.task) if is_open else question)

    def _pauses(self) -> bool:
        if not self._is_judged and (plays := self._plays()):
            is_over = self.game.state.over or len(self.game.turns) > self._turn + 1
            if plays[-1][0].startswith(OUT_PREFIX):
                self._is_judged = True
            elif is_over or plays[-1][0].startswith(("peek", "guess")):
                self._tell(coach.judge_attempt(self._start, plays))
                return True
        return super()._pauses()

    def _take_back(self) -> Reply:
        """An earlier turn may be played anew, which would leave the position behind."""
        reply = super()._take_back()
        self._is_judged = True
        if self.question:
            self.question = evolve(self.question, task="")
        return reply

    def _tell(self, verdict: coach.Verdict) -> None:
        self._is_judged, self._earlier, self._warned_of = True, [], None
        menu = Menu(verdict.text, self._choices_after(verdict), kind="verdict")
        self._put(PendingQuestion(scene=self._start, menu=menu, route=verdict.best))

    def _choices_after(self, verdict: coach.Verdict) -> list[Choice]:
        return [
            Choice("play on", None, ("", "ok"), self._go_on),
            Choice("take my turn back", None, ("takeback", "again"), self._take_back),
        ]


class Drill(SecondTry):
    """One position of a sitting. Nothing is played beyond the attempt, and no game is kept."""

    refused_commands = ("takeback", "tutor", "save", "review")

    def __init__(self, puzzle: Puzzle, sitting: NextDrill, settings: SavedGame, help_page: Page) -> None:
        view = puzzle.view
        players = [
            Entrant(name="you", kind="person")
            if seat == view.seat
            else Entrant(name="rival" if view.players == 2 else f"rival-{seat}", kind="builtin")
            for seat in range(1, view.players + 1)
        ]
        game = from_view(view, NewGame(new_run(players), SavedGame(ask_all=settings.ask_all)))
        super().__init__(LiveGame(game.run, game.saved, {}, None), help_page)
        self.task = f"{puzzle.origin} Find the best turn."
        self._puzzle = puzzle
        self._sitting = sitting

    def title(self, scene: Scene) -> str:
        """Return the drill's number in its sitting."""
        return f"Drill {len(self._sitting.asked) + 1}, round {scene.view.round}"

    def suggestions(self) -> str:
        """Return the commands that are of use in a drill."""
        return "type code to share it" if self._is_judged else "type odds, or hint to give up"

    def _obey(self, command: str, rest: str, selected: Route | Choice | None) -> Reply:
        if command in self.refused_commands:
            return Reply(message=f"There is no {command} in a drill.")
        if command in ("hint", "why", RESIGN) and not self._is_judged:
            self._tell(coach.judge_attempt(self._start, []))
            return Reply()
        return super()._obey(command, rest, selected)

    def _choices_after(self, verdict: coach.Verdict) -> list[Choice]:
        sitting = self._sitting
        following = evolve(
            sitting, asked=(*sitting.asked, self._puzzle.code), solved=sitting.solved + verdict.is_right
        )

        def leave(request: NextDrill) -> None:
            raise Quit(request)

        return [
            Choice("next drill", None, ("", "next"), lambda: leave(following)),
            Choice("stop", None, ("stop",), lambda: leave(evolve(following, is_over=True))),
        ]

    def _tell(self, verdict: coach.Verdict) -> None:
        outlook = note_attempt(self._puzzle, verdict.is_right)
        super()._tell(verdict._replace(text=f"{verdict.text} {outlook}".rstrip()))
