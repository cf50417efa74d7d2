"""What each example should learn: TD(λ), with the luck taken out."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.opponents.master.training.examples import Examples

# The λ: how much of a later turn's surprise is passed back to an earlier turn.
_TRACE: Final = 0.4
_RIDGE: Final = 1.0


def targets_of(examples: Examples, chances: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return a target for each example, given the network's present chances. Both have the shape (examples,).

    A target may lie a little outside 0 to 1. Clipping it would add bias.
    """
    is_last = examples.result >= 0
    surprises = np.where(is_last, examples.result, np.roll(chances, -1)) - chances - examples.deviation
    # Luck has mean zero, so the part of the surprises that it explains is only noise. How much a roll
    # matters depends on how even the game is.
    scales = (chances, 1 - chances, chances * (1 - chances))
    luck = np.hstack([examples.luck * scale[:, None] for scale in scales])
    luck -= luck.mean(axis=0, dtype=np.float64).astype(np.float32)
    surprises -= luck @ np.linalg.solve(luck.T @ luck + _RIDGE * np.eye(luck.shape[1]), luck.T @ surprises)
    passed_back = surprises
    for _ in range(round(np.log(0.001) / np.log(_TRACE))):
        passed_back = surprises + _TRACE * np.where(is_last, 0, np.roll(passed_back, -1))
    return (chances + passed_back).astype(np.float32)
