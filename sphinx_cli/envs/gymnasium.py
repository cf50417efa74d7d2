"""Gymnasium: one seat against built-in bots. It is registered as `sphinx_cli.envs:Sphinx-v0`."""

from typing import Any

import numpy as np

from sphinx_cli.envs import episode
from sphinx_cli.game.pieces import DEFAULT_ROUNDS
from sphinx_cli.kit import Game
from sphinx_cli.kit.encoding import Flags, Floats, action_words, encode, feature_count
from sphinx_cli.kit.game import BoardChoice, board_of_choice, checked_settings

with episode.needs_extra("rl"):
    from gymnasium import Env, spaces
    from gymnasium.error import ResetNeeded


class SphinxEnv(Env[Floats, np.int64]):
    """An illegal action ends the episode as a loss, and sets `info["illegal_action"]`."""

    metadata = {"render_modes": episode.RENDER_MODES, "render_fps": 1}  # noqa: RUF012 - Gymnasium's convention

    def __init__(
        self,
        opponent: str = "greedy",
        players: int = 2,
        *,
        seat: int | None = None,
        board: BoardChoice = None,
        rounds: int = DEFAULT_ROUNDS,
        shaping: float = 0.0,
        render_mode: str | None = None,
    ) -> None:
        """`opponent` plays every other seat. `seat` counts from 0; by default each episode draws one."""
        players, rounds = checked_settings(players, rounds)
        if seat not in (None, *range(players)):
            raise ValueError(f"seat must be None or from 0 to {players - 1}, not {seat!r}")
        self.render_mode = episode.check_render_mode(render_mode)
        self._board, self._players, self._rounds = board_of_choice(board), players, rounds
        self._opponent, self._fixed_seat, self._shaping = (
            episode.opponent_choose(opponent),
            seat,
            float(shaping),
        )
        self.actions = action_words(self._board)
        self.action_space = spaces.Discrete(len(self.actions))
        self.observation_space = spaces.Box(0, 1, (feature_count(self._board, players),), np.float32)
        self._is_running = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Start a game, and return the observation and the info of the learner's first choice."""
        super().reset(seed=seed)
        self._is_running = False
        while not self._is_running:  # a very short game may end before the learner has a choice
            deal, seat = int(self.np_random.integers(2**63)), int(self.np_random.integers(self._players))
            self._seat = 1 + int(seat if self._fixed_seat is None else self._fixed_seat)
            self._game = Game(self._players, seed=deal, board=self._board, rounds=self._rounds)
            self._play_opponents()
        self._total_reward = 0.0
        return self._observe(illegal=False)

    def step(self, action: np.int64 | int) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """Play an action's index, and let the opponents play up to the learner's next choice."""
        if not self._is_running:
            raise ResetNeeded("The episode is over, or has not begun. Call reset().")
        game, index = self._game, int(action)
        if not (0 <= index < len(self.actions) and self.actions[index] in game.legal):
            self._is_running = False
            observation, info = self._observe(illegal=True)
            return observation, episode.loss(self._players), True, False, info
        game.apply(self.actions[index])
        self._play_opponents()
        before, self._total_reward = self._total_reward, episode.total_reward(game, self._view, self._shaping)
        observation, info = self._observe(illegal=False)
        # The draw at the round limit is a rule, and the round is observed, so nothing is truncated.
        return observation, self._total_reward - before, game.over, False, info

    def action_masks(self) -> Flags:
        """Return which actions are legal, shape (actions,). MaskablePPO calls this."""
        return self._mask.copy()

    def render(self) -> Any:
        """Show the learner's view as `render_mode` asks."""
        return episode.render(self._view, self.render_mode)

    def _play_opponents(self) -> None:
        game = self._game
        while not game.over and game.turn != self._seat:
            game.apply(self._opponent(game.view()))
        self._view, self._is_running = game.view(self._seat), not game.over

    def _observe(self, illegal: bool) -> tuple[Floats, dict[str, Any]]:
        observation, self._mask = encode(self._view)
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self._mask.astype(np.int8), "seat": self._seat - 1, "illegal_action": illegal}
        return observation, info
