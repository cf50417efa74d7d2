"""The standings of one or more runs, from their logs alone. Every form of output shows these."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

from attrs import Factory, define, frozen

from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import Outcome
from sphinx_cli.stats.combining import differences, groups_that_met, listed
from sphinx_cli.stats.ratings import Estimate, Ratings
from sphinx_cli.stats.sprt import SequentialTest
from sphinx_cli.stats.tally import Conduct, Sample, Tally, patterns_of
from sphinx_cli.text import plural


@define
class Results:
    games: int = 0
    wins: int = 0
    draws: int = 0
    points: float = 0.0

    def add(self, points: float, count: int) -> None:
        self.games += count
        self.points += points * count
        if points == 1:
            self.wins += count
        elif points:
            self.draws += count

    @property
    def losses(self) -> int:
        return self.games - self.wins - self.draws

    @property
    def score(self) -> float | None:
        return self.points / self.games if self.games else None


@define
class Meetings:
    """The games in which one bot shared a table with one rival."""

    games: int = 0
    points: float = 0.0
    rival_points: float = 0.0

    @property
    def share(self) -> float | None:
        """Of the points that the two took between them, so that equals have a half at any size of table."""
        both = self.points + self.rival_points
        return self.points / both if both else None


@define
class Standing:
    name: str
    rating: Estimate
    conduct: Conduct
    rank: int | None = None  # None until it has played
    lead: Estimate | None = None  # over the bot ranked next
    results: Results = Factory(Results)
    by_seat: defaultdict[int, Results] = Factory(lambda: defaultdict(Results))
    against: defaultdict[str, Meetings] = Factory(lambda: defaultdict(Meetings))

    @property
    def forfeits(self) -> int:
        return self.conduct.forfeits.total()

    @property
    def think_ms(self) -> float | None:
        """The mean for a question."""
        return self.conduct.think_us / self.conduct.questions / 1000 if self.conduct.questions else None


@frozen
class SeatStanding:
    players: int
    seat: int
    results: Results
    advantage: Estimate


@define
class RunCompletion:
    folder: RunFolder
    finished: bool
    test: SequentialTest | None
    games: int = 0
    forfeits: int = 0

    @property
    def verdict(self) -> str | None:
        return self.test.sentence(self.folder.run.names[1]) if self.test else None


@frozen
class Standings:
    games: int
    deals: int
    bots: list[Standing]  # by rating, those without games too
    seats: list[SeatStanding]
    runs: list[RunCompletion]
    warnings: list[str]

    @property
    def ranked(self) -> list[Standing]:
        return [bot for bot in self.bots if bot.rank]

    @property
    def unranked(self) -> list[str]:
        return [bot.name for bot in self.bots if not bot.rank]

    @property
    def seat_numbers(self) -> range:
        return range(1, max(run.folder.run.settings.players for run in self.runs) + 1)


def read_standings(
    folders: Sequence[RunFolder], watch: Callable[[int, Outcome], None] | None = None
) -> Standings:
    """Reads each log once. `watch` is shown every game that counts, with the index of its folder."""
    tally, runs = Tally(), []
    seeds = Counter(folder.run.seed for folder in folders)
    for index, folder in enumerate(folders):
        run, settings = folder.run, folder.run.settings
        test = (
            SequentialTest(settings.sprt, run.names[0]) if settings.sprt and settings.players == 2 else None
        )
        progress = RunCompletion(folder, folder.finished_games() is not None, test)
        games_a_deal = None if seeds[run.seed] > 1 else settings.players if settings.duplicate else 1
        for outcome in folder.outcomes():
            progress.games += 1
            progress.forfeits += len(outcome.forfeits)
            tally.add(outcome, run.seed, games_a_deal)
            if test:
                test.add(outcome)
            if watch:
                watch(index, outcome)
        runs.append(progress)
    return _standings(tally, runs)


def _standings(tally: Tally, runs: list[RunCompletion]) -> Standings:
    samples = tally.samples()
    ratings = Ratings(samples)
    names = {name for run in runs for name in run.folder.run.names}
    bots = {name: Standing(name, ratings.of_bot(name), tally.conduct[name]) for name in names}
    seats = _count_results(samples, bots)
    order = sorted(bots.values(), key=lambda bot: (-round(bot.rating.elo, 3), bot.name))
    ranked = [bot for bot in order if bot.results.games]
    for rank, bot in enumerate(ranked, 1):
        bot.rank = rank
    for bot, following in pairwise(ranked):
        bot.lead = ratings.lead(bot.name, following.name)
    warnings = list(differences([run.folder.run for run in runs]))
    if missing := sum(max(0, (run.folder.finished_games() or 0) - run.games) for run in runs if run.finished):
        warnings.append(
            f"The log of a finished run lacks {plural(missing, 'game')}. `sphinx verify` says which."
        )
    if len(groups := groups_that_met({bot.name: bot.against for bot in ranked})) > 1:
        warnings.append(
            f"The bots fall into {len(groups)} groups that have not met, led by "
            f"{listed([group[0] for group in groups])}. Ratings compare only within a group."
        )
    return Standings(
        games=tally.games,
        deals=sum(count for _, count in samples),
        bots=order,
        seats=[SeatStanding(*seat, seats[seat], ratings.of_seat(*seat)) for seat in sorted(seats)],
        runs=runs,
        warnings=warnings,
    )


def _count_results(
    samples: list[tuple[Sample, int]], bots: dict[str, Standing]
) -> dict[tuple[int, int], Results]:
    """Fills in each bot's results, and returns those of each seat, by (players, seat)."""
    seats: defaultdict[tuple[int, int], Results] = defaultdict(Results)
    for pattern, count in patterns_of(samples):
        table = list(zip(pattern.seats, pattern.points, strict=True))
        for seat, (name, points) in enumerate(table, 1):
            bot = bots[name]
            for results in (bot.results, bot.by_seat[seat], seats[len(table), seat]):
                results.add(points, count)
            for rival, rival_points in table:
                if rival != name:
                    meetings = bot.against[rival]
                    meetings.games += count
                    meetings.points += points * count
                    meetings.rival_points += rival_points * count
    return seats
