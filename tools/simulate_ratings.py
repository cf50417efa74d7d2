"""How often the 95 % intervals cover known strengths: the table in docs/ratings.md.

python tools/simulate_ratings.py [INTERVALS]
"""

import sys
from math import exp, log
from typing import NamedTuple

import numpy as np
from simulated_games import Scenario, play, seating, true_ratings

from sphinx_cli.stats.luck_factor import with_scaled_luck
from sphinx_cli.stats.ratings import Ratings

FIVE = (0, 60, 100, 180, 300)
SCENARIOS = (
    Scenario((0, 50), 2, 40),
    Scenario((0, 50), 2, 400, duplicate=True),
    Scenario((0, 400), 2, 200),
    Scenario((0, 800), 2, 200),
    Scenario((0, 50), 2, 200, draws=0.8),
    Scenario(FIVE, 2, 40, duplicate=True, draws=0.2, forfeits=0.1),
    Scenario(FIVE, 2, 100, gauntlet=True),
    Scenario(tuple(range(0, 600, 20)), 2, 2),
    Scenario(FIVE, 3, 36, draws=0.2, forfeits=0.1),
    Scenario(FIVE, 4, 72, duplicate=True),
)


class Coverage(NamedTuple):
    """The shares of ratings and of leads whose interval held the truth."""

    ratings: float
    leads: float
    width: float  # the geometric mean of the ratings' intervals, in Elo


def coverage(scenario: Scenario, trials: int) -> Coverage:
    """Play `trials` tournaments, and compare their intervals with the truth."""
    rng, truth, bots = (
        np.random.default_rng(list(repr(scenario).encode())),
        true_ratings(scenario),
        len(scenario.elos),
    )
    covered = leads_covered = 0
    log_widths = 0.0
    for _ in range(trials):
        ratings = Ratings(with_scaled_luck([play(scenario, rng)], bots)[0], bots, is_luck_scaled=True)
        reference = ratings.reference(range(bots))
        for bot in range(bots):
            rating = ratings.lead(bot, reference)
            covered += rating.low <= truth[bot] - truth[reference].mean() <= rating.high
            log_widths += log(rating.high - rating.low)
        for bot in range(1, bots):
            lead = ratings.lead(bot, [bot - 1])
            leads_covered += lead.low <= truth[bot] - truth[bot - 1] <= lead.high
    intervals = trials * bots
    return Coverage(covered / intervals, leads_covered / trials / (bots - 1), exp(log_widths / intervals))


def main() -> None:
    """Print the table."""
    intervals = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    print("| Seats | Bots | Elo spread | Games | Also | Raw | Luck-adjusted |\n" + "|---" * 7 + "|")
    for scenario in SCENARIOS:
        shares = {"draws": scenario.draws, "forfeits": scenario.forfeits}
        also = ["duplicate"] * scenario.duplicate + ["gauntlet"] * scenario.gauntlet
        also += [f"{share:.0%} {what}" for what, share in shares.items() if share]
        games = seating(scenario).size // scenario.players
        cells = [scenario.players, len(scenario.elos), max(scenario.elos), games, ", ".join(also)]
        for adjusted in (False, True):
            found = coverage(scenario._replace(luck_adjusted=adjusted), intervals // len(scenario.elos))
            cells.append(f"{found.ratings:.1%}, {found.leads:.1%}")
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main()
