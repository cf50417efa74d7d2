"""OpenSpiel: importing this module registers the game `python_sphinx`.

Its parameters are `players`, `rounds`, and `board`, the path of a board file. The first chance node deals
the sphinxes, and each later one rolls the dice.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Final

import numpy as np

from sphinx_cli.envs import episode
from sphinx_cli.game.actions import parse_action
from sphinx_cli.game.pieces import ARRANGEMENTS, DEFAULT_ROUNDS, PLAYER_COUNTS, SNAKES, Roll, distinct_rolls
from sphinx_cli.kit import Board, Game, Phase, View, load_board
from sphinx_cli.kit.encoding import Floats, action_indexes, action_words, die_numbers, encode, feature_count
from sphinx_cli.kit.game import checked_settings
from sphinx_cli.wire.to_bot import event_line

with episode.needs_extra("openspiel"):
    import pyspiel

_DEFAULTS: Final = {"players": 2, "rounds": DEFAULT_ROUNDS, "board": ""}
_FIRST_ROLL: Final = len(ARRANGEMENTS)  # rolls are numbered after the deals, so a number means one thing
_TURNS_RECALLED: Final = 8
_GAME_TYPE: Final = pyspiel.GameType(
    short_name="python_sphinx",
    long_name="Python Sphinx",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=max(PLAYER_COUNTS),
    min_num_players=min(PLAYER_COUNTS),
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


class SphinxGame(pyspiel.Game):
    """The game, for a number of players, a round limit and a board."""

    def __init__(self, params: dict[str, Any] | None = None, board: Board | None = None) -> None:
        settings: dict[str, Any] = _DEFAULTS | (params or {})
        players, self.rounds = checked_settings(settings["players"], settings["rounds"])
        self.board = board or load_board(settings["board"] or None)
        self.words = action_words(self.board)
        # Each die is a question, and each square of its walk at most two; then come a swap and a guess.
        longest_turn = 2 + max(
            sum(1 + 2 * die for die in roll if isinstance(die, int)) for roll in self.board.rolls
        )
        info = pyspiel.GameInfo(
            num_distinct_actions=len(self.words),
            max_chance_outcomes=_FIRST_ROLL + len(_rolls(self.board)),
            num_players=players,
            min_utility=episode.loss(players),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=min(2**30, longest_turn * players * self.rounds),
        )
        super().__init__(_GAME_TYPE, info, settings)

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickling restores only its C++ half.
        return SphinxGame, (self.get_parameters(), self.board)

    def new_initial_state(self) -> "SphinxState":
        """Return a game before the deal."""
        return SphinxState(self)

    def max_chance_nodes_in_history(self) -> int:
        """Return the deal and a roll for every turn."""
        return int(1 + self.num_players() * self.rounds)

    def make_py_observer(self, iig_obs_type: Any = None, params: dict[str, Any] | None = None) -> "_Observer":
        """Return the observer of one player's knowledge: of the whole game with perfect recall, or of now."""
        if params:
            raise ValueError(f"the observer takes no parameters, but got {params}")
        if iig_obs_type and not (
            iig_obs_type.public_info and iig_obs_type.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            raise ValueError("the observer shows public information together with one player's own")
        return _Observer(self, bool(iig_obs_type and iig_obs_type.perfect_recall))


class SphinxState(pyspiel.State):
    """One game. Forced actions are played at once, so every player's node is a real choice."""

    def __init__(self, game: SphinxGame) -> None:
        super().__init__(game)
        self.played: Game | None = None  # None before the deal

    def current_player(self) -> int:
        """Return the player to act, from 0, or OpenSpiel's number for chance or for the end."""
        if self.played is None or self.played.phase is Phase.ROLL:
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL) if self.played.over else self.played.turn - 1

    def is_terminal(self) -> bool:
        """Return whether the game is over."""
        return self.played is not None and self.played.over

    def returns(self) -> list[float]:
        """Return each player's result, which is 0 until somebody has won."""
        winner, players = self.played.winner if self.played else None, self.num_players()
        return [episode.result(winner, seat, players) for seat in range(1, players + 1)]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Return the number and probability of each arrangement or, after the deal, of each distinct roll."""
        if self.played is None:
            return [(number, 1 / len(ARRANGEMENTS)) for number in range(len(ARRANGEMENTS))]
        return [
            (number, chance) for number, (_, chance) in enumerate(_rolls(self.get_game().board), _FIRST_ROLL)
        ]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SphinxState":
        """Return a game that `player` cannot tell from this one; each of its possible deals is as likely."""
        state: SphinxState = self.get_game().new_initial_state()
        if self.played is None:
            return state
        view = self.played.view(player + 1)
        # In a game that was won, everybody has learnt the guards.
        possible = [
            colours
            for colours in view.arrangements()
            if self.played.winner is None or colours[:3] == self.played.sphinxes[:3]
        ]
        colours = list(possible[min(int(sampler() * len(possible)), len(possible) - 1)])
        for event in reversed(view.events):
            if event[0] == "play" and event[2].startswith("swap"):
                guard, edge = parse_action(event[2]).slots
                colours[guard], colours[edge] = colours[edge], colours[guard]
        for action in [ARRANGEMENTS.index(tuple(colours)), *self.history()[1:]]:
            state.apply_action(action)
        return state

    def _legal_actions(self, player: int) -> list[int]:
        indexes = action_indexes(self.get_game().board)
        return sorted(indexes[action] for action in self.played.legal) if self.played else []

    def _apply_action(self, action: int) -> None:
        game = self.get_game()
        if self.played is None:
            self.played = Game(
                game.num_players(), seed=0, board=game.board, rounds=game.rounds,
                sphinxes=ARRANGEMENTS[action], auto_roll=False,
            )  # fmt: skip
        elif self.played.phase is Phase.ROLL:
            self.played.roll(_rolls(game.board)[action - _FIRST_ROLL][0])
        else:
            self.played.apply(game.words[action])

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return str(self.get_game().words[action])
        if action < _FIRST_ROLL:
            return "deal " + ",".join(ARRANGEMENTS[action])
        return "roll " + ",".join(map(str, _rolls(self.get_game().board)[action - _FIRST_ROLL][0]))

    def __str__(self) -> str:
        return self.played.position() if self.played else "before the deal"


class _Observer:
    """With perfect recall, the string has every event, and the tensor the last few turns."""

    def __init__(self, game: SphinxGame, perfect_recall: bool) -> None:
        self._perfect_recall = perfect_recall
        features = feature_count(game.board, game.num_players())
        turn_size = len(_turn_columns(game.board, game.num_players()))
        self.tensor = np.zeros(features + perfect_recall * _TURNS_RECALLED * turn_size, np.float32)
        self.dict = {"observation": self.tensor[:features]}
        if perfect_recall:
            self.dict["turns"] = self.tensor[features:].reshape(_TURNS_RECALLED, turn_size)

    def set_from(self, state: SphinxState, player: int) -> None:
        self.tensor[:] = 0
        if state.played:
            view = state.played.view(player + 1)
            self.dict["observation"][:] = encode(view)[0]
            if self._perfect_recall:
                _write_turns(view, self.dict["turns"])

    def string_from(self, state: SphinxState, player: int) -> str:
        if state.played is None:
            return f"seat {player + 1}, before the deal"
        view = state.played.view(player + 1)
        if self._perfect_recall:
            return "\n".join([f"seat {view.seat}", *map(event_line, view.events)])
        return episode.view_text(view)


@lru_cache(maxsize=8)
def _turn_columns(board: Board, players: int) -> dict[str, int]:
    """Return the place of each number that describes a turn. All guesses share one."""
    names = [f"seat {place}" for place in range(players)]
    names += [f"die {face}" for face in (*die_numbers(board), SNAKES)]
    names += [word for word in action_words(board) if not word.startswith("guess")]
    return {name: column for column, name in enumerate([*names, "guess", "square"])}


def _write_turns(view: View, rows: Floats) -> None:
    """Describe the last turns, the present one first: who rolled and played what, and where it stopped."""
    columns, turn = _turn_columns(view.board, view.players), 0
    for event in reversed(view.events):
        row = rows[turn]
        match event:
            case ("play", _, action):
                row[columns.get(action, columns["guess"])] += 1 / 3
            case ("stop", _, square) if not row[columns["square"]]:
                row[columns["square"]] = (1 + square) / (1 + view.board.gate)
            case ("roll", seat, *dice):
                row[columns[f"seat {(seat - view.seat) % view.players}"]] = 1
                for face in dice:
                    row[columns[f"die {face}"]] += 1 / 3
                if (turn := turn + 1) == len(rows):
                    break
    np.minimum(rows, 1, out=rows)


@lru_cache(maxsize=8)
def _rolls(board: Board) -> list[tuple[Roll, float]]:
    return [(roll, count / len(board.rolls)) for roll, count in distinct_rolls(board.rolls).items()]


pyspiel.register_game(_GAME_TYPE, SphinxGame)
