"""How often the sequential test errs, and how long it takes: the tables in docs/ratings.md.

python tools/simulate_sprt.py [TRIALS]
python tools/simulate_sprt.py TRIALS DIR    # luck-adjusted, with pairs drawn from a real match
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
from attrs import frozen
from numpy.random import Generator
from simulated_games import Scenario, play

from sphinx_cli.analysis.luck.store import outcomes_with_luck
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.run import Sprt
from sphinx_cli.stats.sprt import SequentialTest, expected_score
from sphinx_cli.stats.tally import Floats

PAIRS_PER_DRAW = 64

# Takes the first bot's true lead, and returns the half points and the luck of some pairs: shape (pairs, 2).
PairSource: TypeAlias = Callable[[float, Generator], Floats]


@frozen
class RawPairs:
    """Pairs without luck."""

    level: float  # the share of pairs that end 1-1
    halves: float = 0.0  # the share of the others in which one game is drawn

    def __call__(self, elo: float, rng: Generator) -> Floats:
        """Return some pairs, as a `PairSource` does."""
        uneven, whole = 1 - self.level, 1 - self.halves
        tilt = (expected_score(elo) - 0.5) / (uneven * (0.5 - self.halves / 4))
        behind, ahead = uneven * (1 - tilt) / 2, uneven * (1 + tilt) / 2
        chances = [behind * whole, behind * self.halves, self.level, ahead * self.halves, ahead * whole]
        return np.stack([rng.choice(5, PAIRS_PER_DRAW, p=chances), np.zeros(PAIRS_PER_DRAW)], axis=1)


def pool_of_simulation(scenario: Scenario) -> Floats:
    """Return the first bot's half points and luck in each pair of a made-up match: shape (pairs, 2)."""
    deals = play(scenario._replace(duplicate=True, luck_adjusted=True), np.random.default_rng(1))
    own = deals.bots == 0
    return np.stack([2 * (deals.points * own).sum(axis=(1, 2)), (deals.luck * own).sum(axis=(1, 2))], axis=1)


def pool_of_run(folder: RunFolder) -> Floats:
    """Return the same for a finished match of two bots on duplicate deals."""
    games = []
    for outcome in sorted(outcomes_with_luck(folder)):
        seat = outcome.seats.index(folder.run.names[0])
        games.append((2 * outcome.points[seat], outcome.luck[seat] if outcome.luck else 0.0))
    pairs: Floats = np.array(games).reshape(-1, 2, 2).sum(axis=1)
    return pairs


class PooledPairs:
    """Pairs from a pool, drawn with weights that give the wanted lead and keep the mean luck at 0."""

    def __init__(self, pool: Floats) -> None:
        self._pool = pool
        self._shares: dict[float, Floats] = {}  # by lead, the running sum of the weights

    def __call__(self, elo: float, rng: Generator) -> Floats:
        """Return some pairs, as a `PairSource` does."""
        if elo not in self._shares:
            self._shares[elo] = self._weights(elo).cumsum()
        pairs: Floats = self._pool[self._shares[elo][:-1].searchsorted(rng.random(PAIRS_PER_DRAW))]
        return pairs

    def _weights(self, elo: float) -> Floats:
        """Exponential tilting, solved by Newton's method."""
        errors, tilt = self._pool - [4 * expected_score(elo), 0], np.zeros(2)
        for _ in range(20):
            weights: Floats = np.exp(errors @ tilt)
            tilt -= np.linalg.solve(errors.T * weights @ errors, weights @ errors)
        weights /= weights.sum()
        return weights


def simulate(sprt: Sprt, pairs: PairSource, elo: float, trials: int, adjusted: bool) -> tuple[float, float]:
    """Return the share of tests that accept H1, and the mean number of games."""
    rng = np.random.default_rng(list(repr((sprt, elo)).encode()))
    accepted = pairs_played = 0
    for _ in range(trials):
        test = SequentialTest(sprt, "first", adjusted)
        while test.verdict == "undecided":
            for half_points, luck in pairs(elo, rng).tolist():
                test.add_pair(round(half_points), luck)
                if test.verdict != "undecided":
                    break
        accepted += test.verdict == "H1"
        pairs_played += test.pairs
    return accepted / trials, 2 * pairs_played / trials


def print_row(sprt: Sprt, label: str, pairs: PairSource, trials: int, adjusted: bool) -> None:
    """Print the errors of a test with the true lead at each of its bounds."""
    wrong_h1, games0 = simulate(sprt, pairs, sprt.elo0, trials, adjusted)
    right_h1, games1 = simulate(sprt, pairs, sprt.elo1, trials, adjusted)
    print(
        f"| {sprt.elo0:g},{sprt.elo1:g} | {sprt.alpha}, {sprt.beta} | {label} "
        f"| {wrong_h1:.1%} | {1 - right_h1:.1%} | {(games0 + games1) / 2:,.0f} |",
        flush=True,
    )


USUAL, WIDE, UNEQUAL = (
    Sprt(elo0=0, elo1=20),
    Sprt(elo0=0, elo1=50),
    Sprt(elo0=0, elo1=30, alpha=0.01, beta=0.1),
)
RAW_CASES = (
    (USUAL, RawPairs(0.7)),
    (Sprt(elo0=-10, elo1=10), RawPairs(0.95)),
    (WIDE, RawPairs(0.5, halves=0.3)),
    (Sprt(elo0=100, elo1=200), RawPairs(0.4)),
    (UNEQUAL, RawPairs(0.7)),
)
ADJUSTED_CASES = (
    (Sprt(elo0=0, elo1=10), "adjusted", Scenario((0, 0), 2, 100_000)),
    (USUAL, "adjusted", Scenario((0, 0), 2, 100_000)),
    (WIDE, "adjusted, 10% forfeits", Scenario((0, 0), 2, 100_000, forfeits=0.1)),
    (Sprt(elo0=100, elo1=200), "adjusted", Scenario((150, 0), 2, 100_000)),
    (UNEQUAL, "adjusted, 20% draws", Scenario((0, 0), 2, 100_000, draws=0.2)),
)


def main() -> None:
    """Print the table."""
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    print("| `--sprt` | alpha, beta | Pairs | Wrong H1 | Wrong H0 | Mean games |\n" + "|---" * 6 + "|")
    if len(sys.argv) > 2:
        folder = RunFolder(Path(sys.argv[2]))
        real_pairs = PooledPairs(pool_of_run(folder))
        for sprt in (USUAL, WIDE):
            print_row(sprt, f"adjusted, {' v '.join(folder.run.names)}", real_pairs, trials, adjusted=True)
        return
    for sprt, raw in RAW_CASES:
        print_row(sprt, f"raw, {raw.level:.0%} level", raw, trials, adjusted=False)
    for sprt, label, scenario in ADJUSTED_CASES:
        print_row(sprt, label, PooledPairs(pool_of_simulation(scenario)), trials, adjusted=True)


if __name__ == "__main__":
    main()
