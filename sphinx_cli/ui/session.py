"""One session: games from their folders, through play, to a save or a finished log, one after another.

How it works. Nothing in `play/` reads a key or draws. A game is the referee's own `Table`, in which a seat
with no answer yet returns None, so that the table stops. `LiveGame` saves the game at every such stop.
`Dialogue` turns the stop into a question of a known kind, with only what that person may see, and passes the
answer back to the table. The two faces, `screens/` and `lines/`, only show the question and return what was
chosen, so they cannot disagree about a rule or a secret.

Whatever a person asks for between games is a request: a new game, a saved one, a review, a drill or the list.
The session carries it out in two steps. `prepare` does the slow work, and may run in a thread while a screen
shows its progress. `open` then starts the bots, and returns what there is to show. That ends with the next
request, or with none. The session holds the open game's bots and its folder, and frees them on any way out.
"""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TypeAlias

from attrs import evolve

from sphinx_cli.entrants.resolve import refreshed
from sphinx_cli.errors import InputError
from sphinx_cli.files.user_folders import state_folder
from sphinx_cli.game.board import Board
from sphinx_cli.narration.events import sphinxes_in_words
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.play.attempts import Drill, SecondTry
from sphinx_cli.play.commands import LINE_HELP, SCREEN_HELP
from sphinx_cli.play.dialogue import Dialogue, Quit
from sphinx_cli.play.live_game import LiveGame
from sphinx_cli.play.lobby import games_page
from sphinx_cli.play.new_games import ListGames, NewGame, NextDrill, Request, ResumeGame, ReviewGame
from sphinx_cli.play.pages import Page
from sphinx_cli.play.progress import measure_game, measure_games
from sphinx_cli.play.puzzles import next_puzzle, sitting_page
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.play.review import Review
from sphinx_cli.play.seating import level_of
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.codec import encode_run
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.records.saved_game import SavedGame, forget, read_saved, remember, write_saved
from sphinx_cli.records.verify import open_game
from sphinx_cli.records.writer import RUNS_FOLDER, RunWriter, make_run_folder, refuse_used_folder
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.referee.seat import explain
from sphinx_cli.text import printable
from sphinx_cli.ui.console.progress import RunProgress
from sphinx_cli.ui.lines.plain import LineGame, line_review
from sphinx_cli.ui.lines.terminal import say

# What there is to show: a game, a review, a last word, or the lobby.
Activity: TypeAlias = Dialogue | Review | Page | ListGames
Prepared: TypeAlias = Activity | NewGame | ResumeGame
Report: TypeAlias = Callable[[str, int, int], None]  # a job, how much of it is done, and how much there is


