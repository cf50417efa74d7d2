"""Games, boiled down to counts. Its size depends on the number of tables, not on the number of games."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from sys import intern
from typing import NamedTuple, TypeAlias

from attrs import Factory, define

from sphinx_cli.memo import Memo
from sphinx_cli.records.game import Outcome


class Pattern(NamedTuple):
    """All that ratings know of a game."""

    seats: tuple[str, ...]
    points: tuple[float, ...]


# The games of one deal, sorted. Samples are independent of each other; the games within one are not.
Sample: TypeAlias = tuple[Pattern, ...]


@define
class Conduct:
    questions: int = 0
    think_us: int = 0
    forfeits: Counter[str] = Factory(Counter)


class Tally:
    def __init__(self) -> None:
        self.games = 0
        self.conduct: defaultdict[str, Conduct] = defaultdict(Conduct)
        self._samples: Counter[Sample] = Counter()
        self._open: dict[Hashable, list[Pattern]] = {}
        # Equal names and points share one object, which halves the memory of a large field.
        self._points = Memo[tuple[float, ...], tuple[float, ...]](lambda points: points)

    def add(self, outcome: Outcome, seed: str, games_a_deal: int | None) -> None:
        """`games_a_deal` says when a deal is complete; with None it is kept open to the end."""
        self.games += 1
        seats = tuple(map(intern, outcome.seats))
        for name, questions, think_us in zip(seats, outcome.questions, outcome.think_us, strict=True):
            conduct = self.conduct[name]
            conduct.questions += questions
            conduct.think_us += think_us
        for forfeit in outcome.forfeits:
            self.conduct[seats[forfeit["seat"] - 1]].forfeits[forfeit["reason"]] += 1
        deal = (seed, outcome.deal)
        games = self._open.setdefault(deal, [])
        games.append(Pattern(seats, self._points[outcome.points]))
        if len(games) == games_a_deal:
            self._samples[tuple(sorted(self._open.pop(deal)))] += 1

    def samples(self) -> list[tuple[Sample, int]]:
        """Each kind of sample and how often it came up, in an order that is not that of the games."""
        unfinished = Counter(tuple(sorted(games)) for games in self._open.values())
        return sorted((self._samples + unfinished if unfinished else self._samples).items())


def patterns_of(samples: list[tuple[Sample, int]]) -> Iterator[tuple[Pattern, int]]:
    return ((pattern, count) for sample, count in samples for pattern in sample)
