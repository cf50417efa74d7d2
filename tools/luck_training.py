"""Trains the two networks behind luck, in about 20 minutes: `python tools/luck_training.py FOLDER`.

It needs the extra `train`. To ship its files, copy them to sphinx_cli/analysis/data and raise LUCK_VERSION.

Each generation plays new games between the built-in bots and works out their luck with the latest network.
The target for a position is its own mean over the rolls, corrected by what the game then showed: TD(lambda)
with the luck taken out. Such targets have little noise, so a few games teach much.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from ctypes import POINTER, c_int, c_void_p
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from attrs import evolve
from numpy.typing import NDArray

from sphinx_cli.analysis.luck import lotteries
from sphinx_cli.analysis.luck_value import CModel, ValueFunction, Weights, engine_state
from sphinx_cli.engine.structs import StatePointer
from sphinx_cli.files.board_file import classic_board
from sphinx_cli.game.actions import Action
from sphinx_cli.game.events import Event
from sphinx_cli.game.pieces import ARRANGEMENTS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, view_of
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.opponents.library import opponents_function
from sphinx_cli.records.game import result_of
from sphinx_cli.records.replay import Step

# The games of each generation, and its lambda. Early networks are poor, so their own values count less.
GENERATIONS = [(600, 0.9), (1200, 0.8), (2400, 0.6), (6000, 0.5), (10000, 0.5)]
GENERATIONS_KEPT = 3
SEATS = [2] * 22 + [3, 4]
BOTS = ["master"] * 9 + ["planner"]
SLIPS = 0.02  # random answers, so that the network also learns what bad choices lead to
HIDDEN = (64, 32)
FEATURES, MASTER_FEATURES, EMBEDDING_ROWS = 112, 128, 2 * classic_board().gate + 41
BATCH, EPOCHS = 512, 30

INPUT = np.dtype([("features", np.float32, MASTER_FEATURES), ("places", np.int32, 3)])  # master_input
_pair_inputs = opponents_function(
    "luck_pair_inputs", c_int, POINTER(CModel), StatePointer, c_void_p, c_void_p
)


class Examples(NamedTuple):
    """Pairs of seats. The first axis of each array is the pair."""

    features: NDArray[np.float32]  # shape (pairs, FEATURES)
    places: NDArray[np.int32]  # shape (pairs, 3): rows of the embedding
    targets: NDArray[np.float32]  # shape (pairs, 2): each seat's chance to win


def play_game(rng: Random, bots: Sequence[Callable[[View], Action]], slips: float) -> list[Step]:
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
            if len(before.legal) == 1 or rng.random() < slips:
                action = rng.choice(before.legal)
            else:
                action = bots[before.seat - 1](evolve(view_of(before, before.seat, events), seed=seed))
            state.apply(action)
            steps.append(Step("play", state, before.seat, before.round, action))
        events += state.events
    return steps


def labelled(steps: Sequence[Step], function: ValueFunction, decay: float) -> Iterator[tuple[State, Any]]:
    """Yield each state in which a roll is due with its target, by seat, from the last to the first."""
    target = np.array(result_of(steps[-1].state)["points"])
    for lottery in reversed(list(lotteries(steps, function))):
        target = lottery.values.mean(axis=0) + decay * (target - lottery.values[lottery.drawn])
        if lottery.kind == "roll":
            yield steps[lottery.step - 1].state, target


def examples_of(function: ValueFunction, states: Iterator[tuple[State, Any]]) -> Examples:
    """Return the examples of all pairs of seats in these states."""
    inputs, targets = [], []
    for state, target in states:
        found, pairs = np.zeros(6, INPUT), np.zeros((6, 2), np.uint8)
        count = _pair_inputs(function.model, engine_state(state), found.ctypes, pairs.ctypes)
        inputs.append(found[:count].copy())
        targets.append(target[pairs[:count]])
    joined = np.concatenate(inputs)
    return Examples(
        joined["features"][:, :FEATURES], joined["places"], np.concatenate(targets, dtype=np.float32)
    )


def fit(examples: Examples, embeds: bool, hidden: Sequence[int] = HIDDEN, epochs: int = EPOCHS) -> Weights:
    """Return a new network, fitted by AdamW to the log loss."""
    rng = np.random.default_rng(0)
    mean, spread = examples.features.mean(axis=0), examples.features.std(axis=0) + 0.02
    sizes = pairwise((FEATURES, *hidden, 1))
    layers = [(rng.normal(0, size**-0.5, (size, out)), np.zeros(out)) for size, out in sizes]
    parameters = jax.tree.map(jnp.float32, (layers, np.zeros((EMBEDDING_ROWS, hidden[0]))))
    batches = len(examples.targets) // BATCH
    rate = optax.warmup_cosine_decay_schedule(0, 0.005, batches, batches * epochs)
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
    for _ in range(epochs):
        order = rng.permutation(len(examples.targets))[: batches * BATCH].reshape(batches, BATCH)
        carried = epoch(carried, Examples(*(part[order] for part in examples)))
    layers, embedding = jax.tree.map(np.asarray, carried[0])
    first = layers[0][0] / spread[:, None]
    layers[0] = first, layers[0][1] - mean @ first
    result = {f"layer{n}": np.column_stack([weights.T, biases]) for n, (weights, biases) in enumerate(layers)}
    return result | {"embedding": embedding} if embeds else result


def first_weights() -> Weights:
    """Return a network that only compares the turns that the two seats need."""
    lead = np.zeros((16, FEATURES + 1), np.float32)
    lead[0, [1, 53, -1]] = 1, -1, 0.6
    lead[1] = -lead[0]
    return {"layer0": lead, "layer1": np.array([[0.8, -0.8, *[0] * 15]], np.float32)}


def main(folder: Path) -> None:
    """Train both networks, and write them to `folder`."""
    rng, weights, generations = Random(0), first_weights(), []
    for games, decay in GENERATIONS:
        function = ValueFunction(classic_board(), weights)
        tables = ([builtin_choose(rng.choice(BOTS)) for _ in range(rng.choice(SEATS))] for _ in range(games))
        played = (play_game(rng, bots, SLIPS) for bots in tables)
        generations.append(
            examples_of(function, (s for game in played for s in labelled(game, function, decay)))
        )
        examples = Examples(*map(np.concatenate, zip(*generations[-GENERATIONS_KEPT:], strict=True)))
        weights = fit(examples, embeds=True)
        print(f"{games:,} games, {len(examples.targets):,} examples")
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / "luck-classic.npz", allow_pickle=False, **weights)
    np.savez_compressed(folder / "luck-general.npz", allow_pickle=False, **fit(examples, embeds=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
