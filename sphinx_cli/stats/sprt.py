"""The sequential test of `match --sprt`: a generalised SPRT on pairs of games. docs/ratings.md derives it."""

from math import log
from typing import Final, Literal, NamedTuple, TypeAlias

from sphinx_cli.records.game import Outcome
from sphinx_cli.records.run import Run, Sprt
from sphinx_cli.stats.evidence import PAIR_SCORES, Evidence, NormalEvidence, PentanomialEvidence
from sphinx_cli.stats.luck_factor import FIRST_SCALED_VERSION, RunningFactor

Verdict: TypeAlias = Literal["H0", "H1", "undecided"]

# The best-fitting lead also competes with the two hypotheses, at these odds against it.
_BEST_FIT_HANDICAP: Final = log(1000)
_ROUNDING: Final = 1e-6
_MOST_PATH_POINTS: Final = 500
_ELO_LIMIT: Final = 3000  # keeps an expected score strictly between 0 and 1


class _GameResult(NamedTuple):
    half_points: int  # of the first bot
    luck: float  # of the first bot, in points
    forfeits: tuple[int, int]  # of the first bot and of the second
    is_scaled: bool  # whether its luck is of a version that is scaled by a factor


class SequentialTest:
    """Takes games in any order, reads them in pairs in schedule order, and stops at the first crossing."""

    def __init__(self, sprt: Sprt, first_bot: str, luck_adjusted: bool = False) -> None:
        self.sprt = sprt
        self.luck_adjusted = luck_adjusted
        self.lower = log(sprt.beta / (1 - sprt.alpha))
        self.upper = log((1 - sprt.beta) / sprt.alpha)
        self.llr = 0.0
        self.pairs = 0
        self.counts = [0] * len(PAIR_SCORES)  # of pairs, by the first bot's raw half points
        self.forfeits = [0, 0]  # of the first bot and of the second, in the pairs that count
        self.verdict: Verdict = "undecided"
        self._path = [(0, 0.0)]
        self._path_step = 1
        self._luck_factor = RunningFactor()
        self._first_bot = first_bot
        self._all_pairs = _LikelihoodRatio(sprt, luck_adjusted)
        self._pairs_without_forfeits = _LikelihoodRatio(sprt, luck_adjusted)
        self._waiting: dict[int, _GameResult] = {}  # by game

    @property
    def path(self) -> list[tuple[int, float]]:
        """The pairs and the LLR so far, at a few hundred even steps from the start, and at the last pair."""
        return self._path if self._path[-1][0] == self.pairs else [*self._path, (self.pairs, self.llr)]

    @property
    def rests_on_forfeits(self) -> bool:
        """Whether the pairs without a forfeit give less than half of the evidence that the verdict needs."""
        if self.verdict == "undecided" or not any(self.forfeits):
            return False
        bound = self.upper if self.verdict == "H1" else self.lower
        return self._pairs_without_forfeits.llr() / bound < 0.5

    def add(self, outcome: Outcome) -> None:
        """Take a finished game. It counts once all the games before it, and its partner, are there."""
        if self.verdict != "undecided" or outcome.game <= 2 * self.pairs:
            return
        waiting = self._waiting
        waiting[outcome.game] = self._result_of(outcome)
        while self.verdict == "undecided" and (game := 2 * self.pairs + 1) in waiting and game + 1 in waiting:
            one, other = waiting.pop(game), waiting.pop(game + 1)
            forfeits = (one.forfeits[0] + other.forfeits[0], one.forfeits[1] + other.forfeits[1])
            is_scaled = one.is_scaled and other.is_scaled
            self.add_pair(one.half_points + other.half_points, one.luck + other.luck, forfeits, is_scaled)

    def add_pair(
        self, half_points: int, luck: float = 0.0, forfeits: tuple[int, int] = (0, 0), is_scaled: bool = True
    ) -> None:
        """Count the next pair: the first bot took 0 to 4 half points and had this luck, in points."""
        self.counts[half_points] += 1
        self.pairs += 1
        score = PAIR_SCORES[half_points]
        if self.luck_adjusted:
            score -= (self._luck_factor.value if is_scaled else 1.0) * luck / 2
            self._luck_factor.add(half_points / 2, luck)
        self._all_pairs.add(score)
        if any(forfeits):
            self.forfeits = [total + more for total, more in zip(self.forfeits, forfeits, strict=True)]
        else:
            self._pairs_without_forfeits.add(score)
        self.llr = self._all_pairs.llr()
        self._extend_path()
        if self.llr >= self.upper:
            self.verdict = "H1"
        elif self.llr <= self.lower:
            self.verdict = "H0"

    def _extend_path(self) -> None:
        if self.pairs % self._path_step == 0:
            self._path.append((self.pairs, self.llr))
        if len(self._path) >= _MOST_PATH_POINTS:
            self._path, self._path_step = self._path[::2], 2 * self._path_step

    def _result_of(self, outcome: Outcome) -> _GameResult:
        first = outcome.seats.index(self._first_bot)
        second = 1 - first
        luck = outcome.luck or (0.0, 0.0)
        out = [forfeit["seat"] - 1 for forfeit in outcome.forfeits]
        # Use the difference of the points, so that a game in which neither bot scores is level.
        half_points = 1 + round(outcome.points[first] - outcome.points[second])
        return _GameResult(
            half_points,
            (luck[first] - luck[second]) / 2,
            (out.count(first), out.count(second)),
            (outcome.luck_version or 0) >= FIRST_SCALED_VERSION,
        )


def sequential_test(run: Run) -> SequentialTest | None:
    """Return a new test with the settings of a run, or None if the run is no sequential test."""
    settings = run.settings
    if settings.sprt is None or settings.players != 2:
        return None
    return SequentialTest(settings.sprt, run.names[0], settings.luck_adjusted)


def expected_score(elo: float) -> float:
    """Return the mean score of a bot that leads its only opponent by `elo`."""
    return 1 / (1 + 10 ** (-max(-_ELO_LIMIT, min(_ELO_LIMIT, elo)) / 400))


class _LikelihoodRatio:
    """Weighs H1 against H0 over some pairs."""

    def __init__(self, sprt: Sprt, luck_adjusted: bool) -> None:
        kind = NormalEvidence if luck_adjusted else PentanomialEvidence
        self._against_h0: Evidence = kind(expected_score(sprt.elo0))
        self._against_h1: Evidence = kind(expected_score(sprt.elo1))

    def add(self, score: float) -> None:
        """Count the score of the next pair."""
        self._against_h0.add(score)
        self._against_h1.add(score)

    def llr(self) -> float:
        """Return the log-likelihood ratio. It is positive if the pairs favour H1."""
        against_h0, against_h1 = self._against_h0.strength(), self._against_h1.strength()
        llr = against_h0 - against_h1
        # Without the best fit, a bot that wins every game would need hundreds of them, and results that lie
        # exactly halfway between the hypotheses would never end the test.
        if llr > _ROUNDING:
            return max(llr, against_h0 - _BEST_FIT_HANDICAP)
        return min(llr, _BEST_FIT_HANDICAP - against_h1)
