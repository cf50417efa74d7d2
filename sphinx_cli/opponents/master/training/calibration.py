"""Corrects a network, so that the chances that master states come true in self-play.

A search picks the ends that the network overrates, and the opponents in training are a little weaker than
master. Both make the stated chances too hopeful.
"""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.opponents.master.training.weights import Weights

# The answers of one game share its result, so this many count as one trial.
_ANSWERS_PER_TRIAL: Final = 8
# The usual size of a correction, in log-odds. With few games, this keeps it near 0.
_USUAL_CORRECTION: Final = 0.1


def calibrated(weights: Weights, forecasts: NDArray[np.float64]) -> Weights:
    """Return the weights with their log-odds scaled and shifted to fit the `forecasts` of some `Games`."""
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
