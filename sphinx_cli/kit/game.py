"""Games without processes, for search and learning."""

from collections import Counter
from collections.abc import Sequence
from operator import index
from os import PathLike
from random import Random
from typing import TypeAlias

from sphinx_cli.engine import search
from sphinx_cli.engine.structs import c_board, c_state_of
from sphinx_cli.game.actions import Action, Legal
from sphinx_cli.game.board import Board
from sphinx_cli.game.deal import Deal, new_seed
from sphinx_cli.game.events import Event, visible_to
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import COLOURS, DEFAULT_ROUNDS, PLAYER_COUNTS, Arrangement, Roll, distinct_rolls
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, snapshot, state_of
from sphinx_cli.wire.position import parse_position, position_line

# A board, the path of its file, or None for the classic one.
BoardChoice: TypeAlias = Board | str | PathLike[str] | None


class _SeatLog:
    """The events that one seat may know of. Each event of the game is filtered once."""

    __slots__ = ("events", "read", "seed")

    def __init__(self, events: list[Event], read: int, seed: int) -> None:
        self.events = events
        self.read = read  # how many of the game's events have been filtered
        self.seed = seed  # the seat's own, which is slow to work out


class Game:
    """A game that plays forced actions and rolls its own dice, so that it rests at a real choice.

    While `auto_roll` is False it also rests before each roll, until `roll` is called.
    """

    __slots__ = ("_auto_roll", "_deal", "_logs", "_state")

    def __init__(
        self,
        players: int = 2,
        *,
        seed: int | str | None = None,
        board: BoardChoice = None,
        rounds: int = DEFAULT_ROUNDS,
        sphinxes: Sequence[str] | None = None,
        auto_roll: bool = True,
    ) -> None:
        """With a seed, the deal is that of game 1 of a run with that `--seed`. `sphinxes` overrides it."""
        players, rounds = checked_settings(players, rounds)
        if sphinxes is not None and Counter(sphinxes) != Counter(COLOURS):
            raise ValueError(f"sphinxes must be the six colours in some order, not {sphinxes!r}")
        deal = _deal_of(seed)
        state = State(board_of_choice(board), players, tuple(sphinxes or deal.sphinxes()), rounds)
        self._start(state, deal, auto_roll)

    @classmethod
    def sample(
        cls, view: View, rng: Random, *, sphinxes: Sequence[str] | None = None, auto_roll: bool = True
    ) -> "Game":
        """Return a game that `view` could be of, with fresh dice for the turns to come.

        Its colours are `sphinxes`, or else one of `view.arrangements()` at random.
        """
        possible = view.arrangements()
        if sphinxes is not None and tuple(sphinxes) not in possible:
            raise ValueError(f"sphinxes must be one of view.arrangements(), not {sphinxes!r}")
        state = state_of(view, tuple(sphinxes or rng.choice(possible)))
        state.events = list(view.events)
        return cls.__new__(cls)._start(state, Deal("sample", rng.getrandbits(63)), auto_roll)

    @classmethod
    def from_position(
        cls, text: str, *, seed: int | str | None = None, board: BoardChoice = None, auto_roll: bool = True
    ) -> "Game":
        """Return the game that a line from `position` describes. Raises ValueError if it describes none."""
        return cls.__new__(cls)._start(read_position(text, board_of_choice(board)), _deal_of(seed), auto_roll)

    def _start(self, state: State, deal: Deal, auto_roll: bool) -> "Game":
        self._state, self._deal, self._auto_roll = state, deal, auto_roll
        self._logs: dict[int, _SeatLog] = {}
        self._run_to_choice()
        return self

    @property
    def turn(self) -> int:
        """The seat to act."""
        return self._state.seat

    @property
    def phase(self) -> Phase:
        """What the game is waiting for."""
        return self._state.phase

    @property
    def legal(self) -> Legal:
        """The actions of the seat to act. There are none when a roll is due or the game is over."""
        return self._state.legal

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self._state.over

    @property
    def winner(self) -> int | None:
        """The seat that has won, or None while the game goes on and after a draw."""
        return self._state.winner

    @property
    def sphinxes(self) -> Arrangement:
        """The true colours, by slot."""
        return self._state.sphinxes

    @property
    def auto_roll(self) -> bool:
        """Whether the game rolls its own dice. It can be changed at any time."""
        return self._auto_roll

    @auto_roll.setter
    def auto_roll(self, value: bool) -> None:
        self._auto_roll = value
        self._run_to_choice()

    def apply(self, action: Action) -> list[Event]:
        """Play one of `legal`, and return all that happened up to the next choice, private looks included."""
        state = self._state
        before = len(state.events)
        state.apply(action)
        if len(state.legal) < 2:
            self._run_to_choice()
        return state.events[before:]

    def chance_outcomes(self) -> list[tuple[Roll, float]]:
        """Return each distinct roll with its probability, if a roll is due, and otherwise nothing."""
        if self.phase is not Phase.ROLL:
            return []
        rolls = self._state.board.rolls
        return [(roll, count / len(rolls)) for roll, count in distinct_rolls(rolls).items()]

    def roll(self, dice: Roll | None = None) -> list[Event]:
        """Make the roll that is due, by default the seed's, and return the events as `apply` does."""
        state, rolls = self._state, self._state.board.rolls
        if dice is not None and tuple(dice) not in rolls:
            raise ValueError(f"dice must be two numbers from 1 to 6 and a face of the special die: {dice!r}")
        before = len(state.events)
        state.roll(self._seeded_roll() if dice is None else rolls[rolls.index(tuple(dice))])
        self._run_to_choice()
        return state.events[before:]

    def copy(self) -> "Game":
        """Return an independent game with the same sphinxes and the same dice to come."""
        twin = self.__new__(type(self))
        twin._state, twin._deal, twin._auto_roll = self._state.copy(), self._deal, self._auto_roll
        twin._state.events = self._state.events[:]
        twin._logs = {seat: _SeatLog(log.events[:], log.read, log.seed) for seat, log in self._logs.items()}
        return twin

    def __deepcopy__(self, _memo: object) -> "Game":
        return self.copy()  # the board never changes, and is slow to copy

    def view(self, seat: int | None = None) -> View:
        """Return what `seat` knows; by default, the seat to act."""
        state = self._state
        if seat is None:
            seat = state.seat
        log = self._logs.get(seat)
        if log is None:
            if not 1 <= seat <= len(state.at):
                raise ValueError(f"seat must be from 1 to {len(state.at)}, not {seat!r}")
            log = self._logs[seat] = _SeatLog([], 0, self._deal.bot_seed(seat))
        visible = log.events
        for event in state.events[log.read :]:
            if visible_to(seat, event):
                visible.append(event)
        log.read = len(state.events)
        return snapshot(state, seat, visible, log.seed)

    def position(self) -> str:
        """Return the position as one line of text, secrets included. It leaves out the board and the past."""
        return position_line(self._state)

    def playouts(self, count: int, seed: int | str | None = None) -> search.Playouts:
        """Play `count` uniformly random games on from here, with fresh dice. This game does not change."""
        state = self._state
        random = Random(None if seed is None else str(seed))
        return search.playouts(c_board(state.board), c_state_of(state), count, random.getrandbits(64))

    def _seeded_roll(self) -> Roll:
        state = self._state
        return self._deal.roll(state.board, state.seat, state.round)

    def _run_to_choice(self) -> None:
        state = self._state
        while len(state.legal) < 2 and not state.over:
            if state.legal:
                state.apply(*state.legal)
            elif self._auto_roll:
                state.roll(self._seeded_roll())
            else:
                return


