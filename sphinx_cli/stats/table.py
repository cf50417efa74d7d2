"""The standings as data. The terminal, the pages, JSON and CSV all show these."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import Factory, define, frozen

from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.league_entrants import Version
from sphinx_cli.stats.contest import Contest
from sphinx_cli.stats.rated_bots import Numbering
from sphinx_cli.stats.ratings import Estimate
from sphinx_cli.stats.sprt import SequentialTest
from sphinx_cli.stats.tally import Conduct
from sphinx_cli.stats.totals import Meetings, Results


@frozen(kw_only=True)
class RatingOptions:
    """What the user can choose about the standings."""

    exclude: Sequence[str] = ()  # bots whose games do not count
    anchor: tuple[str, float] | None = None  # a bot, and the Elo at which it is fixed
    luck_adjusted: bool | None = None  # None takes the contest's own setting


class PastVersion(NamedTuple):
    """One line of an entrant's history."""

    version: Version
    standing: "Standing | None"  # None if it was broken


@define(kw_only=True, eq=False, slots=False)
class Standing:
    """One row of the table."""

    number: int  # in the `Numbering`
    name: str
    label: str  # the name, with the version if that has been replaced
    version: int | None  # only in a league
    replaced: bool
    rating: Estimate
    results: Results
    by_seat: dict[int, Results]
    conduct: Conduct
    rank: int | None = None  # None until it has played. Equal results share a rank, and a final overrides it.
    lead: Estimate | None = (
        None  # over the bot listed next; None for the last, and where a final set the order
    )
    history: list[PastVersion] = Factory(list)  # in a league: all the entrant's versions, oldest first
    _find_meetings: Callable[[], dict[str, Meetings]]

    @cached_property
    def against(self) -> dict[str, Meetings]:
        """The meetings with each opponent that it has played, by the opponent's label."""
        return self._find_meetings()

    @property
    def forfeits(self) -> int:
        """The number of games that it forfeited."""
        return self.conduct.forfeits.total()

    @property
    def think_ms(self) -> float | None:
        """The mean time per question, or None if it was asked none."""
        return self.conduct.think_us / self.conduct.questions / 1000 if self.conduct.questions else None


@frozen
class SeatStanding:
    """How one seat did at tables of one size."""

    players: int
    seat: int
    results: Results
    advantage: Estimate  # over the table's other seats


@define
class RunCompletion:
    """How much of one run has been played."""

    number: int  # labels its games
    folder: RunFolder
    finished: bool
    test: SequentialTest | None  # if the run is a sequential test
    games: int = 0  # all that are logged
    forfeits: int = 0  # of current versions, in the games that count
    abandoned: bool = False  # whether its league has gone on to a later run, and so will never resume it

    @property
    def has_games_to_play(self) -> bool:
        """Whether the run is unfinished, and can still go on."""
        return not (self.finished or self.abandoned)


@frozen(kw_only=True)
class Standings:
    """The table of a contest, or of its final."""

    contest: Contest
    options: RatingOptions  # with `luck_adjusted` decided
    games: int  # that count; a final's are in `final`
    deals: int
    bots: list[Standing]  # those that are listed: best first, and those without games last
    numbering: Numbering
    rated: list[Standing]  # by the bots' numbers, replaced versions included
    outside_mean: list[str]  # bots whose results are too one-sided to be part of the scale's zero
    lead_rests_on_forfeits: bool  # whether the first bot's lead depends on the second's forfeits
    seats: list[SeatStanding]
    runs: list[RunCompletion]
    warnings: list[str]
    final: "Standings | None" = None  # the table of a league's final
    luck_factor: float = 1.0  # when luck-adjusted: about how much of each game's luck is subtracted

    @property
    def ranked(self) -> list[Standing]:
        """The listed bots that have a rank."""
        return [bot for bot in self.bots if bot.rank]

    @property
    def disqualified(self) -> dict[str, str]:
        """The reason for each disqualification, by name."""
        return self.numbering.disqualified

    @property
    def all_runs(self) -> list[RunCompletion]:
        """Its own runs and the final's, in the contest's order."""
        return sorted(self.runs + (self.final.runs if self.final else []), key=lambda run: run.number)

    @property
    def notes(self) -> list[str]:
        """The appeals, and what the runs recorded for their readers, such as that master is unprepared."""
        of_runs = dict.fromkeys(note for run in self.all_runs for note in run.folder.run.notes)
        return [*of_runs, *self.contest.notes]

    @property
    def finished(self) -> bool:
        """Whether every run, the final's included, has ended."""
        return not any(run.has_games_to_play for run in self.all_runs)

    @property
    def deciding_final(self) -> "Standings | None":
        """The final, once it has finished and so decides the top places."""
        return self.final if self.final and self.final.finished and self.final.ranked else None

    @property
    def seat_numbers(self) -> range:
        """The seats of the largest table, from 1."""
        return range(1, max((run.folder.run.settings.players for run in self.runs), default=2) + 1)
