"""Positions and games of `sphinx play` that need no process."""

from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from random import Random

from in_process import invoke
from sphinx_cli.files.board_file import classic_board
from sphinx_cli.game.pieces import COLOURS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import view_of
from sphinx_cli.kit.game import Game
from sphinx_cli.narration.events import passages
from sphinx_cli.narration.routes import Route
from sphinx_cli.narration.scene import Scene
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.play.attempts import SecondTry
from sphinx_cli.play.commands import LINE_HELP
from sphinx_cli.play.dialogue import Dialogue
from sphinx_cli.play.live_game import LiveGame
from sphinx_cli.play.new_games import NewGame, new_run
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.play.seating import seat_players
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.saved_game import SavedGame, read_saved
from sphinx_cli.records.verify import open_game
from sphinx_cli.records.writer import RunWriter, make_run_folder

NAMES = ["you", "a-bot-whose-name-goes-on-and-on-and-on", "[red]界界", "dee"]


def scene_of(view):
    """Return the scene of a view, for its own seat."""
    names = NAMES[: view.players]
    return Scene(view=view, names=names, viewer=view.seat, news=passages(view.events, names), unread=1)


def position(at, hands, dice, *actions, known=None):
    """Return seat 1's scene after it has rolled `dice` and played `actions`."""
    state = State.position(classic_board(), at=at, hands=[hand.split() for hand in hands], sphinxes=COLOURS)
    state.known[0] = known or state.known[0]
    state.roll(dice)
    for action in actions:
        state.apply(action)
    return scene_of(view_of(state, 1, state.events))


def questions(players, seed, board=None, rounds=8):
    """Yield the game and the view at each question of a game that is played fairly well."""
    game, rng = Game(players, seed=seed, board=board, rounds=rounds), Random(seed)
    while not game.over:
        view = game.view()
        yield game, view
        game.apply(builtin_choose("greedy")(view) if rng.random() < 0.8 else rng.choice(view.legal))


class LocalBot:
    """A seat that asks a function, in this process."""

    def __init__(self, choose):
        self._choose = choose

    def begin(self, state, seat, bot_seed, deal):
        self._seed = bot_seed

    def ask(self, state):
        return self._choose(view_of(state, state.seat, state.events, self._seed)), 1, 2000

    def end(self, state):
        return []

    def retire(self):
        pass


def new_game(seed="3", people=(), bots=(), seats=(), level=None, layout=None, rounds=100, **settings):
    """Return the request for a game. `settings` are fields of `SavedGame`."""
    return NewGame(
        new_run(seat_players(people, seats, bots, level), seed, layout, rounds), SavedGame(**settings)
    )


@contextmanager
def live_game(request, choose=None):
    """Give the game of a request, in a new folder. `choose`, by default greedy, plays for every bot."""
    run = request.run
    bots = {
        seat: LocalBot(choose or builtin_choose("greedy"))
        for seat, player in enumerate(run.bots, 1)
        if player.kind != "person"
    }
    with RunWriter(make_run_folder(None, "play", Path("runs")), run) as writer:
        yield LiveGame(run, deepcopy(request.saved), bots, writer)


class Person:
    """Types lines into a dialogue, and lets the bots play in between."""

    def __init__(self, dialogue):
        self.game = dialogue.game
        self.dialogue = dialogue
        self.dialogue.start()
        self.wait()

    @property
    def question(self):
        return self.dialogue.question

    @property
    def turn(self):
        return actions_of(read_saved(self.game.folder).turns)[-1]

    def type(self, *lines):
        for line in lines:
            reply = self.dialogue.submit(line)
            self.wait()
        return reply

    def pick(self, item):
        (self.dialogue.follow if isinstance(item.target, Route) else self.dialogue.choose)(item.target)
        self.wait()

    def wait(self):
        while not self.question and not self.game.record:
            self.dialogue.bot_answered(self.game.ask_bot())

    def verified(self):
        return open_finished(RunFolder(self.game.folder), 1)


@contextmanager
def person_in(request, choose=None):
    with live_game(request, choose) as game:
        yield Person((SecondTry if request.is_second_try else Dialogue)(game, LINE_HELP))


def refusal(*args):
    """Return the message of a command that is refused as bad input. No process is started, to save time."""
    return invoke(*args, expect=2).stderr


def actions_of(turns):
    """Return the actions of logged turns, turn by turn."""
    return [[play[0] for play in turn["plays"]] for turn in turns]


def open_finished(folder, number):
    return LoggedGame(folder.run, open_game(folder, number).record)