class Session:
    """Carries out requests, on the full screen or in lines."""

    def __init__(self, full_screen: bool, settings: SavedGame) -> None:
        """`settings` are what the flags ask for, and hold no turns."""
        self.full_screen = full_screen
        self.settings = settings
        self._help = SCREEN_HELP if full_screen else LINE_HELP
        self._game: LiveGame | None = None  # the one that is open
        self._held = ExitStack()  # its bots and its folder
        self._untold: list[LiveGame] = []  # those of which the shell has yet to be told how they stand
        self._warnings: list[str] = []

    def serve(self, request: Request) -> None:
        """Carry out `request`, and those that the person makes afterwards, until they leave."""
        try:
            with self._held:
                if self.full_screen:
                    self._serve_on_screen(request)
                else:
                    self._serve_in_lines(request)
        except KeyboardInterrupt:
            self._say_how_games_stand()
            raise
        self._say_how_games_stand()

    def prepare(self, request: Request, report: Report) -> Prepared:
        """Do the slow part of a request, which starts no process."""
        match request:
            case NewGame(run, saved):
                encode_run(run)
                if request.out:
                    refuse_used_folder(request.out)
                self._prepare_game(run, saved.tutor, report)
            case ResumeGame(folder):
                run = RunFolder(folder).run
                if not any(entrant.kind == "person" for entrant in run.bots):
                    advice = f"`sphinx resume {folder}` finishes it."
                    raise InputError(f"{folder} is a {run.kind} between bots. {advice}")
                self._prepare_game(run, self.settings.tutor or read_saved(folder).tutor, report)
            case ReviewGame(folder):
                return self._review(folder, report)
            case NextDrill():
                if not (request.theme or request.asked):
                    measure_games(partial(report, "Measuring your games"))
                puzzle = (
                    None if request.is_over else next_puzzle(request, partial(report, "Checking a mistake"))
                )
                return Drill(puzzle, request, self.settings, self._help) if puzzle else sitting_page(request)
            case ListGames():
                measure_games(partial(report, "Measuring your games"))
        return request

    def open(self, prepared: Prepared) -> Activity:
        """Return what there is to show. A game's bots have started, and its dialogue too."""
        activity: Activity
        match prepared:
            case NewGame():
                activity = self._start(prepared)
            case ResumeGame(folder):
                activity = self._resume(folder)
            case _:
                activity = prepared
        if isinstance(activity, Dialogue):
            activity.start()
        return activity

    def close_game(self) -> None:
        """End the open game's bots, and free its folder. The games that follow it keep its settings."""
        self._held.close()
        if self._game:
            self.settings, self._game = evolve(self._game.settings, help=[]), None

    def _open_in_shell(self, request: Request) -> Activity:
        with RunProgress() as progress:
            prepared = self.prepare(request, progress.working)
        activity = self.open(prepared)
        self._say_warnings()
        return activity

    def _serve_on_screen(self, request: Request) -> None:
        """The line dialogue does not import Textual."""
        activity: Activity | None = self._open_in_shell(request)
        if activity and not isinstance(activity, Page):
            from sphinx_cli.ui.screens.app import run_screen, screen_of

            activity = run_screen(screen_of(activity, self), self)
        if isinstance(activity, Page):
            print(*activity.paragraphs, sep="\n")

    def _serve_in_lines(self, first: Request) -> None:
        request: Request | None = first
        while request:
            is_further_drill = isinstance(request, NextDrill) and request.asked
            activity, request = self._open_in_shell(request), None
            if isinstance(activity, Review):
                request = line_review(activity)
            elif isinstance(activity, Dialogue):
                try:
                    LineGame(activity, explains=not is_further_drill).play()
                except Quit as leaving:
                    request = leaving.request
                except EOFError:
                    pass
                self.close_game()
                self._say_how_games_stand()
            else:
                say(*(activity if isinstance(activity, Page) else games_page()).paragraphs)

    def _prepare_game(self, run: Run, has_tutor: bool, report: Report) -> None:
        """Master is also the tutor and the reviewer, so only a line dialogue may do without it."""
        plays = any(entrant.builtin == "master" for entrant in run.bots)
        if (
            (plays or has_tutor or self.full_screen)
            and (note := _prepare_master(run.board, report))
            and plays
        ):
            self._warnings.append(note)

    def _start(self, game: NewGame) -> Dialogue:
        """A bot that cannot start stops this before any folder is made."""
        run = game.run
        launcher = self._held.enter_context(Launcher(run.settings))
        out = {forfeit["seat"] for forfeit in game.saved.forfeits}
        players = (
            bot if seat in out else self._greeted(launcher, bot) for seat, bot in enumerate(run.bots, 1)
        )
        run = evolve(run, bots=tuple(players))
        can_write_here = os.access(RUNS_FOLDER if RUNS_FOLDER.exists() else ".", os.W_OK)
        parent = RUNS_FOLDER if can_write_here else state_folder() / RUNS_FOLDER
        writer = self._held.enter_context(RunWriter(make_run_folder(game.out, run.kind, parent), run))
        write_saved(writer.path, game.saved)
        live = self._live_game(run, game.saved, writer, launcher)
        return (SecondTry if game.is_second_try else Dialogue)(live, self._help)

    def _resume(self, folder: Path) -> Dialogue | Page:
        logs = RunFolder(folder)
        run, writer = logs.run, self._held.enter_context(RunWriter(folder))
        saved = read_saved(folder)
        if any(logs.lines()):  # it was stopped between logging the game and tidying up
            writer.finish(1)
            forget(folder, run)
            return Page("", [f"That game is over. See it again with: sphinx replay {_quoted(folder)} 1"])
        flags, launcher = self.settings, self._held.enter_context(Launcher(run.settings))
        saved = evolve(saved, ask_all=saved.ask_all or flags.ask_all, tutor=saved.tutor or flags.tutor)
        out = {forfeit["seat"] for forfeit in saved.forfeits}
        for seat, entrant in enumerate(run.bots, 1):
            if entrant.build and seat not in out:
                launcher.build(entrant)
        return Dialogue(self._live_game(run, saved, writer, launcher), self._help)

    def _live_game(self, run: Run, saved: SavedGame, writer: RunWriter, launcher: Launcher) -> LiveGame:
        remember(writer.path, run)
        bots = {
            seat: launcher.seat(refreshed(entrant))
            for seat, entrant in enumerate(run.bots, 1)
            if entrant.kind != "person"
        }
        self._game = LiveGame(run, saved, bots, writer)
        self._untold.append(self._game)
        return self._game

    def _review(self, folder: Path, report: Report) -> Review:
        opened = open_game(RunFolder(folder), 1)
        game = LoggedGame(opened.folder.run, opened.record)
        if not game.people:
            raise InputError(f"{folder} is a {game.run.kind} between bots. Use `sphinx analyse {folder}`.")
        _prepare_master(game.run.board, report)
        if game.analysis:
            measure_game(game)
        return Review(game, self.settings)

    def _greeted(self, launcher: Launcher, entrant: Entrant) -> Entrant:
        """Build a user's bot and shake hands with it, and return it with the name that it gave."""
        if entrant.kind in ("person", "builtin"):
            return entrant
        prepared = launcher.prepare(entrant)
        self._warnings += (f"{entrant.name}: {warning}" for warning in prepared.warnings)
        return evolve(entrant, id_name=prepared.id_name, id_author=prepared.id_author)

    def _say_warnings(self) -> None:
        while self._warnings:
            print(f"Warning: {self._warnings.pop(0)}", file=sys.stderr)

    def _say_how_games_stand(self) -> None:
        with suppress(OSError):  # the terminal may be gone
            self._say_warnings()
            while self._untold:
                self._say_how_it_stands(self._untold.pop(0))

    def _say_how_it_stands(self, game: LiveGame) -> None:
        folder = _quoted(game.folder)
        if not game.record:
            print(f"The game is saved in {folder}.\nResume it with: sphinx play --continue")
            return
        logged = LoggedGame(game.run, game.record)
        measure_game(logged)
        review = Review(logged, game.settings)
        sphinxes = f"The sphinxes: {sphinxes_in_words(game.state.sphinxes)}."
        tell: Callable[[str], None] = print if self.full_screen else say
        for line in (
            "",
            review.verdict(),
            sphinxes,
            *_forfeit_stories(game.run, game.record),
            *review.standing(),
        ):
            tell(line)
        print(f"See it again: sphinx replay {folder} 1")
        if self._untold:
            return
        print("For a review or a rematch: sphinx play --review")
        if level_of(game.run.bots):
            print(f"Suggested next: sphinx play --level {review.next_level()}")
        elif harder := _harder_opponent(game.run, game.record):
            print(f"For a harder game: sphinx play {harder}")