def checked_settings(players: int, rounds: int) -> tuple[int, int]:
    """Return both as Python's own integers, which cannot overflow. Raise ValueError if no game has them."""
    if players not in PLAYER_COUNTS:
        raise ValueError(f"players must be 2, 3 or 4, not {players!r}")
    if not rounds >= 1:
        raise ValueError(f"rounds must be at least 1, not {rounds!r}")
    return index(players), index(rounds)


def board_of_choice(board: BoardChoice) -> Board:
    """Return the board that an argument `board` stands for."""
    if not isinstance(board, Board | str | PathLike | None):
        raise TypeError(f"board must be a Board or the path of a board file, not {board!r}")
    return board if isinstance(board, Board) else load_board(board)


def _deal_of(seed: int | str | None) -> Deal:
    return Deal(new_seed() if seed is None else str(seed), 1)


def read_position(text: str, board: Board) -> State:
    """Return the state that a `position` line describes. Raises ValueError unless the rules can go on."""
    state = parse_position(text, board)
    c_state_of(state)  # the engine checks the pawns and the walk
    return state


def load_board(path: str | PathLike[str] | None = None) -> Board:
    """Return the board in a TOML file, or the classic one."""
    # Imported late: a bot is sent its board, and starts faster without the file readers.
    from sphinx_cli.files.board_file import classic_board, read_board

    return classic_board() if path is None else read_board(path)
