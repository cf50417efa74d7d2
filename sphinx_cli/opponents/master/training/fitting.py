"""Fits a network to examples, with JAX and Optax."""

from typing import Any, Final

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from sphinx_cli.opponents.master.training.examples import Examples, ExampleSets
from sphinx_cli.opponents.master.training.targets import Targets, targets_of
from sphinx_cli.opponents.master.training.weights import Weights

BATCH: Final = 1024
_PREDICTED_AT_ONCE: Final = 4096
_WEIGHT_DECAY: Final = 0.05
_SMALLEST_DEVIATION: Final = 0.05
_WARM_UP_STEPS: Final = 100
# The targets follow the network, so they are worked out again after each pass over the examples.
_LEAST_STEPS_PER_TARGETS: Final = 20
# They come from a running mean of the weights. The noise of one step would stay in them as a bias.
_STEPS_PER_SAMPLE: Final = 5


class Scaling:
    """Gives each feature mean 0 and deviation 1 during the fit. A stored network has this built in."""

    def __init__(self, sets: ExampleSets) -> None:
        samples = [part.features[:: len(part.features) // 5000 + 1] for part in sets.values()]
        rows = np.concatenate([sample.reshape(-1, sample.shape[-1]) for sample in samples]).astype(np.float32)
        self.mean, self.deviation = rows.mean(axis=0), rows.std(axis=0) + np.float32(_SMALLEST_DEVIATION)

    def taken_out(self, weights: Weights) -> Weights:
        """Return the weights that give the same results from scaled features."""
        first = weights.matrices[0]
        return _with_first(weights, first * self.deviation[:, None], weights.biases[0] + self.mean @ first)

    def built_in(self, weights: Weights) -> Weights:
        """Return the weights that give the same results from plain features."""
        first = weights.matrices[0] / self.deviation[:, None]
        return _with_first(weights, first, weights.biases[0] - self.mean @ first)


def predict(weights: Weights, examples: Examples) -> NDArray[np.float32]:
    """Return the network's chance to win in each example."""
    count = len(examples.result)
    # Every part has the same size, so that JAX compiles only once.
    parts = (
        np.arange(start, start + _PREDICTED_AT_ONCE) % count for start in range(0, count, _PREDICTED_AT_ONCE)
    )
    chances = [_chances(weights, examples.features[rows], examples.places[rows]) for rows in parts]
    return np.concatenate(chances)[:count]


def fit(weights: Weights, sets: ExampleSets, steps: int, rate: float, rng: np.random.Generator) -> Weights:
    """Return the weights after some steps of AdamW, whose learning rate falls from `rate` to 0."""
    scaling = Scaling(sets)
    scaled = steady = scaling.taken_out(weights)
    state = _optimiser.init(scaled)
    sizes = np.array([len(examples.result) for examples in sets.values()])
    rates = rate * np.minimum(np.arange(1, steps + 1) / _WARM_UP_STEPS, np.linspace(1, 0, steps))
    refresh = max(sizes.sum() // BATCH + 1, _LEAST_STEPS_PER_TARGETS)
    for step, opponents in enumerate(rng.choice(list(sets), steps, p=sizes / sizes.sum())):
        if step % refresh == 0:
            plain = scaling.built_in(steady)
            targets = {
                count: targets_of(examples, predict(plain, examples)) for count, examples in sets.items()
            }
        examples = sets[opponents]
        rows = rng.integers(len(examples.result), size=BATCH)
        wanted = Targets(*(array[rows] for array in targets[opponents]))
        batch = examples.features[rows], examples.places[rows], wanted
        scaled, state = _step(scaled, state, np.float32(rates[step]), scaling.mean, scaling.deviation, *batch)
        if step % _STEPS_PER_SAMPLE == 0:
            steady = _blend(scaled, steady, min(1, 4 * _STEPS_PER_SAMPLE / refresh))
    fitted: Weights = jax.tree.map(np.asarray, scaling.built_in(scaled))
    return fitted


def _with_first(weights: Weights, matrix: Any, biases: Any) -> Weights:
    return weights._replace(matrices=(matrix, *weights.matrices[1:]), biases=(biases, *weights.biases[1:]))


def _log_odds(weights: Weights, features: Any, places: Any) -> Any:
    """As in c/network.c and c/evaluation.c: the odds of losing to each opponent add up."""
    rows = features.reshape(-1, features.shape[-1]).astype(jnp.float32)
    signal = rows @ weights.matrices[0] + weights.biases[0]
    signal += jnp.asarray(weights.embedding)[places.reshape(len(rows), -1)].sum(axis=1)
    for matrix, biases in zip(weights.matrices[1:], weights.biases[1:], strict=True):
        signal = jax.nn.relu(signal) @ matrix + biases
    return -jax.nn.logsumexp(-signal.reshape(features.shape[:2]), axis=1)


def _chances_of(weights: Weights, features: Any, places: Any) -> Any:
    return jax.nn.sigmoid(_log_odds(weights, features, places))


_optimiser = optax.adamw(1.0, b2=0.99, weight_decay=_WEIGHT_DECAY)


def _take_step(
    weights: Weights,
    state: Any,
    rate: Any,
    mean: Any,
    deviation: Any,
    features: Any,
    places: Any,
    targets: Targets,
) -> tuple[Weights, Any]:
    def loss(tried: Weights) -> Any:
        log_odds = _log_odds(tried, (features - mean) / deviation, places)
        return (optax.sigmoid_binary_cross_entropy(log_odds, targets.chances) * targets.weights).mean()

    updates, state = _optimiser.update(jax.grad(loss)(weights), state, weights)
    return optax.apply_updates(weights, jax.tree.map(lambda update: rate * update, updates)), state


_chances, _step, _blend = map(jax.jit, (_chances_of, _take_step, optax.incremental_update))
