"""Trains the two networks behind luck further, in about 20 minutes: `python tools/luck_training.py FOLDER`.

It needs the extra `train`. To ship its files, copy them to analysis/luck/data and raise LUCK_VERSION.

Each generation plays new games between the built-in bots and works out their luck with the latest network.
The target for a position is its own mean over the rolls, corrected by what the game then showed: TD(lambda)
with the luck taken out. Such targets have little noise, so a few games teach much.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from ctypes import c_int, c_void_p
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from attrs import evolve
from numpy.typing import NDArray

from sphinx_cli.analysis.luck.events import lotteries
from sphinx_cli.analysis.luck.value import (
    CLASSIC_NETWORK,
    GENERAL_NETWORK,
    ValuedGame,
    ValueFunction,
    Values,
    value_function,
)
from sphinx_cli.engine.structs import MAX_SEATS
from sphinx_cli.files.board_file import classic_board
from sphinx_cli.game.actions import Action
from sphinx_cli.game.events import Event
from sphinx_cli.game.pieces import ARRANGEMENTS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, view_of
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.opponents.library import opponents_function
from sphinx_cli.opponents.master.model import general_model, model_of
from sphinx_cli.opponents.master.network import FEATURES, PLACES, embedding_rows
from sphinx_cli.opponents.master.player import Player
from sphinx_cli.opponents.master.settings import INFER_FROM_RACERS, settings_of
from sphinx_cli.records.game import result_of
from sphinx_cli.records.replay import Step

Bot = Callable[[View], Action]

GENERATIONS = [8000, 8000]  # the games of each
LAMBDA = 0.5
SEATS = [2] * 22 + [3, 4]
BATCH, EPOCHS, RATE = 512, 8, 0.001
MOST_PAIRS = 6

INPUT = np.dtype([("features", np.float32, FEATURES), ("places", np.int32, PLACES)])  # master_input
_inputs = opponents_function("luck_game_inputs", c_int, c_void_p, c_void_p, c_void_p)


class Examples(NamedTuple):
    """Pairs of seats. The first axis of each array is the pair."""

    features: NDArray[np.float32]  # shape (pairs, FEATURES)
    places: NDArray[np.int32]  # shape (pairs, PLACES): rows of the embedding
    targets: NDArray[np.float32]  # shape (pairs, 2): each seat's chance to win


def builtin(name: str, **options: int | str) -> Bot:
    """Return a built-in bot with these options."""
    return lambda view: builtin_choose(name)(evolve(view, options=options))


def first_master() -> Bot:
    """Return a bot that plays like the first release's `master`."""
    model = general_model(model_of(classic_board()).solution)
    players = [Player(model, settings_of().changed(inference=INFER_FROM_RACERS)) for _ in range(MAX_SEATS)]
    return lambda view: players[view.seat - 1].choose(view)[0]


def field() -> list[Bot]:
    """Return the bots to draw from. The weaker ones teach the network what each style of play leads to."""
    return [
        *[builtin("master")] * 8,
        *[first_master(), builtin("planner")] * 3,
        *(builtin("master", level=level) for level in (3, 6, 7)),
        builtin("master", style="racer"),
        builtin("greedy"),
    ]


def play_game(rng: Random, bots: Sequence[Bot]) -> list[Step]:
    """Return the steps of a new game on the classic board."""
    board, seed = classic_board(), rng.getrandbits(31)
    state = State(board, len(bots), rng.choice(ARRANGEMENTS), rounds=30)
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
    """Keeps the network's inputs before each roll, and the pairs of seats that they describe."""

    def __init__(self, function: ValueFunction, start: State) -> None:
        super().__init__(function, start)
        self.positions: list[tuple[NDArray[Any], NDArray[np.uint8]]] = []

    def after_rolls(self) -> Values:
        """Record the position, and value its rolls."""
        inputs, pairs = np.zeros(MOST_PAIRS, INPUT), np.zeros((MOST_PAIRS, 2), np.uint8)
        count = _inputs(self.memory, inputs.ctypes, pairs.ctypes)
        self.positions.append((inputs[:count], pairs[:count]))
        return super().after_rolls()