def _prepare_master(board: Board, report: Report) -> str | None:
    """Solve the board for master if that is still to do. Return a note if master must do without."""
    from sphinx_cli.opponents.master.preparation import ensure_prepared

    try:
        return ensure_prepared(board, partial(report, "Preparing master for this board")).note
    except InputError as error:  # a game can do without it
        return str(error)


def _forfeit_stories(run: Run, record: GameRecord) -> list[str]:
    stories = []
    for out in record["forfeits"]:
        entrant = run.bots[out["seat"] - 1]
        if entrant.kind != "person":
            legal = out["legal"] if out["reason"] == "illegal" else ()
            why = explain(out["message"], out["line"], legal, out["stderr"])
            stories.append(f"{printable(entrant.name)} forfeited ({out['reason']}): {why}")
    return stories


def _harder_opponent(run: Run, record: GameRecord) -> str | None:
    """Return the next stronger built-in bot, if a person has beaten weaker ones."""
    winner = record["result"]["winner"]
    opponents = [entrant.builtin for entrant in run.bots if entrant.kind != "person"]
    if not (winner and run.bots[winner - 1].kind == "person" and opponents) or "guide" in record.get(
        "help", []
    ):
        return None
    if not set(opponents) <= set(BUILTIN_NAMES[:-1]):
        return None
    return BUILTIN_NAMES[1 + max(BUILTIN_NAMES.index(name) for name in opponents if name)]


def _quoted(folder: Path) -> str:
    return printable(quote_command([folder]))
