"""Measures what luck-adjusting saves in finished runs: `python tools/luck_figures.py DIR...`.

For the first bot of each run it prints the plain and the adjusted score, how many times fewer games the
second needs for the same margin, the mean of each kind of luck, and the CPU time. Margins are 95 %.
Play the runs with --no-duplicate. docs/luck.md quotes the results.
"""

import sys
from pathlib import Path
from time import process_time
from typing import get_args

import numpy as np

from sphinx_cli.analysis.luck.events import course_of_game, prepare_luck
from sphinx_cli.analysis.luck.value import Values
from sphinx_cli.analysis.model import ChanceKind
from sphinx_cli.records.codec import decode_game
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.replay import replay

KINDS = get_args(ChanceKind)
RESAMPLES = 1000


def mean_text(values: Values) -> str:
    """Return a mean and its margin, in percent."""
    return f"{100 * values.mean():.1f} ±{196 * values.std(ddof=1) / len(values) ** 0.5:.1f} %"


def main(path: Path) -> None:
    """Print the figures of one run."""
    folder, rows = RunFolder(path), []
    prepare_luck(folder.run.board)
    start = process_time()
    for line in folder.lines():
        record = decode_game(line.data)
        seat = record["seats"].index(folder.run.names[0])
        events, _ = course_of_game(list(replay(folder.run, record)))
        by_kind = [sum(event.luck[seat] for event in events if event.kind == kind) for kind in KINDS]
        rows.append([record["result"]["points"][seat], *by_kind])
    milliseconds = 1000 * (process_time() - start) / len(rows)
    points, *lucks = np.array(rows).T
    # With thousands of games, each game's own factor is that of them all.
    luck = np.sum(lucks, axis=0)
    factor = min(np.cov(points, luck)[0, 1] / luck.var(ddof=1), 1)
    adjusted = points - factor * luck
    samples = np.random.default_rng(0).integers(len(rows), size=(RESAMPLES, len(rows)))
    low, high = np.percentile(points[samples].var(axis=1) / adjusted[samples].var(axis=1), [2.5, 97.5])
    print(f"{path}: {len(rows):,} games, {milliseconds:.0f} ms of CPU time to adjust each")
    print(f"  score {mean_text(points)}, adjusted {mean_text(adjusted)} with a factor of {factor:.2f}")
    print(f"  {points.var() / adjusted.var():.2f} times fewer games ({low:.2f} to {high:.2f})")
    print("  mean luck:", ", ".join(f"{k} {mean_text(luck)}" for k, luck in zip(KINDS, lucks, strict=True)))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        main(Path(argument))
