"""The share of games that duplicate deals save, from finished two-bot runs: the table in docs/ratings.md.

    sphinx match planner greedy --games 2000 --seed 1 --no-clock --out planner-greedy
    python tools/duplicate_savings.py planner-greedy

On fresh deals a pair's variance would be the sum of its two games' variances. The games needed for a given
margin are in proportion to that variance.
"""

import sys
from pathlib import Path

import numpy as np

from sphinx_cli.records.folder import RunFolder
from sphinx_cli.stats.tally import Floats


def saving(pairs: Floats) -> float:
    """Return the share of games saved, from the first bot's points: shape (pairs, 2)."""
    return float(1 - pairs.sum(axis=1).var() / pairs.var(axis=0).sum())


def row(folder: RunFolder) -> str:
    """Return a match's row of the table, with a bootstrap interval."""
    run = folder.run
    if not (run.settings.duplicate and len(run.names) == 2 and folder.finished_games()):
        sys.exit(f"{folder.path} is not a finished match of two bots on duplicate deals.")
    points = [game.points[game.seats.index(run.names[0])] for game in sorted(folder.outcomes())]
    pairs = np.array(points[: len(points) // 2 * 2]).reshape(-1, 2)
    rng = np.random.default_rng(1)
    low, high = np.percentile([saving(rng.choice(pairs, len(pairs))) for _ in range(2000)], [2.5, 97.5])
    return (
        f"| {' v '.join(run.names)} | {pairs.size:,} "
        f"| {saving(pairs):.0%} ({100 * low:.0f} to {100 * high:.0f}) |"
    )


if __name__ == "__main__":
    print("| Match | Games | Games saved (95 % interval) |\n|---|---|---|")
    for argument in sys.argv[1:]:
        print(row(RunFolder(Path(argument))))
