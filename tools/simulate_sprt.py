"""How often the sequential test errs, and how long it takes: the table in docs/ratings.md.

python tools/simulate_sprt.py [TRIALS]
"""

import sys
from random import Random
from typing import NamedTuple

from sphinx_cli.records.run import Sprt
from sphinx_cli.stats.sprt import SequentialTest, expected_score


class Rivals(NamedTuple):
    level: float  # the share of pairs that end 1-1
    halves: float = 0.0  # the share of the others in which one game is drawn

    def chances(self, elo: float) -> list[float]:
        """Of each score of a pair, when the first bot leads by `elo`."""
        uneven = 1 - self.level
        tilt = (expected_score(elo) - 0.5) / (uneven * (0.5 - self.halves / 4))
        if abs(tilt) > 1:
            raise ValueError(f"too few pairs are uneven for a lead of {elo} Elo")
        behind, ahead = uneven * (1 - tilt) / 2, uneven * (1 + tilt) / 2
        whole = 1 - self.halves
        return [behind * whole, behind * self.halves, self.level, ahead * self.halves, ahead * whole]


def simulate(sprt: Sprt, rivals: Rivals, elo: float, trials: int) -> tuple[float, float]:
    """The share of tests that accept H1, and the mean number of games."""
    rng, chances = Random(repr((sprt, rivals, elo))), rivals.chances(elo)
    accepted = pairs = 0
    for _ in range(trials):
        test = SequentialTest(sprt, "first")
        while test.verdict == "undecided":
            for half_points in rng.choices(range(5), chances, k=32):
                test.add_pair(half_points)
                if test.verdict != "undecided":
                    break
        accepted += test.verdict == "H1"
        pairs += test.pairs
    return accepted / trials, 2 * pairs / trials


CASES = (
    (Sprt(elo0=0, elo1=10), Rivals(0.7)),
    (Sprt(elo0=0, elo1=20), Rivals(0.7)),
    (Sprt(elo0=-10, elo1=10), Rivals(0.95)),
    (Sprt(elo0=0, elo1=50), Rivals(0.5, halves=0.3)),
    (Sprt(elo0=100, elo1=200), Rivals(0.4)),
    (Sprt(elo0=0, elo1=30, alpha=0.01, beta=0.1), Rivals(0.7)),
)


def main() -> None:
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    print("| `--sprt` | alpha, beta | Level pairs | Wrong H1 | Wrong H0 | Mean games |\n" + "|---" * 6 + "|")
    for sprt, rivals in CASES:
        wrong_h1, games0 = simulate(sprt, rivals, sprt.elo0, trials)
        right_h1, games1 = simulate(sprt, rivals, sprt.elo1, trials)
        print(
            f"| {sprt.elo0:g},{sprt.elo1:g} | {sprt.alpha}, {sprt.beta} | {rivals.level:.0%} "
            f"| {wrong_h1:.1%} | {1 - right_h1:.1%} | {(games0 + games1) / 2:,.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
