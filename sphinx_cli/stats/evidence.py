"""Measures the evidence against a hypothesis about the mean score of pairs of games, for the SPRT."""

from math import log
from typing import Final, Protocol

# The first bot's share of a pair's two points.
PAIR_SCORES: Final = (0.0, 0.25, 0.5, 0.75, 1.0)
# The sum of squared deviations starts with what one pair that ended 2-0 would add to it.
_PRIOR_SQUARES: Final = 0.25


class Evidence(Protocol):
    """The evidence against one hypothesis: that the mean score of a pair has a given value."""

    def add(self, score: float) -> None:
        """Count the score of the next pair."""

    def strength(self) -> float:
        """Return the log-likelihood of the best fit, less that of the best fit with this mean."""


class PentanomialEvidence:
    """The evidence in raw results, where a pair has one of the five `PAIR_SCORES` with any probabilities."""

    def __init__(self, mean: float) -> None:
        self._counts = [0] * len(PAIR_SCORES)
        self._gaps = [score - mean for score in PAIR_SCORES]
        self._tilt_range = (-1 / (1 - mean), 1 / mean)
        self._tilt = 0.0

    def add(self, score: float) -> None:
        """Count the score of the next pair."""
        self._counts[PAIR_SCORES.index(score)] += 1

    def strength(self) -> float:
        """Return the log-likelihood of the observed frequencies, less that of the likeliest with this mean.

        This is empirical likelihood (Owen, Biometrika 75, 1988): the maximum of the concave
        sum(count * log(1 + tilt * gap)) over the tilts that give no score a negative probability. Scores not
        yet seen count too, so a series of equal results is never mistaken for a small variance.
        """
        terms = [(count, gap) for count, gap in zip(self._counts, self._gaps, strict=True) if count and gap]
        if not terms:
            return 0.0
        low, high = (tilt * (1 - 1e-12) for tilt in self._tilt_range)
        tilt = self._tilt
        # Newton's method from the last pair's answer, with bisection when it leaves the bracket.
        for _ in range(100):
            slope = curvature = 0.0
            for count, gap in terms:
                ratio = gap / (1 + tilt * gap)
                slope += count * ratio
                curvature += count * ratio * ratio
            low, high = (tilt, high) if slope > 0 else (low, tilt)
            step = slope / curvature
            if abs(slope) * min(abs(step), high - low) < 1e-9:
                break
            tilt = tilt + step if low < tilt + step < high else (low + high) / 2
        self._tilt = tilt
        return sum(count * log(1 + tilt * gap) for count, gap in terms)


class NormalEvidence:
    """The evidence in luck-adjusted results, where a pair's score is normal with an unknown variance."""

    def __init__(self, mean: float) -> None:
        self._mean = mean
        self._pairs = 0
        self._gaps = 0.0
        # Without the prior, a few similar pairs at the start would look like a small variance.
        self._squared_gaps = _PRIOR_SQUARES

    def add(self, score: float) -> None:
        """Count the score of the next pair."""
        self._pairs += 1
        self._gaps += score - self._mean
        self._squared_gaps += (score - self._mean) ** 2

    def strength(self) -> float:
        """Return the log-likelihood of the best normal fit, less that of the best with this mean."""
        if not self._pairs:
            return 0.0
        around_own_mean = self._squared_gaps - self._gaps**2 / self._pairs
        return self._pairs / 2 * log(self._squared_gaps / around_own_mean)
