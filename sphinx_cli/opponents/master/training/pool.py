"""Who meets whom in training."""

from collections.abc import Iterator
from typing import Final

from sphinx_cli.opponents.master.model import Model
from sphinx_cli.opponents.master.settings import (
    INFER_FROM_NETWORKS,
    INFER_FROM_RACERS,
    INFER_FROM_READERS,
    INFER_NOTHING,
    settings_of,
)
from sphinx_cli.opponents.master.training.examples import Examples, ExampleSets, joined
from sphinx_cli.opponents.master.training.self_play import Seat, play_games

# Each table with its games per hundred. Inference takes most of the time, so most seats have less of it.
#   M the learner    I the same, with small errors to explore    X the same, not inferring
#   F the same as I, with fuller inference    E an earlier version    R the racer    P planner
_TABLES: Final = {
    "MM": 10, "MI": 20, "IM": 20, "IX": 12, "XI": 12, "FE": 5, "EF": 5, "IR": 3, "RI": 3, "IP": 1, "PI": 1,
    "IXX": 1, "XIM": 1, "XXXX": 2, "IXXX": 1, "XIEX": 1, "EXIX": 1, "XXEI": 1,
}  # fmt: skip
# Skipping the ends that are this many turns behind halves the time.
_MARGIN: Final = 0.45
_EXPLORATION: Final = 0.018


def play_pool(learner: Model, earlier: Model, seed: str, numbers: range) -> ExampleSets:
    """Play the games with these numbers, shared out among the tables, and return their examples."""
    best = settings_of().changed(margin=_MARGIN, inference=INFER_FROM_NETWORKS, samples=0, secrecy=0)
    exploring = best.changed(misjudging=_EXPLORATION)
    seats = {
        "M": Seat(learner, best, learns=True),
        "I": Seat(learner, exploring, learns=True, handicap=0.4),
        "X": Seat(learner, exploring.changed(inference=INFER_NOTHING), learns=True, handicap=1.4),
        "F": Seat(learner, exploring.changed(inference=INFER_FROM_READERS), learns=True),
        "E": Seat(earlier, best.changed(inference=INFER_FROM_RACERS), handicap=1.2),
        "R": Seat(learner, settings_of(style="racer"), handicap=3.5),
        "P": Seat(learner, kind="planner", handicap=5),
    }
    parts = []
    for table, share in _shares(numbers):
        records = play_games([seats[letter] for letter in table], seed, share).examples
        if len(records):
            parts.append({len(table) - 1: Examples.of_records(records, len(table) - 1)})
    return joined(parts)


def _shares(numbers: range) -> Iterator[tuple[str, range]]:
    total, before = sum(_TABLES.values()), 0
    for table, games in _TABLES.items():
        yield table, numbers[len(numbers) * before // total : len(numbers) * (before + games) // total]
        before += games
