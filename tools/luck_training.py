"""Trains the network behind luck, in about 15 minutes: `python tools/luck_training.py FILE`.

It needs the extra `train`. To ship the file, copy it to analysis/luck/data/network.npz, and raise
LUCK_VERSION.

Each generation plays new games between the built-in bots and works out their luck with the latest network.
The target for a position is its own mean over the rolls, corrected by what the game then showed: TD(lambda)
with the luck taken out. Such targets have little noise, so few games are needed. Master's trainer fits them.
"""

import sys
from collections.abc import Callable, Sequence
from ctypes import c_bool, c_int16, c_void_p
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from sphinx_cli.analysis.luck.events import lotteries
from sphinx_cli.analysis.luck.value import LAYOUT, ValuedGame, ValueFunction
from sphinx_cli.engine.structs import action_number
from sphinx_cli.files.board_file import classic_board
from sphinx_cli.game.actions import Action
from sphinx_cli.game.events import Event
from sphinx_cli.game.pieces import ARRANGEMENTS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, view_of
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.opponents.library import opponents_function
from sphinx_cli.opponents.master.model import Model, general_model, shipped_model, solution_of
from sphinx_cli.opponents.master.network import FEATURE_NAMES, FEATURES, PLACES
from sphinx_cli.opponents.master.player import Player
from sphinx_cli.opponents.master.settings import (
    INFER_FROM_NETWORKS,
    INFER_FROM_RACERS,
    INFER_NOTHING,
    settings_of,
)
from sphinx_cli.opponents.master.training.examples import Examples, ExampleSets, joined
from sphinx_cli.opponents.master.training.weights import Weights, random_weights, save_weights
from sphinx_cli.records.game import result_of
from sphinx_cli.records.replay import Step

Bot = Callable[[View], Action]

GENERATIONS = [1000, 2000, 4000]  # the games of each
LAMBDA = 0.4
SEATS = [2] * 22 + [3, 4]
HIDDEN, EPOCHS, RATE = (48, 16), 20, 0.002
# The two values by master's network come directly after its basic features.
INFORMED_LOG_ODDS = FEATURE_NAMES.index("its_informed_turns")

INPUT = np.dtype([("features", np.float32, FEATURES), ("places", np.int32, PLACES)])  # master_input
_inputs = opponents_function("luck_game_inputs", c_bool, c_void_p, c_int16, c_void_p)


def builtin(name: str, **options: int | str) -> Bot:
    """Return a built-in bot with these options."""
    return lambda view: builtin_choose(name)(evolve(view, options=options))


def quick_master(model: Model, **changes: float) -> Bot:
    """Return a `master` that does not look ahead, and differs in these settings."""
    settings = settings_of().changed(samples=0, secrecy=0, margin=0.4, **changes)
    players = [Player(model, settings) for _ in range(max(SEATS))]
    return lambda view: players[view.seat - 1].choose(view)[0]


def field(model: Model) -> list[Bot]:
    """Return the bots to draw from. They differ, so that the network does not rely on one way to play."""
    general = general_model(model.solution)
    return [
        *[quick_master(model, inference=INFER_FROM_NETWORKS)] * 6,
        *[quick_master(model, inference=INFER_FROM_RACERS, misjudging=0.02)] * 4,
        *[quick_master(general, inference=INFER_FROM_RACERS)] * 4,
        quick_master(model, inference=INFER_NOTHING),
        *(builtin("master", level=level) for level in (3, 7)),
        builtin("master", style="racer"),
        builtin("planner"),
        builtin("greedy"),
    ]


