"""Teaches the network by self-play: each turn's end learns from what the next turn's search made of it."""

from collections import deque
from typing import Final

import numpy as np

from sphinx_cli.opponents.master.fitting import Examples, Fitter
from sphinx_cli.opponents.master.judges import Network
from sphinx_cli.opponents.master.self_play import play_games
from sphinx_cli.opponents.master.solution import Solution
from sphinx_cli.opponents.master.solver import Progress

_GAMES_A_GENERATION: Final = 600
_STEPS_A_GENERATION: Final = 2000
# Early examples came from weak play and poor estimates, so only this share is kept.
_KEPT: Final = 0.8
_EXAMPLES_A_FINAL_STEP: Final = 20
# The weight decay, times the number of examples. A search picks out whatever noise the network has learnt.
_DECAY: Final = 10_000
_FINAL_DECAY: Final = 20_000


def train(solution: Solution, games: int, progress: Progress) -> Network:
    """The same arguments give the same network, but for the rounding of another processor."""
    generations: deque[list[Examples]] = deque()
    fitter, network = None, None
    for start in range(0, games, _GAMES_A_GENERATION):
        end = min(start + _GAMES_A_GENERATION, games)
        generations.append(play_games(solution, network, range(start, end)))
        while len(generations) > max(1, _KEPT * end / _GAMES_A_GENERATION):
            generations.popleft()
        pools = [
            _joined([generation[index] for generation in generations if index < len(generation)])
            for index in range(max(map(len, generations)))
        ]
        fitter = fitter or Fitter(pools[0], np.random.default_rng(0))
        fitter.fit(pools, min(_STEPS_A_GENERATION, 3 * end), _DECAY)
        network = fitter.network()
        progress(f"self-play: {end} of {games} games")
    return final_fit(pools)


def final_fit(pools: list[Examples]) -> Network:
    """A fresh network. The one that played has met the same examples so often that it knows their noise."""
    fitter = Fitter(pools[0], np.random.default_rng(1))
    fitter.fit(pools, sum(len(pool.chances) for pool in pools) // _EXAMPLES_A_FINAL_STEP + 1, _FINAL_DECAY)
    return fitter.network()


def _joined(parts: list[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))
