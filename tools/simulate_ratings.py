"""How often the 95 % intervals cover known strengths: the table in docs/ratings.md.

python tools/simulate_ratings.py [TRIALS]
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from math import exp, log, prod
from random import Random
from typing import NamedTuple

from sphinx_cli.records.game import Outcome
from sphinx_cli.records.schedule import Schedule
from sphinx_cli.stats.ratings import ELO, Ratings
from sphinx_cli.stats.tally import Pattern, Sample, Tally

SEAT_ELO = {2: (70, 0), 3: (90, 40, 0), 4: (110, 70, 30, 0)}  # seat 1 of 2 wins 60 % between equals
DEAL_DECIDES = 0.6  # the share of games whose luck is the deal's, and so is the same in every rotation


class Field(NamedTuple):
    elos: tuple[int, ...]
    players: int
    games: int  # at each table
    duplicate: bool = False
    gauntlet: bool = False
    draws: float = 0.0  # the share of games drawn between equals
    forfeits: float = 0.0  # how often every second bot goes out, whatever its strength

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, range(len(self.elos))))

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.names, self.players, self.games, self.duplicate, "0" if self.gauntlet else None)

    def forfeit_chance(self, name: str) -> float:
        return self.forfeits * (int(name) % 2)

    def expected_points(self, seats: Sequence[str], playing: Sequence[bool]) -> list[float]:
        odds = [
            exp((self.elos[int(name)] + bonus) / ELO) * plays
            for name, bonus, plays in zip(seats, SEAT_ELO[self.players], playing, strict=True)
        ]
        total = sum(odds) or 1
        return [share / total for share in odds]


def play(field: Field, rng: Random) -> Iterator[Outcome]:
    schedule, deal = field.schedule, 0
    deal_luck: list[float] = []
    for game in range(1, schedule.games + 1):
        fixture = schedule.fixture(game)
        if fixture.deal != deal:
            deal, deal_luck = fixture.deal, [rng.expovariate(1) for _ in fixture.seats]
        luck = deal_luck if rng.random() < DEAL_DECIDES else [rng.expovariate(1) for _ in fixture.seats]
        playing = [rng.random() >= field.forfeit_chance(name) for name in fixture.seats]
        points = _points(field.expected_points(fixture.seats, playing), luck, field.draws, rng)
        nothing = [0] * field.players
        yield Outcome(game, deal, fixture.seats, None, 1, points, [], nothing, nothing)


def _points(expected: list[float], luck: list[float], draws: float, rng: Random) -> tuple[float, ...]:
    """A draw, or a race of exponential times, such that each seat's mean is `expected`."""
    playing = [seat for seat, share in enumerate(expected) if share]
    from_draws = draws * min((expected[seat] for seat in playing), default=0)
    if not playing or rng.random() < from_draws * len(playing):
        return tuple(1 / len(playing) if share else 0.0 for share in expected)
    winner = min(playing, key=lambda seat: luck[seat] / (expected[seat] - from_draws))
    return tuple(float(seat == winner) for seat in range(len(expected)))


def true_ratings(field: Field) -> dict[str, float]:
    """The given strengths; but a forfeit is a loss, so with those it is the rating of endless play."""
    if not field.forfeits:
        mean = sum(field.elos) / len(field.elos)
        return {name: elo - mean for name, elo in zip(field.names, field.elos, strict=True)}
    endless: Counter[Sample] = Counter()
    schedule = field.schedule
    for seats, games in Counter(schedule.fixture(game + 1).seats for game in range(schedule.games)).items():
        for playing in product((True, False), repeat=field.players):
            chances = map(field.forfeit_chance, seats)
            chance = prod(1 - out if plays else out for out, plays in zip(chances, playing, strict=True))
            pattern = Pattern(seats, tuple(field.expected_points(seats, playing)))
            endless[(pattern,)] += round(chance * games * 1e5)
    ratings = Ratings(sorted((+endless).items()))
    return {name: ratings.of_bot(name).elo for name in field.names}


class Coverage(NamedTuple):
    ratings: float
    leads: float
    margin: float  # the geometric mean, in Elo


def coverage(field: Field, trials: int, deals_known: bool = True) -> Coverage:
    """Without `deals_known`, the games of a deal are wrongly taken for independent."""
    rng, truth = Random(repr(field)), true_ratings(field)
    pairs = list(zip(field.names[1:], field.names, strict=False))
    covered = leads_covered = 0
    log_margins = 0.0
    for _ in range(trials):
        tally = Tally()
        for outcome in play(field, rng):
            tally.add(outcome, "", field.players if field.duplicate and deals_known else 1)
        ratings = Ratings(tally.samples())
        for name in field.names:
            rating = ratings.of_bot(name)
            covered += rating.low <= truth[name] <= rating.high
            log_margins += log(rating.margin)
        for name, rival in pairs:
            lead = ratings.lead(name, rival)
            leads_covered += lead.low <= truth[name] - truth[rival] <= lead.high
    intervals = trials * len(field.names)
    return Coverage(covered / intervals, leads_covered / trials / len(pairs), exp(log_margins / intervals))


FIVE = (0, 60, 100, 180, 300)
FIELDS = (
    Field((0, 50), 2, 40),
    Field((0, 50), 2, 100),
    Field((0, 50), 2, 1000),
    Field((0, 400), 2, 200),
    Field((0, 50), 2, 200, draws=0.8),
    Field(FIVE, 2, 40),
    Field(FIVE, 2, 40, draws=0.2, forfeits=0.1),
    Field(FIVE, 2, 100, gauntlet=True),
    Field(tuple(range(0, 600, 20)), 2, 2),
    Field(FIVE, 3, 36),
    Field(FIVE, 3, 36, draws=0.2, forfeits=0.1),
    Field(FIVE, 4, 72),
    Field(FIVE, 4, 72, draws=0.2, forfeits=0.1),
)


def main() -> None:
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    print("| Seats | Bots | Elo spread | Games | Also | Fresh deals | Duplicate deals |\n" + "|---" * 7 + "|")
    for field in FIELDS:
        also = ["gauntlet"] * field.gauntlet + [
            f"{share:.0%} {what}"
            for what, share in (("draws", field.draws), ("forfeits", field.forfeits))
            if share
        ]
        results = (coverage(field._replace(duplicate=duplicate), trials) for duplicate in (False, True))
        cells = [field.players, len(field.elos), max(field.elos), field.schedule.games, ", ".join(also)]
        cells += [f"{result.ratings:.1%}, {result.leads:.1%}" for result in results]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main()
