"""PettingZoo: a turn-based environment in which every seat is an agent."""

from random import Random
from typing import Any

import numpy as np

from sphinx_cli.envs import episode
from sphinx_cli.game.pieces import COLOURS, DEFAULT_ROUNDS, SLOTS
from sphinx_cli.kit import Board, Game, IllegalAction
from sphinx_cli.kit.encoding import Floats, action_words, encode, feature_count
from sphinx_cli.kit.game import BoardChoice, board_of_choice, checked_settings

with episode.needs_extra("rl"):
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils import OrderEnforcingWrapper


def env(
    players: int = 2,
    *,
    board: BoardChoice = None,
    rounds: int = DEFAULT_ROUNDS,
    shaping: float = 0.0,
    render_mode: str | None = None,
) -> Any:
    """Return an `AECEnv` with the agents `player_0`, `player_1` and so on."""
    return OrderEnforcingWrapper(_Environment(players, board_of_choice(board), rounds, shaping, render_mode))


class _Environment(AECEnv):
    metadata = {"name": "sphinx_v0", "render_modes": episode.RENDER_MODES, "is_parallelizable": False}  # noqa: RUF012

    def __init__(
        self, players: int, board: Board, rounds: int, shaping: float, render_mode: str | None
    ) -> None:
        super().__init__()
        players, rounds = checked_settings(players, rounds)
        self.render_mode = episode.check_render_mode(render_mode)
        self._board, self._rounds, self._shaping, self._random = board, rounds, float(shaping), Random()
        self.actions = action_words(board)
        self.possible_agents = [f"player_{index}" for index in range(players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents, 1)}
        self.action_spaces = {agent: spaces.Discrete(len(self.actions)) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (feature_count(board, players),), np.float32),
                action_mask=spaces.Box(0, 1, (len(self.actions),), np.int8),
            )
            for agent in self._seats
        }
        self.state_space = spaces.Box(
            0, 1, (players * feature_count(board, players) + len(SLOTS) * len(COLOURS),), np.float32
        )

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random.seed(int(seed))
        deal = self._random.getrandbits(64)
        self._game = Game(len(self._seats), seed=deal, board=self._board, rounds=self._rounds)
        self.agents = list(self._seats)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._total_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._follow_game()

    def observe(self, agent: str) -> dict[str, Any]:
        observation, mask = encode(self._game.view(self._seats[agent]))
        return {"observation": observation, "action_mask": mask.astype(np.int8)}

    def state(self) -> Floats:
        """Return every agent's observation in order, then the true colours by slot, for a central critic."""
        observations = [encode(self._game.view(seat))[0] for seat in self._seats.values()]
        colours = [hidden == colour for hidden in self._game.sphinxes for colour in COLOURS]
        return np.concatenate([*observations, colours], dtype=np.float32)

    def step(self, action: int | None) -> None:
        game = self._game
        if game.over:
            self._was_dead_step(action)
            return
        if action is None or not 0 <= int(action) < len(self.actions):
            raise IllegalAction(f"an action must be from 0 to {len(self.actions) - 1}, not {action!r}")
        game.apply(self.actions[int(action)])
        self._cumulative_rewards[self.agent_selection] = 0.0
        for agent, seat in self._seats.items():
            total = episode.total_reward(game, game.view(seat), self._shaping)
            self.rewards[agent], self._total_rewards[agent] = total - self._total_rewards[agent], total
        self._accumulate_rewards()
        self._follow_game()

    def render(self) -> Any:
        return episode.render(self._game.view(), self.render_mode)

    def close(self) -> None:
        """There is nothing to release, but PettingZoo expects this beside `render`."""

    def _follow_game(self) -> None:
        game = self._game
        self.agent_selection = self.possible_agents[game.turn - 1]
        self.terminations = dict.fromkeys(self.agents, game.over)
        self.truncations = dict.fromkeys(self.agents, False)  # the draw at the round limit is a rule
        if self.render_mode == "human":
            self.render()
