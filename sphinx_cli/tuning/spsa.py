"""Simultaneous perturbation stochastic approximation (SPSA), in a cube with sides from 0 to 1.

Each step changes all parameters at once, up or down, compares that point with the opposite one, and moves
towards the winner. Three additions spare the user from choosing a learning rate:

- A step is divided by the recent size of the results, so it does not matter how much Elo is at stake.
- The directions are rows of a Hadamard matrix, so over a few steps the parameters' effects cancel exactly.
- The answer is the mean of the second half of the path.
"""

from collections.abc import Sequence
from hashlib import blake2b
from math import fsum, sqrt
from typing import Final, TypeAlias

Point: TypeAlias = tuple[float, ...]

# These did best in simulations of flat, steep, pointed and lopsided optima in 1 to 10 parameters.
_FIRST_PERTURBATION: Final = 0.4
_LAST_PERTURBATION: Final = 0.15
_FIRST_STEP: Final = 0.25
_STEP_DECAY: Final = 1.2
_MEMORY: Final = 0.9


def step_count(games: int, parameters: int) -> int:
    """Return how many steps to divide the games into. Each step starts new processes, so few are best."""
    cycle = _cycle(parameters)
    return cycle * max(1, round(0.8 * sqrt(games) / cycle))


class Spsa:
    """One search. The same arguments and results always give the same points."""

    def __init__(self, start: Point, smallest_changes: Sequence[float], steps: int, seed: str) -> None:
        """`smallest_changes` says how far apart two points must be, per parameter, to differ at all."""
        self._path = [start]
        self._smallest_changes = smallest_changes
        self._steps = steps
        self._seed = seed
        self._mean_square = 0.0

    @property
    def _done(self) -> int:
        return len(self._path) - 1

    def extend(self, steps: int) -> None:
        """Go on for more steps, from where the search is, as if it had been meant to be that long."""
        self._steps += steps

    @property
    def best(self) -> Point:
        """The estimate of the optimum so far."""
        later = self._path[(len(self._path) + 1) // 2 :] or self._path
        return tuple(fsum(positions) / len(later) for positions in zip(*later, strict=True))

    def trial(self) -> tuple[Point, Point]:
        """Return the two points to compare next."""
        size = _FIRST_PERTURBATION * (_LAST_PERTURBATION / _FIRST_PERTURBATION) ** (self._done / self._steps)
        sizes = [max(size, 0.6 * smallest) for smallest in self._smallest_changes]
        return self._moved(sizes), self._moved([-size for size in sizes])

    def tell(self, lead: float) -> None:
        """Take a step, given by how much the trial's first point scored better than its second."""
        self._mean_square += (1 - _MEMORY) * (lead**2 - self._mean_square)
        usual_lead = sqrt(self._mean_square / (1 - _MEMORY ** (self._done + 1)))
        count, delay = len(self._smallest_changes), 1 + self._steps / 10
        rate = _FIRST_STEP / count**0.25 * (delay / (delay + self._done)) ** _STEP_DECAY
        self._path.append(self._moved([rate * lead / usual_lead if lead else 0.0] * count))

    def _moved(self, distances: Sequence[float]) -> Point:
        changes = zip(self._path[-1], self._direction(), distances, strict=True)
        return tuple(min(max(position + sign * distance, 0.0), 1.0) for position, sign, distance in changes)

    def _direction(self) -> list[int]:
        """Return +1 or -1 per parameter. Each cycle deals the matrix's columns and their signs anew."""
        count = len(self._smallest_changes)
        cycle, row = divmod(self._done, _cycle(count))
        draws = [
            blake2b(f"{self._seed} {cycle} {column}".encode()).digest() for column in range(_cycle(count))
        ]
        columns = sorted(range(len(draws)), key=draws.__getitem__)[:count]
        return [(-1) ** ((row & column).bit_count() + draws[column][-1]) for column in columns]


def _cycle(parameters: int) -> int:
    """Return the order of the Hadamard matrix: the smallest power of two with a column per parameter."""
    return 1 << (parameters - 1).bit_length()
