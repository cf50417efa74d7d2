"""Works out the standings of a contest, from its logs alone."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from attrs import evolve

from sphinx_cli.disk import file_stamp
from sphinx_cli.errors import InputError
from sphinx_cli.names import find_name, listed
from sphinx_cli.records.folder import GAMES_FILE, RunFolder
from sphinx_cli.records.game import Outcome
from sphinx_cli.records.league_folder import Stage
from sphinx_cli.stats.cautions import differences, final_warnings
from sphinx_cli.stats.contest import Contest
from sphinx_cli.stats.luck_factor import FIRST_SCALED_VERSION, with_scaled_luck
from sphinx_cli.stats.ranking import Ties, assign_ranks, finalists_first, rank_by_rating
from sphinx_cli.stats.rated_bots import Numbering
from sphinx_cli.stats.ratings import PRIOR, Estimate, Ratings
from sphinx_cli.stats.sprt import SequentialTest, sequential_test
from sphinx_cli.stats.table import (
    PastVersion,
    RatingOptions,
    RunCompletion,
    SeatStanding,
    Standing,
    Standings,
)
from sphinx_cli.stats.tally import Deals, GameTally
from sphinx_cli.stats.totals import Meetings
from sphinx_cli.text import plural, printable

__all__ = ["RatingOptions", "Standing", "Standings", "TallyCache", "read_standings"]

# Called for each game that counts, with the number of its run, its outcome, and its bots' numbers by seat.
GameWatcher: TypeAlias = Callable[[int, Outcome, tuple[int, ...]], None]
# Called with the number of games done, and their total.
Progress: TypeAlias = Callable[[int, int], None]


class _LogSummary(NamedTuple):
    games: int  # all that are logged
    forfeits: Counter[str]  # by name, in the games that count
    test: SequentialTest | None


class _RememberedRun(NamedTuple):
    stamp: object  # all that the rest depends on
    tally: GameTally
    log: _LogSummary


class TallyCache:
    """For a process that reads one contest again and again: with it, only logs that have changed are read."""

    def __init__(self) -> None:
        self.runs: dict[str, _RememberedRun] = {}  # by the run's id


def read_standings(
    contest: Contest,
    options: RatingOptions | None = None,
    *,
    watch: GameWatcher | None = None,
    progress: Progress | None = None,
    cache: TallyCache | None = None,
) -> Standings:
    """Read each log once, and return the standings.

    `progress(done, total)` is called while the luck of games is worked out.
    """
    options = _resolved(options or RatingOptions(), contest)
    numbering = Numbering(contest, options.exclude)
    league = _Pool(contest, numbering, options, final=False)
    final = _Pool(contest, numbering, evolve(options, anchor=None), final=True)
    for stage in contest.stages:
        (final if stage.final else league).read(stage, watch, progress, cache)
    if not final.runs:
        return league.standings()
    return league.standings(final.standings())


def _resolved(options: RatingOptions, contest: Contest) -> RatingOptions:
    """Return the options with the contest's spelling of each name, and with its default for luck."""
    anchor = options.anchor
    return RatingOptions(
        exclude=sorted({find_name(name, contest.names, "--exclude") for name in options.exclude}),
        anchor=anchor and (find_name(anchor[0], contest.names, "--anchor"), anchor[1]),
        luck_adjusted=contest.luck_adjusted if options.luck_adjusted is None else options.luck_adjusted,
    )


