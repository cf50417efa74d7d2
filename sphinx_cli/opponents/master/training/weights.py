"""A network's weights as numpy arrays, and the file that `network.Network` loads."""

from itertools import pairwise
from pathlib import Path
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.disk import replacing
from sphinx_cli.game.board import Board
from sphinx_cli.opponents.master.network import FEATURES, LAYOUT, embedding_rows, layout_digest

HIDDEN: Final = (64, 32)
# The answers of one game share its result, so this many count as one trial.
_ANSWERS_PER_TRIAL: Final = 8
# The usual size of a correction, in log-odds. With few games, this keeps it near 0.
_USUAL_CORRECTION: Final = 0.1


class Weights(NamedTuple):
    """All arrays are float32, from numpy or from jax."""

    matrices: tuple[Any, ...]  # by layer, of shape (inputs, outputs); the first has FEATURES inputs
    biases: tuple[Any, ...]  # by layer, of shape (outputs,)
    embedding: Any  # shape (embedding rows, outputs of the first layer)


def random_weights(board: Board, rng: np.random.Generator, hidden: tuple[int, ...] = HIDDEN) -> Weights:
    """Return untrained weights, which suit features of mean 0 and deviation 1."""
    shapes = list(pairwise((FEATURES, *hidden, 1)))
    return Weights(
        tuple(rng.normal(0, 0.7 / np.sqrt(shape[0]), shape).astype(np.float32) for shape in shapes),
        tuple(np.zeros(outputs, np.float32) for _, outputs in shapes),
        np.zeros((embedding_rows(board), hidden[0]), np.float32),
    )


def load_weights(board: Board, path: Path) -> Weights:
    """Return the weights of a valid file. What its network does not read gets weights of 0."""
    with np.load(path) as stored:
        layers = [stored[f"layer{n}"] for n in range(sum(name.startswith("layer") for name in stored))]
        embedding = stored.get("embedding", np.zeros((embedding_rows(board), len(layers[0])), np.float32))
    matrices = [layer[:, :-1].T for layer in layers]
    matrices[0] = np.pad(matrices[0], ((0, FEATURES - len(matrices[0])), (0, 0)))
    return Weights(tuple(matrices), tuple(layer[:, -1] for layer in layers), embedding)


def save_weights(path: Path, weights: Weights, layout: str = LAYOUT) -> None:
    """Write a network's file. `layout` names the features that it reads."""
    layers = (np.vstack(layer).T for layer in zip(weights.matrices, weights.biases, strict=True))
    arrays = {f"layer{n}": layer for n, layer in enumerate(layers)}
    if weights.embedding.any():  # without one, the network suits any board
        arrays["embedding"] = weights.embedding
    # Rounding keeps the tiny weights of an unused unit from becoming subnormal numbers, which are slow.
    rounded: dict[str, Any] = {
        name: np.ascontiguousarray(np.round(array, 6), np.float32) for name, array in arrays.items()
    }
    with replacing(path) as file:
        np.savez_compressed(file, layout=np.frombuffer(layout_digest(layout), np.uint8), **rounded)


def calibrated(weights: Weights, forecasts: NDArray[np.float64]) -> Weights:
    """Return the weights with their log-odds scaled and shifted to fit the `forecasts` of some `Games`.

    A search picks the ends that the network overrates, and the opponents in training are a little weaker
    than master. Both make the stated chances too hopeful.
    """
    # Most answers in the top tenth are sure wins, which do not come from the network.
    counts, said, won = forecasts[:, :-1][:, forecasts[1, :-1] > 0]
    chances = said / counts
    terms = np.stack([np.log(chances / (1 - chances)), np.ones_like(chances)])
    # One Newton step of a logistic regression.
    curvature = (terms * said * (1 - chances)) @ terms.T + _ANSWERS_PER_TRIAL / _USUAL_CORRECTION**2 * np.eye(
        2
    )
    stretch, shift = np.linalg.solve(curvature, terms @ (won - said)).tolist()
    return weights._replace(
        matrices=(*weights.matrices[:-1], weights.matrices[-1] * (1 + stretch)),
        biases=(*weights.biases[:-1], weights.biases[-1] * (1 + stretch) + shift),
    )
