"""One session: games from their folders, through play, to a save or a finished log, one after another."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from sphinx_cli.entrants.resolve import refreshed
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.files.user_folders import state_folder
from sphinx_cli.narration.events import sphinxes_in_words
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.play.dialogue import Quit
from sphinx_cli.play.live_game import LiveGame
from sphinx_cli.play.lobby import games_page
from sphinx_cli.play.new_games import NewGame, Request, ResumeGame, ReviewGame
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
from sphinx_cli.referee.seat import Fault, explain
from sphinx_cli.text import printable
from sphinx_cli.ui.console.progress import prepare_master
from sphinx_cli.ui.lines.plain import LineGame, line_review
from sphinx_cli.ui.lines.terminal import say

if TYPE_CHECKING:
    from sphinx_cli.ui.screens.board_screen import BoardScreen


@frozen(kw_only=True)
class Session:
    """Carries out requests, on the full screen or in lines."""

    full_screen: bool
    settings: SavedGame  # what the flags ask for; it holds no turns

    def serve(self, request: Request | None) -> None:
        """Carry out `request`, and those that the person makes afterwards, until they leave."""
        while request:
            match request:
                case NewGame():
                    request = self._start(request)
                case ResumeGame(folder):
                    request = self._resume(folder)
                case ReviewGame(folder):
                    request = self._review(folder)
                case _:
                    request = self._list()

    def _start(self, game: NewGame) -> Request | None:
        """A bot that cannot start stops this before any folder is made."""
        run = game.run
        encode_run(run)
        if game.out:
            refuse_used_folder(game.out)
        self._prepare_master(run, game.saved)
        with Launcher(run.settings) as launcher:
            out = {forfeit["seat"] for forfeit in game.saved.forfeits}
            players = (
                bot if seat in out else _greeted(launcher, bot) for seat, bot in enumerate(run.bots, 1)
            )
            run = evolve(run, bots=tuple(players))
            can_write_here = os.access(RUNS_FOLDER if RUNS_FOLDER.exists() else ".", os.W_OK)
            parent = RUNS_FOLDER if can_write_here else state_folder() / RUNS_FOLDER
            folder = make_run_folder(game.out, run.kind, parent)
            with RunWriter(folder, run) as writer:
                write_saved(folder, game.saved)
                return self._play(run, game.saved, writer, launcher)

    def _resume(self, folder: Path) -> Request | None:
        logs = RunFolder(folder)
        run = logs.run
        if not any(entrant.kind == "person" for entrant in run.bots):
            raise InputError(f"{folder} is a {run.kind} between bots. `sphinx resume {folder}` finishes it.")
        with RunWriter(folder) as writer, Launcher(run.settings) as launcher:
            saved = read_saved(folder)
            if any(logs.lines()):  # it was stopped between logging the game and tidying up
                writer.finish(1)
                forget(folder, run)
                print(f"That game is over. See it again with: sphinx replay {_quoted(folder)} 1")
                return None
            flags = self.settings
            saved = evolve(saved, ask_all=saved.ask_all or flags.ask_all, tutor=saved.tutor or flags.tutor)
            self._prepare_master(run, saved)
            out = {forfeit["seat"] for forfeit in saved.forfeits}
            for seat, entrant in enumerate(run.bots, 1):
                if entrant.build and seat not in out:
                    launcher.build(entrant)
            return self._play(run, saved, writer, launcher)

    def _review(self, folder: Path) -> Request | None:
        opened = open_game(RunFolder(folder), 1)
        game = LoggedGame(opened.folder.run, opened.record)
        if not any(entrant.kind == "person" for entrant in game.run.bots):
            raise InputError(f"{folder} is a {game.run.kind} between bots. Use `sphinx analyse {folder}`.")
        prepare_master(game.run.board)
        review = Review(game, self.settings)
        if not self.full_screen:
            return line_review(review)
        from sphinx_cli.ui.screens.menu_screens import ReviewScreen

        return _run(ReviewScreen(review))

    def _list(self) -> Request | None:
        if not self.full_screen:
            say(*games_page().paragraphs)
            return None
        from sphinx_cli.ui.screens.menu_screens import LobbyScreen

        return _run(LobbyScreen(self.settings))

    def _prepare_master(self, run: Run, saved: SavedGame) -> None:
        """Master is also the tutor and the reviewer, so only a line dialogue may do without it."""
        plays = any(entrant.builtin == "master" for entrant in run.bots)
        if plays or saved.tutor or self.full_screen:
            note = prepare_master(run.board)
            if note and plays:
                print(f"Warning: {note}", file=sys.stderr)

    def _play(self, run: Run, saved: SavedGame, writer: RunWriter, launcher: Launcher) -> Request | None:
        remember(writer.path, run)
        bots = {
            seat: launcher.seat(refreshed(entrant))
            for seat, entrant in enumerate(run.bots, 1)
            if entrant.kind != "person"
        }
        game = LiveGame(run, saved, bots, writer)
        try:
            request = self._show(game)
        except (Quit, EOFError):
            request = None
        except KeyboardInterrupt:
            self._say_how_it_stands(game)
            raise
        except Fault as fault:
            why = explain(fault.message, fault.line, (), fault.stderr)
            raise SphinxError(
                f"A bot of this game no longer starts. Fix it; the game is kept.\n{why}"
            ) from None
        self._say_how_it_stands(game)
        return request

    def _show(self, game: LiveGame) -> Request | None:
        if not self.full_screen:
            LineGame(game).play()
            return None
        from sphinx_cli.ui.screens.game_screen import GameScreen

        return _run(GameScreen(game))

    def _say_how_it_stands(self, game: LiveGame) -> None:
        tell: Callable[[str], None] = print if self.full_screen else say
        folder = _quoted(game.folder)
        with suppress(OSError):  # the terminal may be gone
            if not game.record:
                print(f"The game is saved in {folder}.\nResume it with: sphinx play --continue")
                return
            review = Review(LoggedGame(game.run, game.record), game.settings)
            sphinxes = f"The sphinxes: {sphinxes_in_words(game.state.sphinxes)}."
            for line in (
                "",
                review.verdict(),
                sphinxes,
                *_forfeit_stories(game.run, game.record),
                *review.standing(),
            ):
                tell(line)
            print(f"See it again: sphinx replay {folder} 1")
            print("For a review or a rematch: sphinx play --review")
            if level_of(game.run.bots):
                print(f"Suggested next: sphinx play --level {review.next_level()}")
            elif harder := _harder_opponent(game.run, game.record):
                print(f"For a harder game: sphinx play {harder}")


def _run(screen: "BoardScreen") -> Request | None:
    """Show a screen, and return what it asks for. The line dialogue does not import Textual."""
    from sphinx_cli.ui.screens.app import run_screen

    request: Request | None = run_screen(screen)
    return request


def _greeted(launcher: Launcher, entrant: Entrant) -> Entrant:
    """Build a user's bot and shake hands with it, and return it with the name that it gave."""
    if entrant.kind in ("person", "builtin"):
        return entrant
    prepared = launcher.prepare(entrant)
    for warning in prepared.warnings:
        print(f"Warning: {entrant.name}: {warning}", file=sys.stderr)
    return evolve(entrant, id_name=prepared.id_name, id_author=prepared.id_author)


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
