"""What each example should learn: TD(λ), with the luck taken out."""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.opponents.master.network import FEATURE_NAMES
from sphinx_cli.opponents.master.training.examples import Examples

# The λ: how much of a later turn's surprise is passed back to an earlier turn.
_TRACE: Final = 0.3
_RIDGE: Final = 1.0
# A target near the end of a game is far noisier than an early one, so the stages are treated apart.
_STAGES: Final = 6
_LEAST_PER_STAGE: Final = 500
# The features that hold the turns that the seat and its opponent would need alone.
_TURNS_FEATURES: Final = [FEATURE_NAMES.index("own_prospects"), FEATURE_NAMES.index("its_prospects")]
# It is added to a stage's variance, so that the quiet stages do not take over the network.
_VARIANCE_FLOOR: Final = 0.008


class Targets(NamedTuple):
    """Both arrays have the shape (examples,)."""

    chances: NDArray[np.float32]  # may lie a little outside 0 to 1, as clipping would add bias
    weights: NDArray[np.float32]  # in the loss; their mean is 1


def targets_of(examples: Examples, chances: NDArray[np.float32]) -> Targets:
    """Return a target for each example, given the network's present chances, of shape (examples,)."""
    is_last = examples.result >= 0
    surprises = np.where(is_last, examples.result, np.roll(chances, -1)) - chances - examples.deviation
    weights = np.empty_like(chances)
    for rows in _stages(examples):
        surprises[rows] -= _explained(surprises[rows], examples.luck[rows], chances[rows])
        weights[rows] = 1 / (surprises[rows].var() + _VARIANCE_FLOOR)
    passed_back = surprises
    for _ in range(round(np.log(0.001) / np.log(_TRACE))):
        passed_back = surprises + _TRACE * np.where(is_last, 0, np.roll(passed_back, -1))
    return Targets((chances + passed_back).astype(np.float32), weights / weights.mean())


def _stages(examples: Examples) -> list[NDArray[np.intp]]:
    """Return the rows in equal groups, by how soon the leader would finish."""
    turns = examples.features[:, :, _TURNS_FEATURES].min(axis=(1, 2))
    count = min(_STAGES, len(turns) // _LEAST_PER_STAGE + 1)
    return np.array_split(np.argsort(turns, kind="stable"), count)


def _explained(
    surprises: NDArray[np.float32], luck: NDArray[np.float32], chances: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Return the part of the surprises that luck explains. Luck has mean zero, so that part is only noise."""
    # How much a roll matters depends on how even the game is.
    scaled = np.hstack([luck * scale[:, None] for scale in (chances, 1 - chances, chances * (1 - chances))])
    scaled -= scaled.mean(axis=0, dtype=np.float64).astype(np.float32)
    ridge = _RIDGE * np.eye(scaled.shape[1])
    factors = np.linalg.solve(scaled.T @ scaled + ridge, scaled.T @ surprises).astype(np.float32)
    return scaled @ factors
