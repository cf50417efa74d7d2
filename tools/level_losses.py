"""Measures what each level loses per turn, for LOSS_PER_TURN in play/progress.py. All games are seeded."""

from collections import defaultdict
from itertools import product

import click
import numpy as np
from judge_figures import master, played

from sphinx_cli.analysis.game_analysis import judge_decision
from sphinx_cli.analysis.questions import questions
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.play.progress import RECENT_GAMES, level_with_loss

SAMPLES = 1000


@click.command(help=__doc__)
@click.option("--games", default=6, show_default=True, help="For each ordered pair of levels.")
def main(games: int) -> None:
    """Print the table."""
    results: dict[int, list[tuple[float, int]]] = defaultdict(list)  # by level: each game's loss and turns
    for number, *levels in product(range(games), LEVELS, LEVELS):
        steps = played([master(level=level) for level in levels], f"{number} {levels}")
        decisions = [judge_decision(question) for question in questions(steps)]
        for seat, level in enumerate(levels, 1):
            own = [decision for decision in decisions if decision.seat == seat]
            results[level].append((sum(each.loss for each in own), len({each.round for each in own})))
    rng = np.random.default_rng(0)
    click.echo(f"level  loss per game  per turn (95 %)   {RECENT_GAMES} games tell it within one level")
    for level, rows in sorted(results.items()):
        losses, turns = np.array(rows).T
        per_turn = losses.sum() / turns.sum()
        margin = 1.96 * (losses - per_turn * turns).std() / np.sqrt(len(rows)) / turns.mean()
        picks = rng.integers(len(rows), size=(SAMPLES, RECENT_GAMES))
        told = [level_with_loss(losses[pick].sum() / turns[pick].sum()) for pick in picks]
        near = np.mean(np.abs(np.array(told) - level) <= 1)
        click.echo(f"{level:>5}  {losses.mean():>13.3f}  {per_turn:.4f} ± {margin:.4f}  {near:>5.0%}")


if __name__ == "__main__":
    main()
