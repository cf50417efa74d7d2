"""Fits the network to examples, by Adam on the log loss."""

from itertools import pairwise
from typing import Final, NamedTuple

import numpy as np

from sphinx_cli.opponents.master.judges import Network
from sphinx_cli.opponents.master.knowledge import Floats

HIDDEN: Final = (64, 32)
_BATCH: Final = 512
_RATE: Final = 0.002
# The network that plays is a running mean of the one that learns, which is steadier.
_SMOOTHING: Final = 0.002


class Examples(NamedTuple):
    """Positions that all have the same number of rivals."""

    features: Floats  # by position, rival and feature
    chances: Floats  # by position


class Fitter:
    def __init__(self, sample: Examples, rng: np.random.Generator, hidden: tuple[int, ...] = HIDDEN) -> None:
        """`sample` gives the scale of each feature."""
        rows = sample.features.reshape(-1, sample.features.shape[-1])
        self._mean, self._spread = rows.mean(axis=0), rows.std(axis=0) + np.float32(0.02)
        self._rng = rng
        self._parameters: list[Floats] = []
        for inputs, outputs in pairwise((len(self._mean), *hidden, 1)):
            weights = rng.normal(0, 0.5 / inputs**0.5, (inputs, outputs))
            self._parameters += [weights.astype(np.float32), np.zeros(outputs, np.float32)]
        self._momentum = [np.zeros_like(part) for part in self._parameters]
        self._variance = [np.zeros_like(part) for part in self._parameters]
        self._smoothed = [part.copy() for part in self._parameters]
        self._steps = 0

    def fit(self, pools: list[Examples], steps: int, total_decay: float) -> None:
        sizes = np.array([len(pool.chances) for pool in pools])
        decay = min(2.0, total_decay / float(sizes.sum()))
        for index in self._rng.choice(len(pools), steps, p=sizes / sizes.sum()):
            batch = self._rng.integers(sizes[index], size=_BATCH)
            self._step(self._gradients(Examples(*(part[batch] for part in pools[index]))), decay)

    def network(self) -> Network:
        layers = list(zip(self._smoothed[::2], self._smoothed[1::2], strict=True))
        first = layers[0][0] / self._spread[:, None]
        layers[0] = first, layers[0][1] - self._mean @ first
        return Network([(_tidy(weights.T), _tidy(biases[:, None])) for weights, biases in layers])

    def _gradients(self, batch: Examples) -> list[Floats]:
        weights, biases = self._parameters[::2], self._parameters[1::2]
        signals = [(batch.features.reshape(-1, len(self._mean)) - self._mean) / self._spread]
        for layer, bias in zip(weights[:-1], biases, strict=False):
            signals.append(np.maximum(signals[-1] @ layer + bias, 0))
        log_odds = (signals[-1] @ weights[-1] + biases[-1]).reshape(len(batch.chances), -1)
        against = np.exp(-log_odds.clip(-30, 30))
        total = against.sum(axis=1, keepdims=True)
        error = ((1 / (1 + total) - batch.chances[:, None]) * against / total / _BATCH).reshape(-1, 1)
        gradients: list[Floats] = []
        for number in reversed(range(len(weights))):
            gradients[:0] = signals[number].T @ error, error.sum(axis=0)
            if number:
                error = (error @ weights[number].T) * (signals[number] > 0)
        return gradients

    def _step(self, gradients: list[Floats], decay: float) -> None:
        self._steps += 1
        warmed = _RATE * min(1, self._steps / 100)
        smoothing = max(_SMOOTHING, 1 / self._steps**0.7)
        for part, gradient, momentum, variance, smoothed in zip(
            self._parameters, gradients, self._momentum, self._variance, self._smoothed, strict=True
        ):
            # The tiny term keeps a dead unit's numbers out of the subnormal range, where arithmetic is slow.
            momentum += 0.1 * (gradient + 1e-18 - momentum)
            variance += 0.01 * (gradient * gradient + 1e-16 - variance)
            part -= warmed * (momentum / np.sqrt(variance) + decay * part)
            smoothed += smoothing * (part - smoothed)


def _tidy(numbers: Floats) -> Floats:
    return np.ascontiguousarray(numbers.round(6))