class _Pool:
    """The runs that are rated together: those of a final, or all the others."""

    def __init__(self, contest: Contest, numbering: Numbering, options: RatingOptions, final: bool) -> None:
        self.runs: list[RunCompletion] = []
        self._contest, self._numbering, self._options = contest, numbering, options
        self._is_final = final
        self._stages = [stage for stage in contest.stages if stage.final == final]
        self._runs_per_seed = Counter(stage.folder.run.seed for stage in self._stages)
        self._tally = GameTally(len(numbering.bots), bool(options.luck_adjusted))
        self._anchor = numbering.anchor_number(options.anchor[0]) if options.anchor else None
        if final:
            self._listed = sorted(
                {bot for stage in self._stages for bot in numbering.numbers_in(stage).values()}
            )
        else:
            self._listed = [number for number, bot in enumerate(numbering.bots) if not bot.replaced]

    def read(
        self, stage: Stage, watch: GameWatcher | None, progress: Progress | None, cache: TallyCache | None
    ) -> None:
        """Count the games of one run in which no excluded bot played."""
        folder, numbers = stage.folder, self._numbering.numbers_in(stage)
        finished = stage.finished  # before the log is read, which may grow meanwhile
        # The games of one deal must be tallied together, even if they are in two runs.
        if cache is None or watch or self._runs_per_seed[folder.run.seed] > 1:
            log = self._read_log(stage, numbers, self._tally, watch, progress)
        else:
            log = self._read_or_recall(stage, numbers, cache, progress)
        completion = RunCompletion(stage.number, folder, finished, log.test, log.games)
        completion.forfeits = sum(
            count for name, count in log.forfeits.items() if not self._numbering.bots[numbers[name]].replaced
        )
        if self._contest.league and not stage.final:
            is_past = stage.number < self._contest.stages[-1].number or self._contest.league.record.closed
            completion.abandoned = not finished and bool(is_past)
        self.runs.append(completion)

    def _read_or_recall(
        self, stage: Stage, numbers: Mapping[str, int], cache: TallyCache, progress: Progress | None
    ) -> _LogSummary:
        """A run is remembered with its own numbers for its bots, because those of the contest change."""
        folder, luck_adjusted = stage.folder, self._tally.luck_adjusted
        stamp = (file_stamp(folder.path / GAMES_FILE), tuple(numbers), tuple(stage.replayed), luck_adjusted)
        known = cache.runs.get(folder.run.id)
        if known is None or known.stamp != stamp:
            tally = GameTally(len(numbers), luck_adjusted)
            own_numbers = {name: number for number, name in enumerate(numbers)}
            log = self._read_log(stage, own_numbers, tally, None, progress)
            known = cache.runs[folder.run.id] = _RememberedRun(stamp, tally, log)
        self._tally.absorb(known.tally, list(numbers.values()))
        return known.log

    def _read_log(
        self,
        stage: Stage,
        numbers: Mapping[str, int],
        tally: GameTally,
        watch: GameWatcher | None,
        progress: Progress | None,
    ) -> _LogSummary:
        run, games, forfeits = stage.folder.run, 0, Counter[str]()
        test = sequential_test(run) if len(numbers) == len(run.names) else None
        games_per_deal: int | None = run.settings.players if run.settings.duplicate else 1
        if self._runs_per_seed[run.seed] > 1:
            games_per_deal = None
        for outcome in self._outcomes(stage.folder, progress):
            games += 1
            bots = tuple([numbers[name] for name in outcome.seats if name in numbers])
            if len(bots) < len(outcome.seats) or outcome.game in stage.replayed:
                continue
            for forfeit in outcome.forfeits:
                forfeits[outcome.seats[forfeit["seat"] - 1]] += 1
            tally.add(outcome, bots, run.seed, games_per_deal)
            if test:
                test.add(outcome)
            if watch:
                watch(stage.number, outcome, bots)
        return _LogSummary(games, forfeits, test)

    def standings(self, final: Standings | None = None) -> Standings:
        """Return the table of the runs read so far. A finished `final` decides its top places."""
        deals, luck_factor = self._tally.deals(), 1.0
        if is_scaled := self._tally.luck_version >= FIRST_SCALED_VERSION:
            deals, luck_factor = with_scaled_luck(deals, len(self._numbering.bots))
        ratings = Ratings(deals, len(self._numbering.bots), is_scaled)
        reference = ratings.reference(self._listed)
        rows = self._rows(ratings, reference)
        if self._is_final:
            candidates = self._listed if all(run.finished for run in self.runs) else []
            ties = rank_by_rating(rows, candidates, ratings.totals)
        else:
            ties = rank_by_rating(rows, self._listed, ratings.totals, self._contest.games_for_rank)
        standings = Standings(
            contest=self._contest,
            options=self._options,
            games=self._tally.games,
            deals=int(sum(chunk.counts.sum() for chunk in deals)),
            bots=[],
            numbering=self._numbering,
            rated=rows,
            outside_mean=[rows[bot].name for tie in ties for bot in tie if bot not in reference],
            lead_rests_on_forfeits=_lead_rests_on_forfeits(ties, deals, ratings, rows),
            seats=[
                SeatStanding(*seat, results, ratings.of_seat(*seat))
                for seat, results in ratings.totals.of_seats().items()
            ],
            runs=self.runs,
            warnings=[*self._warnings(ratings, rows, reference), *(final_warnings(final) if final else ())],
            final=final,
            luck_factor=luck_factor,
        )
        finalists = standings.deciding_final.ranked if standings.deciding_final else []
        order = assign_ranks(finalists_first(ties, finalists, rows), rows, ratings)
        for bot in order[: len(finalists)]:
            rows[bot].lead = None  # the final's own table has the leads that set this order
        order += [bot for bot in self._listed if not rows[bot].rank]
        return evolve(standings, bots=[rows[bot] for bot in order])

    def _outcomes(self, folder: RunFolder, progress: Progress | None) -> Iterator[Outcome]:
        if not self._options.luck_adjusted:
            return folder.outcomes()
        from sphinx_cli.analysis.luck.store import outcomes_with_luck  # slow to import, and seldom needed

        return outcomes_with_luck(folder, progress=progress)

    def _rows(self, ratings: Ratings, reference: Sequence[int]) -> list[Standing]:
        """Return a row for every rated bot, without its rank and lead."""
        bots, totals = self._numbering.bots, ratings.totals

        def meetings_of(number: int) -> dict[str, Meetings]:
            return {bots[other].label: met for other, met in totals.meetings_of(number).items()}

        rows = [
            Standing(
                number=number,
                name=bot.name,
                label=bot.label,
                version=bot.version or None,
                replaced=bot.replaced,
                rating=rating,
                results=totals.of_bot(number),
                by_seat=totals.of_bot_by_seat(number),
                conduct=self._tally.conduct[number],
                find_meetings=partial(meetings_of, number),
            )
            for number, (bot, rating) in enumerate(zip(bots, self._scale(ratings, reference), strict=True))
        ]
        by_version = {(row.name, row.version): row for row in rows}
        for entry in self._contest.entries:
            if entry.working and (row := by_version.get((entry.name, entry.working.number))):
                row.history = [PastVersion(v, by_version.get((entry.name, v.number))) for v in entry.versions]
        return rows

    def _scale(self, ratings: Ratings, reference: Sequence[int]) -> list[Estimate]:
        """Return every bot's rating, against the anchor or the reference. Without games it is the prior."""
        played = [ratings.totals.has_played(bot) for bot in range(len(self._numbering.bots))]
        # If only replaced versions have played, their mean is the zero.
        zero, offset = list(reference) or [bot for bot, has in enumerate(played) if has], 0.0
        prior = PRIOR
        if self._anchor is not None and self._options.anchor:
            name, offset = self._options.anchor
            if not played[self._anchor]:
                raise InputError(f"--anchor: {printable(name)} has no games that count. Anchor another bot.")
            prior = prior.shifted(-ratings.lead(self._anchor, zero).elo)
            zero = [self._anchor]
        return [(ratings.lead(bot, zero) if has else prior).shifted(offset) for bot, has in enumerate(played)]

    def _warnings(
        self, ratings: Ratings, rows: Sequence[Standing], reference: Sequence[int]
    ) -> Iterator[str]:
        yield from differences(self._stages, self._numbering)
        if missing := sum(
            max(0, (run.folder.finished_games() or 0) - run.games) for run in self.runs if run.finished
        ):
            yield f"The log of a finished run lacks {plural(missing, 'game')}. `sphinx verify` says which."
        groups = [[rows[bot] for bot in group if not rows[bot].replaced] for group in ratings.groups.groups]
        leaders = [max(group, key=lambda row: round(row.rating.elo, 3)).name for group in groups if group]
        if len(leaders) > 1:
            yield (
                f"The bots fall into {len(leaders)} groups that have not met, led by {listed(leaders)}. "
                "Ratings compare only within a group."
            )
        if ratings.luck_adds_noise:
            yield (
                "Most of these games are one-sided, so luck adjustment adds noise and widens the intervals. "
                "Compare with --no-luck-adjusted."
            )
        if self._anchor is not None and self._anchor not in reference:
            yield (
                f"The results of {printable(rows[self._anchor].name)} are too one-sided "
                "for an anchor, so every interval is wide. Anchor another bot, or compare the leads."
            )


def _lead_rests_on_forfeits(
    ties: Ties, all_deals: Sequence[Deals], ratings: Ratings, rows: Sequence[Standing]
) -> bool:
    """Return whether the winner's lead is gone, or could be luck, without the runner-up's forfeits."""
    if len(ties) < 2 or len(ties[0]) > 1:
        return False
    first, second = ties[0][0], ties[1][0]
    if not rows[second].forfeits:
        return False
    played_out = []
    for deals in all_deals:
        kept = ~((deals.bots == second) & deals.forfeited).any(axis=2, keepdims=True)
        played_out.append(deals._replace(points=deals.points * kept, luck=deals.luck * kept))
    without = Ratings(played_out, len(rows)).lead(first, [second])
    return without.low <= 0 if ratings.lead(first, [second]).low > 0 else round(without.elo, 1) <= 0
