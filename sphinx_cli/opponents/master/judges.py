"""Ways to value the end of a turn."""

from pathlib import Path
from typing import Final, Protocol

import numpy as np
from attrs import frozen

from sphinx_cli.opponents.master.features import Leaves
from sphinx_cli.opponents.master.knowledge import Floats
from sphinx_cli.opponents.master.solution import HINDERED, TURNS
from sphinx_cli.opponents.master.storage import reading_arrays, write_arrays

# Between ends that are all but won or all but lost, the shorter way is better.
_HASTE: Final = np.float32(0.001)


class Judge(Protocol):
    @property
    def win(self) -> float:
        """The value of having won."""

    def values(self, leaves: Leaves) -> Floats:
        """By end and column; more is better."""


class Racer:
    """The fewest turns, whatever the rivals do."""

    win = 0.0

    def values(self, leaves: Leaves) -> Floats:
        turns: Floats = leaves.own[TURNS]
        return -turns


class Lead:
    """A chance to win from the lead in turns alone. It needs no training, and suits any length of race."""

    win = 1.0

    def values(self, leaves: Leaves) -> Floats:
        own = leaves.own[HINDERED]
        rivals = [leaves.rival(rival)[HINDERED] for rival in range(leaves.rival_count)]
        return _in_haste([2.2 * (its - own - 0.6) / np.sqrt(its + own) for its in rivals], leaves)


@frozen(eq=False)
class Network:
    """A small perceptron, from the features against one rival to the log-odds of beating it."""

    layers: list[tuple[Floats, Floats]]  # weights, by output and input; and biases, as a column
    win = 1.0

    def values(self, leaves: Leaves) -> Floats:
        features = (leaves.features(rival) for rival in range(leaves.rival_count))
        return _in_haste([self.log_odds(against) for against in features], leaves)

    def log_odds(self, features: Floats) -> Floats:
        """The features are the first axis."""
        signal = features.reshape(len(features), -1)
        for number, (weights, biases) in enumerate(self.layers):
            if number:
                np.maximum(signal, 0, out=signal)
            signal = weights @ signal
            signal += biases
        return signal.reshape(features.shape[1:])

    def save(self, path: Path) -> None:
        write_arrays(path, {f"layer{number}": np.hstack(layer) for number, layer in enumerate(self.layers)})

    @classmethod
    def load(cls, path: Path) -> "Network":
        with reading_arrays(path) as stored:
            layers = [stored[f"layer{number}"] for number in range(len(stored))]
            return cls([(layer[:, :-1].copy(), layer[:, -1:].copy()) for layer in layers])


def chance_against(log_odds: list[Floats]) -> Floats:
    """The chance to beat them all, taking each rival's odds against this seat to add up."""
    total = np.ones_like(log_odds[0])
    for odds in log_odds:
        total += np.exp(np.minimum(-odds, 30))
    return np.reciprocal(total, out=total)


def _in_haste(log_odds: list[Floats], leaves: Leaves) -> Floats:
    values: Floats = chance_against(log_odds) - _HASTE * leaves.own[TURNS]
    return values
