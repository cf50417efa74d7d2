"""The engine's speed, beside the Python reference and OpenSpiel's backgammon. All times are CPU times."""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from random import Random
from statistics import median

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.envs import Batch
from sphinx_cli.kit import Game
from sphinx_cli.process import system

_BATCH_GAMES = 1024
_NO_OPENSPIEL = '  OpenSpiel is not installed. In a clone of Sphinx, run: pip install ".[rl]"'


def playouts(games: int, repeats: int) -> Iterator[str]:
    """Yield the lines that compare the speeds of random play, and give the cost of `view()`."""
    few = max(1, games // 200)
    contenders: dict[str, Callable[[], int]] = {
        "Engine, `Game.playouts`": lambda: Game(seed=1).playouts(games, seed=1).choices,
        "Python reference": partial(_step_games, few, with_views=False),
        "The same with a `view()`": partial(_step_games, few, with_views=True),
    }
    if find_spec("pyspiel"):
        contenders["OpenSpiel's backgammon"] = partial(_step_backgammon, few, observe=False)
    rates = _median_rates(contenders, repeats)
    engine, reference, with_views, *_ = rates.values()
    yield "Random games of 100 rounds, in choices per second:"
    yield from (f"  {name:<26}{rate:>12,.0f}" for name, rate in rates.items())
    yield (
        f"  The engine is {engine / reference:.0f} times as fast as the reference. "
        f"A view at each step takes {reference / with_views:.2f} times as long as none."
    )
    if not find_spec("pyspiel"):
        yield _NO_OPENSPIEL


def batch(games: int, repeats: int) -> Iterator[str]:
    """Yield the lines that give the speed of `Batch.step`, on one thread and on two."""
    script = _random_script(max(2, games // 20))
    contenders = {f"`Batch.step`, {_BATCH_GAMES:,} games": partial(_replay, script)}
    if find_spec("pyspiel"):
        contenders["OpenSpiel's backgammon"] = partial(_step_backgammon, max(1, games // 200), observe=True)
    rates = _median_rates(contenders, repeats)
    own, *other = rates.values()
    yield "Steps per second, each with its observation and mask:"
    yield from (f"  {name:<26}{rate:>12,.0f}" for name, rate in rates.items())
    yield f"  `Batch.step` is {own / other[0]:.0f} times as fast." if other else _NO_OPENSPIEL
    if system.cores() > 1:
        gain = median(2 * _wall_seconds(script, 1) / _wall_seconds(script, 2) for _ in range(repeats))
        yield f"  Two threads, each with a batch, make {gain:.2f} times as many steps as one, by the clock."


def _median_rates(contenders: Mapping[str, Callable[[], int]], repeats: int) -> dict[str, float]:
    """Time the contenders in turn, so that all meet the same machine. Each returns its count of steps."""
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, work in contenders.items():
            started, steps = time.process_time(), work()
            rates[name].append(steps / max(time.process_time() - started, 1e-6))
    return {name: median(values) for name, values in rates.items()}


def _step_games(games: int, with_views: bool) -> int:
    rng, choices = Random(1), 0
    for seed in range(games):
        game = Game(seed=seed)
        while not game.over:
            game.apply(rng.choice(game.view().legal if with_views else game.legal))
            choices += 1
    return choices


def _step_backgammon(games: int, observe: bool) -> int:
    import pyspiel

    rng, choices, backgammon = Random(1), 0, pyspiel.load_game("backgammon")
    for _ in range(games):
        state = backgammon.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                choices += 1
                if observe:
                    state.observation_tensor()
                    state.legal_actions_mask()
            state.apply_action(rng.choice(state.legal_actions()))
    return choices


def _random_script(steps: int) -> list[NDArray[np.intp]]:
    """Return random legal actions for each step, so that choosing them is not timed."""
    games, rng, script = Batch(_BATCH_GAMES, seed=1), np.random.default_rng(1), []
    for _ in range(steps):
        script.append(((1 + rng.random(games.mask.shape, np.float32)) * games.mask).argmax(axis=1))
        games.step(script[-1])
    return script


def _replay(script: list[NDArray[np.intp]]) -> int:
    games = Batch(_BATCH_GAMES, seed=1)
    for actions in script:
        games.step(actions)
    return len(script) * _BATCH_GAMES


def _wall_seconds(script: list[NDArray[np.intp]], threads: int) -> float:
    started = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(_replay, [script] * threads))
    return time.perf_counter() - started
