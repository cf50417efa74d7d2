"""Who meets whom in training."""

from collections.abc import Iterator
from typing import Final

from sphinx_cli.opponents.master.model import Model
from sphinx_cli.opponents.master.settings import INFER_NOTHING, settings_of
from sphinx_cli.opponents.master.training.examples import Examples, ExampleSets, joined
from sphinx_cli.opponents.master.training.self_play import Seat, play_games

# Each table with its games per hundred. Inference takes most of the time, so not every seat has it.
#   I the learner, inferring    L the learner, not inferring    X the same, with small errors to explore
#   E an earlier version        R the racer                     P planner
_TABLES: Final = {
    "IL": 18, "LI": 18, "II": 14, "IX": 4, "XI": 4, "LL": 8, "XX": 6, "IE": 7, "EI": 7,
    "IR": 1, "RI": 1, "IP": 1, "PI": 1,
    "ILL": 2, "LIL": 1, "LXI": 1, "ILLL": 2, "LILX": 1, "ELIL": 1, "LLLI": 2,
}  # fmt: skip
# Skipping the ends that are this many turns behind halves the time, and costs about 2 Elo.
_MARGIN: Final = 0.4
_EXPLORATION: Final = 0.025


def play_pool(learner: Model, earlier: Model, seed: str, numbers: range) -> ExampleSets:
    """Play the games with these numbers, shared out among the tables, and return their examples."""
    inferring = settings_of().changed(margin=_MARGIN)
    plain = inferring.changed(inference=INFER_NOTHING)
    seats = {
        "I": Seat(learner, inferring, learns=True),
        "L": Seat(learner, plain, learns=True),
        "X": Seat(learner, plain.changed(misjudging=_EXPLORATION), learns=True),
        "E": Seat(earlier, plain, learns=True),
        "R": Seat(learner, settings_of(style="racer")),
        "P": Seat(learner, kind="planner"),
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
