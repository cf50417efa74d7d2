"""The games that a bot is tried on. Each is a real game, played by the rules from its first roll.

No bot can be made to pick up six cards. So a script plays every seat until the wanted question comes up, and
the bot takes over there, as it does when a saved game is continued.
"""

import re
from collections.abc import Callable
from itertools import count
from random import Random
from typing import Final

from attrs import Factory, frozen

from sphinx_cli.files.board_file import Layout, board_of, classic_board
from sphinx_cli.game.actions import Action, parse_action
from sphinx_cli.game.board import Board
from sphinx_cli.game.deal import Deal
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import COLOUR_BIT, COLOURS, SNAKES
from sphinx_cli.game.state import State
from sphinx_cli.game.time_control import TimeControl

_SEED: Final = "check"
_SEARCH_ROUNDS: Final = 20
# So that a bot that uses its time does not make the check slow.
_SHORT_CLOCK: Final = TimeControl(time_ms=1000, inc_ms=10)

BARE_BOARD: Final = board_of(
    Layout(size=5, special_die=[1, 9], cards={colour: [2 + 3 * n] for n, colour in enumerate(COLOURS)})
)
LARGE_BOARD: Final = board_of(
    Layout(
        size=13,
        special_die=[7, 10, 12, SNAKES],
        cards={colour: [10 + n, 70 + 5 * n, 130 + 6 * n] for n, colour in enumerate(COLOURS)},
        mummies=list(range(21, 165, 20)),
        doors=[[3, 50], [9, 56]],
    )
)


@frozen(kw_only=True)
class Scenario:
    """A game for the bot to play in `seat`."""

    players: int = 2
    seat: int = 1
    board: Board = Factory(classic_board)
    until: Callable[[State], bool] | None = None  # the question at which the bot takes over
    first_deal: int = 1  # where the search for that question starts; it saves time on rare ones
    rounds: int = 1  # that the bot plays, before the round limit ends the game
    absent: tuple[int, ...] = ()  # out before the first roll
    leaving: tuple[int, ...] = ()  # out in the last round
    clock: TimeControl = _SHORT_CLOCK
    timed: bool = False  # whether the bot is held to that clock


class ScriptedGame:
    """A scenario being played. `state` is always at a question for the bot, or at the end."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        for number in count(scenario.first_deal):
            self._deal, self._rng = Deal(_SEED, number), Random(number)
            self.state = State(scenario.board, scenario.players, self._deal.sphinxes(), _SEARCH_ROUNDS)
            self.state.forfeit_before_first_roll(dict.fromkeys(scenario.absent, "crash"))
            self._run_to_question()
            while scenario.until and not self.state.over and not scenario.until(self.state):
                self.answer(self._scripted())
            if not self.state.over:
                break
        self.state.rounds = self.state.round + scenario.rounds - 1
        self.bot_seed = self._deal.bot_seed(scenario.seat)

    def answer(self, action: Action) -> None:
        """Play the bot's action, and go on to its next question."""
        self.state.apply(action)
        self._run_to_question()

    def resign(self) -> None:
        """Take the bot out, and play the game to its end."""
        self.state.forfeit("resign")
        self._run_to_question()

    def _run_to_question(self) -> None:
        state, scenario = self.state, self._scenario
        while not state.over and (state.seat != scenario.seat or len(state.legal) < 2):
            if not state.legal:
                state.roll(self._deal.roll(state.board, state.seat, state.round))
            elif state.seat in scenario.leaving and state.round == state.rounds:
                state.forfeit("timeout")
            else:
                state.apply(self._scripted())

    def _scripted(self) -> Action:
        return max(self.state.legal, key=lambda action: _appeal(self.state, action) + self._rng.random())


def _appeal(state: State, action: Action) -> float:
    """Walk inward past the doors, keep what cards can be kept, and wait a little at the gate."""
    parts, board, square = parse_action(action), state.board, state.at[state.seat - 1]
    if parts.kind == "move":
        return 0.5 * (parts.steps > 0) - (board.door_to[square + parts.steps] is not None)
    if parts.kind == "take":
        return -2 if board.cards_ahead[square] & COLOUR_BIT[parts.colours[0]] else 0
    return -1 if parts.kind == "skip" else 0


def offers(kind: str) -> Callable[[State], bool]:
    """Return a test for a question that offers an action of this kind."""
    return lambda state: any(action.split(":")[0] == kind for action in state.legal)


def guesses(number: int) -> Callable[[State], bool]:
    """Return a test for a question that offers exactly this many guesses."""
    return lambda state: state.phase is Phase.GUESS and len(state.legal) == number


def follows_wrong_guess(state: State) -> bool:
    """Return whether the question is the swap that is still owed after a wrong guess."""
    return state.events[-1][0] == "wrong"


def nears_the_gate(state: State) -> bool:
    """Return whether the seat to move is close to the gate."""
    return state.at[state.seat - 1] > state.board.gate - 20


# What a later version of the protocol may send, and a bot of today must accept.


def with_unknown_lines(lines: bytes) -> bytes:
    """Return `lines` with unknown ones among them. Some begin as known lines do, to catch a prefix test."""
    lines = re.sub(rb"(?m)^(?=newgame )", "sponsor Café du Nil\n".encode(), lines)
    lines = re.sub(rb"(?m)^(?=roll )", b"gong\nquitter 2\n", lines)
    return re.sub(rb"(?m)^(?=view )", b"viewers 3 standing\nboardroom\n", lines)


def with_unknown_words(lines: bytes) -> bytes:
    """Return `lines` with unknown keys, reasons and words in them."""
    lines = lines.replace(b"sphinx 1\n", b"sphinx 2\n")
    lines = re.sub(rb"(?m)^(newgame|board|view|go) ", rb"\1 torch lit ", lines)
    lines = re.sub(rb"(?m)^((?:newgame|board|view) .*)$", rb"\1 sand 7,-", lines)
    lines = re.sub(rb"(?m)^(out \d) \w+", rb"\1 cursed", lines)
    return re.sub(rb"(?m)^(?!newgame|board|view|go |setoption)(.+)$", rb"\1 more 9", lines)