def play_game(rng: Random, bots: Sequence[Bot]) -> list[Step]:
    """Return the steps of a new game on the classic board."""
    board, seed = classic_board(), rng.getrandbits(31)
    state = State(board, len(bots), rng.choice(ARRANGEMENTS), rounds=50)
    steps, events = [Step("start", state)], list[Event]()
    while not state.over:
        before, state = state, state.copy()
        if not before.legal:
            state.roll(rng.choice(board.rolls))
            steps.append(Step("roll", state, before.seat, before.round))
        else:
            action = before.legal[0]
            if len(before.legal) > 1:
                action = bots[before.seat - 1](evolve(view_of(before, before.seat, events), seed=seed))
            state.apply(action)
            steps.append(Step("play", state, before.seat, before.round, action))
        events += state.events
    return steps


class RecordedGame(ValuedGame):
    """Keeps the network's features at the end of each turn, of shape (opponents, FEATURES)."""

    def __init__(self, function: ValueFunction, start: State) -> None:
        super().__init__(function, start)
        self.features: list[NDArray[Any]] = []

    def follow(self, step: Step) -> None:
        """Record the step if it ends a turn, and play it."""
        if not step.state.legal and not step.state.over:
            inputs = np.zeros(len(step.state.at) - 1, INPUT)
            if not _inputs(self.memory, action_number(step.action), inputs.ctypes):
                raise MemoryError
            self.features.append(inputs["features"])
        super().follow(step)


def examples_of(steps: Sequence[Step], function: ValueFunction) -> ExampleSets:
    """Return an example for the end of each turn but the last."""
    game, targets = RecordedGame(function, steps[0].state), []
    target = np.array(result_of(steps[-1].state)["points"])
    for lottery in reversed(lotteries(steps, game)[1:]):
        target = lottery.values.mean(axis=0) + LAMBDA * (target - lottery.values[lottery.drawn])
        if lottery.kind == "roll":
            targets.append(target[steps[lottery.step - 1].seat - 1])
    features = np.array(game.features, np.float16)
    count, opponents, _ = features.shape
    # The trainer takes each example for the last of a game, and so its target for the result.
    results = np.array(targets[::-1], np.float32).clip(0, 1)
    places, zeros = np.zeros((count, opponents, PLACES), np.int16), np.zeros((count, 1), np.float32)
    return {opponents: Examples(features, places, luck=zeros, deviation=zeros[:, 0], result=results)}


def first_weights(rng: np.random.Generator) -> Weights:
    """Return a network that gives the mean of master's two values, by way of two units in each layer."""
    weights = random_weights(classic_board(), rng, HIDDEN)
    first, second, last = weights.matrices
    first *= 0.3
    first[:, :2] = second[:, :2] = last[:] = 0
    first[INFORMED_LOG_ODDS : INFORMED_LOG_ODDS + 2, :2] = 0.5, -0.5
    second[:2, :2] = np.eye(2)
    last[:2, 0] = 1, -1
    return weights


def fitted(weights: Weights, examples: ExampleSets, rng: np.random.Generator) -> Weights:
    """Return the weights after some passes over the examples. With no embedding, they suit any board."""
    from sphinx_cli.opponents.master.training.fitting import BATCH, fit

    steps = EPOCHS * sum(len(part.result) for part in examples.values()) // BATCH
    weights = fit(weights, examples, steps, RATE, rng)
    # Every example names row 0 of the embedding in all its places.
    first = weights.biases[0] + PLACES * weights.embedding[0]
    return weights._replace(biases=(first, *weights.biases[1:]), embedding=0 * weights.embedding)


def main(path: Path) -> None:
    """Train a network from the start, and write it to `path`."""
    model = shipped_model(solution_of(classic_board()), portable=True)
    rng, numbers, bots = Random(0), np.random.default_rng(0), field(model)
    weights = first_weights(numbers)
    examples: ExampleSets = {}
    save_weights(path, weights, LAYOUT)
    for games in GENERATIONS:
        function = ValueFunction(model, path)
        tables = (rng.choices(bots, k=rng.choice(SEATS)) for _ in range(games))
        examples = joined([examples, *(examples_of(play_game(rng, table), function) for table in tables)])
        weights = fitted(weights, examples, numbers)
        save_weights(path, weights, LAYOUT)
        print(f"{games:,} games")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