def examples_of(steps: Sequence[Step], function: ValueFunction) -> Examples:
    """Return the examples of all pairs of seats before each roll of a game."""
    game, found = RecordedGame(function, steps[0].state), []
    target = np.array(result_of(steps[-1].state)["points"])
    for lottery in reversed(lotteries(steps, game)):
        target = lottery.values.mean(axis=0) + LAMBDA * (target - lottery.values[lottery.drawn])
        if lottery.kind == "roll":
            inputs, pairs = game.positions.pop()
            found.append(Examples(inputs["features"], inputs["places"], target[pairs].astype(np.float32)))
    return joined(found)


def joined(parts: Iterable[Examples]) -> Examples:
    """Return all the examples as one."""
    return Examples._make(map(np.concatenate, zip(*parts, strict=True)))


def fit(examples: Examples, start: Path, path: Path) -> None:
    """Fit the network in `start` to the log loss by AdamW, and write the result to `path`."""
    rng, arrays = np.random.default_rng(0), dict(np.load(start))
    mean, spread = examples.features.mean(axis=0), examples.features.std(axis=0) + 0.02
    embeds = "embedding" in arrays
    stored = [arrays[f"layer{n}"] for n in range(len(arrays) - embeds)]
    layers = [(layer[:, :-1].T, layer[:, -1]) for layer in stored]
    # Fitting works on standardised features, and the file on plain ones.
    layers[0] = layers[0][0] * spread[:, None], layers[0][1] + mean @ layers[0][0]
    parameters = layers, arrays.get("embedding", np.zeros((embedding_rows(classic_board()), 1), np.float32))
    batches = len(examples.targets) // BATCH
    rate = optax.warmup_cosine_decay_schedule(0, RATE, batches // 2, batches * EPOCHS)
    optimiser = optax.adamw(rate, weight_decay=0.05)

    def loss(parameters: Any, batch: Examples) -> Any:
        ((weights, biases), *later), embedding = parameters
        signal = (
            (batch.features - mean) / spread @ weights + biases + embeds * embedding[batch.places].sum(axis=1)
        )
        for weights, biases in later:
            signal = jax.nn.relu(signal) @ weights + biases
        return -(batch.targets * jax.nn.log_sigmoid(signal * jnp.array([1, -1]))).mean()

    def step(carried: Any, batch: Examples) -> tuple[Any, None]:
        parameters, memory = carried
        updates, memory = optimiser.update(jax.grad(loss)(parameters, batch), memory, parameters)
        return (optax.apply_updates(parameters, updates), memory), None

    epoch = jax.jit(lambda carried, shuffled: jax.lax.scan(step, carried, shuffled)[0])
    carried = parameters, optimiser.init(parameters)
    for _ in range(EPOCHS):
        order = rng.permutation(len(examples.targets))[: batches * BATCH].reshape(batches, BATCH)
        carried = epoch(carried, Examples._make(part[order] for part in examples))
    layers, embedding = jax.tree.map(np.asarray, carried[0])
    first = layers[0][0] / spread[:, None]
    layers[0] = first, layers[0][1] - mean @ first
    arrays = {
        f"layer{n}": np.vstack([weights, biases]).T.copy() for n, (weights, biases) in enumerate(layers)
    }
    np.savez_compressed(path, allow_pickle=False, **arrays, **({"embedding": embedding} if embeds else {}))


def main(folder: Path) -> None:
    """Train both shipped networks further, and write them to `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, bots, function = Random(0), field(), value_function(classic_board())
    network, generations = CLASSIC_NETWORK, []
    for games in GENERATIONS:
        tables = (rng.choices(bots, k=rng.choice(SEATS)) for _ in range(games))
        generations.append(joined(examples_of(play_game(rng, table), function) for table in tables))
        examples = joined(generations)
        fit(examples, network, folder / network.name)
        network = folder / network.name
        function = ValueFunction(function.inference, network)
        print(f"{games:,} games, {len(examples.targets):,} examples")
    fit(examples, GENERAL_NETWORK, folder / GENERAL_NETWORK.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
