"""Games without processes, for search and learning."""

from os import PathLike
from random import Random

from sphinx_cli.game.actions import Action, Legal
from sphinx_cli.game.board import Board
from sphinx_cli.game.deal import Deal, new_seed
from sphinx_cli.game.events import Event
from sphinx_cli.game.pieces import DEFAULT_ROUNDS, PLAYER_COUNTS, Arrangement
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, state_of, view_of


class Game:
    """A game that rolls its own dice and plays forced actions, so it always rests at a real choice."""

    __slots__ = ("_deal", "_state")

    def __init__(
        self,
        players: int = 2,
        *,
        seed: int | str | None = None,
        board: Board | None = None,
        rounds: int = DEFAULT_ROUNDS,
    ) -> None:
        """With a seed, the deal is that of game 1 of a run with that `--seed`."""
        if players not in PLAYER_COUNTS:
            raise ValueError(f"players must be 2, 3 or 4, not {players!r}")
        if rounds < 1:
            raise ValueError(f"rounds must be at least 1, not {rounds!r}")
        self._deal = Deal(new_seed() if seed is None else str(seed), 1)
        self._state = State(board or load_board(), players, self._deal.sphinxes(), rounds)
        self._run_to_choice()

    @classmethod
    def sample(cls, view: View, rng: Random) -> "Game":
        """A game that `view` could be of: one of its arrangements, and fresh dice for the turns to come."""
        state = state_of(view, rng.choice(view.arrangements()))
        state.events = list(view.events)
        if view.events and (last := view.events[-1])[0] == "gameover":
            state.over, state.winner = True, last[1]
        return cls._of(state, Deal("sample", rng.getrandbits(63)))

    @classmethod
    def _of(cls, state: State, deal: Deal) -> "Game":
        game = cls.__new__(cls)
        game._state, game._deal = state, deal
        return game

    @property
    def turn(self) -> int:
        return self._state.seat

    @property
    def legal(self) -> Legal:
        return self._state.legal

    @property
    def over(self) -> bool:
        return self._state.over

    @property
    def winner(self) -> int | None:
        return self._state.winner

    @property
    def sphinxes(self) -> Arrangement:
        return self._state.sphinxes

    def apply(self, action: Action) -> list[Event]:
        """Play one of `legal`. Returns all that happened up to the next choice, private looks included."""
        state = self._state
        before = len(state.events)
        state.apply(action)
        if len(state.legal) < 2:
            self._run_to_choice()
        return state.events[before:]

    def copy(self) -> "Game":
        """An independent game with the same sphinxes and the same dice to come."""
        state = self._state.copy()
        state.events = self._state.events[:]
        return self._of(state, self._deal)

    def view(self, seat: int | None = None) -> View:
        """What `seat` knows; by default the seat whose turn it is."""
        state = self._state
        seat = state.seat if seat is None else seat
        if not 1 <= seat <= len(state.at):
            raise ValueError(f"seat must be from 1 to {len(state.at)}, not {seat!r}")
        return view_of(state, seat, state.events, self._deal.bot_seed(seat))

    def _run_to_choice(self) -> None:
        state = self._state
        while len(state.legal) < 2 and not state.over:
            if state.legal:
                state.apply(state.legal[0])
            else:
                state.roll(self._deal.roll(state.board, state.seat, state.round))


def load_board(path: str | PathLike[str] | None = None) -> Board:
    """The board in a TOML file, or the classic one."""
    # Imported late: a bot is sent its board, and starts faster without the file readers.
    from sphinx_cli.files.board_file import classic_board, read_board

    return classic_board() if path is None else read_board(path)
